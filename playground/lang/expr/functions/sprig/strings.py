"""sprig's strings, encodings and paths. The text comes last, and lengths count bytes."""

import base64
import hashlib
import posixpath
import re
import zlib
from collections.abc import Callable, Mapping
from typing import Any

from playground.lang.expr.functions import go_strings
from playground.lang.expr.runtime.calls import Function
from playground.lang.expr.runtime.limits import bounded_join
from playground.lang.expr.runtime.members import elements
from playground.lang.go.fmt import format_value, quote
from playground.lang.go.values import StringMap, Strings, from_bytes, to_bytes
from playground.model.errors import ArgoError, NotSimulated

_WORD = f"[^{go_strings.SPACE}]+"


def to_string(value: Any) -> str:
    return from_bytes(value) if isinstance(value, bytes) else format_value(value)


def to_strings(value: Any) -> list[str]:
    if isinstance(value, list) and getattr(value, "go_type", "") == Strings.go_type:
        return value
    items = None if isinstance(value, str) else elements(value)
    return Strings(to_string(item) for item in ([value] if items is None else items) if item is not None)


def _space_joined(write: Callable[[Any], str]) -> Function:
    return Function("...any", lambda *values: " ".join(write(value) for value in values if value is not None))


def _substr(start: int, end: int, text: str) -> str:
    data = to_bytes(text)
    start, end = (0, end) if start < 0 else (start, end if 0 <= end <= len(data) else len(data))
    if not start <= end <= len(data):
        bounds = f"[:{end}]" if end < 0 else f"[{start}:{end}]" if start > end else f"[:{end}] with length {len(data)}"
        raise ArgoError(f"runtime error: slice bounds out of range {bounds}")
    return from_bytes(data[start:end])


def _trunc(count: int, text: str) -> str:
    return from_bytes(to_bytes(text)[count:] if count < 0 else to_bytes(text)[:count])


def _abbrev(width: int, text: str) -> str:
    return text if width < 4 or len(to_bytes(text)) <= width else _trunc(width - 3, text) + "..."


def _indent(spaces: int, text: str) -> str:
    margin = go_strings.repeat(" ", spaces)
    return margin + go_strings.replace(text, "\n", "\n" + margin)


def _numbered(parts: list[str]) -> StringMap:
    return StringMap({f"_{index}": part for index, part in enumerate(parts)})


def _ascii_only(name: str, change: Callable[[str], str], allowed: str = r"[\x00-\x1b -\x7f]*") -> Function:
    """A function that is simulated only for text matching `allowed`: its Go library treats other text specially."""

    def run(text: str) -> str:
        if not re.fullmatch(allowed, text):
            raise NotSimulated(f"sprig.{name} is not simulated for {quote(text[:80])}.")
        return change(text)

    return Function("string", run)


def _lower_words(name: str, connector: str) -> Function:
    def change(text: str) -> str:
        return re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[ _-]", connector, text).lower()

    return _ascii_only(name, change, "[A-Za-z _-]*")


def _camel_case(text: str) -> str:
    return "".join(word.capitalize() for word in re.split("[ _-]", text))


def _from_base64(text: str) -> str:
    try:
        return go_strings.from_base64(text)
    except ArgoError as problem:
        return problem.message


def _from_base32(text: str) -> str:
    try:
        return from_bytes(base64.b32decode(text))
    except ValueError:
        raise NotSimulated("What sprig.b32dec says of text that is not base32 is not simulated.") from None


def _digest(algorithm: str) -> Function:
    return Function("string", lambda text: hashlib.new(algorithm, to_bytes(text)).hexdigest())


def _clean(path: str) -> str:
    return posixpath.normpath(re.sub("^/+", "/", path).replace("\0", "\ud800")).replace("\ud800", "\0")


