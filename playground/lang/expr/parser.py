"""Tokens to nodes. Lark's trees and exceptions end here."""

from bisect import bisect_left
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar, cast

import lark

from playground.lang.expr import lexer, limits, nodes, strconv
from playground.lang.expr.errors import Fault
from playground.lang.expr.functions import BUILTINS, additions
from playground.lang.expr.grammar import GRAMMAR
from playground.lang.expr.labels import Labeller, unexpected
from playground.lang.expr.lexer import Token
from playground.lang.expr.loops import LOOPS
from playground.lang.expr.nodes import Node, Span
from playground.lang.go_values import to_bytes
from playground.model.dialects import Dialect
from playground.model.errors import ArgoError

_N = TypeVar("_N", bound=Node)
_Part = Node | Token
_ORDERINGS = ("<", ">", "<=", ">=")
_BASES = {"0x": "hex", "0b": "binary", "0o": "octal"}


class _NoLexer(lark.lexer.Lexer):
    """Tokens are fed to the parser one by one."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, *_: Any) -> Any:
        return iter(())


@cache
def _lark() -> lark.Lark:
    return lark.Lark(GRAMMAR, parser="lalr", lexer=_NoLexer)


def parse(source: str, dialect: Dialect) -> Node:
    """Raises Fault, or OverBudget."""
    stream = lexer.tokens(source, dialect)
    tree, tokens = _recognise(Labeller(stream if dialect.lexes_on_demand else iter(list(stream))), dialect)
    try:
        node: Node = _Builder(tokens, dialect).transform(tree)
    except lark.exceptions.VisitError as problem:
        raise problem.orig_exc from None
    if node.depth > limits.MAX_DEPTH:
        raise limits.over_budget("This expression", limits.MAX_DEPTH, "levels")
    if node.size > limits.MAX_TOKENS:
        raise limits.over_budget("With its shared parts written out, this expression", limits.MAX_TOKENS, "tokens")
    return node


def _recognise(labeller: Labeller, dialect: Dialect) -> tuple[Any, list[Token]]:
    parser = _lark().parse_interactive("")
    tokens: list[Token] = []
    for token in labeller:
        if len(tokens) == limits.MAX_TOKENS:
            raise limits.over_budget("This expression", limits.MAX_TOKENS, "tokens")
        previous = tokens[-1].type if tokens else ""
        if (previous, token.type) == ("ELSE", "IF") and not dialect.has_else_if:
            raise unexpected(token)
        if previous == "NUMBER":
            _number(tokens[-1].text, token.start)
        try:
            if (previous, token.type) == ("SEMICOLON", "EOF"):
                parser.feed_token(cast(lark.Token, token._replace(type="END")))
            parser.feed_token(cast(lark.Token, token))
        except lark.UnexpectedToken:
            raise labeller.refusal(token) from None
        tokens.append(token)
    return parser.feed_eof(), tokens


def _number(text: str, at: int) -> int | float:
    """A literal's value. expr reads it once it has the next token, and so blames that."""
    text = text.replace("_", "")
    base = _BASES.get(text[:2].lower(), "integer")
    is_float = base != "hex" and any(mark in text for mark in ".eE")
    try:
        return strconv.parse_float(text) if is_float else strconv.parse_int(text, 10 if base == "integer" else 0)
    except ArgoError as problem:
        raise Fault(f"invalid {'float' if is_float else base} literal: {problem.message}", at) from None


def _span(first: _Part, last: _Part, at: int) -> Span:
    return Span((first.span if isinstance(first, Node) else first).start, _end(last), at)


def _end(part: _Part) -> int:
    return (part.span if isinstance(part, Node) else part).end


def _place(token: Token) -> Span:
    return Span(token.start, token.end, token.start)


