"""The report of `check` as a SARIF 2.1.0 log, for code scanning."""

import os
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from playground.analysis import upgrade
from playground.cli.check.results import CheckReport, Problem
from playground.cli.run_report import advice
from playground.lint.registry import RULES
from playground.model.document import Json
from playground.model.findings import Finding
from playground.model.omissions import OmissionKind

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_DESCRIPTIONS = {
    "expect": "A scenario's run does not meet its `expect`.",
    "unreadable": "A file cannot be read.",
    upgrade.REFUSED: "The release to upgrade to refuses the workflow.",
    upgrade.DROPS_FIELD: "The release to upgrade to does not have a field that the workflow sets.",
    upgrade.CHANGES_RUN: "The workflow runs otherwise on the release to upgrade to.",
    OmissionKind.RUN_STOPPED: "The run stops before its end, so the rest was not checked.",
    OmissionKind.MISSING_LIBRARY: "A library that the workflow calls is not among the files, so it was not checked.",
    **{rule.code: (rule.doc or "").strip() for rule in RULES},
}


def log(report: CheckReport) -> Json:
    """What was not checked is a result, since viewers show those, and a notification too."""
    problems = [(one, "") for file in report.files for one in file.problems]
    omissions = [one for file in report.files for one in file.omissions]
    problems += [(one, "Not checked: ") for one in omissions]
    codes = {code: index for index, code in enumerate(sorted({one.finding.code for one, _ in problems}))}
    notifications = [_notification(one.finding.severity, one.finding.message, one.path) for one in omissions]
    notifications += [
        _notification("note", f"Passed over: {one.reason}", one.path)
        for one in report.passed_over
        if one.reason != "not-argo"
    ]
    driver = {"name": "retry-playground", "version": version("argo-retry-playground"), "rules": list(map(_rule, codes))}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": report.exit_status != 2, "toolExecutionNotifications": notifications}],
        "artifacts": [{"location": _artifact(one.path), "properties": {"status": one.status}} for one in report.files],
        "columnKind": "unicodeCodePoints",
        "results": [_result(problem, prefix, codes[problem.finding.code]) for problem, prefix in problems],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(code: str) -> Json:
    doc = _DESCRIPTIONS[code]
    summary = " ".join(doc.partition("\n\n")[0].split())
    return {
        "id": code,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": summary},
        "help": {"text": doc, "markdown": doc},
    }


def _result(problem: Problem, prefix: str, rule_index: int) -> Json:
    finding = problem.finding
    repeated = [f"It occurs {problem.count:,} times in this file."] if problem.repeats else []
    return {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(" ".join([prefix + finding.message, *repeated, *advice(finding)])),
        "locations": [_location(problem.path, finding)],
        "relatedLocations": [{"id": n, **_location(problem.path, one)} for n, one in enumerate(problem.repeats, 1)],
        "occurrenceCount": problem.count,
    }


def _notification(level: str, text: str, path: str) -> Json:
    locations = [{"physicalLocation": {"artifactLocation": _artifact(path)}}]
    return {"level": level, "message": _message(text), "locations": locations}


def _message(text: str) -> Json:
    """In SARIF, `[text](target)` is a link and `{0}` a placeholder, which a user's text must not become."""
    return {"text": text.replace("](", "\\](").replace("{", "{{").replace("}", "}}")}


def _location(path: str, finding: Finding) -> Json:
    region = {"startLine": finding.line or 1}
    if finding.location and finding.location.column:
        region["startColumn"] = finding.location.column
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": region}}


def _artifact(name: str) -> Json:
    path = Path(os.path.abspath(name))
    if path.is_relative_to(Path.cwd()):
        return {"uri": quote(os.fsencode(path.relative_to(Path.cwd()).as_posix()))}
    return {"uri": path.as_uri()}
