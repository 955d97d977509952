"""A drawn run, written out as scripted failures."""

from collections.abc import Iterable
from dataclasses import replace

from playground.chance.draws import RUNS_OUT_OF_MEMORY, SUCCEEDS, DrawnAttempt, DrawnCall
from playground.model.scenario import FailureRule, PageView, Scenario
from playground.support.words import MI


def scripted(scenario: Scenario, calls: Iterable[DrawnCall], title: str) -> Scenario:
    """The scenario with a rule for each call site, ahead of its own rules, and with nothing left to chance."""
    played = sorted((call for call in calls if call.attempts), key=lambda call: (len(call.site.name), call.site.name))
    rules = sorted(map(_rule, played), key=lambda rule: rule.then.kind == "success" and not rule.sequence)
    failures = (*rules, *scenario.failures)
    bare = replace(scenario, notes="", odds=None, expect=None, lesson=None, replay=None, compare=(), typed={})
    return replace(bare, title=title, failures=failures, view=PageView())


def _rule(call: DrawnCall) -> FailureRule:
    """OOMs are written as the need that caused them, if that plays the same, so that more memory would end them."""
    attempts, needs = list(call.attempts), {}
    then = DrawnAttempt(SUCCEEDS, call.duration, None)
    if _need_explains_ooms(call):
        attempts = [attempt for attempt in attempts if attempt.outcome != RUNS_OUT_OF_MEMORY]
        needs = {"memory": f"{call.need // MI}Mi" if call.need % MI == 0 else str(call.need)}
    if attempts and (attempts[-1].outcome == SUCCEEDS or (len(attempts) > 1 and call.is_foregone(attempts[-1]))):
        then = attempts[-1]
    while attempts and attempts[-1][:2] == then[:2]:
        attempts.pop()
    return FailureRule(
        template=call.site.template.rpartition("/")[2] or None,
        site=call.site.name,
        sequence=tuple(map(call.outcome_of, attempts)),
        then=call.outcome_of(then),
        needs=needs,
    )


def _need_explains_ooms(call: DrawnCall) -> bool:
    """Under `needs`, a pod with too little memory always dies, and takes the time of the next scripted outcome."""
    following, has_oom = (call.duration, 0), False
    for attempt in reversed(call.attempts):
        timing = (attempt.seconds, call.outcome_of(attempt).pending)
        if attempt.outcome == RUNS_OUT_OF_MEMORY:
            has_oom = True
            if timing != following:
                return False
        elif attempt.memory is not None and attempt.memory < call.need:
            return False
        following = timing
    return has_oom


def reachable(rules: Iterable[FailureRule]) -> tuple[FailureRule, ...]:
    """Without the rules for a call site that an earlier rule has taken, such as those of another drawn run."""
    first: dict[object, FailureRule] = {}
    for position, rule in enumerate(rules):
        first.setdefault((rule.template, rule.step, rule.item, rule.site) if rule.site else position, rule)
    return tuple(first.values())
