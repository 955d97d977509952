"""Go's `regexp`. This is the only module that knows which engine does the work.

The engine is RE2, which has Go's syntax and runs in linear time: the C++ library under CPython, and re2js, a port of
Go's own package, under Pyodide. Both search UTF-8 bytes, and only report where the groups of a match are.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from playground.lang.go.values import from_bytes, to_bytes
from playground.model.errors import ArgoError, NotSimulated, OverBudget

try:
    import re2
except ImportError:
    import browser_re2  # static/site/re2.js

    re2 = None

MAX_PATTERN_LENGTH = 20_000
MAX_WORK = 200_000_000  # the most steps that a search may need at worst

_ESCAPE = re.compile(r"\\Q.*?(?:\\E|\Z)|\\.", re.DOTALL)
_GO_WORDING = {
    "missing )": "missing closing )",
    "missing ]": "missing closing ]",
    "no argument for repetition operator": "missing argument to repetition operator",
    "bad repetition operator": "invalid nested repetition operator",
    "invalid repetition size": "invalid repeat count",
    "invalid perl operator": "invalid or unsupported Perl syntax",
    "invalid named capture group": "invalid named capture",
    "trailing \\": "trailing backslash at end of expression",
}

_Spans = list[tuple[int, int]]
"""The byte offsets of each group of a match, (-1, -1) for one that took no part. Empty if there is no match."""


class _Program(NamedTuple):
    """A compiled pattern."""

    size: int  # in instructions
    groups: int
    names: Mapping[str, int]
    searcher: Callable[[bytes], Callable[[int], _Spans]]  # for a subject, the search from an offset


def _syntax_error(description: str, part: str) -> ArgoError:
    return ArgoError(f"error parsing regexp: {description}: `{part}`")


def _too_large() -> OverBudget:
    return OverBudget("This regular expression is larger than the playground allows.")


def _is_inside_character(subject: bytes, at: int) -> bool:
    return b"\x80" <= subject[at : at + 1] < b"\xc0"


def _compile_native(pattern: str) -> _Program:
    options = re2.Options()
    options.log_errors = False
    options.max_mem = 1 << 20
    try:
        compiled = re2.compile(to_bytes(pattern), options)
    except re2.error as error:
        description, _, part = from_bytes(error.args[0]).partition(": ")
        if description.startswith("pattern too large"):
            raise _too_large() from None
        if part.startswith(("(?<=", "(?<!")):  # to Go, the start of a group's name
            description, part = "invalid named capture", "".join(pattern[pattern.index(part) :].partition(">")[:2])
        raise _syntax_error(_GO_WORDING.get(description, description), part) from None

    if r"\C" in _ESCAPE.findall(pattern):  # any one byte, to RE2 but not to Go
        raise _syntax_error("invalid escape sequence", r"\C")

    def search_from(subject: bytes, at: int) -> _Spans:
        found = compiled.search(subject, at)
        while found and _is_inside_character(subject, found.start()):  # as `\B` can be, to RE2 but not to Go
            found = compiled.search(subject, found.start() + 1)
        return [found.span(group) for group in range(compiled.groups + 1)] if found else []

    names = {from_bytes(name): number for name, number in compiled.groupindex.items()}
    return _Program(compiled.programsize, compiled.groups, names, lambda subject: partial(search_from, subject))


def _compile_in_browser(pattern: str) -> _Program:
    compiled = browser_re2.compile(pattern)
    if compiled.error == "duplicate capture group name":  # which Go allows
        raise NotSimulated("Two groups of one name in a regular expression are not simulated in the browser.")
    if compiled.error == "expression too large":
        raise _too_large()
    if compiled.error:
        raise _syntax_error(compiled.error, compiled.part)

    def searcher(subject: bytes) -> Callable[[int], _Spans]:
        search_from = compiled.searcher(subject)
        return lambda at: [(start, end) for start, end in search_from(at).to_py()]

    return _Program(compiled.size, compiled.groups, dict(compiled.names.to_py()), searcher)


@lru_cache(maxsize=64)
def _compile(pattern: str) -> _Program:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise OverBudget(f"A regular expression is longer than the playground's limit of {MAX_PATTERN_LENGTH:,}.")
    if invalid := re.search("[\ud800-\udfff]", pattern):
        raise _syntax_error("invalid UTF-8", pattern[invalid.start() :])
    return _compile_native(pattern) if re2 else _compile_in_browser(pattern)


def check(pattern: str) -> None:
    """Raise ArgoError, as every function here does, if Go would not compile the pattern."""
    _compile(pattern)


def worst_work(pattern: str, text: str) -> int:
    """The most steps that one search can take. Raises OverBudget, as every search here does, above MAX_WORK."""
    work = (len(text) + 50) * _compile(pattern).size
    if work > MAX_WORK:
        raise OverBudget("This regular expression and this text together are larger than the playground allows.")
    return work


def search(pattern: str, text: str) -> bool:
    """`regexp.MatchString`."""
    worst_work(pattern, text)
    return bool(_compile(pattern).searcher(to_bytes(text))(0))


def _scan(pattern: str, text: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the text before each match with the match's groups, and last the rest of the text with no groups.

    As in Go, an empty match right after another match does not count.
    """
    worst_work(pattern, text)
    subject = to_bytes(text)
    search_from = _compile(pattern).searcher(subject)
    at = done = count = 0
    while at <= len(subject) and (spans := search_from(at)):
        start, end = spans[0]
        if end > done or not count:
            yield from_bytes(subject[done:start]), [from_bytes(subject[slice(*span)]) for span in spans]
            done, count = end, count + 1
        if count * len(subject) > MAX_WORK:
            raise OverBudget("This regular expression matches more often in a long text than the playground allows.")
        at = end if end > start else end + 1
        while end == start and _is_inside_character(subject, at):
            at += 1
    yield from_bytes(subject[done:]), []


def find_all(pattern: str, text: str) -> Iterator[str]:
    """`Regexp.FindAllString`."""
    return (groups[0] for _, groups in _scan(pattern, text) if groups)


def split(pattern: str, text: str, limit: int) -> list[str]:
    """`Regexp.Split` into at most `limit` parts, or into all if that is negative."""
    pieces = [(before, groups[0] if groups else "") for before, groups in _scan(pattern, text)]
    if not text:
        return [""] if pattern else []
    if pieces[0] == ("", ""):
        del pieces[0]
    if pieces[-2:-1] and not pieces[-1][0] and not pieces[-2][1]:
        del pieces[-1]
    if 0 < limit < len(pieces):
        pieces[limit - 1 :] = [("".join(map("".join, pieces[limit - 1 :])), "")]
    return [before for before, _ in pieces]


def replace_all(pattern: str, text: str, template: str) -> Iterator[str]:
    """The pieces of `Regexp.ReplaceAllString`, in which `$1`, `${name}` and `$$` are expanded."""
    program = _compile(pattern)
    numbers = {**{str(number): number for number in range(program.groups + 1)}, **program.names}
    parts = re.split(r"\$(\$|\w+|\{\w+\})", template)
    for before, groups in _scan(pattern, text):
        yield before
        for index, part in enumerate(parts if groups else ()):
            if index % 2 == 0 or part == "$":
                yield part
            else:
                yield groups[numbers[name]] if (name := part.strip("{}")) in numbers else ""
