"""The candidate edits of the text for one change, likeliest first. The rest of the text is kept byte for byte.

A field's span says where to edit, but not how the text is quoted, escaped or indented there. So there is a candidate
for each style, and the editor keeps the one that decodes as intended.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from playground.lint.edits.changes import Change, Folded, Put, Rename, Splice
from playground.lint.edits.manifest_text import ManifestText
from playground.model.document import Place, Span
from playground.model.location import Location
from playground.support.lines import LINE_END

_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z][\w .|&()-]*(?<! )|\d+[a-z]+|(?:\d+[hms])+")
_FLOW_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'[^']*+'|[\[\]{},]""")


def for_change(manifest: str, change: Change) -> Iterator[str]:
    text, span = ManifestText(manifest), change.place.span
    if span is None:
        return
    if isinstance(change, Splice):
        yield from _spliced(text, span, change)
        # The new string may need other quotes, or the part may be folded over lines.
        value = change.place.value
        yield from _replaced(text, span, Put(change.place, value[: change.start] + change.new + value[change.end :]))
    elif isinstance(change, Put) and change.place.path in change.place.document.spans:
        yield from _replaced(text, span, change)
    elif isinstance(change, Put):
        yield from _put_in_block(text, change)
        yield from _put_in_flow(text, change)
    else:
        for key in text.find(_key(change.place.path[-1]), span):
            if isinstance(change, Rename):
                yield text.splice(*key.span("name"), change.key)
            else:
                yield from _removed(text, key)


def field_texts(manifest: str, name: str, key_at: Location) -> Iterator[list[str]]:
    """The lines that the field with its key at `key_at` may consist of, without their indentation."""
    text = ManifestText(manifest)
    for key in text.find(_key(name), Span(key_at.line, key_at.line, key_at.column)):
        start, margin = text.line_start(key.start()), len(text.margin(key.start()))
        yield [one[margin:] for one in LINE_END.split(manifest[start : _block_end(text, start)])]
        if end := _flow_end(text, key):
            yield [" ".join(LINE_END.split(manifest[key.start() : end.start()]))]


def _key(name: str | int) -> str:
    return rf"""(?<![\w-])(["']?)(?P<name>{re.escape(str(name))})\1\s*:"""


def _spliced(text: ManifestText, span: Span, change: Splice) -> Iterator[str]:
    value: str = change.place.value
    old, earlier = value[change.start : change.end], value[: change.start]
    line = earlier.rpartition("\n")[2] + old
    encodings: tuple[Callable[[str], str], ...] = (str, _double_quoted, lambda part: part.replace("'", "''"))
    if span.value_line and span.value_column:
        span = span._replace(first=span.value_line, column=span.value_column)
    tried = set()
    for encode in encodings:
        found = list(text.find(re.escape(encode(old)), span))
        # Later matches are tried too: a block scalar's header comment, for one, can hold the same words.
        for match in found[earlier.count(old) :]:
            margin = text.margin(match.start())
            margin = margin[: max(len(margin) - (len(line) - len(line.lstrip(" -"))), 0)]
            candidate = text.splice(*match.span(), encode(change.new).replace("\n", text.line_end + margin))
            if candidate not in tried:
                tried.add(candidate)
                yield candidate


def _double_quoted(part: str) -> str:
    return json.dumps(part, ensure_ascii=False)[1:-1]


def _replaced(text: ManifestText, span: Span, change: Put) -> Iterator[str]:
    """Write over the field's value, which keeps a comment behind it."""
    if (bounds := change.place.value_range) is None:
        return
    key_start, (start, end) = text.bounds(span)[0], map(text.offset, bounds)
    end = len(text.text[:end].rstrip())
    lines = change.lines or _block(str(change.place.path[-1]), change.value)
    if len(lines) > 1:
        line_end = found.start() if (found := LINE_END.search(text.text, end)) else len(text.text)
        header = lines[0] + text.text[end:line_end]
        yield text.splice(key_start, line_end, (text.line_end + text.margin(key_start)).join([header, *lines[1:]]))
    is_json = text.text[key_start] == '"'
    yield text.splice(start, end, json.dumps(change.value, ensure_ascii=False) if is_json else _flow(change.value))


