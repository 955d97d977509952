"""Tune: cost against success as a curve to choose from, and the choice as a change to the manifest."""

from collections.abc import Callable
from typing import NamedTuple

from playground.app.components import odds_charts
from playground.app.state.odds import OddsState
from playground.app.state.run import Run
from playground.app.state.sharpening import Sharpening
from playground.app.state.store import Store
from playground.app.views import fields
from playground.app.views.base import FieldState, Tab, View
from playground.chance import wording as odds_wording
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.support import diff
from playground.support.diff import DiffLine
from playground.support.work import Work
from playground.tuning import wording
from playground.tuning.choices import Choice
from playground.tuning.outcome import Tuning
from playground.tuning.problem import DEFAULT_ATTEMPTS, MOST_ATTEMPTS
from playground.tuning.tuner import Tuner

_DEFAULT_AIM = 0.99
_ATTEMPTS = fields.whole_number(1, MOST_ATTEMPTS)


class Proposal(NamedTuple):
    tuning: Tuning
    changes: dict[str | None, list[DiffLine]]  # by file; None is the manifest

    @classmethod
    def of(cls, tuning: Tuning) -> "Proposal":
        return cls(tuning, diff.by_file(tuning.original.text_of, tuning.scenario.texts))


class Tune(View):
    """The aim and the most attempts are not part of the scenario, so choosing on the curve starts no new run."""

    name = "odds-tune"
    template = "tabs/odds_tune.html"

    def __init__(self, store: Store, state: OddsState, tab: Tab) -> None:
        super().__init__(store)
        self._state, self._tab = state, tab
        self._tuner = store.derive(_start, self._tuner_inputs, pause=0)
        self._proposal: Sharpening[Proposal] = Sharpening(store, _propose, lambda: self._with_tuner(self.aim))
        self._curve: Sharpening[tuple[Choice, ...]] = Sharpening(
            store, lambda _, tuner, on_update: tuner.curve(on_update), self._with_tuner
        )

    def reset(self) -> None:
        self.aim, self.attempts = _DEFAULT_AIM, DEFAULT_ATTEMPTS
        self._typed: dict[str, FieldState] = {}

    def context(self) -> Json:
        choices = self._curve.value or ()
        return {
            "tuner": self._tuner,
            "why_slow": self._state.start.value and self._state.start.value.why_slow,
            "proposal": self._proposal,
            "curve": self._curve,
            "chart": odds_charts.cost_chart(choices) if choices else None,
            "is_free": bool(choices) and not any(choice.cost for choice in choices),
            "chosen": self._chosen(choices),
            "wording": wording,
            "odds_wording": odds_wording,
        }

    def _chosen(self, choices: tuple[Choice, ...]) -> Choice | None:
        """The point for the aim, or else the one with the proposed strategy, since several aims can share a point."""
        proposed = self._proposal.value and self._proposal.is_current and self._proposal.value.tuning.choice
        same = (choice for choice in choices if proposed and choice.is_same_strategy(proposed))
        return next((choice for choice in choices if choice.aim == self.aim), None) or next(same, None)

    def field(self, action: str, args: Json, value: object) -> FieldState:
        usual = fields.PERCENT.format(self.aim) if action == "aim" else str(self.attempts)
        return self._typed.get(action, FieldState(usual))

    def _tuner_inputs(self) -> tuple[Scenario, str | None, int] | None:
        shown = self._state.shown
        if not (self._state.is_ready and self._tab.chosen_part == "tune" and shown):
            return None
        return self._state.scenario, shown.job.template, self.attempts

    def _with_tuner(self, *more: float) -> tuple[object, ...] | None:
        return (self._tuner.value, *more) if self._tuner_inputs() and self._tuner.fresh else None

    def on_aim(self, value: str) -> None:
        try:
            if not (aim := fields.PERCENT.parse(value)):
                raise ScenarioError("Give a percentage above 0.")
            self.aim, self._typed["aim"] = aim, FieldState(value)
        except ScenarioError as error:
            self._typed["aim"] = FieldState(value, error.message)

    def on_attempts(self, value: str) -> None:
        try:
            self.attempts, self._typed["attempts"] = _ATTEMPTS.parse(value), FieldState(value)
        except ScenarioError as error:
            self._typed["attempts"] = FieldState(value, error.message)

    def on_point(self, value: str) -> None:
        self.aim = float(value)
        self._typed.pop("aim", None)

    def on_write(self) -> None:
        proposal = self._proposal.value
        if not (self._tuner.fresh and self._proposal.is_current and proposal):
            raise ScenarioError("Something has changed since that was found. Try again once it has been tuned.")
        tuned = proposal.tuning.scenario
        message = " ".join(["Wrote it into the manifest.", *[wording.FAILS_SCRIPT] * proposal.tuning.fails_script])
        self._state.change(message, manifest=tuned.manifest, files=tuned.files)
        if proposal.changes:
            file, changed = next(iter(proposal.changes.items()))
            self.store.show_change(changed, file)
        self._tab.on_part("odds")
        self.store.send_command("focus", id=self._tab.name)


def _start(_: Run, scenario: Scenario, template: str | None, attempts: int) -> Work[Tuner]:
    return Tuner.start(scenario, template, attempts)


def _propose(_: Run, tuner: Tuner, aim: float, on_update: Callable[[Proposal], None]) -> Work[Proposal]:
    return Proposal.of((yield from tuner.propose(aim, lambda tuning: on_update(Proposal.of(tuning)))))
