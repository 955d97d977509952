"""The comment `# retry-playground: ignore[CODE]`, which silences findings on one line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile

from playground.model.location import Location
from playground.model.scenario import Scenario
from playground.support.lines import split_lines

_COMMENT = re.compile(r"#[ \t]*+retry-playground:[ \t]*+ignore[ \t]*+\[([^\]]*+)\]")
_OPENS_BLOCK = re.compile(r"[:-][ \t]++[|>][-+\d]*+[ \t]*+(?:#|$)")


def is_ignored(scenario: Scenario, code: str, location: Location | None) -> bool:
    """Whether a comment in the scenario's manifest or files silences this code at this location."""
    return location is not None and code in _codes_by_line(scenario.text_of(location.file)).get(location.line, ())


@lru_cache(maxsize=16)
def _codes_by_line(text: str) -> Mapping[int, frozenset[str]]:
    """A comment applies to its own line or, if it stands alone, to the next line that is no comment."""
    if "retry-playground:" not in text:
        return {}
    lines, ignored = split_lines(text), {}
    pending: frozenset[str] = frozenset()
    inherited: dict[int, frozenset[str]] = {}
    for number, line in enumerate(lines, 1):
        if comment := _COMMENT.search(line):
            pending |= frozenset(comment[1].replace(",", " ").split())
        if number in inherited:
            ignored[number] = inherited[number]
        if pending and line.strip() and not line.lstrip().startswith("#"):
            ignored[number] = pending | inherited.get(number, frozenset())
            if number not in inherited:
                inherited = dict.fromkeys(_block_below(lines, number), pending)
            pending = frozenset()
    return ignored


def _block_below(lines: Sequence[str], number: int) -> Iterator[int]:
    """The line numbers of the `|` or `>` block that a line opens. A comment cannot stand inside one."""
    header = lines[number - 1]
    if not _OPENS_BLOCK.search(header):
        return iter(())
    indent = len(header) - len(header.lstrip(" -" if ":" in header.partition("#")[0] else " "))
    following = range(number + 1, len(lines) + 1)
    return takewhile(lambda one: not lines[one - 1][: indent + 1].strip(), following)
