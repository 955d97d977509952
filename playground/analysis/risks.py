"""The risks of one call: findings that some sequence of its failures leads to, each with the shortest such sequence."""

from dataclasses import dataclass

from playground.analysis import call_search, risk_rules
from playground.analysis.call_search import CallSearch, Witness
from playground.analysis.failure_graph import FailurePlan
from playground.lint.rules import never_ends
from playground.model.findings import SEVERITY_RANK
from playground.model.location import Location
from playground.model.submission import Submission
from playground.support.work import Work
from playground.trials import call_groups
from playground.trials.call_groups import CallGroup
from playground.trials.setup import Trial, TrialBudget

MAX_SLICES = 700
"""The budget of the search, and again of confirming what it found."""


@dataclass(frozen=True)
class Risk:
    """A finding that some sequence of the call's failures leads to."""

    code: str  # that of the finding: `memory-falls`, `pod-refused`, `never-ends`...
    title: str
    sentence: str
    location: Location | None
    witness: Witness  # the shortest


@dataclass(frozen=True)
class RiskSearch:
    """The result of searching one call."""

    found: tuple[Risk, ...] = ()  # the gravest first
    gap: str = ""  # what was not searched


def search(submission: Submission, group: CallGroup, slices: int = MAX_SLICES) -> Work[RiskSearch]:
    """Search the sequences of failures of the group's first call, in the whole workflow."""
    if group.reach is None:
        return RiskSearch(gap="The run does not reach this template, so its sequences of failures were not searched.")
    budget = TrialBudget(slices)
    prepared = yield from call_groups.set_up(submission, group, budget, prefer_whole=True)
    if isinstance(prepared, str):
        baseline = Trial(group.reach.failures, group.reach.result, tuple(group.reach.pods[:1]))
        found = _in_trial(submission, baseline, "no failure")
        return RiskSearch(tuple(found.values()), prepared)
    searched = yield from call_search.explore(prepared, group.scripted, finds_risks=True)
    budget.left = slices
    return RiskSearch((yield from _confirmed(searched)), searched.gap())


def _confirmed(searched: CallSearch) -> Work[tuple[Risk, ...]]:
    """Run each plan, and keep those in which the rule does report its finding."""
    submission = searched.setup.submission
    plans: dict[str, FailurePlan] = searched.graph.risk_plans() if searched.graph else {}
    plans |= dict.fromkeys(_in_trial(submission, searched.setup.baseline, ""), ((), None))
    found = []
    for rule in sorted(
        risk_rules.RISK_RULES, key=lambda rule: (rule is not never_ends.RULE, SEVERITY_RANK[rule.severity])
    ):
        if rule.code in plans and (trial := (yield from searched.run(*plans[rule.code]))):
            found.append(_in_trial(submission, trial, searched.story(*plans[rule.code])).get(rule.code))
    return tuple(filter(None, found))


def _in_trial(submission: Submission, trial: Trial, story: str) -> dict[str, Risk]:
    """The first risk of each code."""
    found: dict[str, Risk] = {}
    for diagnostic, _ in risk_rules.in_trial(submission, trial):
        title = diagnostic.rule.risk or ""
        sentence = diagnostic.message.removeprefix(f"{title}. ")  # the two are shown together
        risk = Risk(diagnostic.code, title, sentence, diagnostic.location, Witness(story, trial.failures))
        found.setdefault(diagnostic.code, risk)
    return found
