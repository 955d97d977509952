"""The parser for govaluate: token checks and precedence climbing."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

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
_MATCHERS = (("COMPARATOR", "=~"), ("COMPARATOR", "!~"))
_BINARY_KINDS = ("SEPARATOR", "TERNARY", "LOGICALOP", "COMPARATOR", "MODIFIER")


class RegexLiteral(str):
    """A string literal after `=~` or `!~`. Other operators do not accept it as a string."""


@dataclass(eq=False, kw_only=True)
class _Located:
    start: int = 0  # offsets into the text
    end: int = 0


@dataclass(eq=False)
class Constant(_Located):
    value: Any


@dataclass(eq=False)
class Accessor(_Located):
    """`name.Field`, which always fails, since Argo passes no parameters."""

    name: str
    arguments: "WhenNode"


@dataclass(eq=False)
class PrefixOperation(_Located):
    symbol: str
    operand: "WhenNode"


@dataclass(eq=False)
class OperatorChain(_Located):
    """A run of left-associative operators of one precedence."""

    first: "WhenNode"
    rest: list[tuple[str, "WhenNode"]]


WhenNode = Constant | Accessor | PrefixOperation | OperatorChain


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
    return [_as_pattern(token) if (before.kind, before.value) in _MATCHERS else token for before, token in pairs]


def _as_pattern(token: WhenToken) -> WhenToken:
    if token.kind != "STRING":
        return token
    regex.check(token.value)
    return token._replace(kind="PATTERN", value=RegexLiteral(token.value))


def _describe(token: WhenToken) -> str:
    return f"{token.kind} [{token.value.text if token.kind == 'TIME' else format_value(token.value)}]"


class _Parser:
    def __init__(self, tokens: list[WhenToken]) -> None:
        self._pending = [START, *reversed(tokens)]
        self._depth = 0
        self._end = 0  # of the last token taken

    def expression(self, lowest: int) -> WhenNode:
        start = self._pending[-1].start
        node = self._operand()
        while (level := self._next_level()) >= lowest:
            node = OperatorChain(node, [], start=start)
            while self._next_level() == level:
                node.rest.append((self._take().value, self._nested(level + 1)))
            node.end = self._end
        return node

    def _take(self) -> WhenToken:
        token = self._pending.pop()
        self._end = token.end
        return token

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
            return Constant(None)
        token = self._take()
        match token.kind:
            case "CLAUSE":
                inner = self._nested(0)
                if len(self._pending) > 1:
                    self._take()
                return inner
            case "PREFIX":
                operand = self._operand()
                return PrefixOperation(token.value, operand, start=token.start, end=self._end)
            case "ACCESSOR":
                arguments = self._nested(0) if self._pending[-1].kind == "CLAUSE" else Constant(None)
                return Accessor(token.value[0], arguments, start=token.start, end=self._end)
            case "TIME":
                return Constant(token.value.seconds, start=token.start, end=token.end)
            case "SEPARATOR":
                raise ArgoError("Unable to plan token kind: 'SEPARATOR', value: ','")
        return Constant(token.value, start=token.start, end=token.end)
