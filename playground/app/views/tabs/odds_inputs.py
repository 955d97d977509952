"""The Odds tab's inputs: one job at a time, with the prices and the number of runs."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

from playground.app.state.odds import OddsState
from playground.app.state.store import Store
from playground.app.views import fields
from playground.app.views.base import View, scenario_field
from playground.app.views.fields import FieldType
from playground.chance import starting
from playground.cluster import quantity
from playground.model import causes
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.scenario import MAX_RUNS, Job, Odds, Outcome, Prices, RandomFailure, Spread
from playground.scenario.evidence.jobs import with_job
from playground.support import words

_FIGURE_KEY = "odds.jobs.{job}.{measure}.{point}"
_MEASURES: dict[str, FieldType[Any]] = {"duration": fields.DURATION, "memory": fields.SIZE}
_OFFERED = [cause for cause in causes.CAUSES.values() if cause is not causes.OUT_OF_MEMORY]


class Inputs(View):
    """A `measure` is `duration` or `memory`, and a `point` of its spread is `median` or `p95`."""

    name = "odds-inputs"
    template = "tabs/odds_inputs.html"

    def __init__(self, store: Store, state: OddsState) -> None:
        super().__init__(store)
        self._state = state

    def context(self) -> Json:
        state = self._state
        return {
            "odds": state.odds,
            "choices": state.choices(),
            "shown": state.shown,
            "causes": _OFFERED,
            "cause_label": _cause_label,
            "prices": state.odds.prices or Prices(),
        }

    def field_type(self, declared: FieldType[Any], action: str, args: Json) -> FieldType[Any]:
        if action == "figure":
            spread = getattr(self._state.job(args["job"]), args["measure"])
            return _figure_type(args["measure"], args["point"], spread and spread.median)
        if action == "chance":
            failures = self._state.job(args["job"]).failures
            return _chance_type(math.fsum(one.chance or 0 for at, one in enumerate(failures) if at != args["place"]))
        return declared

    def on_choose(self, value: str) -> None:
        self._state.chosen = value

    def on_add_job(self) -> None:
        if (shown := self._state.shown) and shown.position is None:
            odds = with_job(self._state.scenario, shown.job).odds
            assert odds
            self._state.change(odds=odds)
            self._state.chosen = f"job-{odds.jobs.index(shown.job)}"

    def on_remove_job(self, job: int) -> None:
        odds, typed = self._state.with_job(job, None), self.store.typed_without("odds.jobs.")
        self._state.change("Removed those figures.", odds=None if odds == Odds() else odds, typed=typed)

    @scenario_field(fields.TEXT, _FIGURE_KEY)
    def on_figure(self, job: int, measure: str, point: str, value: Any) -> None:
        old = self._state.job(job)
        spread, typed = getattr(old, measure), dict(self.store.scenario.typed)
        if point == "p95":
            spread = spread and replace(spread, p95=value)
        elif value is None:
            spread = None
        elif f"{measure}.p95" in old.made_up and spread and spread.p95 and _amount(value):
            spread = Spread(value, _scaled(spread.p95, _amount(value) / _amount(spread.median), value))
        else:
            spread = Spread(value, _p95_for(value, spread, measure, typed, job))
        made_up = tuple(one for one in old.made_up if one != f"{measure}.{point}" and (spread or measure not in one))
        changed: Json = {measure: spread}
        self._state.change(odds=self._state.with_job(job, replace(old, made_up=made_up, **changed)), typed=typed)

    def on_remove_samples(self, job: int) -> None:
        odds = self._state.with_job(job, replace(self._state.job(job), samples=()))
        self._state.change("Removed the measured runs.", odds=odds)

    @scenario_field(fields.PERCENT, "odds.jobs.{job}.oomAt")
    def on_oom_at(self, job: int, value: float) -> None:
        self._state.change(odds=self._state.with_job(job, replace(self._state.job(job), oom_at=value)))

    def on_add_failure(self, job: int, cause: str) -> None:
        old = self._state.job(job)
        failure = starting.made_up_failure(causes.CAUSES[cause].usual.outcome)
        self._state.change(odds=self._state.with_job(job, replace(old, failures=(*old.failures, failure))))
        self.store.send_command("focus", id=f"odds-failure-{job}-{len(old.failures)}")

    def on_remove_failure(self, job: int, place: int, length: int) -> None:
        """`length` is that of the list that the visitor saw. If it has shrunk since, `place` is out of date."""
        if len(self._state.job(job).failures) == length:
            typed = self.store.typed_without(f"odds.jobs.{job}.failures.")
            self._state.change(odds=self._state.with_job(job, self._with_failure(job, place, None)), typed=typed)
            self.store.send_command("focus", id="odds-add-cause")

    @scenario_field(fields.PERCENT, "odds.jobs.{job}.failures.{place}")
    def on_chance(self, job: int, place: int, value: float) -> None:
        self._state.change(odds=self._state.with_job(job, self._with_failure(job, place, {"chance": value})))

    @scenario_field(fields.NUMBER, "odds.jobs.{job}.failures.{place}")
    def on_rate(self, job: int, place: int, value: float) -> None:
        self._state.change(odds=self._state.with_job(job, self._with_failure(job, place, {"per_hour": value})))

    @scenario_field(fields.optional(fields.NUMBER), "odds.prices.{resource}")
    def on_price(self, resource: str, value: float | None) -> None:
        odds = self._state.odds
        prices = replace(odds.prices or Prices(), **{f"{resource}_hour": value or 0})
        self._state.change(odds=replace(odds, prices=None if prices == Prices() else prices))

    @scenario_field(fields.whole_number(1, MAX_RUNS), "odds.runs")
    def on_runs(self, value: int) -> None:
        self._state.change(odds=replace(self._state.odds, runs=value))

    def _with_failure(self, job: int, place: int, how_often: Json | None) -> Job:
        """The job with that failure changed, or with None removed."""
        old = self._state.job(job)
        changed = [RandomFailure(one.outcome, **how_often) for one in old.failures[place : place + 1] if how_often]
        return replace(old, failures=(*old.failures[:place], *changed, *old.failures[place + 1 :]))


def _cause_label(outcome: Outcome) -> str:
    """The cause that usually ends a pod this way, or else the ending itself."""
    usual = (cause.label for cause, ending in causes.causes_of(outcome) if ending is cause.usual)
    return next(usual, words.outcome(outcome))


def _amount(value: int | str) -> int:
    return quantity.stored(value).value if isinstance(value, str) else value


def _scaled(p95: int | str, factor: float, median: int | str) -> int | str:
    """A made-up p95 keeps its ratio to the median."""
    scaled = starting.round_size(_amount(p95) * factor) if isinstance(p95, str) else round(p95 * factor)
    return max(scaled, median, key=_amount)


def _p95_for(median: Any, old: Spread[Any] | None, measure: str, typed: dict[str, str], job: int) -> Any:
    """The p95 as typed, if it suits a new median. One that does not is kept in `typed`, and shows as a mistake."""
    key, field_type = _FIGURE_KEY.format(job=job, measure=measure, point="p95"), _figure_type(measure, "p95", median)
    in_use = field_type.format(old and old.p95)
    for text in (typed.get(key, in_use), in_use):
        with suppress(ScenarioError):
            return field_type.parse(text)
    typed.setdefault(key, in_use)
    return None


def _figure_type(measure: str, point: str, median: int | str | None) -> FieldType[Any]:
    plain = _MEASURES[measure]

    def parse(text: str) -> Any:
        value = plain.parse(text)
        if isinstance(value, str) and _amount(value) < words.MI:
            raise ScenarioError("Give a size from 1Mi, such as 512Mi or 3Gi.")
        if point == "p95" and not median:
            raise ScenarioError("Give a median too.")
        if point == "p95" and median and _amount(value) < _amount(median):
            raise ScenarioError("The p95 cannot be below the median.")
        return value

    return fields.optional(FieldType(parse, plain.format))


def _chance_type(others: float) -> FieldType[float]:
    def parse(text: str) -> float:
        if (chance := fields.PERCENT.parse(text)) + others > 1 + 1e-9:
            raise ScenarioError("An attempt ends in one way only, so the chances cannot add up to more than 100%.")
        return chance

    return FieldType(parse, fields.PERCENT.format)
