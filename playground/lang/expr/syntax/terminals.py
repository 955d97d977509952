"""Assigns each token its terminal in the grammar.

Some tokens depend on their context: `{` opens a map or a block, `in` is a field name after a dot, and `#` is valid only
in a predicate, whose position among the arguments depends on the function. An LALR grammar cannot express that, so this
stage tracks the open brackets and decides.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from playground.lang.expr.errors import LocatedError
from playground.lang.expr.functions.loops import LOOPS
from playground.lang.expr.syntax.grammar import INFIX_RANKS, TESTS
from playground.lang.expr.syntax.lexer import Token

_SYMBOLS = {
    "INFIX": " ".join(INFIX_RANKS),  # except those that are listed again
    "TEST": " ".join(TESTS),
    "SIGN": "+ -",
    "NOT": "not",
    "BANG": "!",
    "PIPE": "|",
    "QUESTION": "?",
    "COLON": ":",
    "SCOPE": "::",
    "DOT": ".",
    "MAYBE": "?.",
    "HASH": "#",
    "COMMA": ",",
    "SEMICOLON": ";",
    "LET": "let",
    "ASSIGN": "=",
    "IF": "if",
    "ELSE": "else",
    "LPAR": "(",
    "RPAR": ")",
    "LSQB": "[",
    "RSQB": "]",
    "LBRACE": "{",
    "RBRACE": "}",
}
_TERMINALS = {symbol: terminal for terminal, symbols in _SYMBOLS.items() for symbol in symbols.split()}
_KINDS = {"Identifier": "NAME", "Number": "NUMBER", "String": "STRING", "Bytes": "STRING", "EOF": "EOF"}
_ENDS_OPERAND = frozenset({"NAME", "FIELD", "NUMBER", "STRING", "CONSTANT", "HASH", "RPAR", "RSQB", "RBRACE"})
_MAP_KEYS = "a quoted string, a number, a identifier, or an expression enclosed in parentheses"


def unexpected(token: Token) -> LocatedError:
    return LocatedError(f"unexpected token {token}", token.start)


@dataclass(eq=False, repr=False)
class _Bracket:
    """An open bracket, and the position reached inside it."""

    opener: str
    loop: str = ""  # the name of the loop builtin, if this is its argument list
    piped: bool = False
    argument: int = 0
    within_predicate: bool = False

    @property
    def at_predicate(self) -> bool:
        return bool(self.loop) and self.argument == 1


class TerminalClassifier:
    """An iterator over tokens that fills in each one's `type`. Raises LocatedError."""

    def __init__(self, tokens: Iterator[Token]) -> None:
        self._tokens = tokens
        self._open = [_Bracket("")]
        self._previous = Token("", "", 0, 0)

    def __iter__(self) -> Iterator[Token]:
        for token in self._tokens:
            token = token._replace(type=self._terminal(token))
            self._check_argument_count(token)
            yield token
            self._track_brackets(token)
            self._previous = token

    def syntax_error(self, token: Token) -> LocatedError:
        """The error for the current token, which the parser has rejected."""
        if token.type == "SEMICOLON" and self._open[-1].at_predicate and self._previous.type in _ENDS_OPERAND:
            return LocatedError("wrap predicate with brackets { and }", token.start)
        return unexpected(token)

    def _terminal(self, token: Token) -> str:
        terminal = _KINDS.get(token.kind) or _TERMINALS.get(token.text, "INVALID")
        previous, bracket = self._previous.type, self._open[-1]
        starts_item = previous in (bracket.opener, "COMMA")
        if previous == "DOT" or (previous == "MAYBE" and terminal != "LSQB"):
            return self._field(token)
        if bracket.opener == "LBRACE" and starts_item and terminal not in ("LPAR", "RBRACE"):
            if terminal == previous == "COMMA":
                return terminal
            if token.kind not in ("Identifier", "Number", "String"):
                raise LocatedError(f"a map key must be {_MAP_KEYS} (unexpected token {token})", token.start)
            return "KEY"
        if terminal == "NAME" and previous == "PIPE":
            return "PIPED"
        if terminal == "NAME" and token.text in ("true", "false", "nil") and previous not in ("LET", "SCOPE", "HASH"):
            return "CONSTANT"
        if terminal == "LBRACE" and (
            previous in _ENDS_OPERAND or previous == "ELSE" or (bracket.at_predicate and starts_item)
        ):
            return "BLOCK"
        is_pointer = terminal == "HASH" or (terminal == "DOT" and previous not in _ENDS_OPERAND)
        if is_pointer and not (bracket.at_predicate or bracket.within_predicate):
            return "INVALID"
        return terminal

    def _field(self, token: Token) -> str:
        if token.kind == "Identifier" or (token.kind == "Operator" and token.text.isalpha()):
            return "FIELD"
        if token.kind == "EOF":
            raise LocatedError("unexpected end of expression", token.start)
        raise LocatedError("expected name", next(self._tokens).start)

    def _check_argument_count(self, token: Token) -> None:
        """Check the number of arguments of a loop builtin, which expr does while parsing."""
        bracket, previous = self._open[-1], self._previous.type
        if not bracket.loop:
            return
        fewest, most = LOOPS[bracket.loop].arguments
        if previous == "COMMA" and (bracket.argument == most) != (token.type == "RPAR"):
            raise unexpected(token)
        complete = previous in _ENDS_OPERAND
        if token.type == "RPAR" and (complete or previous == "LPAR") and bracket.argument + complete < fewest:
            raise LocatedError(f"expected at least {most - bracket.piped} arguments", token.start)

    def _track_brackets(self, token: Token) -> None:
        bracket, previous = self._open[-1], self._previous
        if token.type in ("LPAR", "LSQB", "LBRACE", "BLOCK"):
            is_loop = token.type == "LPAR" and previous.type in ("NAME", "PIPED") and previous.text in LOOPS
            piped = previous.type == "PIPED"
            within_predicate = bracket.at_predicate or bracket.within_predicate
            self._open.append(
                _Bracket(
                    opener=token.type,
                    loop=previous.text if is_loop else "",
                    piped=piped,
                    argument=int(piped),
                    within_predicate=within_predicate,
                )
            )
        elif token.type in ("RPAR", "RSQB", "RBRACE"):
            self._open.pop()
        elif token.type == "COMMA":
            bracket.argument += 1
