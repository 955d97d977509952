"""Go's `regexp`. This is the only module that knows which engine does the work.

RE2 has Go's syntax and runs in linear time. Where it is not installed (Pyodide) Python's `re` stands in, for the
patterns that mean the same to both and cannot take it long; the others are not simulated.
"""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from playground.lang.go.values import from_bytes, to_bytes
from playground.model.errors import ArgoError, NotSimulated, OverBudget

try:
    import re2
except ImportError:
    re2 = None

MAX_PATTERN_LENGTH = 20_000
MAX_WORK = 200_000_000  # the most steps that a search may need at worst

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


class _Linear:
    """A pattern in RE2, which reads bytes."""

    def __init__(self, re2: Any, pattern: str) -> None:
        options = re2.Options()
        options.log_errors = False
        options.max_mem = 1 << 20
        try:
            self.compiled = re2.compile(to_bytes(pattern), options)
        except re2.error as problem:
            kind, _, part = from_bytes(problem.args[0]).partition(": ")
            if kind.startswith("pattern too large"):
                raise OverBudget("This regular expression is larger than the playground allows.") from None
            if part.startswith(("(?<=", "(?<!")):  # to Go, the start of a group's name
                kind, part = "invalid named capture", "".join(pattern[pattern.index(part) :].partition(">")[:2])
            raise ArgoError(f"error parsing regexp: {_GO_WORDING.get(kind, kind)}: `{part}`") from None

    def work(self, text: str) -> int:
        return (len(text) + 50) * int(self.compiled.programsize)

    def subject(self, text: str) -> Any:
        if self.work(text) > MAX_WORK:
            raise OverBudget("This regular expression and this text together are larger than the playground allows.")
        return to_bytes(text)


class _Backtracking:
    """A pattern in `re`, which reads characters."""

    _PIECE = r"""(?x)
        (?P<repeat>  (?:[*+?] | \{\d{1,3}(?:,\d{0,3})?\}) \?? (?![*+?{]) )
      | (?P<open>    \((?:\?:|\?P<\w+>|\?i:|(?!\?)) )
      | (?P<plain>   \\[dDwWsSbBAzfnrtv] | \\x[0-9a-fA-F]{2} | \\[ -/:-@\[-`{-~] | [^\\\[({*+?] | \{(?![\d,])
                   | \[\^?+ (?: \\[dDwWsfnrtv] | \\[ -/:-@\[-`{-~] | (?!--|&&|~~|\|\|)[^\\\[\]] )+ \] )
    """

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._loops = 0
        self._choices = 1
        flags = re.match(r"(?:\(\?[ims]+\))?", pattern)
        assert flags
        try:
            self.compiled = re.compile(flags[0] + "".join(self._translate(flags.end(), "m" in flags[0])), re.ASCII)
        except (re.error, RecursionError):
            raise self._refusal("is not valid here") from None

    def _translate(self, at: int, multiline: bool) -> Iterator[str]:
        branches = [1]  # of each open group
        ambiguous = [False]  # whether each open group holds a repetition or a choice
        follows_ambiguous_group = False
        while at < len(self._pattern):
            found = re.compile(self._PIECE).match(self._pattern, at)
            if found is None:
                raise self._refusal("has syntax that Python reads otherwise than Go")
            at, piece = found.end(), found[0]
            if found["repeat"] and piece[0] == "?":
                self._choices *= 2
            elif found["repeat"]:
                if follows_ambiguous_group:
                    raise self._refusal("repeats a repetition or a choice")
                self._loops += "," in piece or piece[0] != "{"
            follows_ambiguous_group = False
            if found["open"]:
                branches.append(1)
                ambiguous.append(False)
            elif piece == ")" and len(branches) > 1:
                self._choices *= branches.pop()
                follows_ambiguous_group = ambiguous.pop()
            branches[-1] += piece == "|"
            ambiguous[-1] |= follows_ambiguous_group or piece == "|" or bool(found["repeat"])
            yield r"\Z" if piece == r"\z" or (piece == "$" and not multiline) else piece

    def work(self, text: str) -> int:
        return (self._choices * math.comb(len(text) + self._loops + 1, self._loops + 1)) + 500 * len(self._pattern)

    def subject(self, text: str) -> Any:
        if self.work(text) > MAX_WORK:
            raise self._refusal("could take too long on this text")
        if "\v" in text or (not (text + self._pattern).isascii() and "(?i" in self._pattern):
            raise self._refusal("may match this text otherwise in Python than in Go")
        return text

    def _refusal(self, reason: str) -> NotSimulated:
        return NotSimulated(f"The regular expression `{self._pattern}` {reason}, so it is not simulated without RE2.")


@lru_cache(maxsize=64)
def _compile(pattern: str) -> _Linear | _Backtracking:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise OverBudget(f"A regular expression is longer than the playground's limit of {MAX_PATTERN_LENGTH:,}.")
    return _Linear(re2, pattern) if re2 else _Backtracking(pattern)


def check(pattern: str) -> None:
    """Raise ArgoError, as every function here does, if Go would not compile the pattern."""
    _compile(pattern)


def worst_work(pattern: str, text: str) -> int:
    """The most steps that one search can take, for a caller that makes many."""
    engine = _compile(pattern)
    engine.subject(text)
    return engine.work(text)


def search(pattern: str, text: str) -> bool:
    """`regexp.MatchString`."""
    engine = _compile(pattern)
    return engine.compiled.search(engine.subject(text)) is not None


def _scan(pattern: str, text: str) -> Iterator[tuple[str, Any]]:
    """Yield each match with the text before it, and last the rest of the text with None.

    As in Go, an empty match right after another match does not count.
    """
    engine = _compile(pattern)
    subject = engine.subject(text)
    at = done = count = 0
    while at <= len(subject) and (found := engine.compiled.search(subject, at)):
        start, end = found.span()
        if end > done or not count:
            yield _text(subject[done:start]), found
            done, count = end, count + 1
        if count * len(subject) > MAX_WORK:
            raise OverBudget("This regular expression matches more often in a long text than the playground allows.")
        at = end if end > start else end + 1
        while end == start and isinstance(subject, bytes) and b"\x80" <= subject[at : at + 1] < b"\xc0":
            at += 1
    yield _text(subject[done:]), None


def _text(part: str | bytes | None) -> str:
    return from_bytes(part) if isinstance(part, bytes) else part or ""


def find_all(pattern: str, text: str) -> Iterator[str]:
    return (_text(found[0]) for _, found in _scan(pattern, text) if found)


def split(pattern: str, text: str, limit: int) -> list[str]:
    """`Regexp.Split` into at most `limit` parts, or into all if that is negative."""
    pieces = [(before, _text(found[0]) if found else "") for before, found in _scan(pattern, text)]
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
    compiled = _compile(pattern).compiled
    groups = {str(number): number for number in range(compiled.groups + 1)}
    groups |= {_text(name): number for name, number in compiled.groupindex.items()}
    parts = re.split(r"\$(\$|\w+|\{\w+\})", template)
    for before, found in _scan(pattern, text):
        yield before
        for index, part in enumerate(parts if found else ()):
            if index % 2 == 0 or part == "$":
                yield part
            else:
                yield _text(found[groups[name]]) if (name := part.strip("{}")) in groups else ""
