"""YAML as Kubernetes reads it, with the position of every value, within limits.

PyYAML only parses. The tree is built here from its events, without recursion, so that a limit is met before the
work that it guards against is done.
"""

import base64
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import yaml

from playground.model.document import Span
from playground.model.errors import ScenarioError
from playground.model.location import Location
from playground.support.lines import split_lines
from playground.support.words import truncate
from playground.support.work import checkpoint
from playground.support.yaml import errors, parsers
from playground.support.yaml.scalars import Scalar, key_text, resolve, through_json

MAX_CHARACTERS = 8_000_000  # of the text, and again of its values once aliases are written out
MAX_VALUES = 500_000  # keys included, once aliases are written out
MAX_LINES = 300_000
MAX_DOCUMENTS = 2_000
MAX_DEPTH = 100

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_UNICODE_BREAK = re.compile("[\x85\u2028\u2029]")
_NO_KEYS = (type(None), dict, list)
_DEPTH_CHANGE: dict[type, int] = {
    **dict.fromkeys((yaml.MappingStartEvent, yaml.SequenceStartEvent), 1),
    **dict.fromkeys((yaml.ScalarEvent, yaml.AliasEvent), 0),
    **dict.fromkeys((yaml.MappingEndEvent, yaml.SequenceEndEvent), -1),
}
_CORE_TAG = "tag:yaml.org,2002:"
_TAGGED_TYPES = {"int": (int,), "float": (int, float), "bool": (bool,), "null": (type(None),)}


@dataclass(slots=True)
class YamlNode:
    """A YAML value and its position, with the fields of a `Span`. A line or column is 0 where there is none."""

    value: Any  # a scalar, a list of nodes, or a dict of nodes by key
    line: int = 0
    last: int = 0
    source: str | None = None  # an unquoted scalar as it was written
    key: str | None = None  # likewise a field's key, which YAML may have read as a number or boolean
    column: int = 0
    value_line: int = 0
    value_column: int = 0
    end_column: int = 0

    @classmethod
    def of(cls, data: Any, depth: int = 0) -> "YamlNode":
        """Plain data as a tree. Nodes inside it are kept as they are."""
        if depth > MAX_DEPTH:
            raise _too_deep(None)
        if isinstance(data, dict):
            return cls({key: cls.of(item, depth + 1) for key, item in data.items()})
        if isinstance(data, list | tuple):
            return cls([cls.of(item, depth + 1) for item in data])
        return data if isinstance(data, YamlNode) else cls(data)

    def with_value(self, value: Any) -> "YamlNode":
        """A node at the same position that holds another value."""
        return replace(self, value=value, source=None, key=None)

    def with_field(self, keys: tuple[str, ...], child: "YamlNode") -> "YamlNode":
        """A copy with `child` at that path. Only the mappings on the path are copied, or made."""
        inner = self.at(keys[0]).with_field(keys[1:], child) if keys[1:] else child
        return self.with_value({**self.fields, keys[0]: inner})

    def strings(self, key: str = "") -> Iterator[tuple[str, "YamlNode"]]:
        """Every string at or below this node, each with the key of the nearest field around it."""
        if isinstance(self.value, str):
            yield key, self
        for name, child in self.fields.items():
            yield from child.strings(name)
        for item in self.items:
            yield from item.strings(key)

    @property
    def span(self) -> Span:
        return Span(
            self.line,
            self.last,
            column=self.column or None,
            value_line=self.value_line or None,
            value_column=self.value_column or None,
            end_column=self.end_column or None,
        )

    @property
    def fields(self) -> dict[str, "YamlNode"]:
        """The fields of a mapping; none for anything else."""
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> list["YamlNode"]:
        """The items of a list; none for anything else."""
        return self.value if isinstance(self.value, list) else []

    @property
    def text(self) -> str:
        """The value if it is a string; otherwise empty."""
        return self.value if isinstance(self.value, str) else ""

    def describe(self) -> str:
        """The type and value that YAML read, for a message: `a list`, `the number 3`."""
        value = self.value
        if isinstance(value, dict | list):
            return "a mapping" if isinstance(value, dict) else "a list"
        if isinstance(value, str):
            return f'the text "{truncate(value)}"'
        if isinstance(value, bool):
            return f"the boolean {str(value).lower()}"
        return "nothing" if value is None else f"the number {truncate(self.source or str(value))}"

    def at(self, *keys: str) -> "YamlNode":
        """The field at that path, or a null. In a list, the key is an index."""
        node = self
        for key in keys:
            children = node.fields or {str(index): item for index, item in enumerate(node.items)}
            node = children.get(key) or YamlNode(None)
        return node

    def plain(self, sort_keys: bool = False) -> Any:
        value = self.value
        if isinstance(value, dict):
            return {key: value[key].plain(sort_keys) for key in (sorted(value) if sort_keys else value)}
        return [item.plain(sort_keys) for item in value] if isinstance(value, list) else value