def _put_in_block(text: ManifestText, change: Put) -> Iterator[str]:
    """Insert below the mapping's first field, or below its second if the first is not a plain line of the text."""
    document, path = change.place
    holder = Place(document, path[:-1])
    siblings = [
        (document.spans[place.path], place) for key in holder.value if (place := holder.at(key)).path in document.spans
    ]
    for span, sibling in sorted(siblings, key=lambda pair: pair[0].first)[:2]:
        for key in text.find(_key(sibling.path[-1]), Span(span.first, span.first, span.column)):
            margin = text.margin(key.start())
            if text.line_start(key.start()) + len(margin) == key.start() and not key[1]:
                end = _block_end(text, key.start())
                lines = change.lines or _block(str(path[-1]), change.value)
                yield text.splice(end, end, "".join(text.line_end + margin + line for line in lines))


def _block(key: str, value: Any) -> list[str]:
    if isinstance(value, dict) and value:
        return [f"{key}:", *(f"  {line}" for name, field in value.items() for line in _block(name, field))]
    if isinstance(value, Folded) and len(value.lines) > 1:
        return [f"{key}: >-", *(f"  {line}" for line in value.lines)]
    if isinstance(value, str) and value.endswith("\n"):
        return [f"{key}: |", *(f"  {line}" for line in value.splitlines())]
    return [f"{key}: {_flow(value)}"]


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(field)}" for key, field in value.items()) + "}"
    return value if isinstance(value, str) and _PLAIN.fullmatch(value) else json.dumps(value, ensure_ascii=False)


def _put_in_flow(text: ManifestText, change: Put) -> Iterator[str]:
    """Insert as the first field after the `{`, quoted like the field that is there."""
    document, path = change.place
    holder = Place(document, path[:-1])
    if holder.span is None:
        return
    keys = "|".join(map(re.escape, holder.value)) or r"\}"
    is_json = text.text.lstrip("\ufeff \r\n").startswith("{")
    for brace in text.find(rf"""\{{(\s*)(?=(["']?)(?:{keys}))""", holder.span):
        if is_json or brace[2]:
            field = json.dumps({path[-1]: change.value}, ensure_ascii=False)[1:-1]
        else:
            field = f"{path[-1]}: {_flow(change.value)}"
        yield text.splice(brace.end(), brace.end(), f"{field},{brace[1] or ' '}" if holder.value else field)


def _block_end(text: ManifestText, at: int) -> int:
    """The end of the last line of the field whose key is on the line at `at`. Its list need not be indented."""
    depth = len(text.margin(at))
    breaks = LINE_END.finditer(text.text, at)
    end = first.start() if (first := next(breaks, None)) else len(text.text)
    while first:
        start, first = first.end(), next(breaks, None)
        stop = first.start() if first else len(text.text)
        line = text.text[start:stop]
        if words := line.lstrip("> \t\u00a0"):
            indent = len(line) - len(words)
            if indent < depth or (indent == depth and not words.startswith("- ")):
                break
            end = stop
    return end


def _flow_end(text: ManifestText, key: re.Match[str]) -> re.Match[str] | None:
    """The comma or the brace that would end the field, if it stood between braces."""
    depth = 0
    for token in _FLOW_TOKEN.finditer(text.text, key.end()):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth < 0 or (depth == 0 and token[0] == ","):
            return token
    return None


def _removed(text: ManifestText, key: re.Match[str]) -> Iterator[str]:
    before = text.text[: key.start()].rstrip()
    if before.endswith(("{", ",")) and (closing := _flow_end(text, key)):
        if closing[0] == ",":
            yield text.text[: key.start()] + text.text[closing.end() :].lstrip()
        else:
            yield text.splice(len(before.removesuffix(",")), len(text.text[: closing.start()].rstrip()), "")

    start = text.line_start(key.start())
    margin = text.margin(start)
    if start + len(margin) == key.start():
        following = LINE_END.match(text.text, _block_end(text, key.start()))
        if text.text[start : key.start()] == margin:
            yield text.splice(start, following.end(), "") if following else text.text[:start].rstrip("\r\n")
        elif following:  # the first field of a list item: the next field takes over the dash
            yield text.splice(key.start(), following.end() + len(margin), "")
