"""Functions of Go's `strings` and `base64` that differ from Python's. Offsets count bytes."""

import binascii
import re

from playground.lang.expr.runtime.limits import check_size
from playground.lang.go.values import NilStrings, Strings, from_bytes, printable, to_bytes
from playground.model.errors import ArgoError

SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def upper(text: str) -> str:
    """`strings.ToUpper`, which maps single characters, so ß stays as it is."""
    if text.isascii():
        return text.upper()
    return printable(text).translate({ord(c): c.upper() for c in set(text) if len(c.upper()) == 1})


def lower(text: str) -> str:
    return text.lower() if text.isascii() else printable(text).translate({ord(c): c.lower()[0] for c in set(text)})


def trim(text: str, characters: str = SPACE) -> str:
    return text.strip("".join(set(characters)))


def split(text: str, separator: str, limit: int = -1, keep: bool = False) -> Strings | NilStrings:
    """`strings.SplitN`, or with `keep` `SplitAfterN`. A negative `limit` means no limit."""
    if limit == 0:
        return NilStrings()
    if not separator:
        return Strings([*text[: limit - 1], text[limit - 1 :]] if 0 < limit < len(text) else text)
    *parts, last = text.split(separator, limit - 1 if 0 < limit <= len(text) else -1)
    return Strings([*(part + separator for part in parts), last] if keep else [*parts, last])


def replace(text: str, old: str, new: str, limit: int = -1) -> str:
    count = text.count(old) if limit < 0 else min(text.count(old), limit)
    check_size(len(text) + count * (len(new) - len(old)))
    return text.replace(old, new, count)


def repeat(text: str, count: int) -> str:
    if count < 0:
        raise ArgoError("strings: negative Repeat count")
    check_size(len(text) * count)
    return text * count


def index_of(text: str, part: str) -> int:
    return to_bytes(text).find(to_bytes(part))


def last_index_of(text: str, part: str) -> int:
    data = to_bytes(text)
    at = data[::-1].find(to_bytes(part)[::-1])  # Python's rfind can take quadratic time
    return at if at < 0 else len(data) - at - len(to_bytes(part))


def to_base64(text: str) -> str:
    return binascii.b2a_base64(to_bytes(text), newline=False).decode()


def from_base64(text: str) -> str:
    """`base64.StdEncoding.DecodeString`: padding is required, and only line breaks are ignored."""
    data = to_bytes(text)
    found = re.match(rb"([A-Za-z0-9+/\r\n]*)(=[\r\n]*)?(=[\r\n]*)?", data)
    assert found
    digits = found[1].translate(None, b"\r\n")
    odd, at = len(digits) % 4, found.end(1)
    if not found[2] or odd < 2:
        at = at if at < len(data) else len(data) - odd
    elif odd == 2 and not found[3]:
        if found.end() == len(data):
            raise ArgoError(f"illegal base64 data at input byte {len(data)}")
        at = found.end() - 1
    else:
        at = found.end(3 if odd == 2 else 2)
    if at < len(data):
        raise ArgoError(f"illegal base64 data at input byte {at}")
    return from_bytes(binascii.a2b_base64(digits + b"=="))
