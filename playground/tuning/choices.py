"""Choosing among ladders of different forms, lengths and retry policies."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from playground.model.scenario import Odds
from playground.support.work import Work
from playground.tuning import search
from playground.tuning.expectation import Expectation, Rungs, Sequel
from playground.tuning.forms import Form
from playground.tuning.policies import Policy
from playground.tuning.search import Found, Goal
from playground.tuning.workload import Workload

MOST_RUNGS = 8

_COARSE_SIZES = 72
_REFINED = 3  # how many coarse ladders get a local search
_REFINED_WITHIN = 1.04  # times the best of them

# What simplicity is worth, as shares of the cost:
_PER_ATTEMPT = 0.002
_PER_SIZE = 0.001
_PER_FORM = 0.03
_PER_POLICY = 0.05
_FOR_SAFETY = 0.005  # to fail half as often as the aim allows
_FOR_SCATTER = 0.012  # or else to have the drawn runs meet the aim too. They miss one that is just met half the time
_FOR_ROUNDING = 0.005  # for round sizes, on top of what is left of those

_STANDARD_ERRORS = 1.3  # of the drawn failures, which nine draws in ten stay below
_NEAR_ENOUGH = 1.05  # times the fewest failures, where the goal cannot be met


class Choice(NamedTuple):
    """A strategy for one template. Its figures are of the whole workflow, and are worked out rather than drawn."""

    aim: float  # the chance of success that it was chosen for
    success: float
    cost: float  # of a mean run: by the prices, or else in GiB-hours
    ladder: tuple[int, ...]  # bytes for each attempt, if all run out of memory; empty if the memory stays as it is
    limit: int
    form: Form
    policy: Policy

    def is_same_strategy(self, other: "Choice") -> bool:
        return self._replace(aim=other.aim, success=other.success, cost=other.cost) == other


class Pick(NamedTuple):
    """A ladder with what it was worked out under."""

    expected: Expectation
    ladder: Rungs
    policy: Policy

    @property
    def cost(self) -> float:
        return self.expected.cost(self.ladder)

    @property
    def success(self) -> float:
        return self.expected.success(self.ladder)

    @property
    def sizes(self) -> tuple[int, ...]:
        """Bytes for each attempt."""
        padded = self.ladder + self.ladder[-1:] * (self.expected.attempts - len(self.ladder))
        return tuple(self.expected.workload.sizes[size] for size in padded)


class Scope(NamedTuple):
    """What may be chosen. Forms and policies come in order of preference."""

    forms: Sequence[Form]
    policies: Sequence[Policy]
    attempts: int
    rungs: int = MOST_RUNGS


class Chooser:
    """Finds ladders for one workload, and keeps what it has worked out for the next goal."""

    def __init__(self, workload: Workload, rates: Sequence[float], present_attempts: int | None) -> None:
        self.workload, self._rates, self._present_attempts = workload, rates, present_attempts
        useful = workload.useful_sizes()
        stride = -(-len(useful) // _COARSE_SIZES)
        self._coarse = sorted({*useful[::-stride], len(workload.sizes) - 1})
        self._expectations: dict[tuple[Policy, Form, int, int], Expectation] = {}
        self._found: dict[Expectation, list[Found]] = {}

    def fewest_failures(self, policy: Policy, attempts: int) -> float:
        """Those of the largest size on every attempt."""
        return max(self._expectation(policy, Form.RETRIES, 1, attempts).failures((self._coarse[-1],)), 0)

    def rough(self, goal: Goal, scope: Scope) -> Work[Pick]:
        """A quick answer, from a part of the sizes."""
        return (yield from self._contenders(self._within_reach(goal, scope), scope))[0]

    def best(self, goal: Goal, scope: Scope) -> Work[Pick]:
        """The simplest of the nearly cheapest ladders that meet the goal, or else come closest to it."""
        goal, picks = self._within_reach(goal, scope), []
        for each in (yield from self._contenders(goal, scope)):
            found = yield from search.improved(each.expected, each.ladder, goal)
            picks.append(each._replace(ladder=found.ladder))
        pick = min(picks, key=lambda pick: _score(pick, scope))
        least = min(each.cost for each in picks if _kind(each) == _kind(pick))

        pick, goal, price = yield from self._with_margin(pick, goal, scope, least)
        most_cost = max(least * (1 + price + _FOR_ROUNDING), pick.cost)
        pick = pick._replace(ladder=(yield from search.rounded(pick.expected, pick.ladder, goal, most_cost)))
        return self._with_present_limit(pick, scope, most_cost)

    def _with_margin(self, pick: Pick, goal: Goal, scope: Scope, least: float) -> Work[tuple[Pick, Goal, float]]:
        """A safer pick where that costs little, with its goal and the share of the cost that was allowed for it."""
        same_kind = scope._replace(forms=[pick.expected.form], policies=[pick.policy])
        scatter = min(_STANDARD_ERRORS * math.sqrt(goal.failures / Odds().runs), goal.failures / 2)
        for margin, price in ((goal.failures / 2, _FOR_SAFETY), (scatter, _FOR_SCATTER)):
            safer = goal._replace(failures=goal.failures - margin)
            if safer.is_met(pick.ladder, pick.expected.failures(pick.ladder)):
                return pick, safer, _FOR_SAFETY
            for each in (yield from self._contenders(safer, same_kind))[:1]:
                found = yield from search.improved(each.expected, each.ladder, safer)
                if found.cost <= least * (1 + price):
                    return each._replace(ladder=found.ladder), safer, price
        return pick, goal, _FOR_SAFETY

    def _within_reach(self, goal: Goal, scope: Scope) -> Goal:
        fewest = self.fewest_failures(scope.policies[-1], scope.attempts)
        failures = goal.failures if goal.allows(fewest) else fewest * _NEAR_ENOUGH
        return Goal(failures, min(goal.top, self._coarse[-1]))

    def _with_present_limit(self, pick: Pick, scope: Scope, most_cost: float) -> Pick:
        """A `limit` is not lowered for nothing, since there may be failures that the odds do not know."""
        attempts, old = self._present_attempts or 0, pick.expected
        if not old.attempts < attempts <= scope.attempts:
            return pick
        longer = pick._replace(expected=self._expectation(pick.policy, old.form, old.rungs, attempts))
        return longer if longer.cost <= most_cost else pick

    def _contenders(self, goal: Goal, scope: Scope) -> Work[list[Pick]]:
        """The best few coarse ladders that meet the goal, each with another policy, form or number of attempts."""
        contenders = []
        for policy in scope.policies:
            for form in self._distinct_forms(policy, scope):
                picks: list[Pick] = []
                for attempts in range(1, scope.attempts + 1):
                    if not goal.allows(self.fewest_failures(policy, attempts)):
                        continue
                    expected = self._expectation(policy, form, min(attempts, scope.rungs), attempts)
                    if expected not in self._found:
                        # Until the attempts run out, one more is the cheaper cure for random failures.
                        is_tight = attempts >= scope.attempts - 1
                        self._found[expected] = yield from search.candidates(expected, self._coarse, is_tight)
                    meeting = (each for each in self._found[expected] if goal.is_met(each.ladder, each.failures))
                    top = (self._coarse[-1],) * expected.rungs
                    picks.append(Pick(expected, next((each.ladder for each in meeting), top), policy))
                    picks.sort(key=lambda pick: _score(pick, scope))
                    if attempts >= picks[0].expected.attempts + 2:
                        break
                contenders += picks
        contenders.sort(key=lambda pick: _score(pick, scope))
        most = _score(contenders[0], scope) * _REFINED_WITHIN if contenders else 0
        return [pick for pick in contenders[:_REFINED] if _score(pick, scope) <= most]

    def _distinct_forms(self, policy: Policy, scope: Scope) -> Iterator[Form]:
        """The forms differ only after a failure that is retried and is no 137."""
        do_differ = any(Sequel.RETRY in sequels for sequels in policy.sequels.values()) and len(self._coarse) > 1
        yield from scope.forms if do_differ else scope.forms[:1]

    def _expectation(self, policy: Policy, form: Form, rungs: int, attempts: int) -> Expectation:
        key = (policy, form, rungs, attempts)
        if key not in self._expectations:
            self._expectations[key] = Expectation(self.workload, self._rates, policy.sequels, form, rungs, attempts)
        return self._expectations[key]


def _kind(pick: Pick) -> tuple[Form, Policy]:
    return pick.expected.form, pick.policy


def _score(pick: Pick, scope: Scope) -> float:
    complexity = (
        _PER_ATTEMPT * pick.expected.attempts
        + _PER_SIZE * len(set(pick.ladder))
        + _PER_FORM * (pick.expected.form != scope.forms[0])
        + _PER_POLICY * scope.policies.index(pick.policy)
    )
    return pick.cost * (1 + complexity)
