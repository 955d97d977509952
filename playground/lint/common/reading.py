"""Helpers for the rules that report the reader's facts (`model/reading.py`)."""

from collections.abc import Iterator
from typing import TypeVar

from playground.lint.edits.changes import TextFix
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Diagnostic, Rule
from playground.model.findings import Severity
from playground.model.reading import DroppedField, FieldHome, ReadingFact, TextRange

Fact = TypeVar("Fact", bound=ReadingFact)

MAX_PER_RUN = 150
"""The `max_per_run` of these rules. It leaves room for all the facts: the reader has its own limit, and reports it."""


def facts(run: RunIndex, kind: type[Fact]) -> Iterator[Fact]:
    return (fact for fact in run.submission.facts if isinstance(fact, kind))


def report(
    rule: Rule, fact: ReadingFact, message: str, fix: TextFix | None = None, severity: Severity | None = None
) -> Diagnostic:
    """The diagnostic for a fact. Facts do not depend on failures, so trial runs do not report them again."""
    if isinstance(fact, DroppedField) and fact.is_null and fact.holder != "WorkflowStep":
        severity = "note"  # nothing is lost
    if fact.in_settings:
        message = f"In the controller's settings: {message}"
    return Diagnostic(
        rule,
        fact.location,
        message,
        about=message,
        text_fix=fix,
        in_trials=False,
        severity_override=severity,
    )


def replace_text(title: str, text: TextRange | None, new: str) -> TextFix | None:
    return TextFix(title, text.start, text.end, new) if text else None


def consequence(fact: DroppedField) -> str:
    """A sentence on what Argo does with a field that it does not read."""
    # ParallelSteps.UnmarshalJSON refuses unknown fields even where the rest of the decoding is lenient.
    if fact.holder == "WorkflowStep":
        return "Argo refuses to read a step with such a field; it is run here without it."
    if fact.holder == "ControllerSettings":
        return "Its controller refuses to start with this setting; the workflow is run here without it."
    return "It is ignored, unless a strict `argo submit` or the cluster refuses the manifest first."


def where_it_belongs(home: FieldHome) -> str:
    if home.relation == "child":
        return f"It belongs under `{home.child}`."
    if home.relation == "parent":
        return "It belongs further out: indent it less."
    return "It belongs on the template that is called."
