"""The lexer for govaluate, and its table of which token kind may follow which."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from playground.lang.when import dates
from playground.model.errors import ArgoError, OverBudget

MAX_LENGTH = 300_000
MAX_TOKENS = 10_000


class WhenToken(NamedTuple):
    kind: str  # govaluate's name for it, which its errors show
    value: Any
    start: int = 0  # offsets into the text
    end: int = 0


START = WhenToken("UNKNOWN", None)

_OPERAND = {"PREFIX", "NUMERIC", "BOOLEAN", "VARIABLE", "ACCESSOR", "STRING", "TIME", "CLAUSE"}
_OPERATOR = {"MODIFIER", "COMPARATOR", "LOGICALOP", "TERNARY", "SEPARATOR", "CLAUSE_CLOSE"}
ALLOWED_NEXT = {
    **dict.fromkeys(("UNKNOWN", "SEPARATOR"), _OPERAND),
    **dict.fromkeys(("CLAUSE", "LOGICALOP"), _OPERAND | {"CLAUSE_CLOSE"}),
    **dict.fromkeys(("NUMERIC", "BOOLEAN", "STRING", "VARIABLE"), _OPERATOR),
    **dict.fromkeys(("TIME", "PATTERN"), _OPERATOR - {"TERNARY"}),
    "MODIFIER": _OPERAND - {"TIME"} | {"CLAUSE_CLOSE"},
    "PREFIX": _OPERAND - {"PREFIX", "STRING", "TIME"} | {"CLAUSE_CLOSE"},
    "COMPARATOR": _OPERAND | {"CLAUSE_CLOSE", "PATTERN"},
    "TERNARY": _OPERAND | {"SEPARATOR"},
    "ACCESSOR": _OPERATOR | {"CLAUSE"},
    "CLAUSE_CLOSE": _OPERATOR | _OPERAND - {"PREFIX", "ACCESSOR"},
}

_SYMBOLS = {
    **dict.fromkeys(("+", "-", "*", "/", "%", "**", "&", "|", "^", ">>", "<<"), "MODIFIER"),
    **dict.fromkeys(("&&", "||"), "LOGICALOP"),
    **dict.fromkeys(("==", "!=", ">", ">=", "<", "<=", "=~", "!~"), "COMPARATOR"),
    **dict.fromkeys(("?", ":", "??"), "TERNARY"),
}
_PUNCTUATION = {
    ",": WhenToken("SEPARATOR", ","),
    "(": WhenToken("CLAUSE", ord("(")),
    ")": WhenToken("CLAUSE_CLOSE", ord(")")),
}
_KEYWORDS = {
    "true": WhenToken("BOOLEAN", True),
    "false": WhenToken("BOOLEAN", False),
    "in": WhenToken("COMPARATOR", "in"),
    "IN": WhenToken("COMPARATOR", "in"),
}
_QUOTED = re.compile(r"""((?:[^'"\\]|\\.)*+)['"]""", re.DOTALL)
_BRACKETED = re.compile(r"((?:[^\]\\]|\\.)*+)\]", re.DOTALL)
_FLOAT = re.compile(r"(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")


def read(text: str) -> list[WhenToken]:
    if len(text) > MAX_LENGTH:
        raise OverBudget(f"A `when` is longer than {MAX_LENGTH:,} characters.")
    return _Lexer(text).tokens()


def _is_space(character: str) -> bool:
    return character.isspace() and not "\x1c" <= character <= "\x1f"


def _is_numeric(character: str) -> bool:
    return character.isdecimal() or character == "."


class _Lexer:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def tokens(self) -> list[WhenToken]:
        tokens = [START]
        while self._at < len(self._text):
            if _is_space(self._text[self._at]):
                self._at += 1
            elif len(tokens) > MAX_TOKENS:
                raise OverBudget(f"A `when` has more than {MAX_TOKENS:,} words and signs.")
            else:
                start = self._at
                kind, value, *_ = self._token(tokens[-1])
                tokens.append(WhenToken(kind, value, start, self._at))
        return tokens[1:]

    def _token(self, previous: WhenToken) -> WhenToken:
        first = self._text[self._at]
        if _is_numeric(first):
            return WhenToken("NUMERIC", self._number())
        if first.isalpha():
            return self._word()
        if first in _PUNCTUATION:
            self._at += 1
            return _PUNCTUATION[first]
        if first == "[":
            return WhenToken("VARIABLE", self._enclosed(_BRACKETED, "Unclosed parameter bracket"))
        if first in "'\"":
            text = self._enclosed(_QUOTED, "Unclosed string literal")
            return WhenToken("TIME", parsed_date) if (parsed_date := dates.parse(text)) else WhenToken("STRING", text)

        symbol = self._take_while(
            lambda character: not (character.isalpha() or character.isdecimal() or character in "()[]'\"")
        )
        if symbol in ("-", "!", "~") and "PREFIX" in ALLOWED_NEXT[previous.kind]:
            return WhenToken("PREFIX", symbol)
        if symbol not in _SYMBOLS:
            raise ArgoError(f"Invalid token: '{symbol}'")
        return WhenToken(_SYMBOLS[symbol], symbol)

    def _number(self) -> float:
        if self._text.startswith("0x", self._at) and self._at + 2 < len(self._text):
            self._at += 2
            digits = self._take_while(lambda character: character.isdecimal() or character in "abcdefABCDEF")
            if not re.fullmatch("0*[0-9a-fA-F]{1,16}", digits):
                raise ArgoError(f"Unable to parse hex value '{digits}' to uint64\n")
            return float(int(digits, 16))
        digits = self._take_while(_is_numeric)
        if not _FLOAT.fullmatch(digits) or math.isinf(float(digits)):
            raise ArgoError(f"Unable to parse numeric value '{digits}' to float64\n")
        return float(digits)

    def _word(self) -> WhenToken:
        word = self._take_while(lambda character: character.isalpha() or character.isdecimal() or character in "_.")
        if "." not in word:
            return _KEYWORDS.get(word) or WhenToken("VARIABLE", word)
        if word.endswith("."):
            raise ArgoError(f"Hanging accessor on token '{word}'")
        parts = word.split(".")
        for field in parts[1:]:
            if len(capital := field[:1].upper()) == 1 and capital != field[0]:
                raise ArgoError(f"Unable to access unexported field '{field}' in token '{word}'")
        return WhenToken("ACCESSOR", parts)

    def _enclosed(self, pattern: re.Pattern[str], error_message: str) -> str:
        if not (found := pattern.match(self._text, self._at + 1)):
            raise ArgoError(error_message)
        self._at = found.end()
        return re.sub(r"\\(.)", r"\1", found[1], flags=re.DOTALL)

    def _take_while(self, belongs: Callable[[str], bool]) -> str:
        """Read characters up to a space or one that fails `belongs`. A backslash escapes any character."""
        text, taken = self._text, []
        while self._at < len(text):
            character = text[self._at]
            if character == "\\":
                self._at += 1
                if self._at == len(text):
                    raise ArgoError("A backslash at the end crashes Argo's reader of conditions")
                taken.append(text[self._at])
            elif _is_space(character):
                if taken:
                    break
            elif belongs(character):
                taken.append(character)
            else:
                break
            self._at += 1
        return "".join(taken)