class Duplicate(NamedTuple):
    """A key given twice in one mapping. The later one counts."""

    key: str
    earlier: YamlNode
    later: YamlNode


class Stream(NamedTuple):
    documents: list[YamlNode]
    duplicates: list[Duplicate]


def parse_value(text: str) -> Any:
    """The first document of `text` as plain data, or None if it has none. Raises ScenarioError."""
    documents = parse(text, first_only=True).documents
    return documents[0].plain() if documents else None


def parse(text: str, first_only: bool = False) -> Stream:
    """The documents of `text`. Raises ScenarioError."""
    check_size(text)
    if match := _FORBIDDEN.search(text):
        message = f"YAML does not allow the control character U+{ord(match[0]):04X}. Remove it."
        raise ScenarioError(message, Location.at_offset(text, match.start()))
    checkpoint()
    try:
        if not first_only:
            _count_ahead(text)
        stream = _Builder(text).build(first_only)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and can meet its own limit first
            raise _too_deep(error.problem_mark.line + 1 if error.problem_mark else None) from None
        raise errors.explain(error, text) from None
    if _UNICODE_BREAK.search(text):
        _renumber(stream.documents, text)
    return stream


def _renumber(documents: list[YamlNode], text: str) -> None:
    """YAML also ends a line at U+0085, U+2028 and U+2029, and editors do not. Give the nodes an editor's lines."""
    starts = [(0, 0)]  # of YAML's lines: the editor's line, and the characters before it on that line
    for number, line in enumerate(split_lines(text), 1):
        starts += [(number, 0), *((number, match.end()) for match in _UNICODE_BREAK.finditer(line))]

    def moved(line: int, column: int) -> tuple[int, int]:
        number, before = starts[min(line, len(starts) - 1)]
        return number, before + column

    for node in all_nodes(documents):
        node.line, node.column = moved(node.line, node.column)
        node.value_line, node.value_column = moved(node.value_line, node.value_column)
        node.last, node.end_column = moved(node.last, node.end_column)


def all_nodes(documents: Iterable[YamlNode]) -> Iterator[YamlNode]:
    """Each node of these trees once, though aliases share nodes."""
    pending, seen = list(documents), set()
    while pending:
        if id(node := pending.pop()) not in seen:
            seen.add(id(node))
            yield node
            pending += [*node.fields.values(), *node.items]


def check_size(text: str) -> None:
    checkpoint()
    if len(text) > MAX_CHARACTERS:
        raise ScenarioError(f"The text is longer than the playground's limit of {MAX_CHARACTERS:,} characters.")
    if text.count("\n") + text.count("\r") - text.count("\r\n") > MAX_LINES:
        raise ScenarioError(f"The text is longer than the playground's limit of {MAX_LINES:,} lines.")


