"""The parser for govaluate: token checks and precedence climbing."""

from itertools import pairwise
from typing import Any, NamedTuple

from playground.lang.go import regex
from playground.lang.go.fmt import format_value
from playground.lang.when.lexer import ALLOWED_NEXT, START, WhenToken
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
_MATCHERS = (WhenToken("COMPARATOR", "=~"), WhenToken("COMPARATOR", "!~"))
_BINARY_KINDS = ("SEPARATOR", "TERNARY", "LOGICALOP", "COMPARATOR", "MODIFIER")


class RegexLiteral(str):
    """A string literal after `=~` or `!~`. Other operators do not accept it as a string."""


class Constant(NamedTuple):
    value: Any


class Accessor(NamedTuple):
    """`name.Field`, which always fails, since Argo passes no parameters."""

    name: str
    arguments: "WhenNode"


class PrefixOperation(NamedTuple):
    symbol: str
    operand: "WhenNode"


class OperatorChain(NamedTuple):
    """A run of left-associative operators of one precedence."""

    first: "WhenNode"
    rest: list[tuple[str, "WhenNode"]]


WhenNode = Constant | Accessor | PrefixOperation | OperatorChain

_EMPTY = Constant(None)


def parse(tokens: list[WhenToken]) -> WhenNode:
    """The syntax tree. Like govaluate, this silently stops at the first token that cannot continue it."""
    return _Parser(tokens).expression(0)


def check_tokens(tokens: list[WhenToken]) -> list[WhenToken]:
    """Check the token sequence, and turn each string after `=~` or `!~` into a pattern. Raises ArgoError."""
    kinds = [token.kind for token in tokens]
    if kinds.count("CLAUSE") != kinds.count("CLAUSE_CLOSE"):
        raise ArgoError("Unbalanced parenthesis")
    pairs = list(pairwise([START, *tokens]))
    for before, token in pairs:
        if (before.kind, token.kind) == ("VARIABLE", "CLAUSE"):
            raise ArgoError(f"Undefined function {before.value}")
        if token.kind not in ALLOWED_NEXT[before.kind]:
            raise ArgoError(f"Cannot transition token types from {_describe(before)} to {_describe(token)}")
    if not tokens or "COMPARATOR" not in ALLOWED_NEXT[kinds[-1]]:
        raise ArgoError("Unexpected end of expression")
    return [_as_pattern(token) if before in _MATCHERS else token for before, token in pairs]


def _as_pattern(token: WhenToken) -> WhenToken:
    if token.kind != "STRING":
        return token
    regex.check(token.value)
    return WhenToken("PATTERN", RegexLiteral(token.value))


def _describe(token: WhenToken) -> str:
    return f"{token.kind} [{token.value.text if token.kind == 'TIME' else format_value(token.value)}]"


class _Parser:
    def __init__(self, tokens: list[WhenToken]) -> None:
        self._pending = [START, *reversed(tokens)]
        self._depth = 0

    def expression(self, lowest: int) -> WhenNode:
        node = self._operand()
        while (level := self._next_level()) >= lowest:
            node = OperatorChain(node, [])
            while self._next_level() == level:
                node.rest.append((self._pending.pop().value, self._nested(level + 1)))
        return node

    def _next_level(self) -> int:
        token = self._pending[-1]
        return _PRECEDENCE[token.value] if token.kind in _BINARY_KINDS else -1

    def _nested(self, lowest: int) -> WhenNode:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise OverBudget(f"A `when` is nested more than {MAX_DEPTH} deep.")
        node = self.expression(lowest)
        self._depth -= 1
        return node

    def _operand(self) -> WhenNode:
        if self._pending[-1].kind in ("CLAUSE_CLOSE", "UNKNOWN"):
            return _EMPTY
        token = self._pending.pop()
        match token.kind:
            case "CLAUSE":
                inner = self._nested(0)
                if len(self._pending) > 1:
                    self._pending.pop()
                return inner
            case "PREFIX":
                return PrefixOperation(token.value, self._operand())
            case "ACCESSOR":
                return Accessor(token.value[0], self._nested(0) if self._pending[-1].kind == "CLAUSE" else _EMPTY)
            case "TIME":
                return Constant(token.value.seconds)
            case "SEPARATOR":
                raise ArgoError("Unable to plan token kind: 'SEPARATOR', value: ','")
        return Constant(token.value)
