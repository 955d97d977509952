"""The report of `check`, as text, JSON or GitHub annotations."""

from collections.abc import Callable, Iterator, Mapping

from playground.cli import terminal
from playground.cli.checking import CheckReport, FileResult, Status
from playground.cli.run_report import SEVERITY_COLOURS, advice
from playground.cli.terminal import Line, Text, paragraph
from playground.model.findings import Finding
from playground.support import words

_ICONS: dict[Status, Text] = {
    "passed": Text("✔ ", "green"),
    "failed": Text("✖ ", "red"),
    "unreadable": Text("⚠ ", "red"),
}


def _as_text(report: CheckReport) -> None:
    terminal.show(
        [*(line for file in report.files for line in _file_lines(file)), (), [Text(_total(report), bold=True)]]
    )


def _file_lines(file: FileResult) -> Iterator[Line]:
    yield [_ICONS[file.status], Text(f"{file.path}  "), Text(file.summary, dim=True)]
    yield from paragraph(Text(file.verdict, dim=True), [Text("  ")])
    for problem in file.problems:
        where = Text(f"  {file.path}{f':{problem.line}' if problem.line else ''}: ")
        yield [where, Text(problem.severity, SEVERITY_COLOURS[problem.severity]), Text(f" {problem.code}")]
        message, *sample = problem.message.split("\n")
        yield from paragraph(Text(message), [Text("    ")])
        yield from ([Text(f"      {line}")] for line in sample)
        for text in advice(problem):
            yield from paragraph(Text(text), [Text("    ")])


def _total(report: CheckReport) -> str:
    counts = [f"{count:,} {status}" for status in _ICONS if (count := report.count(status))]
    total = f"{words.count(len(report.files), 'file')} checked{': ' * bool(counts)}{', '.join(counts)}."
    if report.passed_over:
        total += f" Passed over {words.count(len(report.passed_over), 'file')} with no Argo workflow or scenario."
    return total


def _as_json(report: CheckReport) -> None:
    files = [
        {
            "path": file.path,
            "status": file.status,
            "summary": f"{file.summary} {file.verdict}".strip(),
            "problems": [problem.to_dict() for problem in file.problems],
            "checks": [
                {"field": ".".join(one.field), "expected": one.expected, "actual": one.actual, "passed": one.passed}
                for one in file.checks
            ],
        }
        for file in report.files
    ]
    terminal.show_json({"passed": report.exit_status == 0, "files": files, "passedOver": report.passed_over})


def _as_annotations(report: CheckReport) -> None:
    annotations = [_annotation(file, problem) for file in report.files for problem in file.problems]
    terminal.write("\n".join([*annotations, _total(report)]))


def _annotation(file: FileResult, problem: Finding) -> str:
    """A GitHub Actions workflow command, escaped as GitHub's own toolkit does it."""
    fields = {"file": file.path, "line": str(problem.line or ""), "title": problem.code}
    properties = ",".join(
        f"{name}={_escape(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in fields.items() if value
    )
    message = "\n".join([problem.message, *advice(problem)])
    return f"::{problem.severity} {properties}::{_escape(message)}"


def _escape(text: str) -> str:
    return "%0A".join(terminal.safe(line).replace("%", "%25").replace("##[", r"##\x5b") for line in text.split("\n"))


FORMATS: Mapping[str, Callable[[CheckReport], None]] = {"text": _as_text, "json": _as_json, "github": _as_annotations}
