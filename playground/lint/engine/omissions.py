"""Working out what a search for findings did not cover."""

from collections.abc import Iterator, Sequence

from playground.explain.verdict import verdict
from playground.lint.engine.search import Search
from playground.lint.rules import not_simulated, search_stopped
from playground.model.findings import Finding
from playground.model.omissions import Omission, OmissionKind
from playground.model.phases import Phase
from playground.model.reading import Assumption, AssumptionKind, StandIn, StandInKind
from playground.model.result import Result
from playground.model.submission import Submission
from playground.support import words

_KINDS = {search_stopped.RULE: OmissionKind.SEARCH_STOPPED, not_simulated.RULE: OmissionKind.NOT_SIMULATED}


def of_search(search: Search) -> Iterator[Omission]:
    """What the runs of a search did not simulate or finish, and the templates that its budget did not last for."""
    diagnostics = [observation.diagnostic for observation in search.collector.observations.values()]
    if search.untried:
        diagnostics.append(search_stopped.for_untried(search.untried))
    for diagnostic in diagnostics:
        if (kind := _KINDS.get(diagnostic.rule)) and not diagnostic.is_before_run:
            has_substitute = kind is OmissionKind.NOT_SIMULATED and not diagnostic.stops_run
            yield Omission(kind, diagnostic.location, diagnostic.message, has_substitute)


def of_reading(submission: Submission) -> Iterator[Omission]:
    """The templates of libraries that are not there, and the reader's own limit."""
    has_more_facts = any(
        isinstance(fact, Assumption) and fact.kind is AssumptionKind.TOO_MANY_FACTS for fact in submission.facts
    )
    stand_ins = [fact for fact in submission.facts if isinstance(fact, StandIn)]
    if has_more_facts and not stand_ins:  # stand-ins are dropped first, and nothing is lost with them
        message = "There are more remarks on the text than the playground lists, so there may be more to find."
        yield Omission(OmissionKind.SEARCH_STOPPED, None, message)
    for fact in stand_ins:
        if fact.kind is StandInKind.TEMPLATE and fact.of:
            message = (
                f"No file here defines {words.code(fact.of, 80)}, so its template {words.code(fact.name, 80)} was not "
                "checked. A pod stands in for it."
            )
            yield Omission(OmissionKind.MISSING_LIBRARY, fact.location, message, has_substitute=True)


def of_ending(submission: Submission, result: Result, findings: Sequence[Finding]) -> Iterator[Omission]:
    """A run that stops early, although no pod of it was scripted to fail and no error says why."""
    unfinished = result.unfinished
    if result.phase == Phase.SUCCEEDED or any(finding.severity == "error" for finding in findings):
        return
    if unfinished and unfinished.reason in ("budget", "not-simulated"):  # `of_search` has these
        return
    scripted = (outcome for rule in submission.scenario.failures for outcome in (*rule.sequence, rule.then))
    if unfinished or not result.nodes or all(outcome.kind == "success" for outcome in scripted):
        found = verdict(result)
        message = found.headline + " What would come after that was not run." * bool(result.nodes)
        is_made_up = bool(result.nodes and submission.made_up_values)
        message += " A made-up value may be the cause." * is_made_up
        yield Omission(OmissionKind.RUN_STOPPED, found.location, message, has_substitute=is_made_up)