def _count_ahead(text: str) -> None:
    """Where there may be too many values, count them first: with libyaml that takes a third of the time of building."""
    if parsers.Parser is parsers.PureParser or sum(map(text.count, "::,-[{")) <= MAX_VALUES:
        return
    values = depth = 0
    for event in iter(parsers.Parser(text).get_event, None):
        if (deeper := _DEPTH_CHANGE.get(type(event))) is None:
            continue
        if (depth := depth + deeper) > MAX_DEPTH:
            raise _too_deep(event.start_mark.line + 1)
        if deeper >= 0 and not (values := values + 1) % 2000:
            checkpoint()
        if values > MAX_VALUES:
            raise _too_many(event.start_mark.line + 1)


def _too_many(line: int) -> ScenarioError:
    return ScenarioError(f"The YAML has more than the playground's limit of {MAX_VALUES:,} values.", line)


def _too_deep(line: int | None) -> ScenarioError:
    return ScenarioError(f"This is nested deeper than the playground's limit of {MAX_DEPTH} levels.", line)


class _Anchor(NamedTuple):
    """An anchored node, and what each alias of it adds."""

    node: YamlNode
    values: int
    characters: int
    depth: int


@dataclass(slots=True, eq=False, repr=False)
class _OpenCollection:
    """A list or mapping whose end has not been read."""

    node: YamlNode
    in_brackets: bool = False
    anchor: str | None = None
    values_before: int = 0
    characters_before: int = 0
    depth: int = 0  # of what it holds so far
    key: YamlNode | None = None  # read, and waiting for its value
    merged: set[str] = field(default_factory=set)  # keys that came by `<<`, and so may be given again


