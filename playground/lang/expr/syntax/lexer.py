"""The lexer for expr. Its errors have expr's messages and positions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from playground.lang.expr.errors import LocatedError
from playground.lang.go.fmt import quote
from playground.lang.go.values import from_bytes, to_bytes
from playground.model.dialects import Dialect


class Token(NamedTuple):
    kind: str  # in expr's words: Identifier, Number, String, Bytes, Operator, Bracket or EOF
    text: str  # of a string, without its quotes and escapes
    start: int
    end: int
    type: str = ""  # the grammar's terminal, which `terminals` fills in

    def __str__(self) -> str:
        return f"{self.kind}({quote(self.text)})" if self.text else self.kind


_KEYWORDS = frozenset({"not", "in", "or", "and", "matches", "contains", "startsWith", "endsWith", "let", "if", "else"})
_TOKEN = re.compile(
    r"""(?xs)
      (?P<Space>      [^\S\x1c-\x1f]+ | //[^\n]* | /\*.*?\*/ )
    | (?P<Unclosed>   /\* )
    | (?P<Number>     \.?[0-9] )
    | (?P<Identifier> [\w$]+ )
    | (?P<String>     ['"`] )
    | (?P<Bracket>    [()\[\]{}] )
    | (?P<Operator>   \?[.?]? | \#\#? | \|\|? | ::? | \.\.? | [,;%+^/-] | [&!=*<>][&=*]? )
    """
)
_WORD = re.compile(r"[\w$]+")
_DIGITS = {"0x": "[0-9a-fA-F_]", "0o": "[0-7_]", "0b": "[01_]"}
_HEX = "[0-9a-fA-F]"
_ESCAPE = rf"\\(?:[abfnrtv\\]|[0-7]{{3}}|x{_HEX}{{2}}|u{_HEX}{{4}}|U{_HEX}{{8}})"
_BRACED_ESCAPE = rf"\\u\{{{_HEX}{{1,6}}\}}"
_START_OF_ESCAPE = rf"\\(?:[0-7]+|[xuU]{_HEX}*)?"
_LETTER_ESCAPES = dict(zip("abfnrtv\\'\"", "\a\b\f\n\r\t\v\\'\"", strict=True))


def tokens(source: str, dialect: Dialect) -> Iterator[Token]:
    """The tokens of the source, ending with EOF. Raises LocatedError on reaching invalid text."""
    at, last, after_hash = 0, max(len(source) - 1, 0), False
    while at < len(source):
        found = _TOKEN.match(source, at)
        if found is None:
            shown = f" '{source[at]}'" if source[at].isprintable() else ""
            raise LocatedError(f"unrecognized character: U+{ord(source[at]):04X}{shown}", at)
        kind, text, end = str(found.lastgroup), found[0], found.end()
        if after_hash and (word := _WORD.match(source, at)):
            kind, text, end = "Identifier", word[0], word.end()
        elif kind == "Unclosed":
            raise LocatedError("unclosed comment", len(source))
        elif kind == "Number":
            text = _number(source, at)
            end = at + len(text)
        elif text == "`":
            text, end = _raw_string(source, at, dialect)
        elif kind == "String":
            text, end = _string(source, at, dialect, as_bytes=False)
        elif text in ("b", "B") and source.startswith(("'", '"'), end) and dialect.has_byte_strings:
            kind, (text, end) = "Bytes", _string(source, end, dialect, as_bytes=True)
        elif text in _KEYWORDS:
            kind = "Operator"
        if kind != "Space":
            yield Token(kind, text, at, end)
        elif text.startswith("//") and end == len(source) and not dialect.lexes_on_demand:
            last = end  # the older lexer advances its position even when it reads past the end
        at, after_hash = end, found[0] == "#"
    yield Token("EOF", "", last, len(source))


def _number(source: str, start: int) -> str:
    digit = _DIGITS.get(source[start : start + 2].lower())
    prefix, digit = (".." if digit else ""), digit or "[0-9_]"
    found = re.compile(rf"\.?{prefix}{digit}*(?:\.(?!\.){digit}*)?(?:[eE][+-]?{digit}*)?").match(source, start)
    assert found
    if _WORD.match(source, found.end()):
        raise LocatedError(f"bad number syntax: {quote(source[start : found.end() + 1])}", found.end())
    return found[0]


def _raw_string(source: str, start: int, dialect: Dialect) -> tuple[str, int]:
    found = re.compile("`((?:[^`]|``)*+)`" if dialect.has_newer_escapes else "`([^`]*)`").match(source, start)
    if found is None:
        raise LocatedError("literal not terminated", len(source))
    return found[1].replace("``", "`"), found.end()


def _string(source: str, start: int, dialect: Dialect, as_bytes: bool) -> tuple[str, int]:
    mark = source[start]
    escape = rf"\\{mark}|{_ESCAPE}" + (f"|{_BRACED_ESCAPE}" if dialect.has_newer_escapes else "")
    body = re.compile(rf"(?:[^\\\n{mark}]+|{escape})*+").match(source, start + 1)
    assert body
    end = body.end()
    if dialect.has_newer_escapes and (braced := re.compile(rf"\\u\{{{_HEX}{{0,6}}").match(source, end)):
        raise LocatedError("invalid char escape", braced.end() - 1)
    if broken := re.compile(_START_OF_ESCAPE).match(source, end):
        raise LocatedError("invalid char escape", broken.end())
    if not source.startswith(mark, end):
        raise LocatedError("literal not terminated", end)
    text = re.sub(rf"{escape}|\r", lambda found: _unescape(found[0], as_bytes, end), body[0])
    return (from_bytes(to_bytes(text)) if as_bytes else text), end + 1


def _unescape(escape: str, as_bytes: bool, at: int) -> str:
    if escape == "\r":
        return "\n"
    letter = escape[1]
    if letter in _LETTER_ESCAPES:
        return _LETTER_ESCAPES[letter]
    code = int(escape[1:], 8) if letter.isdigit() else int(escape[2:].strip("{}"), 16)
    if letter in "4567" or code > 0x10FFFF or (as_bytes and letter in "uU"):
        raise LocatedError("unable to unescape string", at)
    if as_bytes:
        return from_bytes(bytes([code]))
    return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)
