"""Tuning one template: the curve of its choices, and one choice written into the manifest and drawn."""

import math
from collections.abc import Callable
from typing import NamedTuple

from playground.argo import run as argo_run
from playground.chance import ladder as ladders
from playground.chance.estimate import Estimate, Share
from playground.chance.sampler import Sampler
from playground.chance.tally import Tally
from playground.model.errors import ScenarioError
from playground.model.phases import Phase
from playground.model.scenario import Scenario
from playground.scenario.prepare import prepare
from playground.support import words
from playground.support.work import Work
from playground.tuning import bounds, reasons, time_limits, writing
from playground.tuning import target as targets
from playground.tuning.choices import Choice
from playground.tuning.drawing import Draw, Drawer, batches, for_searching
from playground.tuning.outcome import Saving, Tuning
from playground.tuning.problem import DEFAULT_ATTEMPTS, MOST_ATTEMPTS, Problem, nearly_meets
from playground.tuning.rest import Rest
from playground.tuning.time_limits import TimeLimit

_AIMS = (0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999, 0.9999, 1)
_WORTH_A_CHANGE = 0.01  # of the cost
_FIRST_TRIAL, _CLEARLY = 10, 3  # runs, and how many of them a time limit must end to settle it
_TRIAL_SIZE = 64 * words.MI


class _Written(NamedTuple):
    choice: Choice
    sampler: Sampler
    raised: dict[TimeLimit, int]
    notes: tuple[str, ...] = ()
    fails_script: bool = False


