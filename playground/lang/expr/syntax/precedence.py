"""Operator precedence parsing (shunting-yard) of a flat run of operands and operators."""

from collections.abc import Callable
from typing import NamedTuple

from playground.lang.expr.errors import LocatedError
from playground.lang.expr.syntax.grammar import INFIX_RANKS, ORDERINGS, PREFIX_RANKS, RIGHT_ASSOCIATIVE
from playground.lang.expr.syntax.lexer import Token
from playground.lang.expr.syntax.nodes import Binary, Node, Span, Unary


class _PendingOperator(NamedTuple):
    """An operator whose right side is not yet complete."""

    token: Token
    rank: int
    left: Node | None = None
    negated: bool = False


class Operation:
    """An operator expression under construction, fed its operands and operators from left to right."""

    def __init__(self, counted: Callable[[Node], Node]) -> None:
        self._counted = counted  # counts each new node
        self._pending: list[_PendingOperator] = []
        self._latest: Node | None = None  # None while an operand is expected
        self._last_binary: Binary | None = None  # the last binary node built here, unless an operand came since

    def operand(self, node: Node) -> None:
        self._latest, self._last_binary = node, None

    def operator(self, token: Token, negated: bool) -> None:
        if self._latest is None:
            self._pending.append(_PendingOperator(token, PREFIX_RANKS[token.text]))
            return
        rank = INFIX_RANKS[token.text]
        left = self.finish(rank + (token.text in RIGHT_ASSOCIATIVE))
        last = self._last_binary
        if last and last.operator == "??" != token.text:
            advice = "cannot be mixed. Wrap either by parentheses."
            raise LocatedError(f"Operator ({token.text}) and coalesce expressions (??) {advice}", token.start)
        if last and last.operator in ORDERINGS and token.text in ORDERINGS:
            self._pending.append(_PendingOperator(token._replace(text="&&"), rank, left))
            left = last.right
        self._pending.append(_PendingOperator(token, rank, left, negated))
        self._latest = None

    def finish(self, lowest_rank: int = 0) -> Node:
        """Apply the pending operators of at least this rank, and return the resulting node."""
        node = self._latest
        assert node
        while self._pending and self._pending[-1].rank >= lowest_rank:
            token, rank, left, negated = self._pending.pop()
            span = Span(left.span.start if left else token.start, node.span.end, token.start)
            binary = Binary(token.text, left, node, span=span) if left else None
            node = self._counted(binary or Unary(token.text, node, span=span))
            if negated:
                node = self._counted(Unary("not", node, span=span))
            if rank == INFIX_RANKS.get(token.text) or not binary:  # not the `&&` that joins a chain of orderings
                self._last_binary = binary
        return node
