"""Text for a terminal or a CI log. All output goes through here, where users' text is escaped."""

import io
import json
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import click

from playground.support.words import printable

WIDEST = 120
MOST_INDENTED = 1_000_000  # characters of JSON
_NARROWEST_TEXT = 40
_LONGEST_PARAGRAPH = 1_200
_WIDEST_COLUMN = 60  # a longer cell shifts only its own row

# GitHub Actions obeys `::command::` at the start of a line of output, and `##[command]` anywhere in it
_COMMAND = re.compile(r"(?<=##)\[|^(\s*):(?=:)")


class Text(NamedTuple):
    """Part of a line, in one style."""

    text: str
    colour: str | None = None
    bold: bool = False
    dim: bool = False


Line = Sequence[Text]


def width() -> int:
    if not sys.stdout.isatty():
        return WIDEST
    return min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST)


def paragraph(text: Text, first: Line = (), rest: Line | None = None, where: str | None = None) -> list[Line]:
    """`text` wrapped to the terminal, after `first` on its first line and `rest` (or as many spaces) on the others.

    `where` adds a reference such as `[line 7]`, which is not split.
    """
    indent = _length(first)
    rest = [Text(" " * indent)] if rest is None else rest
    room = max(width() - indent, _NARROWEST_TEXT)
    flowing = printable(" ".join(filter(None, map(str.strip, text.text.split("\n")))))
    if where is not None:
        flowing += f" [{printable(where)}]".replace(
            "line ", "line\0"
        )  # `safe` leaves no NUL, so here it can stand for a space that does not wrap
    if len(flowing) > _LONGEST_PARAGRAPH:  # Argo quotes a user's text in full, and says what is wrong with it last
        flowing = f"{flowing[: _LONGEST_PARAGRAPH // 2]} … {flowing[-_LONGEST_PARAGRAPH // 2 :]}"
    wrapped = [part.replace("\0", " ") for part in textwrap.wrap(flowing, room, break_on_hyphens=False)]
    return [[*(rest if index else first), text._replace(text=part)] for index, part in enumerate(wrapped)]


def cells(*texts: str) -> list[Line]:
    return [[Text(text)] for text in texts]


def separated(sections: Iterable[Sequence[Line]]) -> list[Line]:
    """The sections that are not empty, with a blank line between them."""
    return [line for section in sections if section for line in (*section, [])][:-1]


def columns(header: Sequence[str], rows: Sequence[Sequence[Line]]) -> list[Line]:
    """A line for the header, and one for each row of cells. A last cell that does not fit is cut short."""
    table = [[[Text(title, dim=True)] for title in header], *rows]
    widths = [min(max(map(_length, column)), _WIDEST_COLUMN) for column in zip(*table, strict=True)]
    room = max(width() - sum(widths[:-1]) - 2 * len(widths[:-1]), _NARROWEST_TEXT)
    lines: list[Line] = []
    for *leading, last in table:
        line: list[Text] = []
        for cell, wide in zip(leading, widths, strict=False):
            line += [*cell, Text(" " * (max(wide - _length(cell), 0) + 2))]
        lines.append([*line, *(part._replace(text=_cut(printable(part.text), room)) for part in last)])
    return lines


def show(lines: Iterable[Line], err: bool = False) -> None:
    write("\n".join(map(_render, lines)), err)


def show_json(data: Any) -> None:
    """Print JSON in ASCII, which escapes every control character. Large output is not indented, as that is slow."""
    text = json.dumps(data)
    if len(text) <= MOST_INDENTED:
        text = json.dumps(data, indent=2)
    write(text.replace("##[", r"##\u005b"))


def show_verbatim(text: str) -> None:
    """Print lines of a user's YAML, which has no control characters, with only what CI would obey escaped."""
    write("\n".join(_without_commands(line) for line in text.removesuffix("\n").split("\n")))


def write(text: str, err: bool = False) -> None:
    """Print text that is safe already. A closed pipe, as after `head`, is not an error."""
    stream = sys.stderr if err else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8")
    try:
        click.echo(text, stream, color=False if os.environ.get("NO_COLOR") else None)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python's last flush would fail again


def _render(line: Line) -> str:
    whole = "".join(printable(part.text) for part in line).rstrip()
    if _COMMAND.search(whole):
        return _without_commands(whole)
    styled = ""
    for part in line:
        length = len(printable(part.text))
        text, whole = whole[:length], whole[length:]
        is_plain = not text or part == Text(part.text)
        styled += text if is_plain else click.style(text, part.colour, bold=part.bold or None, dim=part.dim or None)
    return styled


def _without_commands(line: str) -> str:
    return _COMMAND.sub(lambda match: rf"{match[1] or ''}\x{ord(match[0][-1]):02x}", line)


def _length(line: Line) -> int:
    return sum(len(printable(part.text)) for part in line)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