class Tuner:
    """One template of one scenario. It keeps what it has worked out and drawn, so later calls are quicker."""

    def __init__(self, present: Sampler, problem: Problem, rest: Rest, drawer: Drawer) -> None:
        self.template = problem.target.name
        self.templates = list(targets.candidates(present))
        """Those that could be tuned."""
        self.is_priced = problem.is_priced
        self._present, self._problem, self._rest, self._drawer = present, problem, rest, drawer
        self._target = problem.target
        self._before = Tally()

    @classmethod
    def start(
        cls,
        scenario: Scenario,
        template: str | None = None,
        attempts: int | None = None,
        runs: int | None = None,
        draw: Draw | None = None,
    ) -> Work["Tuner"]:
        """`attempts` is the most that a choice may have. Raises ScenarioError if there is nothing to tune."""
        if not 1 <= (attempts := DEFAULT_ATTEMPTS if attempts is None else attempts) <= MOST_ATTEMPTS:
            raise ScenarioError(f"Tuning takes from 1 to {MOST_ATTEMPTS} attempts, not {attempts:,}.")
        running = present = yield from Sampler.start(scenario)
        target = targets.find(present, template)
        if target.pod is None and target.needs_memory:  # the present size may be what keeps it from running
            small = yield from writing.with_size(target, max(bounds.smallest(target), _TRIAL_SIZE))
            running = yield from Sampler.start(small)
            seen = targets.find(running, target.name)
            target = target._replace(calls=seen.calls, pod=seen.pod)
        drawer = Drawer(present.checked_runs(runs), draw)
        rest = yield from Rest.start(running, target)
        return cls(present, Problem(target, present.odds.prices, attempts), rest, drawer)

    def curve(self, on_update: Callable[[tuple[Choice, ...]], None] | None = None) -> Work[tuple[Choice, ...]]:
        """The best choices for a range of aims, each safer and dearer than the one before.

        `on_update` gets rough ones first, and then the curve as it sharpens.
        """
        choices: dict[float, Choice] = {}
        if on_update:
            yield from self._rest.glance()
            for aim in sorted(_AIMS, key=lambda aim: abs(aim - 0.99)):
                choices[aim] = yield from self._problem.choose(aim, self._rest, roughly=True)
                on_update(_frontier(choices))
        yield from self._rest.draw(self._drawer)
        for aim in _AIMS:
            choices[aim] = yield from self._problem.choose(aim, self._rest)
            if on_update:
                on_update(_frontier(choices))
        return _frontier(choices)

    def propose(self, success: float = 0.99, on_update: Callable[[Tuning], None] | None = None) -> Work[Tuning]:
        """The best choice for a chance of success, written and drawn. `on_update` gets it as its figures sharpen.

        Raises ScenarioError if the manifest cannot be edited.
        """
        if not 0 < success <= 1:
            raise ScenarioError("The wanted chance of success must be above 0%, and at most 100%.")
        yield from self._rest.draw(self._drawer, until_short_of=success)
        written = yield from self._write_within_time_limits(success)
        written = written._replace(fails_script=(yield from self._fails_script(written.sampler.scenario)))
        saving = yield from self._problem.saving(success, self._rest)
        sizes = yield from self._sizes_of(self._present)
        if written.choice.ladder and self._target.pod:
            yield from self._check_sizes(written)

        after, runs = Tally(), min(self._drawer.runs, written.sampler.most_runs)
        for batch in batches(runs) if on_update else [range(runs)]:
            if self._before.runs < batch.stop:
                missing = range(self._before.runs, batch.stop)
                drawn = yield from self._drawer.tally(self._present, missing, "Drawing it as it is")
                if self._before.runs == missing.start:  # or another proposal has drawn them meanwhile
                    self._before.merge(drawn)
            after.merge((yield from self._drawer.tally(written.sampler, batch, "Drawing it tuned")))
            estimates = (yield from self._present.estimate(self._before)), (yield from written.sampler.estimate(after))
            tuning = self._tuning(success, written, sizes, *estimates, saving)
            if on_update and after.runs < runs:
                on_update(tuning)
        return tuning

    def _write(self, choice: Choice, raised: dict[TimeLimit, int]) -> Work[_Written]:
        scenario = yield from writing.write(self._target, choice, raised)
        return _Written(choice, (yield from Sampler.start(scenario)), raised)

    def _write_within_time_limits(self, aim: float) -> Work[_Written]:
        """A time limit is raised only if fewer sizes, and so fewer attempts, do not get by with it either."""
        cheapest = yield from self._write((yield from self._problem.choose(aim, self._rest)), {})
        if not time_limits.of(self._target):
            return cheapest
        in_the_way, _ = yield from self._limits_in_the_way(cheapest, aim)
        if not in_the_way:
            return cheapest
        for rungs in range(min(len(set(cheapest.choice.ladder)) - 1, 2), 0, -1):
            shorter = yield from self._write((yield from self._problem.choose(aim, self._rest, rungs=rungs)), {})
            if not (yield from self._limits_in_the_way(shorter, aim))[0]:
                return shorter._replace(notes=(reasons.kept_time_limits(in_the_way, shorter.choice, cheapest.choice),))

        lifted: dict[TimeLimit, int] = {}
        while in_the_way:
            lifted |= dict.fromkeys(in_the_way, time_limits.UNLIMITED)
            found, tally = yield from self._limits_in_the_way((yield from self._write(cheapest.choice, lifted)), aim)
            in_the_way = [limit for limit in found if limit not in lifted]
        spare = _spare(cheapest.choice, aim) / 2 / len(lifted)
        raised = {limit: time_limits.enough(limit, self._target, tally, spare) for limit in lifted}
        return (yield from self._write(cheapest.choice, raised))

    def _limits_in_the_way(self, written: _Written, aim: float) -> Work[tuple[list[TimeLimit], Tally]]:
        """Those that end more runs than the aim can spare. A few runs are enough where that is clear."""
        sampler = yield from for_searching(written.sampler.scenario)
        spare, limits = _spare(written.choice, aim), time_limits.of(self._target)
        runs = min(self._drawer.runs, sampler.most_runs, max(math.ceil(10 / max(1 - aim, 1e-6)), 200))
        for count in sorted({min(_FIRST_TRIAL, runs), max(runs // 10, 1), runs}):
            tally = yield from self._drawer.tally(sampler, range(count), "Trying the time limits")
            ended = {
                limit: sum(times for blame, times in tally.blames.items() if limit.ended(blame, self.template))
                for limit in limits
            }
            share = Share.of(min(sum(ended.values()), count), count)
            is_clear = share.low > spare and (count > _FIRST_TRIAL or sum(ended.values()) >= _CLEARLY)
            if is_clear or (count == runs and share.share > spare):
                return [limit for limit in limits if ended[limit] > count * spare / len(limits)], tally
        return [], tally

    def _fails_script(self, tuned: Scenario) -> Work[bool]:
        if not tuned.failures or (yield from argo_run.run(prepare(tuned))).phase == Phase.SUCCEEDED:
            return False
        return (yield from argo_run.run(prepare(self._present.scenario))).phase == Phase.SUCCEEDED

    def _sizes_of(self, sampler: Sampler) -> Work[tuple[int, ...]]:
        """The distinct sizes that the template's first call gets, if every pod runs out of memory."""
        if sampler.plain is None:
            return ()
        site = targets.find(sampler, self.template).site
        return tuple(rung.memory for rung in (yield from ladders.ladder(sampler, self.template, site)).rungs)

    def _check_sizes(self, written: _Written) -> Work[None]:
        """Raises ScenarioError if something else in the manifest overrides what was written."""
        sizes, wanted = (yield from self._sizes_of(written.sampler)), tuple(dict.fromkeys(written.choice.ladder))
        result = written.sampler.without_failures
        was_sound = self._present.without_failures.phase == Phase.SUCCEEDED
        if sizes != wanted[: len(sizes) or 1] or (was_sound and result.phase == Phase.ERROR):
            raise ScenarioError(reasons.not_followed(self._target, sizes, wanted, result), self._target.place.location)

    def _tuning(
        self,
        aim: float,
        written: _Written,
        present_sizes: tuple[int, ...],
        before: Estimate,
        after: Estimate,
        saving: Saving | None,
    ) -> Tuning:
        problem, choice, original = self._problem, written.choice, self._present.scenario
        obstacles = list(reasons.obstacles(problem, self._rest, choice, aim, after))
        is_kept = self._is_no_better(aim, choice, present_sizes, before, after, bool(obstacles))
        if is_kept and before.succeeded.low >= aim:
            obstacles = []
        sizes = present_sizes if is_kept or not choice.ladder else choice.ladder
        notes = [*written.notes, *reasons.notes(problem, sizes, present_sizes, self.templates)]
        notes += ["The tuning rests on values that are marked `madeUp`."] * after.is_made_up
        return Tuning(
            template=self.template,
            aim=aim,
            original=original,
            scenario=original if is_kept else written.sampler.scenario,
            choice=choice,
            ladder=sizes,
            before=before,
            after=before if is_kept else after,
            reaches_aim=not obstacles,
            changes=() if is_kept else tuple(reasons.changes(problem, choice, written.raised)),
            obstacles=tuple(obstacles),
            notes=tuple(dict.fromkeys([*notes, *(before if is_kept else after).notes])),
            saving=saving,
            fails_script=written.fails_script and not is_kept,
        )

    def _is_no_better(
        self, aim: float, choice: Choice, sizes: tuple[int, ...], before: Estimate, after: Estimate, falls_short: bool
    ) -> bool:
        """Whether the present strategy is allowed, is as safe as was asked or can be had, and costs no more."""
        problem, attempts = self._problem, self._target.attempts
        if attempts is None or attempts > problem.attempts or (self._target.needs_memory and not sizes):
            return False
        if after.successes == 0 or (falls_short and before.succeeded.low > after.succeeded.high):
            return True
        wanted = min(aim, choice.success)
        # So few failures cannot be told from none by drawing, so the present sizes are worked out too.
        is_safe = before.succeeded.low >= aim or (
            before.succeeded.share >= min(aim, after.succeeded.share)
            and nearly_meets(problem.success_of_present(sizes) * self._rest.success, wanted)
        )
        old, new = (each.cost if self.is_priced else each.gib_hours for each in (before, after))
        return is_safe and old is not None and new is not None and new.mean >= old.mean * (1 - _WORTH_A_CHANGE)


def _spare(choice: Choice, aim: float) -> float:
    """The share of runs that time limits may end."""
    return max(choice.success - aim, (1 - aim) / 10, (1 - choice.success) / 10)


def _frontier(choices: dict[float, Choice]) -> tuple[Choice, ...]:
    """Of aims that cannot be reached, the lowest stands for all."""
    kept: list[Choice] = []
    for aim in sorted(choices):
        choice = choices[aim]
        if kept and 1 - choice.success > 0.9 * (1 - kept[-1].success) - 1e-12:
            if choice.success >= aim - 1e-9 and choice.cost <= kept[-1].cost:
                kept[-1] = choice
            continue
        kept = [*(each for each in kept if each.cost < choice.cost), choice]
    return tuple(kept)
