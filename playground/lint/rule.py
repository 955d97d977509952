"""The types that a lint rule is written with: `Rule`, and the `Diagnostic` that its check yields.

Each file in `lint/rules/` defines one `RULE`, and `lint/registry.py` lists them. See "Add a finding" in
docs/contributing.md.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from typing import Literal

from playground.lint.edits.changes import FixProposal, TextFix
from playground.lint.engine.run_index import RunIndex
from playground.model.document import Place
from playground.model.findings import Severity
from playground.model.location import Location
from playground.model.result import Node


class Category(StrEnum):
    """The sections of docs/findings.md."""

    RETRIES = "Retries and time"
    MEMORY = "Memory and pods"
    EXPRESSIONS = "Expressions and tags"
    WORKFLOW = "The workflow and its text"


@dataclass(frozen=True, kw_only=True)
class TrialPolicy:
    """Which trial runs a rule may report from. Every rule reports from the scenario's own run."""

    in_trials: bool = True
    """False if no failure can change what the rule reports, so that it is not run again."""

    in_isolation: bool = True
    """Report from a template that is run alone, where it may lack what the workflow would give it."""

    after_infrastructure_failure: bool = True
    """Report from a trial in which a pod was evicted, preempted or deleted, or its `init` or `wait` failed."""

    with_assumed_duration: Literal["report", "note", "skip"] = "report"
    """What to do if the pods ran for the default time. Unless it is `report`, the trial is repeated with 1 s pods."""

    keeps_first_message: bool = False
    """Keep the message from an earlier run when a trial supplies the failures that reproduce the problem."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Rule:
    """One kind of finding."""

    code: str
    severity: Severity
    category: Category
    doc: str | None
    """The module's docstring: a summary line, then `## Why it matters`, `## Example` and `## Instead`."""

    check: Callable[[RunIndex], Iterable["Diagnostic"]]
    """Called for the scenario's own run and for each trial run, also if Argo refused the workflow."""

    trials: TrialPolicy = TrialPolicy()
    risk: str | None = None
    """The title under which the worst case lists this finding, or None if it does not search for it."""

    fix_may_fail_runs: bool = False
    """True if the mistake can let a run succeed that was meant to fail. No other rule's fix may fail such a run."""

    max_per_run: int = 50


@dataclass(frozen=True, eq=False)
class Diagnostic:
    """One problem that a rule found in one run. The engine turns it into the public `Finding`."""

    rule: Rule
    at: Place | Location | None
    """The field at fault, or a position in the text if no decoded field corresponds to it."""

    message: str
    _: KW_ONLY
    about: str = ""
    """The text at fault. It picks the line within a field, and tells apart two diagnostics with the same `at`."""

    fixes: Callable[[], Iterable[FixProposal]] = tuple
    """Gives the possible fixes, best first. It is called only when a fix is wanted."""

    text_fix: TextFix | None = None
    """In place of `fixes`, an edit of the raw text. `simulate` offers these too, as they take no further run."""

    advice: str = ""
    """What to write. It ends the message if no fix can be offered."""

    node: Node | None = None
    """The node that met the problem. Its template is shown if `at` is not in the text, as for a controller default."""

    occurred: bool = True
    """False if this run went well, and the problem needs other failures to show."""

    in_trials: bool = True
    """False to report it only from the scenario's own run."""

    stops_run: bool = False
    """True if the playground could not take the run past this point."""

    is_before_run: bool = False
    """True if it is only about whether or when the workflow starts, and so leaves no part of it unchecked."""

    waits_at: Place | None = None
    """For the cause of an endless wait, the field that `never-ends` names. It is then reported in place of that."""

    severity_override: Severity | None = None

    exact: Location | None = None
    """The character at fault, if the check knows it."""

    @property
    def code(self) -> str:
        return self.rule.code

    @property
    def severity(self) -> Severity:
        return self.severity_override or self.rule.severity

    @property
    def has_fixes(self) -> bool:
        return self.fixes is not tuple

    @property
    def place(self) -> Place | None:
        return self.at if isinstance(self.at, Place) else None

    @property
    def location(self) -> Location | None:
        own = self.exact or (self.at.locate(self.about) if isinstance(self.at, Place) else self.at)
        return own or (self.node.place.location if self.node and self.node.place else None)

    @property
    def key(self) -> Hashable:
        """Identifies the problem across runs. That of a field survives an edit which moves its line."""
        if (place := self.place) is None:
            return self.code, self.location, self.about
        return self.code, place.document.kind, place.document.name, place.path, self.about
