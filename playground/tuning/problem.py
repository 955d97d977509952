"""From a wanted chance of success for the whole workflow to a choice for one template."""

from bisect import bisect_left

from playground.chance.tally import millicores
from playground.model.errors import ScenarioError
from playground.model.scenario import Prices
from playground.support import words
from playground.support.work import Work
from playground.tuning import bounds, forms, workload
from playground.tuning.choices import MOST_RUNGS, Choice, Chooser, Pick, Scope
from playground.tuning.expectation import Expectation
from playground.tuning.forms import Form
from playground.tuning.outcome import Saving
from playground.tuning.policies import policies
from playground.tuning.rest import Rest
from playground.tuning.search import Goal
from playground.tuning.target import Target
from playground.tuning.workload import Workload

DEFAULT_ATTEMPTS = 20
MOST_ATTEMPTS = 50
IN_PLACE_OF_CERTAINTY = 0.9999
"""The aim where 100% was asked, and chance rules it out."""

_TIE_BREAKER = 1e-9  # a price of memory where only CPU has one


def nearly_meets(success: float, aim: float) -> bool:
    """Whether a chance that was worked out has at most a twentieth more failures than the aim allows."""
    return success >= aim - (1 - aim) / 20 - 1e-9


class Problem:
    """One template's workload, with the prices, bounds and policies that its choices are made under."""

    def __init__(self, target: Target, prices: Prices | None, attempts: int) -> None:
        """Raises ScenarioError if the cluster allows no size at all."""
        self.target, self.attempts = target, attempts
        self.is_priced = bool(prices and (prices.gib_hour or prices.cpu_hour))
        self._prices = prices if prices and self.is_priced else Prices(gib_hour=1)
        self._millicores = millicores(target.pod) if target.pod else 0
        self.largest = bounds.largest(target)
        self.largest_need = max((need for job in target.calls for need in workload.known_needs(job)), default=0)
        self.has_spread = any(map(workload.has_memory_spread, target.calls))
        self.has_failures = any(each.chance or each.per_hour for job in target.calls for each in job.job.failures)
        self.policies = policies(target, attempts)
        self.forms = forms.usable(target.submission.release, bool(target.workflow.pod_settings.quotas))

        sizes = self._sizes()
        rates = [self._price(size, self._millicores) for size in sizes]
        self._chooser = Chooser(Workload.of(target.calls, sizes), rates, target.attempts)
        self._picks: dict[tuple[Goal, Scope], Pick] = {}

    def choose(self, aim: float, rest: Rest, rungs: int = MOST_RUNGS, roughly: bool = False) -> Work[Choice]:
        scope = self._scope(self.forms, rungs)
        if roughly:
            return self._choice(aim, rest, (yield from self._chooser.rough(self._goal(aim, rest), scope)))
        return (yield from self._best(aim, rest, scope))

    def saving(self, aim: float, rest: Rest) -> Work[Saving | None]:
        """Both sides have the same policy, and the released one may take either form, whatever the release."""
        if not self.target.needs_memory:
            return None
        policy = (yield from self.choose(aim, rest)).policy
        found = []
        for form in Form:
            if form is not Form.LAST_EXIT_CODE or not self.target.workflow.pod_settings.quotas:
                found.append((yield from self._best(aim, rest, self._scope((form,))._replace(policies=(policy,)))))
        *released, proposed = found
        return Saving(min(released, key=lambda choice: choice.cost), proposed)

    def searched_aim(self, aim: float) -> float:
        """The aim as it was asked, unless that is 100% and the template's own odds rule it out."""
        return IN_PLACE_OF_CERTAINTY if aim == 1 and (self.has_spread or self.has_failures) else aim

    def most_success(self, attempts: int) -> float:
        """Of the template alone: with the widest policy, and the largest size on each of so many attempts."""
        calls = sum(self.target.calls.values())
        return float(max(1 - self._chooser.fewest_failures(self.policies[-1], attempts) / calls, 0) ** calls)

    def success_of_present(self, sizes: tuple[int, ...]) -> float:
        """Of the template alone, if it goes up these sizes by `retries` under its present policy and limit."""
        attempts = self.target.attempts or self.attempts
        known = sorted(set(sizes)) or self._chooser.workload.sizes[:1]
        ladder = tuple(range(min(len(known), attempts)))
        present = Workload.of(self.target.calls, known)
        sequels = self.policies[0].sequels
        return Expectation(present, [0] * len(known), sequels, Form.RETRIES, len(ladder), attempts).success(ladder)

    def _best(self, aim: float, rest: Rest, scope: Scope) -> Work[Choice]:
        key = (self._goal(aim, rest), scope)
        if key not in self._picks:
            self._picks[key] = yield from self._chooser.best(*key)
        return self._choice(aim, rest, self._picks[key])

    def _scope(self, allowed: tuple[Form, ...], rungs: int = MOST_RUNGS) -> Scope:
        return Scope(allowed, tuple(self.policies), self.attempts, rungs if self.target.needs_memory else 1)

    def _goal(self, aim: float, rest: Rest) -> Goal:
        """Where the other templates alone miss the aim, this one is held to it by itself."""
        top = bisect_left(self._chooser.workload.sizes, self.largest_need) if aim == 1 else 0
        aim = self.searched_aim(aim)
        if rest.success > aim:
            aim = min(aim / rest.cautious_success, 1 - (1 - aim) / 10)
        calls = sum(self.target.calls.values())
        return Goal(calls * (1 - aim ** (1 / calls)), top)

    def _choice(self, aim: float, rest: Rest, pick: Pick) -> Choice:
        return Choice(
            aim=aim,
            success=round(pick.success, 12) * rest.success,
            cost=pick.cost + self._price(*rest.usage(self._millicores)),
            ladder=pick.sizes if self.target.needs_memory else (),
            limit=pick.expected.attempts - 1,
            form=pick.expected.form if len(set(pick.ladder)) > 1 else Form.RETRIES,
            policy=pick.policy,
        )

    def _price(self, byte_seconds: float, millicore_seconds: float) -> float:
        memory = byte_seconds / words.GI * (self._prices.gib_hour or _TIE_BREAKER)
        return (memory + millicore_seconds / 1000 * self._prices.cpu_hour) / 3600

    def _sizes(self) -> list[int]:
        target, largest = self.target, self.largest
        if not target.needs_memory:
            return [(target.pod and target.pod.memory_request) or 0]
        smallest = bounds.smallest(target)
        if largest and largest.size < max(smallest, words.MI):
            raise ScenarioError(f"No size is left for {words.code(target.name)} within what {largest.source}.")
        return workload.sizes_for([job for job in target.calls if job.needs_memory], smallest, largest and largest.size)
