"""Turns Lark's parse tree into typed syntax nodes."""

from bisect import bisect_left
from dataclasses import replace
from itertools import chain
from typing import Any

import lark

from playground.lang.expr.errors import LocatedError
from playground.lang.expr.functions.loops import LOOPS
from playground.lang.expr.functions.table import BUILTINS, argo_functions
from playground.lang.expr.runtime import limits
from playground.lang.expr.syntax import nodes
from playground.lang.expr.syntax.lexer import Token
from playground.lang.expr.syntax.nodes import Node, Span
from playground.lang.expr.syntax.precedence import Operation
from playground.lang.go import strconv
from playground.lang.go.values import to_bytes
from playground.model.dialects import Dialect
from playground.model.errors import ArgoError

_Part = Node | Token
_BASES = {"0x": "hex", "0b": "binary", "0o": "octal"}


def read_number(text: str, at: int) -> int | float:
    """The value of a number literal. expr converts it after reading the next token, and reports errors there."""
    text = text.replace("_", "")
    base = _BASES.get(text[:2].lower(), "integer")
    is_float = base != "hex" and any(mark in text for mark in ".eE")
    try:
        return strconv.parse_float(text) if is_float else strconv.parse_int(text, 10 if base == "integer" else 0)
    except ArgoError as problem:
        raise LocatedError(f"invalid {'float' if is_float else base} literal: {problem.message}", at) from None


def _span(first: _Part, last: _Part, at: int) -> Span:
    return Span((first.span if isinstance(first, Node) else first).start, _end(last), at)


def _end(part: _Part) -> int:
    return (part.span if isinstance(part, Node) else part).end


def _token_span(token: Token) -> Span:
    return Span(token.start, token.end, token.start)


