"""Decoded manifests, with the position of each field in the user's text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from playground.model.location import Location

Json = dict[str, Any]
Path = tuple[str | int, ...]

_ESCAPED_WHITESPACE = re.compile(r"\\[\\nrt]")
_TAG = re.compile(r"\{\{.*?\}\}", re.DOTALL)


class Span(NamedTuple):
    """The extent of a field or list item in the user's text. Lines and columns count characters from 1.

    A field starts at its key, and a list item at its value (after the dash). The value includes its quotes, brackets,
    anchor or `|` header. A column is None where it is not known, as inside YAML that is embedded in a quoted string.
    """

    first: int
    last: int
    column: int | None = None  # on line `first`
    value_line: int | None = None
    value_column: int | None = None  # on line `value_line`
    end_column: int | None = None  # on line `last`, just past the value


@dataclass(frozen=True, eq=False)
class Document:
    """One Kubernetes object, as Go would write it after decoding it. `data` is shared: never change it.

    What was added to make a fragment run, and settings from outside the manifest, have no spans.
    """

    kind: str  # or `workflowDefaults`, for the controller's setting
    name: str
    data: Json
    spans: Mapping[Path, Span] = field(default_factory=dict, repr=False)
    lines: Sequence[str] = field(default=(), repr=False)  # the whole text of its file
    file: str | None = None  # None for the manifest
    shared_names: frozenset[str] = frozenset()  # of its templates that another document of the run has too
    stand_ins: frozenset[str] = frozenset()  # the names of the templates that were made up for the run

    def full_name(self, template: str) -> str:
        """`DOCUMENT/TEMPLATE`, which selects this document's template alone. Empty for an inline template."""
        name = self.name or self.data.get("metadata", {}).get("generateName", "").removesuffix("-") or self.kind
        return template and f"{name}/{template}"

    def qualified(self, template: str) -> str:
        """The shortest name that tells a template from the others of the run."""
        return self.full_name(template) if template in self.shared_names else template


class Place(NamedTuple):
    """Where a field is written, or would be."""

    document: Document
    path: Path = ()

    def at(self, *keys: str | int) -> "Place":
        return Place(self.document, self.path + keys)

    @property
    def value(self) -> Any:
        """What is written there, or None."""
        value: Any = self.document.data
        try:
            for key in self.path:
                value = value[key]
        except (KeyError, IndexError, TypeError):
            return None
        return value

    @property
    def is_stand_in(self) -> bool:
        """Whether this is a template that was made up, because the real one is not in the text."""
        return self.path not in self.document.spans and self.at("name").value in self.document.stand_ins

    @property
    def span(self) -> Span | None:
        """The lines of the field, or of the nearest one around it that is written."""
        spans = self.document.spans
        return next((spans[path] for end in range(len(self.path), -1, -1) if (path := self.path[:end]) in spans), None)

    @property
    def location(self) -> Location | None:
        """Where the field starts, or the nearest one around it that is written."""
        return Location(span.first, span.column, self.document.file) if (span := self.span) else None

    @property
    def value_range(self) -> tuple[Location, Location] | None:
        """Where this field's own value starts and ends (exclusive). None if it is not written in the text."""
        span, file = self.document.spans.get(self.path), self.document.file
        if span is None or not (span.value_line and span.value_column and span.end_column):
            return None
        return Location(span.value_line, span.value_column, file), Location(span.last, span.end_column, file)

    def locate(self, text: str) -> Location | None:
        """Where `text` first stands within the field; failing that, where the field starts."""
        if text and (span := self.span):
            for number, line in enumerate(self.document.lines[span.first - 1 : span.last], span.first):
                start = (span.column or 1) - 1 if number == span.first else 0
                if (index := line.find(text, start)) >= 0:
                    return Location(number, index + 1, self.document.file)
            if isinstance(value := self.value, str) and text in value:  # it is folded over lines, or has escapes
                return self.locate_offset(value, value.index(text))
        return self.location

    def locate_offset(self, text: str, offset: int) -> Location | None:
        """Where a character of this field's string is written. `text` is that string, or it with tags replaced.

        Quoting, folding and indentation only add characters or change whitespace, so the two are read side by side.
        """
        span, value = self.document.spans.get(self.path), self.value
        if not (span and span.value_line and span.value_column and isinstance(value, str)):
            return self.location
        lines = list(self.document.lines[span.value_line - 1 : span.last])
        lines[0] = lines[0][span.value_column - 1 :].rjust(len(lines[0]))
        if (opener := lines[0].lstrip()[:1]) in ("|", ">"):
            lines[0] = ""
        source = "\n".join(lines)
        if opener == '"':
            source = _ESCAPED_WHITESPACE.sub(lambda escape: escape[0] if escape[0] == "\\\\" else "  ", source)
        position = source.find(opener) if opener in ("'", '"') else -1
        wanted = offset if text == value else _offset_before_substitution(value, text, offset)
        for character in "".join(value[:wanted].split()) + value[wanted:].lstrip()[:1]:
            if (position := source.find(character, position + 1)) < 0:
                return self.location
        inner = Location.at_offset(source, max(position, 0))
        return Location(span.value_line + inner.line - 1, inner.column, self.document.file)

    @property
    def line(self) -> int | None:
        return span.first if (span := self.span) else None

    def line_with(self, text: str) -> int | None:
        """The first of the field's lines that holds `text`, or None."""
        if (span := self.span) is None:
            return None
        lines = self.document.lines[span.first - 1 : span.last]
        return next((number for number, line in enumerate(lines, span.first) if text in line), None)

    @property
    def origin(self) -> str:
        """Where a setting is inherited from, in the user's words; empty if it is the template's own."""
        level = self.path[2:] if self.path[:2] == ("spec", "workflowSpec") else self.path[1:]
        if level[:1] == ("templates",):
            return ""
        block = "templateDefaults" if level[:1] == ("templateDefaults",) else "spec"
        return f"the controller's workflowDefaults ({block})" if self.document.kind == "workflowDefaults" else block


def _offset_before_substitution(written: str, replaced: str, offset: int) -> int:
    """The offset in `written` for one in `replaced`, which has its tags replaced. A value gives its tag."""
    start = position = 0  # of the text between two tags: in `written`, and in `replaced`
    for tag in _TAG.finditer(written):
        position += tag.start() - start
        if offset < position:
            return tag.start() - (position - offset)
        following = written[tag.end() :].partition("{{")[0]
        end = replaced.find(following, position) if following or tag.end() < len(written) else len(replaced)
        if end < 0 or offset < end:
            return tag.start()
        start, position = tag.end(), end
    return start + offset - position