@lark.v_args(inline=True)
class _Builder(lark.visitors.Transformer_NonRecursive[Any, Any]):
    """A method for each rule of the grammar."""

    def __init__(self, tokens: list[Token], dialect: Dialect) -> None:
        super().__init__(visit_tokens=False)
        self._starts = [token.start for token in tokens]
        self._dialect = dialect
        self._count = 0
        self._piped: list[Node] = []
        self._bare: dict[Node, nodes.Binary] = {}  # outside parentheses, an operation and the last operator in it

    def _after(self, end: int) -> int:
        """Where the next token starts."""
        return self._starts[min(bisect_left(self._starts, end), len(self._starts) - 1)]

    def _made(self, node: _N) -> _N:
        self._count += 1
        if self._count > limits.EXPR_MAX_NODES:
            raise Fault("compilation failed: expression exceeds maximum allowed nodes", self._after(node.span.end))
        return node

    def start(self, node: Node, *_: Token) -> Node:
        return node

    def sequence(self, *parts: Any) -> Node:
        first, *rest = items = tuple(part for part in parts if isinstance(part, Node))
        return self._made(nodes.Sequence(items, span=_span(first, rest[-1], first.span.at))) if rest else first

    def ternary(self, condition: Node, *rest: Any) -> Node:
        then, otherwise = rest[1] if len(rest) == 4 else condition, rest[-1]
        span = _span(condition, otherwise, self._after(otherwise.span.end))
        return self._made(nodes.Conditional(condition, then, otherwise, span=span))

    def let(self, keyword: Token, name: Token, _assign: Token, value: Node, _semicolon: Token, body: Node) -> Node:
        return self._made(nodes.Let(name.text, value, body, span=_span(keyword, body, name.start)))

    def if_else(self, keyword: Token, condition: Node, then: Node, _: Token, otherwise: Node) -> Node:
        return nodes.Conditional(condition, then, otherwise, span=_span(keyword, otherwise, 0))

    def group(self, opener: Token, body: Node, closer: Token) -> Node:
        return replace(body, span=_span(opener, closer, body.span.at))

    block = group

    def piping(self, left: Node, _: Token) -> Node:
        self._piped.append(left)
        return left

    def piped(self, _: Node, right: Node) -> Node:
        return right

    def binary(self, left: Node, operator: Token, right: Node) -> Node:
        span, last = _span(left, right, operator.start), self._bare.get(left)
        if last and last.operator == "??" != operator.text:
            advice = "cannot be mixed. Wrap either by parentheses."
            raise Fault(f"Operator ({operator.text}) and coalesce expressions (??) {advice}", operator.start)
        if last and last.operator in _ORDERINGS and operator.text in _ORDERINGS:
            latest = self._made(nodes.Binary(operator.text, last.right, right, span=span))
            node = self._made(nodes.Binary("&&", left, latest, span=span))
        else:
            node = latest = self._made(nodes.Binary(operator.text, left, right, span=span))
        self._bare[node] = latest
        return node

    def negated(self, left: Node, _: Token, operator: Token, right: Node) -> Node:
        test = self.binary(left, operator, right)
        return self._made(nodes.Unary("not", test, span=test.span))

    def unary(self, operator: Token, operand: Node) -> Node:
        return self._made(nodes.Unary(operator.text, operand, span=_span(operator, operand, operator.start)))

    def number(self, token: Token) -> Node:
        return self._made(nodes.Literal(_number(token.text, token.start), span=_place(token)))

    def constant(self, token: Token) -> Node:
        return self._made(nodes.Literal({"true": True, "false": False}.get(token.text), span=_place(token)))

    def string(self, token: Token) -> Node:
        value = to_bytes(token.text) if token.kind == "Bytes" else token.text
        return self._made(nodes.Literal(value, span=_place(token)))

    def name(self, token: Token) -> Node:
        return self._made(nodes.Name(token.text, span=_place(token)))

    def call(self, *parts: Any) -> Node:
        *_, name, (arguments, closer) = parts
        first = parts[0]
        if name.type == "PIPED":
            first = self._piped.pop()
            arguments = (first, *arguments)
        span = _span(first, closer, name.start)
        if name.text in LOOPS:
            items, *rest = arguments
            if rest:
                rest[0] = self._made(nodes.Sequence((rest[0],), span=rest[0].span._replace(at=rest[0].span.start)))
            return self._made(nodes.Loop(name.text, items, *rest, span=span))
        if name.text in BUILTINS and (len(parts) == 3 or name.text not in additions(self._dialect)):
            return self._made(nodes.Builtin(name.text, arguments, span=span))
        return self._made(nodes.Call(self.name(name), arguments, span=span))

    def pointer(self, mark: Token, name: Token | None = None) -> Node:
        return self._made(nodes.Pointer(name.text if name else "", span=_span(mark, name or mark, mark.start)))

    def pointer_field(self, dot: Token, *rest: Any) -> Node:
        return self.field(self.pointer(dot), dot, *rest)

    def field(self, base: Node, dot: Token, name: Token, call: tuple[tuple[Node, ...], Token] | None = None) -> Node:
        optional, span = dot.type == "MAYBE", _span(base, call[1] if call else name, name.start)
        inner = base.body if isinstance(base, nodes.Chain) else base
        node: Node = self._made(nodes.Member(inner, self.string(name), optional, span=_span(base, name, name.start)))
        if call:
            node = self._made(nodes.Call(node, call[0], span=span))
        return self._made(nodes.Chain(node, span=span)) if optional or inner is not base else node

    def index(self, base: Node, *rest: Any) -> Node:
        *optional, opener, key, closer = rest
        node = self._made(nodes.Member(base, key, bool(optional), span=_span(base, closer, opener.start)))
        return self._made(nodes.Chain(node, span=node.span)) if optional else node

    def slice(self, base: Node, *rest: Any) -> Node:
        opener, *inside, closer = rest[1:] if rest[0].type == "MAYBE" else rest
        low, high = (part if isinstance(part, Node) else None for part in (inside[0], inside[-1]))
        return self._made(nodes.Slice(base, low, high, span=_span(base, closer, opener.start)))

    def array(self, opener: Token, *rest: Any) -> Node:
        items, closer = self.arguments(opener, *rest)
        return self._made(nodes.Array(items, span=_span(opener, closer, opener.start)))

    def map(self, opener: Token, *rest: Any) -> Node:
        items, closer = self.arguments(opener, *rest)
        return self._made(nodes.Map(items, span=_span(opener, closer, opener.start)))

    def arguments(self, _: Token, *rest: Any) -> tuple[tuple[Node, ...], Token]:
        return tuple(rest[0]) if len(rest) > 1 else (), rest[-1]

    def items(self, *parts: Any) -> list[Node]:
        items: list[Node] = parts[0] if len(parts) > 1 else []
        items.append(parts[-1])
        return items

    def pairs(self, *parts: Any) -> list[Node]:
        *earlier, key, _, value = parts
        items: list[Node] = earlier[0] if earlier else []
        items += [self.string(key) if isinstance(key, Token) else key, self._made(value)]
        return items
