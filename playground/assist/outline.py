"""An error-tolerant outline of YAML, for text that is being typed.

A YAML parser stops at the first error. This reads only indentation, dashes, keys and brackets, so a broken line affects
nothing but itself. The YAML or JSON inside a `podSpecPatch` is outlined too.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Literal

_EMBEDDING_KEYS = ("podSpecPatch", "workflowDefaults")
_TAG = r"\{\{[^\n]{0,300}?\}\}"
_DOCUMENT_MARKER = re.compile(r"^---(?: .*)?$", re.MULTILINE)
_LINE = re.compile(r"^( *)(\S.*)", re.MULTILINE)
_DASH = re.compile(r"-(?: +|$)", re.MULTILINE)
_KEY = re.compile(r"""("[^"\n]*"|'[^'\n]*'|[^\s:#'"{\[][^\s:]*+) *+:(?: +|$)(?:&\S+ *)?""", re.MULTILINE)
_FLOW_START = re.compile(r"\[|\{(?!\{)")
_FLOW_TOKEN = re.compile(
    rf"""
    "(?:{_TAG}|\\.|[^"\n])*+"? | '[^'\n]*+'? | \#.* | :
    | (?:{_TAG}|[^\s\[\]{{}},:]|:(?=\w))++ | [\[\]{{}},]
    """,
    re.VERBOSE,
)


@dataclass(eq=False, slots=True)
class Entry:
    """A document, a field, a list item, or a bare word that is not yet a field."""

    kind: Literal["document", "field", "item", "bare"]
    start: int  # of its key or dash
    column: int
    parent: "Entry | None" = field(default=None, repr=False)
    key: str = ""
    key_end: int = 0
    value: str = ""  # as written, with any quotes, comment and further lines; empty if it only has children
    value_start: int = 0
    in_flow: bool = False  # inside `{}` or `[]`
    children: list["Entry"] = field(default_factory=list, repr=False)

    def at(self, *keys: str) -> "Entry":
        """The entry under these keys, or an empty one."""
        entry = self
        for key in keys:
            entry = next((child for child in entry.children if child.key == key), MISSING)
        return entry

    def has(self, *keys: str) -> bool:
        return self.at(*keys) is not MISSING

    @property
    def text(self) -> str:
        """A short scalar value, without its quotes and comment."""
        return self.value.partition(" #")[0].strip().strip("\"'")

    @property
    def name(self) -> str:
        return self.at("name").text

    @property
    def keys(self) -> list[str]:
        return [child.key for child in self.children if child.kind == "field"]

    @property
    def items(self) -> list["Entry"]:
        return [child for child in self.children if child.kind == "item"]

    @property
    def names(self) -> list[str]:
        """The `name` of each of its items."""
        return [name for item in self.items if (name := item.name)]

    @property
    def lineage(self) -> list["Entry"]:
        """The entries from its document down to itself."""
        entries = [self]
        while parent := entries[-1].parent:
            entries.append(parent)
        return entries[::-1]


MISSING = Entry("bare", 0, 0)


class Outline:
    """The entries of a text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.documents: list[Entry] = []
        self._entries: list[Entry] = []  # in the order of the text
        markers = [marker.span() for marker in _DOCUMENT_MARKER.finditer(text)]
        for (_, start), (end, _) in zip([(0, 0), *markers], [*markers, (len(text), 0)], strict=True):
            self.documents.append(document := Entry("document", start, column=-1))
            self._entries.append(document)
            self._read_block(document, start, end, is_embedded=False)

    def entry_at(self, offset: int) -> Entry:
        """The last entry that starts at or before `offset`."""
        return self._entries[bisect_right(self._entries, offset, key=lambda entry: entry.start) - 1]

    def _add(self, parent: Entry, entry: Entry) -> Entry:
        entry.parent = parent
        parent.children.append(entry)
        self._entries.append(entry)
        return entry

    def _read_block(self, root: Entry, position: int, end: int, is_embedded: bool) -> None:
        text, stack = self.text, [root]
        while line := _LINE.search(text, position, end):
            start, position = line.span(2)
            if line[2].startswith(("#", "```")):
                continue
            owner = None  # the entry that the rest of the line is the value of
            while dash := _DASH.match(text, start, position):
                column = start - line.start()
                while len(stack) > 1 and not _may_hold_item(stack[-1], column):
                    stack.pop()
                stack.append(owner := self._add(stack[-1], Entry("item", start, column)))
                start = dash.end()
            column = start - line.start()
            if key := _KEY.match(text, start, position):
                while len(stack) > 1 and stack[-1].column >= column:
                    stack.pop()
                entry = Entry("field", start, column, key=key[1].strip("\"'"), key_end=key.end(1))
                stack.append(owner := self._add(stack[-1], entry))
                start = key.end()
            if start == position or text[start] == "#":
                continue
            if owner:
                position = self._read_value(owner, start, self._end_of_value(owner, position, end), is_embedded)
                continue
            # A line with no key or dash closes nothing, so that the lines after it keep their places.
            parent = next((entry for entry in reversed(stack) if entry.column < column), root)
            if _FLOW_START.match(text, start) and not parent.children:
                position = self._end_of_value(parent, position, end)
                self._read_flow(parent, start, position)
            else:
                self._add(parent, Entry("bare", start, column, value=line[2], value_start=start))

    def _end_of_value(self, owner: Entry, position: int, end: int) -> int:
        """The end of the lines after `position` that are indented further than `owner`."""
        while (line := _LINE.search(self.text, position, end)) and len(line[1]) > owner.column:
            position = line.end()
        return position

    def _read_value(self, owner: Entry, start: int, end: int, is_embedded: bool) -> int:
        owner.value_start, owner.value = start, self.text[start:end]
        if _FLOW_START.match(self.text, start):
            self._read_flow(owner, start, end)
        elif owner.key in _EMBEDDING_KEYS and not is_embedded:
            if owner.value.startswith(("|", ">")):
                self._read_block(owner, start + len(owner.value.partition("\n")[0]), end, is_embedded=True)
            elif owner.value.startswith("'") and _FLOW_START.match(self.text, start + 1):
                self._read_flow(owner, start + 1, end)
        return end

    def _read_flow(self, root: Entry, start: int, end: int) -> None:
        """Read `{...}` or `[...]`, as far as its closing bracket or `end`."""
        stack: list[tuple[Entry, str]] = []  # each open collection, and its bracket
        owner: Entry | None = root  # the entry that the next value belongs to
        for match in _FLOW_TOKEN.finditer(self.text, start, end):
            token = match[0]
            if token in ("}", "]", ","):
                owner = None
                if token != "," and (stack.pop()[0] is root or not stack):
                    return
            elif token == ":":
                if owner and owner.kind == "bare":
                    owner.kind, owner.key, owner.key_end = "field", owner.text, owner.start + len(owner.value)
                    owner.value = ""
            elif not token.startswith("#"):
                if owner is None:
                    parent, bracket = stack[-1]
                    owner = self._add(parent, Entry("item" if bracket == "[" else "bare", match.start(), 0))
                    owner.in_flow = True
                if token in ("{", "["):
                    stack.append((owner, token))
                    owner = None
                else:
                    owner.value_start = owner.value_start if owner.value else match.start()
                    owner.value = self.text[owner.value_start : match.end()]


def _may_hold_item(entry: Entry, column: int) -> bool:
    """A list may be indented as far as its key."""
    return entry.column < column or (entry.column == column and entry.kind == "field" and not entry.value)
