"""Go's `encoding/json`, with identical output and error messages."""

import binascii
import json
import math
import re
from collections.abc import Mapping
from itertools import accumulate
from typing import Any, NoReturn

from playground.lang.go.fmt import format_float, format_value, quote
from playground.lang.go.values import AnyMap, NilSlice, Stringer, printable, to_bytes, type_name
from playground.model.errors import ArgoError, OverBudget

MAX_DEPTH = 400

_ENCODERS = {
    sort: json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), sort_keys=sort).encode
    for sort in (False, True)
}
_WHOLE_FLOAT = re.compile(r"\.0(?:[,\]}]|$)")
_EXPONENT = re.compile(r"e[+-]\d+(?:[,\]}]|$)")
_NO_BRACKET = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"?|[^][{}"]++)++', re.DOTALL)
_TOO_DEEP = "This JSON is nested more deeply than the playground can follow."


def marshal(value: Any, sort_keys: bool = True, indent: str = "", escape_html: bool = True) -> str:
    """`json.Marshal`, or with `indent` `json.MarshalIndent`. Raises ArgoError for what JSON cannot hold.

    Go sorts the keys of a map and keeps the fields of a struct in order.
    """
    if type(value) is int:
        return str(value)
    try:
        text = _marshal_fast(value, sort_keys) if not indent and isinstance(value, (dict, list)) else None
        text = text or _write(value, sort_keys, indent, "\n" if indent else "")
    except RecursionError:
        raise OverBudget(_TOO_DEEP) from None
    if text.isascii() and "<" not in text and ">" not in text and "&" not in text:
        return text
    escaped = "[<>&\u2028\u2029\ud800-\udfff]" if escape_html else "[\u2028\u2029\ud800-\udfff]"
    return re.sub(escaped, lambda found: f"\\u{ord(printable(found[0])):04x}", text)


def _marshal_fast(value: Any, sort_keys: bool) -> str | None:
    """The output of Python's encoder, or None where Go's could differ (floats; `[]`, which may be a nil slice)."""
    try:
        text = _ENCODERS[sort_keys](value)
    except (TypeError, ValueError):
        return None
    return None if "[]" in text or _WHOLE_FLOAT.search(text) or _EXPONENT.search(text) else text


def _write(value: Any, sort_keys: bool, indent: str, margin: str) -> str:
    inner = margin + indent
    match value:
        case str():
            return json.encoder.encode_basestring(value)
        case None | NilSlice():
            return "null"
        case Stringer():
            return _write(value.go_json(), sort_keys, indent, margin)
        case int():
            return format_value(value)
        case float() if not math.isfinite(value):
            raise ArgoError(f"json: unsupported value: {format_value(value)}")
        case float():
            return format_float(value, plain_from=-6, plain_below=21).replace("e-0", "e-")
        case bytes():
            return f'"{binascii.b2a_base64(value, newline=False).decode()}"'
        case AnyMap():
            raise ArgoError(f"json: unsupported type: {type_name(value)}")
        case Mapping():
            colon = ": " if indent else ":"
            keys = sorted(value) if sort_keys else value
            parts = [
                json.encoder.encode_basestring(k) + colon + _write(value[k], sort_keys, indent, inner) for k in keys
            ]
            opening, closing = "{}"
        case _:
            parts = [_write(item, sort_keys, indent, inner) for item in value]
            opening, closing = "[]"
    return opening + inner + f",{inner}".join(parts) + margin + closing if parts else opening + closing


def _number(text: str) -> float:
    number = float(text)
    if math.isinf(number):
        raise ArgoError(f"json: cannot unmarshal number {text} into Go value of type float64")
    return number


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


_DECODER = json.JSONDecoder(parse_int=_number, parse_float=_number, parse_constant=_refuse_constant)
_READER = json.JSONDecoder()
_CHECKER = json.JSONDecoder(parse_int=len, parse_float=len, parse_constant=_refuse_constant)


def unmarshal(text: str) -> Any:
    """`json.Unmarshal` into `any`, so every number is a float."""
    check(text)
    value = _decode(_DECODER, text)
    if "\\ud" in text or "\\uD" in text or printable(text) != text:
        return _DECODER.decode(printable(_ENCODERS[False](value)))
    return value


def read(text: str) -> Any:
    """Decode the output of `marshal`, keeping integers as Python ints."""
    return _READER.raw_decode(text)[0]