class _Builder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.open = [_OpenCollection(YamlNode([]))]  # the outermost is the list of documents
        self.anchors: dict[str, _Anchor] = {}
        self.duplicates: list[Duplicate] = []
        self.values = self.characters = 0

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line_text(self, number: int) -> str:
        return self.lines[number - 1] if number <= len(self.lines) else ""

    def build(self, first_only: bool) -> Stream:
        for count, event in enumerate(iter(parsers.Parser(self.text).get_event, None), 1):
            if not count % 1000:
                checkpoint()
            kind = type(event)
            if kind is yaml.ScalarEvent:
                self.scalar(event)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                self.start(event, {} if kind is yaml.MappingStartEvent else [])
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                self.end(event)
            elif kind is yaml.AliasEvent:
                self.alias(event)
            elif kind is yaml.DocumentEndEvent:
                self.anchors.clear()
                if first_only:
                    break
                if len(self.open[0].node.value) > MAX_DOCUMENTS:
                    message = f"The YAML has more than the playground's limit of {MAX_DOCUMENTS:,} documents."
                    raise ScenarioError(message, event.start_mark.line + 1)
        return Stream(self.open[0].node.value, self.duplicates)

    def scalar(self, event: Any) -> None:
        text, node = event.value, _node_at(event, event.value)
        line = node.line
        if node.last > line and node.end_column == 1:  # a block scalar's end mark is at the start of the next line
            node.last -= 1
            node.end_column = len(self.line_text(node.last)) + 1
        if event.tag:
            node.value = _tagged(event.tag.removeprefix(_CORE_TAG), text, line)
        elif not event.style:
            if "?" in text and self.open[-1].in_brackets:  # libyaml allows it, and go-yaml does not
                raise ScenarioError(errors.BRACKETS, line)
            node.value, node.source = resolve(text), text
        if event.anchor:
            self.anchors[event.anchor] = _Anchor(node, 1, len(text), 0)
        self.characters += len(text)
        self.add(node)

    def start(self, event: Any, empty: Any) -> None:
        line = event.start_mark.line + 1
        if len(self.open) > MAX_DEPTH:
            raise _too_deep(line)
        self.open.append(
            _OpenCollection(
                _node_at(event, empty),
                in_brackets=event.flow_style,
                anchor=event.anchor,
                values_before=self.values,
                characters_before=self.characters,
            )
        )

    def end(self, event: Any) -> None:
        closed = self.open.pop()
        if closed.in_brackets:
            closed.node.last, closed.node.end_column = event.end_mark.line + 1, event.end_mark.column + 1
        if closed.anchor:
            values, characters = self.values - closed.values_before + 1, self.characters - closed.characters_before
            self.anchors[closed.anchor] = _Anchor(closed.node, values, characters, closed.depth + 1)
        self.open[-1].depth = max(self.open[-1].depth, closed.depth + 1)
        self.add(closed.node)

    def alias(self, event: Any) -> None:
        line = event.start_mark.line + 1
        if (anchor := self.anchors.get(event.anchor)) is None:
            message = f"*{event.anchor} names no anchor that is complete above it. Add &{event.anchor}, or use quotes."
            raise ScenarioError(message, line)
        self.values += anchor.values - 1
        self.characters += anchor.characters
        if self.values >= MAX_VALUES or self.characters > MAX_CHARACTERS:
            limits = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            raise ScenarioError(
                f"With its aliases written out, the YAML passes the playground's limit of {limits}.", line
            )
        if len(self.open) + anchor.depth > MAX_DEPTH + 1:
            raise _too_deep(line)
        self.open[-1].depth = max(self.open[-1].depth, anchor.depth)
        node = _node_at(event, anchor.node.value)
        node.source = anchor.node.source
        self.add(node)

    def add(self, node: YamlNode) -> None:
        self.values += 1
        if self.values > MAX_VALUES:
            raise _too_many(node.line)
        parent = self.open[-1]
        holder, key = parent.node.value, parent.key
        if key is None and type(holder) is dict:
            if type(node.value) in _NO_KEYS:
                raise self.bad_key(node)
            parent.key = node
            return
        if type(node.value) is float:
            if not math.isfinite(node.value):
                raise ScenarioError(f"Kubernetes cannot store the number {node.source}. Put it in quotes.", node.line)
            node.value = through_json(node.value)
        parent.node.last, parent.node.end_column, parent.key = node.last, node.end_column, None
        if key is None:
            holder.append(node)
        elif key.source == "<<":
            self.merge(parent, node)
        else:
            name = key.value if type(key.value) is str else key_text(key.value)
            node.line, node.column, node.key = key.line, key.column, key.source
            if name in holder and name not in parent.merged:
                self.duplicates.append(Duplicate(name, holder[name], node))
            holder[name] = node

    def merge(self, parent: _OpenCollection, node: YamlNode) -> None:
        """In go-yaml v2, unlike in the specification, `<<` also replaces the keys that stand above it."""
        for source in reversed(node.value) if isinstance(node.value, list) else [node]:
            if not isinstance(source.value, dict):
                raise ScenarioError("`<<` merges a mapping, or a list of mappings. Give it an alias of one.", node.line)
            parent.node.value.update(source.value)
            parent.merged.update(source.value)

    def bad_key(self, node: YamlNode) -> ScenarioError:
        line = self.line_text(node.line)
        cause = errors.unrendered(line) or errors.unquoted_tag(line)
        message = cause or "A key must be text, not a null, a list or a mapping. Put it in quotes."
        column = line.find("{{") + 1 if cause else node.column
        return ScenarioError(message, Location(node.line, column or None))


def _node_at(event: Any, value: Any) -> YamlNode:
    """A node with the position of a parser event."""
    start, end = event.start_mark, event.end_mark
    line, column = start.line + 1, start.column + 1
    return YamlNode(
        value, line, end.line + 1, column=column, value_line=line, value_column=column, end_column=end.column + 1
    )


def _tagged(tag: str, text: str, line: int) -> Scalar:
    try:
        if tag == "binary":
            return base64.b64decode(text).decode(errors="replace")
    except ValueError:
        raise ScenarioError("This is not base64, as !!binary says it is. Remove the tag.", line) from None
    if tag not in _TAGGED_TYPES:
        return text
    if type(value := resolve(text)) not in _TAGGED_TYPES[tag]:
        raise ScenarioError(f"This value is not what !!{tag} says it is. Remove the tag.", line)
    return value
