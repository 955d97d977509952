"""Finding the tags in a text, and the errors about a tag.

A tag runs from `{{` to the first `}}`, ignoring quotes and nesting.
"""

import json
import re

from playground.lang.go.fmt import quote
from playground.model.errors import ArgoError

_TAG = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
_UNCLOSED_EXCERPT = re.compile(r'[^"\\\n]{0,200}')


class TagError(ArgoError):
    """An error in one tag. `tag` is as the user wrote it, with its braces."""

    def __init__(self, message: str, tag: str, cause: str = "") -> None:
        super().__init__(message, cause)
        self.tag = tag


class MissingReference(TagError):
    """A tag needs `name`, which has no value. Under `steps.` or `tasks.`, Argo requeues the workflow for it."""

    def __init__(self, message: str, tag: str, name: str) -> None:
        super().__init__(message, tag, f"`{name}` has no value here.")
        self.name = name


def find(text: str) -> list[str]:
    """The tags in a plain text, with their braces."""
    return ["{{" + inside + "}}" for inside in _pieces(text)[1::2]]


def split(text: str) -> list[str]:
    """The text between tags at even places, and the inside of each tag at odd ones. Raises if one is never closed."""
    pieces = _pieces(text)
    if "{{" in pieces[-1]:
        rest = pieces[-1].partition("{{")[2]
        excerpt = _UNCLOSED_EXCERPT.match(rest)
        tag = "{{" + (excerpt[0] if excerpt else "")
        raise TagError(
            f'Cannot find end tag="}}}}" in the template={quote(text)} starting from {quote(rest)}',
            tag,
            "It is never closed. Argo reads every `{{` as a tag, even inside a script.",
        )
    return pieces


def _pieces(text: str) -> list[str]:
    # Past the last `}}` the pattern would scan to the end once for each `{{`.
    head, close, tail = text.rpartition("}}")
    pieces = _TAG.split(head + close)
    pieces[-1] += tail
    return pieces


def as_written(inside: str) -> str:
    """The tag that the user wrote, given its inside as it stands in JSON text."""
    if "\\" in inside:
        inside = unescape(inside) or inside
    return "{{" + inside + "}}"


def unescape(text: str) -> str | None:
    """What the inside of a JSON string stands for, or None if it is no such thing."""
    try:
        plain: str = json.loads(f'"{text}"')
    except ValueError:
        return None
    return plain