def check(text: str) -> None:
    """Raise ArgoError unless the text is JSON."""
    if is_too_deep(text):
        raise OverBudget(_TOO_DEEP)
    _decode(_CHECKER, text)


def is_too_deep(text: str) -> bool:
    """Whether JSON nests beyond MAX_DEPTH. Check before parsing user input: Pyodide crashes on deep nesting."""
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return False
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in _NO_BRACKET.sub("", text))
    return max(depths, default=0) > MAX_DEPTH


def _decode(decoder: json.JSONDecoder, text: str) -> Any:
    try:
        return decoder.decode(text)
    except RecursionError:
        raise OverBudget(_TOO_DEEP) from None
    except ValueError as problem:
        _SyntaxErrorFinder(text).raise_error(problem.pos if isinstance(problem, json.JSONDecodeError) else len(text))


class _SyntaxErrorFinder:
    """Finds the first syntax error in invalid JSON, and raises it with Go's message."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def raise_error(self, valid_up_to: int) -> NoReturn:
        closers = self._skip_ahead(valid_up_to)
        while True:
            self._skip_space()
            if opener := self._take(r"[\[{]"):
                closers.append("]" if opener == "[" else "}")
                self._skip_space()
                if not self._text.startswith(closers[-1], self._at):
                    self._start_element(closers[-1])
                    continue
            else:
                self._scalar()
            self._skip_space()
            while closers and self._take("\\" + closers[-1]):
                closers.pop()
                self._skip_space()
            if not closers:
                self._fail("after top-level value")
            self._expect(",", "after array element" if closers[-1] == "]" else "after object key:value pair", True)
            self._start_element(closers[-1])

    def _skip_ahead(self, end: int) -> list[str]:
        """Skip to the last comma that Python's faster parser accepted, and return the brackets still open there."""
        bare = re.sub(r'"(?:[^"\\]|\\.)*+"?', lambda string: " " * len(string[0]), self._text[:end])
        bare = re.split("NaN|Infinity", bare, maxsplit=1)[0]  # which that parser rejects with no position
        closers: list[str] = []
        for bracket in re.findall(r"[\[\]{}]", bare.rpartition(",")[0]):
            if bracket in "[{":
                closers.append("]" if bracket == "[" else "}")
            else:
                closers.pop()
        if closers:
            self._at = bare.rindex(",") + 1
            self._start_element(closers[-1])
        return closers

    def _start_element(self, closer: str) -> None:
        if closer == "}":
            self._skip_space()
            self._expect('"', "looking for beginning of object key string", True)
            self._rest_of_string()
            self._skip_space()
            self._expect(":", "after object key", True)

    def _scalar(self) -> None:
        first = self._expect(r'["tfn-]|(?=[0-9])', "looking for beginning of value", True)
        if first == '"':
            self._rest_of_string()
        elif word := {"t": "true", "f": "false", "n": "null"}.get(first):
            for letter in word[1:]:
                self._expect(letter, f"in literal {word} (expecting '{letter}')")
        else:
            self._expect("0|[1-9][0-9]*", "in numeric literal")
            if self._take(r"\."):
                self._expect("[0-9]+", "after decimal point in numeric literal")
            if self._take("[eE][+-]?"):
                self._expect("[0-9]+", "in exponent of numeric literal")

    def _rest_of_string(self) -> None:
        self._take(r'(?:[^"\\\x00-\x1f]+|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+')
        if self._take(r"\\u[0-9a-fA-F]*"):
            self._fail("in \\u hexadecimal character escape")
        if self._take(r"\\"):
            self._fail("in string escape code")
        self._expect('"', "in string literal", True)

    def _skip_space(self) -> None:
        self._take(r"[ \t\r\n]*")

    def _take(self, pattern: str) -> str | None:
        found = re.compile(pattern).match(self._text, self._at)
        if found is None:
            return None
        self._at = found.end()
        return found[0]

    def _expect(self, pattern: str, context: str, allows_space: bool = False) -> str:
        taken = self._take(pattern)
        if taken is None:
            self._fail(context, allows_space)
        return taken

    def _fail(self, context: str, allows_space: bool = False) -> NoReturn:
        """Raise Go's error. At the end of the input Go feeds its scanner a space, which some errors then name."""
        if self._at == len(self._text) and allows_space:
            raise ArgoError("unexpected end of JSON input").at_offset(self._at)
        byte = to_bytes(self._text[self._at : self._at + 1] or " ")[0]
        character = quote(chr(byte), "'")
        raise ArgoError(f"invalid character {character} {context}").at_offset(self._at)
