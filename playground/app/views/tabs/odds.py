"""How often the workflow fails, why, and what it costs. Its inputs, its evidence and Tune are views of their own."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from playground.app.components import odds_charts
from playground.app.components.odds_charts import NeedsChart
from playground.app.state.odds import OddsState
from playground.app.state.run import Run
from playground.app.state.sharpening import Sharpening
from playground.app.state.store import Store
from playground.app.views.base import Tab, View
from playground.app.views.tabs.odds_evidence import Evidence
from playground.app.views.tabs.odds_inputs import Inputs
from playground.app.views.tabs.odds_tune import Tune
from playground.chance import examples, ladder, sampler, wording
from playground.chance.estimate import Estimate, Share
from playground.model.document import Json
from playground.model.scenario import FailureRule, Scenario
from playground.support import words
from playground.support.work import Work


class JobNeeds(NamedTuple):
    """The memory chart of one job."""

    template: str
    chart: NeedsChart


class OddsTab(Tab):
    name = "odds"
    title = "Odds"
    template = "tabs/odds.html"

    def __init__(self, store: Store) -> None:
        self.state = state = OddsState(store, lambda: self.is_selected)
        super().__init__(store)
        self.inputs = Inputs(store, state)
        self.evidence = Evidence(store, state, self)
        self.tune = Tune(store, state, self)
        self._needs = self.derive(_needs, self._needs_inputs, pause=0)
        self._estimate: Sharpening[Estimate] = Sharpening(store, _estimate, self._estimate_inputs)
        store.param.watch(self._select_culprit, "run")

    def reset(self) -> None:
        self.state.chosen = ""
        self._awaited: tuple[FailureRule, ...] | None = None  # the failures of a cause whose run is yet to come

    @property
    def subviews(self) -> Sequence[View]:
        return self.inputs, self.evidence, self.tune

    @property
    def part(self) -> str:
        return self.chosen_part if self.chosen_part in ("tune", "evidence") else "odds"

    def context(self) -> Json:
        return {
            "state": self.state,
            "estimate": self._estimate,
            "needs": self._needs,
            "wording": wording,
            "histogram": odds_charts.histogram,
            "share_of": Share.of,
        }

    def _estimate_inputs(self) -> tuple[Scenario] | None:
        return (self.state.scenario,) if self.state.is_ready and self.part == "odds" else None

    def _needs_inputs(self) -> tuple[Scenario, int | None] | None:
        inputs = self._estimate_inputs()
        return (*inputs, shown.position) if inputs and (shown := self.state.shown) else None

    def on_cause(self, text: str) -> None:
        """Script the failures of a run that has this cause, and show its attempts."""
        estimate = self._estimate.value if self._estimate.is_current else None
        if cause := next((cause for cause in (estimate.causes if estimate else ()) if cause.text == text), None):
            failures = examples.reachable(cause.scenario.failures)
            self.state.change(f"Loaded one such run. {words.plain(text)}.", failures=failures)
            self.store.select(None)
            self._awaited = failures
            self._select_culprit()
            self.store.result_tab = "attempts"
            self.store.send_command("focus", id="attempts")

    def _select_culprit(self, *_: object) -> None:
        """In a fan-out, the step that is shown first need not be the one that failed the run."""
        run = self.store.run
        if run and run.scenario.failures == self._awaited:
            self._awaited = None
            if run.main_series and run.verdict.node not in run.main_series.members:
                self.store.select(run.verdict.node, show_lines=False)


def _estimate(_: Run, scenario: Scenario, on_update: Callable[[Estimate], None]) -> Work[Estimate]:
    return sampler.estimate(scenario, on_update=on_update)


def _needs(_: Run, scenario: Scenario, job: int | None) -> Work[JobNeeds | None]:
    drawing = yield from sampler.Sampler.start(scenario)
    for (template, index), site in ladder.sites_with_needs(drawing).items():
        if index == job and (rungs := (yield from ladder.ladder(drawing, template, site)).rungs):
            needs = yield from ladder.needs(site.job, [rung.memory for rung in rungs if rung.memory])
            return JobNeeds(template, odds_charts.needs_chart(needs, rungs))
    return None
