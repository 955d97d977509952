"""Groups a row of operands and operators by rank, from left to right and without recursion."""

from collections.abc import Callable
from typing import NamedTuple

from playground.lang.expr.errors import Fault
from playground.lang.expr.syntax.grammar import INFIX_RANKS, ORDERINGS, PREFIX_RANKS, RIGHT_ASSOCIATIVE
from playground.lang.expr.syntax.lexer import Token
from playground.lang.expr.syntax.nodes import Binary, Node, Span, Unary


class _Waiting(NamedTuple):
    """An operator whose right side is not yet complete."""

    token: Token
    rank: int
    left: Node | None = None
    negated: bool = False


class Operation:
    def __init__(self, made: Callable[[Node], Node]) -> None:
        self._made = made  # counts each new node
        self._waiting: list[_Waiting] = []
        self._latest: Node | None = None  # None where an operand is due
        self._last_step: Binary | None = None  # the rightmost operation in it, if this row made it

    def operand(self, node: Node) -> None:
        self._latest, self._last_step = node, None

    def operator(self, token: Token, negated: bool) -> None:
        if self._latest is None:
            self._waiting.append(_Waiting(token, PREFIX_RANKS[token.text]))
            return
        rank = INFIX_RANKS[token.text]
        left = self.finish(rank + (token.text in RIGHT_ASSOCIATIVE))
        last = self._last_step
        if last and last.operator == "??" != token.text:
            advice = "cannot be mixed. Wrap either by parentheses."
            raise Fault(f"Operator ({token.text}) and coalesce expressions (??) {advice}", token.start)
        if last and last.operator in ORDERINGS and token.text in ORDERINGS:
            self._waiting.append(_Waiting(token._replace(text="&&"), rank, left))
            left = last.right
        self._waiting.append(_Waiting(token, rank, left, negated))
        self._latest = None

    def finish(self, lowest_rank: int = 0) -> Node:
        """Apply the waiting operators of at least this rank."""
        node = self._latest
        assert node
        while self._waiting and self._waiting[-1].rank >= lowest_rank:
            token, rank, left, negated = self._waiting.pop()
            span = Span(left.span.start if left else token.start, node.span.end, token.start)
            step = Binary(token.text, left, node, span=span) if left else None
            node = self._made(step or Unary(token.text, node, span=span))
            if negated:
                node = self._made(Unary("not", node, span=span))
            if rank == INFIX_RANKS.get(token.text) or not step:  # not the `&&` that joins a chain of orderings
                self._last_step = step
        return node
