"""Formatting of numbers, outcomes and names for messages. In every message, `backticks` mark code."""

import difflib
import re
from collections.abc import Iterable, Sequence

from playground.model.scenario import Outcome

MI = 2**20
GI = 2**30

_TIME_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))
_KINDS = {
    "success": "success",
    "oom": "OOM",
    "evicted": "evicted",
    "preempted": "preempted",
    "deleted": "deleted",
    "init-error": "init error",
    "wait-error": "wait error",
    "rejected": "rejected",
    "lost": "lost",
    "image-pull": "image pull",
}
# Control characters, and those that break a line or reverse its direction
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CODE = re.compile(r"`([^`]+)`")


def memory(size: int) -> str:
    """Bytes in the unit that a manifest would use: `300Mi`, `1.5Gi`, `500M`. Other sizes are rounded."""
    if size < MI and size % 1000:
        return f"{size // 1024}Ki" if size % 1024 == 0 else f"{size} B"
    if size == 0:
        return "0"
    if size % MI:
        for suffix, unit in (("G", 10**9), ("M", 10**6)):
            if size % unit == 0:
                return f"{size // unit}{suffix}"
    if size < MI:
        return f"{size // 1000}k"
    is_short_in_gi = size % (GI // 4) == 0 or size * 10 % GI < 10  # `7.8Gi` is no whole number of bytes
    if size >= 10 * GI or (is_short_in_gi and size >= GI):
        return f"{decimal(size / GI)}Gi"
    return f"{decimal(size / MI)}Mi"


def decimal(value: float) -> str:
    """At most two decimals, but never "0" for something that is not."""
    if 0 < value < 0.1:
        return f"{value:.2g}" if value >= 0.001 else "<0.001"
    return f"{value:.2f}".rstrip("0").rstrip(".")


def duration(seconds: int) -> str:
    """`50 s`, `1 min 30 s`, `2 h`."""
    parts = []
    for name, unit in _TIME_UNITS:
        whole, seconds = divmod(seconds, unit)
        if whole:
            parts.append(f"{whole:,} {name}")
    return " ".join(parts) or "0 s"


def outcome(ending: Outcome) -> str:
    label = f"exit {ending.exit_code}" if ending.kind == "exit" else _KINDS[ending.kind]
    return f"{label} in {ending.container}" if ending.container not in (None, "main") else label


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Sequence[str], most: int = 6) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def shorten(text: str, most: int = 200) -> str:
    """Text collapsed to one line of at most `most` characters."""
    text = " ".join(text[: most * 4].split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def printable(text: str) -> str:
    """The text with its control characters written as escapes."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def truncate(text: str) -> str:
    """A user's text cut to 60 characters. Unlike `shorten`, it keeps the whitespace."""
    return text if len(text) <= 60 else text[:57] + "..."


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a misspelling of."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(re.sub("[-_ ]", "", word[:60].lower()), by_lower, n=1, cutoff=0.72)
    return by_lower[close[0]] if close else None


def code(text: str, most: int = 200) -> str:
    """A name or a message, marked as code within a sentence."""
    return "`" + (shorten(text, most).replace("`", "'") or '""') + "`"


def sentence(text: str) -> str:
    """With a capital letter and a full stop."""
    text = text.strip()
    return text[:1].upper() + text[1:] + ("" if not text or text.endswith((".", "?", "!", "…")) else ".")


def spans(text: str) -> list[tuple[str, bool]]:
    """The pieces of a sentence, each with whether it is code."""
    return [(piece, index % 2 == 1) for index, piece in enumerate(_CODE.split(text)) if piece]


def plain(text: str) -> str:
    """A sentence without its backticks, for output that cannot format code."""
    return _CODE.sub(r"\1", text)