_PATHS = {
    "base": Function("string", lambda path: posixpath.basename(path.rstrip("/")) or ("/" if path else ".")),
    "dir": Function("string", lambda path: _clean(posixpath.dirname(path))),
    "clean": Function("string", _clean),
    "ext": Function(
        "string", lambda path: name[name.rfind(".") :] if "." in (name := posixpath.basename(path)) else ""
    ),
    "isAbs": Function("string", posixpath.isabs),
}

FUNCTIONS: Mapping[str, Function] = {
    **_PATHS,
    **{f"os{name[0].upper()}{name[1:]}": function for name, function in _PATHS.items()},
    "hello": Function("", lambda: "Hello!"),
    "toString": Function("any", to_string),
    "toStrings": Function("any", to_strings),
    "trim": Function("string", go_strings.trim),
    "trimAll": Function("string string", lambda characters, text: go_strings.trim(text, characters)),
    "trimall": Function("string string", lambda characters, text: go_strings.trim(text, characters)),
    "trimPrefix": Function("string string", lambda end, text: text.removeprefix(end)),
    "trimSuffix": Function("string string", lambda end, text: text.removesuffix(end)),
    "contains": Function("string string", lambda part, text: part in text),
    "hasPrefix": Function("string string", lambda end, text: text.startswith(end)),
    "hasSuffix": Function("string string", lambda end, text: text.endswith(end)),
    "upper": Function("string", go_strings.upper),
    "lower": Function("string", go_strings.lower),
    "title": Function(
        "string",
        lambda text: re.sub(
            rf"(?:\w|[^\0-\x7f{go_strings.SPACE}])+", lambda w: go_strings.upper(w[0][0]) + w[0][1:], text
        ),
    ),
    "untitle": Function("string", lambda text: re.sub(_WORD, lambda w: go_strings.lower(w[0][0]) + w[0][1:], text)),
    "nospace": _ascii_only("nospace", lambda text: "".join(text.split())),
    "initials": _ascii_only("initials", lambda text: "".join(word[0] for word in text.split())),
    "swapcase": _ascii_only("swapcase", str.swapcase),
    "snakecase": _lower_words("snakecase", "_"),
    "kebabcase": _lower_words("kebabcase", "-"),
    "camelcase": _ascii_only("camelcase", _camel_case, "|[a-z0-9]{2,}+(?:[ _-][a-z0-9]++)*+"),
    "substr": Function("int int string", _substr),
    "trunc": Function("int string", _trunc),
    "abbrev": Function("int string", _abbrev),
    "repeat": Function("int string", lambda count, text: go_strings.repeat(text, count)),
    "replace": Function("string string string", lambda old, new, text: go_strings.replace(text, old, new)),
    "indent": Function("int string", _indent),
    "nindent": Function("int string", lambda spaces, text: "\n" + _indent(spaces, text)),
    "plural": Function("string string int", lambda one, many, count: one if count == 1 else many),
    "quote": _space_joined(lambda value: quote(to_string(value))),
    "squote": _space_joined(lambda value: f"'{format_value(value)}'"),
    "cat": _space_joined(format_value),
    "join": Function("string any", lambda glue, items: bounded_join(to_strings(items), glue)),
    "splitList": Function("string string", lambda separator, text: go_strings.split(text, separator)),
    "split": Function("string string", lambda separator, text: _numbered(go_strings.split(text, separator))),
    "splitn": Function("string int string", lambda mark, limit, text: _numbered(go_strings.split(text, mark, limit))),
    "b64enc": Function("string", go_strings.to_base64),
    "b64dec": Function("string", _from_base64),
    "b32enc": Function("string", lambda text: base64.b32encode(to_bytes(text)).decode()),
    "b32dec": Function("string", _from_base32),
    "sha1sum": _digest("sha1"),
    "sha256sum": _digest("sha256"),
    "sha512sum": _digest("sha512"),
    "adler32sum": Function("string", lambda text: str(zlib.adler32(to_bytes(text)))),
}