@lark.v_args(inline=True)
class NodeBuilder(lark.visitors.Transformer_NonRecursive[Any, Any]):
    """A Lark transformer with one method for each rule or alias of the grammar."""

    def __init__(self, tokens: list[Token], dialect: Dialect) -> None:
        super().__init__(visit_tokens=False)
        self._starts = [token.start for token in tokens]
        self._dialect = dialect
        self._count = 0
        self.too_deep = False  # if set, the tree is truncated and must not be used

    def _next_token_start(self, end: int) -> int:
        """The offset of the first token at or after `end`."""
        return self._starts[min(bisect_left(self._starts, end), len(self._starts) - 1)]

    def _counted(self, node: Node) -> Node:
        """Count a new node against expr's node limit and our depth limit, and return it."""
        self._count += 1
        if self._count > limits.EXPR_MAX_NODES:
            raise LocatedError(
                "compilation failed: expression exceeds maximum allowed nodes", self._next_token_start(node.span.end)
            )
        if node.depth > limits.MAX_DEPTH:
            # Keep counting, as expr's own limit takes precedence, but drop the subtree: Pyodide could not free it.
            self.too_deep = True
            return nodes.Literal(None, span=node.span)
        return node

    def start(self, node: Node, *_: Token) -> Node:
        return node

    def statements(self, *parts: Any) -> list[Any]:
        """A left-recursive list rule: append the new item to the earlier ones, and drop separators."""
        items = parts[0] if parts and isinstance(parts[0], list) else []
        items += [part for part in parts if not isinstance(part, list | Token)]
        return items

    def sequence(self, items: list[Node]) -> Node:
        span = _span(items[0], items[-1], items[0].span.at)
        return self._counted(nodes.Sequence(tuple(items), span=span)) if len(items) > 1 else items[0]

    def question(self, condition: Node, _: Token, *rest: Any) -> tuple[Node, Node]:
        """The condition and first branch of a ternary. In `a ?: b` the condition is also the first branch."""
        return condition, rest[0] if len(rest) > 1 else condition

    def ternary(self, question: tuple[Node, Node], otherwise: Node) -> Node:
        span = _span(question[0], otherwise, self._next_token_start(otherwise.span.end))
        return self._counted(nodes.Conditional(*question, otherwise, span=span))

    def let(self, keyword: Token, name: Token, _assign: Token, value: Node, _semicolon: Token, body: Node) -> Node:
        return self._counted(nodes.Let(name.text, value, body, span=_span(keyword, body, name.start)))

    def if_else(self, keyword: Token, condition: Node, then: Node, _: Token, otherwise: Node) -> Node:
        return nodes.Conditional(condition, then, otherwise, span=_span(keyword, otherwise, 0))

    def group(self, opener: Token, body: Node, closer: Token) -> Node:
        return replace(body, span=_span(opener, closer, body.span.at))

    block = group

    def terms(self, *parts: Any) -> Operation:
        operation = parts[0] if len(parts) > 1 else Operation(self._counted)
        if len(parts) == 4:
            operation.operand(self.call(*parts[2:], piped=operation.finish()))
        else:
            operation.operand(parts[-1])
        return operation

    def operators(self, *parts: Any) -> Operation:
        operation = parts[0] if len(parts) > 1 else Operation(self._counted)
        operation.operator(parts[-1], negated=len(parts) == 3)
        return operation

    def operation(self, operation: Operation) -> Node:
        return operation.finish()

    def number(self, token: Token) -> Node:
        return self._counted(nodes.Literal(read_number(token.text, token.start), span=_token_span(token)))

    def constant(self, token: Token) -> Node:
        return self._counted(nodes.Literal({"true": True, "false": False}.get(token.text), span=_token_span(token)))

    def string(self, token: Token) -> Node:
        value = to_bytes(token.text) if token.kind == "Bytes" else token.text
        return self._counted(nodes.Literal(value, span=_token_span(token)))

    def name(self, token: Token) -> Node:
        return self._counted(nodes.Name(token.text, span=_token_span(token)))

    def call(self, *parts: Any, piped: Node | None = None) -> Node:
        *scope, name, (arguments, closer) = parts
        arguments = (piped, *arguments) if piped else arguments
        span = _span(piped or parts[0], closer, name.start)
        if name.text in LOOPS:
            items, *rest = arguments
            if rest:
                rest[0] = self._counted(nodes.Sequence((rest[0],), span=rest[0].span._replace(at=rest[0].span.start)))
            return self._counted(nodes.Loop(name.text, items, *rest, span=span))
        if name.text in BUILTINS and (scope or name.text not in argo_functions(self._dialect)):
            return self._counted(nodes.Builtin(name.text, arguments, span=span))
        return self._counted(nodes.Call(self.name(name), arguments, span=span))

    def pointer(self, mark: Token, name: Token | None = None) -> Node:
        return self._counted(nodes.Pointer(name.text if name else "", span=_span(mark, name or mark, mark.start)))

    def pointer_field(self, dot: Token, field: list[Any]) -> Node:
        return self._field(self.pointer(dot), False, *field)

    def suffixed(self, base: Node, suffix: list[Any]) -> Node:
        *marks, (first, *rest) = suffix
        optional = any(mark.type == "MAYBE" for mark in marks)
        return (self._field if first.type == "FIELD" else self._subscript)(base, optional, first, *rest)

    def _field(self, base: Node, optional: bool, name: Token, *call: Any) -> Node:
        inner, span = base.body if isinstance(base, nodes.Chain) else base, _span(base, name, name.start)
        node: Node = self._counted(nodes.Member(inner, self.string(name), optional, span=span))
        for arguments, closer in call:
            node = self._counted(nodes.Call(node, arguments, span=_span(base, closer, name.start)))
        return self._counted(nodes.Chain(node, span=node.span)) if optional or inner is not base else node

    def _subscript(self, base: Node, optional: bool, opener: Token, *rest: Any) -> Node:
        *inside, closer = rest
        span = _span(base, closer, opener.start)
        if len(inside) > 1:
            return self._counted(nodes.Slice(base, inside[0] if len(inside) == 3 else None, inside[-1], span=span))
        node = self._counted(nodes.Member(base, inside[0], optional, span=span))
        return self._counted(nodes.Chain(node, span=span)) if optional else node

    def suffix(self, *parts: Any) -> list[Any]:
        return list(parts)

    field = subscript = suffix

    def high(self, bound: Node | None = None) -> Node | None:
        return bound

    def array(self, opener: Token, items: list[Node], closer: Token) -> Node:
        return self._counted(nodes.Array(tuple(items), span=_span(opener, closer, opener.start)))

    def map(self, opener: Token, pairs: list[tuple[Node, Node]], closer: Token) -> Node:
        return self._counted(nodes.Map(tuple(chain.from_iterable(pairs)), span=_span(opener, closer, opener.start)))

    def pair(self, key: Node, _: Token, value: Node) -> tuple[Node, Node]:
        return key, self._counted(value)  # expr counts the pair as a node too

    def arguments(self, _: Token, items: list[Node], closer: Token) -> tuple[tuple[Node, ...], Token]:
        return tuple(items), closer

    items = earlier_items = pairs = earlier_pairs = statements
