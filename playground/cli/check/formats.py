"""The report of `check`, as text, JSON or GitHub annotations."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

from playground.analysis import upgrade
from playground.cli import terminal
from playground.cli.check import sarif
from playground.cli.check.results import DEAD_FIELD_CODES, CheckReport, FileResult, Problem, Status
from playground.cli.run_report import SEVERITY_COLOURS, advice
from playground.cli.terminal import Line, Text, paragraph
from playground.model.document import Json
from playground.support import words

_ICONS: dict[Status, Text] = {
    "passed": Text("✔ ", "green"),
    "incomplete": Text("? ", "yellow"),
    "failed": Text("✖ ", "red"),
    "unreadable": Text("⚠ ", "red"),
}
_PASSED_OVER = {  # singular and plural
    "not-argo": ("file with no Argo workflow or scenario", "files with no Argo workflow or scenario"),
    "kustomize-patch": ("kustomize patch", "kustomize patches"),
    "unrendered-template": ("unrendered template", "unrendered templates"),
    "other-project": ("workflow of another project", "workflows of other projects"),
    "excluded": ("excluded path", "excluded paths"),
    "symbolic-link": ("link that leads outside", "links that lead outside"),
}
_MAX_PASSED_FILES = 20  # with more, those that have nothing to say are only counted
_MAX_PLACES = 4
_INDENT = [Text("    ")]


class _DeadFields:
    """The problems that are the same dead field, in any file. The first of them is printed, with the count."""

    def __init__(self, report: CheckReport) -> None:
        self._groups: dict[Hashable, list[Problem]] = {}
        for problem in (problem for file in report.files for problem in file.problems):
            self._groups.setdefault(self._key(problem), []).append(problem)

    def first(self, problem: Problem) -> Problem:
        return self._groups.get(self._key(problem), [problem])[0]

    def covers(self, file: FileResult) -> bool:
        """Whether the file has only repeats of what is printed above it. An upgrade names each file, though."""
        repeats = [self.first(one) is not one and one.finding.code != upgrade.DROPS_FIELD for one in file.problems]
        return bool(repeats) and all(repeats) and not (file.omissions or file.verdict)

    def sentences(self, problem: Problem) -> list[str]:
        group = self._groups.get(self._key(problem), [problem])
        if (count := sum(one.count for one in group)) == 1:
            return []
        if len(group) > 1:
            others = words.listing([_where(one) for one in group[1:]], _MAX_PLACES)
            return [f"It occurs {count:,} times, in {len(group):,} files: also at {others}."]
        return [f"It occurs {count:,} times, also on line {words.listing([str(one.line) for one in problem.repeats])}."]

    @staticmethod
    def _key(problem: Problem) -> Hashable:
        finding = problem.finding
        return (finding.code, finding.message) if finding.code in DEAD_FIELD_CODES else id(problem)


def _as_text(report: CheckReport) -> None:
    dead_fields, lines = _DeadFields(report), list[Line]()
    for problem in report.fixed:
        lines += _fix_lines(problem)
    for file in report.files:
        for title, overview, _ in file.overviews:
            lines += [[Text(f"{file.path}: {title}", "cyan", bold=True)], *overview]
            lines += [()] * bool(lines[-1])
    lists_passed = report.count("passed") <= _MAX_PASSED_FILES
    for file in report.files:
        has_news = file.status != "passed" or file.problems or file.verdict
        if (has_news or lists_passed) and not dead_fields.covers(file):
            lines += _file_lines(file, dead_fields)
    lines += ([Text(f"- {where}  "), Text(why, dim=True)] for where, why in _left_out(report))
    for remark in _remarks(report):
        lines += paragraph(Text(remark, dim=True), [Text("· ", dim=True)])
    terminal.show([*lines, *[()] * bool(lines), *paragraph(Text(total(report), bold=True))])


def _left_out(report: CheckReport) -> Iterator[tuple[str, str]]:
    """What was passed over and may hold a workflow, each with the reason."""
    for path, reason, line in report.passed_over:
        if reason != "not-argo":
            yield f"{path}:{line}" if line else path, f"Passed over: {_PASSED_OVER[reason][0]}."


def _remarks(report: CheckReport) -> Iterator[str]:
    """What the check chose, made up or assumed."""
    yield from dict.fromkeys(one.finding.message for file in report.files for one in file.choices)
    if count := sum(file.has_stand_ins for file in report.files):
        yield (
            f"For {words.count(count, 'file')}, values were made up that a submitter, a caller, a pod or the cluster "
            "supplies. `--format json` lists them under `notes`."
        )
    if report.assumed_release:
        yield (
            f"No release is set, so {report.assumed_release} was assumed. Give yours as `--argo`, or as `argo` in "
            ".retry-playground.yaml."
        )


def _fix_lines(problem: Problem) -> Iterator[Line]:
    if fix := problem.finding.fix:
        yield [Text("Fixed ", "green"), Text(f"{_where(problem)}: {problem.finding.code}. {words.sentence(fix.title)}")]
        left = (f"Your comment stays, and may no longer be true: {words.code(one, 120)}" for one in fix.comments)
        for caveat in (*fix.caveats, *left):
            yield from paragraph(Text(caveat, dim=True), _INDENT)


def _file_lines(file: FileResult, dead_fields: _DeadFields) -> Iterator[Line]:
    yield [_ICONS[file.status], Text(f"{file.path}  "), Text(file.summary, dim=True)]
    yield from paragraph(Text(file.verdict, dim=True), [Text("  ")])
    for problem in file.problems:
        finding, first = problem.finding, dead_fields.first(problem)
        heading = [Text(f"  {_where(problem)}: "), Text(finding.severity, SEVERITY_COLOURS[finding.severity])]
        if first is not problem:
            yield [*heading, Text(f" {finding.code}"), Text(f", as at {_where(first)}", dim=True)]
            continue
        yield [*heading, Text(f" {finding.code}")]
        message, *sample = finding.message.split("\n")
        yield from paragraph(Text(message), _INDENT)
        yield from ([Text(f"      {line}")] for line in sample)
        for text in (*dead_fields.sentences(problem), *advice(finding)):
            yield from paragraph(Text(text), _INDENT)
    for problem in file.omissions:
        yield [Text(f"  {_where(problem)}: "), Text("not checked", "yellow"), Text(f" {problem.finding.code}")]
        yield from paragraph(Text(problem.finding.message), _INDENT)


def _where(problem: Problem) -> str:
    return f"{problem.path}:{problem.finding.line}" if problem.finding.line else problem.path


def total(report: CheckReport) -> str:
    """The summary, in a sentence or a few."""
    counts = [f"{count:,} {status}" for status in _ICONS if (count := report.count(status))]
    release = f" on Argo {words.listing(report.releases)}" if report.releases else ""
    release += f", for an upgrade to {report.upgrade_to}" if report.upgrade_to else ""
    sentences = [f"{words.count(len(report.files), 'file')} checked{release}{': ' * bool(counts)}{', '.join(counts)}."]
    if report.fixed:
        sentences.append(f"Fixed {words.count(len(report.fixed), 'problem')}.")
    if report.ignored:
        sentences.append(f"Ignored {words.count(report.ignored, 'problem')}.")
    if reasons := Counter(one.reason for one in report.passed_over):
        listed = [words.count(reasons[reason], *nouns) for reason, nouns in _PASSED_OVER.items() if reasons[reason]]
        sentences.append(f"Passed over {words.listing(listed)}.")
    return " ".join(sentences)


def as_data(report: CheckReport) -> Json:
    files = [
        {
            "path": file.path,
            "status": file.status,
            "summary": f"{file.summary} {file.verdict}".strip(),
            "problems": _problem_data(file.problems),
            "notChecked": _problem_data(file.omissions),
            "notes": _problem_data([*file.choices, *file.notes]),
            "checks": [
                {"field": ".".join(one.field), "expected": one.expected, "actual": one.actual, "passed": one.passed}
                for one in file.checks
            ],
            **({"overview": [one.data for one in file.overviews]} if file.overviews else {}),
        }
        for file in report.files
    ]
    return {
        "passed": report.exit_status == 0,
        "files": files,
        "passedOver": [one.path for one in report.passed_over if one.line is None],
        "passedOverReasons": [one._asdict() for one in report.passed_over],
        "ignored": report.ignored,
        "fixed": _problem_data(report.fixed),
    }


def _problem_data(problems: Sequence[Problem]) -> list[Json]:
    return [
        {
            **problem.finding.to_dict(),
            "file": problem.path,
            "count": problem.count,
            "lines": [one.line for one in (problem.finding, *problem.repeats) if one.line],
        }
        for problem in problems
    ]


def _as_annotations(report: CheckReport) -> None:
    dead_fields, annotations = _DeadFields(report), []
    for file in report.files:
        for problem in (one for one in file.problems if dead_fields.first(one) is one):
            sentences = [problem.finding.message, *dead_fields.sentences(problem), *advice(problem.finding)]
            annotations.append(_annotation(problem, "\n".join(sentences)))
        annotations += [_annotation(one, f"Not checked: {one.finding.message}") for one in file.omissions]
    if annotations:
        terminal.write("\n".join(annotations))
    terminal.show([*([Text(f"{where}  {why}")] for where, why in _left_out(report)), [Text(total(report))]])


def _annotation(problem: Problem, message: str) -> str:
    """A GitHub Actions workflow command, escaped as GitHub's own toolkit does it."""
    finding = problem.finding
    fields = {"file": problem.path, "line": str(finding.line or ""), "title": finding.code}
    properties = ",".join(
        f"{name}={_escape(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in fields.items() if value
    )
    return f"::{'notice' if finding.severity == 'note' else finding.severity} {properties}::{_escape(message)}"


def _escape(text: str) -> str:
    return "%0A".join(words.printable(line).replace("%", "%25").replace("##[", r"##\x5b") for line in text.split("\n"))


FORMATS: Mapping[str, Callable[[CheckReport], None]] = {
    "text": _as_text,
    "json": lambda report: terminal.show_json(as_data(report)),
    "github": _as_annotations,
    "sarif": lambda report: terminal.show_json(sarif.log(report)),
}
