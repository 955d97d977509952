"""`check --fix` and `--diff`: applying verified fixes until none is left."""

import difflib
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from playground.cli.check.batches import Batch
from playground.cli.check.collecting import collect
from playground.cli.check.jobs import JobResult
from playground.cli.check.results import CheckReport, Problem
from playground.cli.check.running import run_jobs
from playground.disk import folders
from playground.support.words import printable

MAX_ROUNDS = 50


class FixedBatch(NamedTuple):
    """A batch after its fixes, which are not on disk yet."""

    batch: Batch
    results: list[JobResult]
    applied: list[Problem]


class _Edit(NamedTuple):
    """A range of characters of a file, from the start of a line, and what replaces it."""

    key: str
    start: int
    end: int
    text: str


def fix(batch: Batch, results: list[JobResult]) -> FixedBatch:
    """Apply the fixes that do not touch each other, check everything again, and repeat.

    A fix is verified alone and for one workflow. So a round counts only if the whole batch then has fewer problems and
    none of a new kind. Otherwise it is tried with half of its fixes, and a single one that fails is given up.
    """
    fixed, problems = FixedBatch(batch, results, []), _problems(batch, results)
    given_up: set[Hashable] = set()
    most = None
    for _ in range(MAX_ROUNDS):
        offered = [one for one in problems if _is_applicable(one, batch) and _identity(one) not in given_up]
        chosen = list(_independent(offered, fixed.batch.project.texts))[:most]
        if not chosen:
            break
        edited = _edited(fixed.batch, [edit for _, edits in chosen for edit in edits])
        new_results = run_jobs(edited)
        remaining = _problems(edited, new_results)
        if _is_better(remaining, problems):
            fixed = FixedBatch(edited, new_results, fixed.applied + [problem for problem, _ in chosen])
            problems, most = remaining, None
        elif len(chosen) > 1:
            most = len(chosen) // 2
        else:
            given_up.add(_identity(chosen[0][0]))
            most = None
    return fixed


def write(before: Batch, after: Batch) -> None:
    for key, old, new in _changes(before, after):
        folders.replace_text(before.project.path(key), old, new)


def diff(before: Batch, after: Batch) -> str:
    """A unified diff, as `git apply` and `patch -p1` take it."""
    lines: list[str] = []
    for key, old, new in _changes(before, after):
        name = printable(PurePath(before.name(key)).as_posix().lstrip("/"))
        name += "\t" * (" " in name)  # where the name ends
        lines += difflib.unified_diff(_lines(old), _lines(new), f"a/{name}", f"b/{name}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)


def _changes(before: Batch, after: Batch) -> Iterator[tuple[str, str, str]]:
    for key, old in before.project.texts.items():
        if (new := after.project.texts[key]) != old:
            yield key, old, new


def _problems(batch: Batch, results: Sequence[JobResult]) -> list[Problem]:
    report = CheckReport()
    collect(report, batch, results)
    grouped = (problem for file in report.files for problem in file.problems)
    return [replace(one, finding=finding, repeats=()) for one in grouped for finding in (one.finding, *one.repeats)]


def _is_applicable(problem: Problem, batch: Batch) -> bool:
    """Whether its fix is verified, and changes only files that are being checked."""
    fix = problem.finding.fix
    if fix is None or not fix.is_verified:
        return False
    return all(key in batch.names and key not in batch.streams for key in fix.files)


def _identity(problem: Problem) -> Hashable:
    return problem.path, problem.finding.code, problem.finding.message


def _is_better(after: Sequence[Problem], before: Sequence[Problem]) -> bool:
    """Mending an error can bring to light the problems that it hid, but only in its own file."""
    old, new = (Counter((one.path, one.finding.code) for one in problems) for problems in (before, after))
    had_error = {one.path for one in before if one.finding.severity == "error"}
    return bool(old - new) and all(path in had_error and code != "unreadable" for path, code in new - old)


def _independent(problems: Sequence[Problem], texts: Mapping[str, str]) -> Iterator[tuple[Problem, list[_Edit]]]:
    """Each problem, with its edits, unless they touch the lines of an earlier one."""
    taken: dict[str, list[_Edit]] = {}
    for problem in problems:
        files = problem.finding.fix.files if problem.finding.fix else {}
        edits = [_edit(key, texts[key], new) for key, new in files.items()]
        if not any(
            one.start <= edit.end and edit.start <= one.end for edit in edits for one in taken.get(edit.key, ())
        ):
            for edit in edits:
                taken.setdefault(edit.key, []).append(edit)
            yield problem, edits


def _edit(key: str, old: str, new: str) -> _Edit:
    start = old.rfind("\n", 0, _same_start(old, new)) + 1
    same_end = _same_start(old[start:][::-1], new[start:][::-1])
    return _Edit(key, start, len(old) - same_end, new[start : len(new) - same_end])


def _same_start(one: str, other: str) -> int:
    """The length of the common prefix."""
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _edited(batch: Batch, edits: Sequence[_Edit]) -> Batch:
    texts = dict(batch.project.texts)
    for key, start, end, text in sorted(edits, reverse=True):
        texts[key] = texts[key][:start] + text + texts[key][end:]
    return replace(batch, project=replace(batch.project, texts=texts))
