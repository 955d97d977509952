"""From govaluate's tokens to a tree."""

from itertools import pairwise
from typing import Any, NamedTuple

from playground.lang.go import regex
from playground.lang.go.fmt import format_value
from playground.lang.when.lexer import FOLLOWERS, START, Token
from playground.model.errors import ArgoError, OverBudget

MAX_DEPTH = 50

_LEVELS = (
    (",",),
    ("?", ":", "??"),
    ("||",),
    ("&&",),
    ("==", "!=", ">", ">=", "<", "<=", "=~", "!~", "in"),
    ("&", "|", "^"),
    ("<<", ">>"),
    ("+", "-"),
    ("*", "/", "%"),
    ("**",),
)
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols}
_MATCHERS = (Token("COMPARATOR", "=~"), Token("COMPARATOR", "!~"))
_BINARY_KINDS = ("SEPARATOR", "TERNARY", "LOGICALOP", "COMPARATOR", "MODIFIER")


class Pattern(str):
    """A regular expression, which is no longer a string to the other operators."""


class Literal(NamedTuple):
    value: Any


class Access(NamedTuple):
    """`name.Field`, which always fails, since Argo passes no parameters."""

    name: str
    arguments: "Node"


class Prefixed(NamedTuple):
    symbol: str
    operand: "Node"


class Chain(NamedTuple):
    """Operators of one precedence, which all bind to the left."""

    first: "Node"
    rest: list[tuple[str, "Node"]]


Node = Literal | Access | Prefixed | Chain

_NOTHING = Literal(None)


def parse(tokens: list[Token]) -> Node:
    """Like govaluate, this stops without complaint at the first token that cannot continue the expression."""
    return _Parser(tokens).expression(0)


def checked(tokens: list[Token]) -> list[Token]:
    """The tokens, with each string that follows `=~` or `!~` turned into a pattern. Raises ArgoError."""
    kinds = [token.kind for token in tokens]
    if kinds.count("CLAUSE") != kinds.count("CLAUSE_CLOSE"):
        raise ArgoError("Unbalanced parenthesis")
    pairs = list(pairwise([START, *tokens]))
    for before, token in pairs:
        if (before.kind, token.kind) == ("VARIABLE", "CLAUSE"):
            raise ArgoError(f"Undefined function {before.value}")
        if token.kind not in FOLLOWERS[before.kind]:
            raise ArgoError(f"Cannot transition token types from {_describe(before)} to {_describe(token)}")
    if not tokens or "COMPARATOR" not in FOLLOWERS[kinds[-1]]:
        raise ArgoError("Unexpected end of expression")
    return [_as_pattern(token) if before in _MATCHERS else token for before, token in pairs]


def _as_pattern(token: Token) -> Token:
    if token.kind != "STRING":
        return token
    regex.check(token.value)
    return Token("PATTERN", Pattern(token.value))


def _describe(token: Token) -> str:
    return f"{token.kind} [{token.value.text if token.kind == 'TIME' else format_value(token.value)}]"


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._pending = [START, *reversed(tokens)]
        self._depth = 0

    def expression(self, lowest: int) -> Node:
        node = self._operand()
        while (level := self._next_level()) >= lowest:
            node = Chain(node, [])
            while self._next_level() == level:
                node.rest.append((self._pending.pop().value, self._nested(level + 1)))
        return node

    def _next_level(self) -> int:
        token = self._pending[-1]
        return _PRECEDENCE[token.value] if token.kind in _BINARY_KINDS else -1

    def _nested(self, lowest: int) -> Node:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise OverBudget(f"A `when` is nested more than {MAX_DEPTH} deep.")
        node = self.expression(lowest)
        self._depth -= 1
        return node

    def _operand(self) -> Node:
        if self._pending[-1].kind in ("CLAUSE_CLOSE", "UNKNOWN"):
            return _NOTHING
        token = self._pending.pop()
        match token.kind:
            case "CLAUSE":
                inner = self._nested(0)
                if len(self._pending) > 1:
                    self._pending.pop()
                return inner
            case "PREFIX":
                return Prefixed(token.value, self._operand())
            case "ACCESSOR":
                return Access(token.value[0], self._nested(0) if self._pending[-1].kind == "CLAUSE" else _NOTHING)
            case "TIME":
                return Literal(token.value.seconds)
            case "SEPARATOR":
                raise ArgoError("Unable to plan token kind: 'SEPARATOR', value: ','")
        return Literal(token.value)
