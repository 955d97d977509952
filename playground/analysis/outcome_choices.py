"""Choosing an outcome by its cause: the cause and ending that an outcome has, and whether the strategy covers them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from playground.analysis import failure_rules, what_if
from playground.analysis.failure_rules import PodSelector
from playground.analysis.what_if import CauseRow
from playground.model.causes import CAUSES, CODE_FAILS, Cause, Ending, causes_of
from playground.model.result import Result
from playground.model.scenario import DEFAULT_EXIT_CODES, SUCCESS, Outcome, Scenario
from playground.support import words
from playground.support.work import Work
from playground.trials import call_groups

NO_FAILURE = Cause("none", "nothing: it succeeds", "", (Ending("success", SUCCESS, "The job exits with 0."),))
CHOICES: Mapping[str, Cause] = {**CAUSES, NO_FAILURE.key: NO_FAILURE}


class CauseCoverage(NamedTuple):
    """What the strategy does with each cause, for the first call that a target selects."""

    target: PodSelector
    template: str = ""
    causes: Mapping[str, CauseRow] = {}  # by key; only those that could be tried


def cause_of(outcome: Outcome, preferred: str | None = None) -> Cause:
    """Several causes can end a pod alike, so the `preferred` key wins wherever it is possible."""
    possible = [cause for cause in CHOICES.values() if any(one.outcome.kind == outcome.kind for one in cause.endings)]
    exact = [cause for cause, _ in causes_of(outcome)]
    usual = [cause for cause in possible if cause.usual.outcome.kind == outcome.kind]
    chosen = [cause for cause in possible if cause.key == preferred]
    return (chosen or exact or usual or possible or [CODE_FAILS])[0]


def ending_of(outcome: Outcome, cause: Cause) -> Ending | None:
    """The cause's ending with the outcome's kind, code and reason; of several, the one with its message."""
    signature = (outcome.kind, outcome.exit_code, outcome.reason)
    alike = [one for one in cause.endings if (one.outcome.kind, one.outcome.exit_code, one.outcome.reason) == signature]
    if outcome.container not in (None, "main"):
        return None
    return min(alike, key=lambda one: one.outcome.message != outcome.message, default=None)


def with_ending(outcome: Outcome, ending: Ending) -> Outcome:
    """The ending, with the times and outputs of `outcome`."""
    kept = {name: getattr(outcome, name) for name in ("duration", "pending", "result", "parameters")}
    return replace(ending.outcome, **kept)


def label(outcome: Outcome) -> str:
    """The outcome's usual label, with what sets it apart from the plain one of its kind."""
    text = words.outcome(outcome)
    if outcome.is_main_oom and outcome.memory:
        text += f" at {outcome.memory}"
    if outcome.kind != "exit" and outcome.exit_code != DEFAULT_EXIT_CODES[outcome.kind]:
        text += ", no exit code" if outcome.exit_code is None else f", exit {outcome.exit_code}"
    if outcome.reason:
        text += f" ({words.shorten(outcome.reason, 24)})"
    return f"pending {words.duration(outcome.pending)}, {text}" if outcome.pending else text


def coverage(scenario: Scenario, result: Result, target: PodSelector) -> Work[CauseCoverage]:
    survey = yield from call_groups.survey(scenario, result)
    sites = {pod.site for pod in failure_rules.matching(result, target)}
    reached = (one for one in survey.groups if one.reach and any(pod.site in sites for pod in one.reach.pods))
    named = (one for one in survey.groups if target.template and one.has_template(target.template))
    if (group := next(reached, None) or next(named, None)) is None:
        return CauseCoverage(target)
    table = yield from what_if.table(survey.submission, group)
    return CauseCoverage(target, table.template, {row.cause.key: row for row in table.causes if row.endings})
