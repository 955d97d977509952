"""Past runs as evidence for the odds: a CSV of measurements, or finished Workflows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from playground.app.state.odds import OddsState
from playground.app.state.run import Run
from playground.app.state.store import Store
from playground.app.views.base import Tab, View
from playground.chance import templates
from playground.model.document import Json
from playground.model.result import Result
from playground.model.scenario import Odds, Scenario
from playground.scenario.evidence import history, jobs, summary
from playground.scenario.evidence.questions import Ambiguous, Topic
from playground.scenario.evidence.samples import read_samples
from playground.support import words
from playground.support.work import Work

_MAX_SHOWN = 20_000  # characters; a longer text is not sent back to its field


class Reading(NamedTuple):
    """The odds as the evidence would make them, with paragraphs on what was read."""

    odds: Odds | None
    templates: list[str | None]
    paragraphs: list[str]


class Evidence(View):
    name = "odds-evidence"
    template = "tabs/odds_evidence.html"

    def __init__(self, store: Store, state: OddsState, tab: Tab) -> None:
        super().__init__(store)
        self._state, self._tab = state, tab
        self._reading = store.derive(_read, self._inputs, pause=0)

    def reset(self) -> None:
        self._text = ""
        self._source = ""  # what to call a text that is not in the field
        self._answers: Mapping[Topic, str] = {}

    def context(self) -> Json:
        error = self._reading.error
        return {
            "text": "" if self._source else self._text,
            "source": self._source,
            "job": self._reading if self._text.strip() else None,
            "question": error if isinstance(error, Ambiguous) else None,
            "answers": self._answers,
            "shown": self._state.shown,
        }

    def _inputs(self) -> tuple[object, ...] | None:
        state = self._state
        if not (state.is_ready and self._tab.chosen_part == "evidence" and self._text.strip() and state.start.value):
            return None
        template = state.shown and state.shown.job.template
        return state.scenario, state.start.value.result, template, self._text, self._answers

    def on_text(self, value: str) -> None:
        self._text, self._answers = value, {}
        self._source = "What you pasted" if len(value) > _MAX_SHOWN else ""

    def on_open(self, text: str, name: str) -> None:
        """Takes a file, also while another tab is selected."""
        self._text, self._source, self._answers = text, words.shorten(name, 80), {}
        self.store.result_tab = self._tab.name
        self._tab.on_part("evidence")
        if not text.strip():
            self.store.toast(f"{self._source} is empty.", error=True)

    def on_from_editor(self) -> None:
        self.on_open(self.store.scenario.manifest, "The runs in the editor")

    def on_clear(self) -> None:
        self.reset()
        self.store.send_command("focus", id="evidence-text")

    def on_answer(self, topic: str, choice: str) -> None:
        self._answers = {**self._answers, Topic(topic): choice}
        self.store.send_command("focus", id="evidence-reading")

    def on_ask_again(self) -> None:
        self._answers = {}

    def on_use(self) -> None:
        if not (self._reading.fresh and (reading := self._reading.value) and reading.odds):
            return
        state, typed = self._state, self.store.typed_without("odds.jobs.")
        state.change("The odds now rest on those runs.", odds=reading.odds, typed=typed)
        if not (state.shown and state.shown.job.template in reading.templates):
            state.chosen = next(one.key for one in state.choices() if one.job.template in reading.templates)
        self.reset()
        self._tab.on_part("odds")
        self.store.send_command("focus", id=self._tab.name)


def _read(
    _: Run, scenario: Scenario, result: Result, template: str | None, text: str, answers: Mapping[Topic, str]
) -> Work[Reading]:
    yield "Reading the runs"
    if not history.is_workflows(text):
        samples = read_samples(text, template, answers)
        heading = f"{words.code(template)}: " if template else ""
        odds = jobs.with_samples(scenario, template, samples.samples).odds
        return Reading(odds, [template], [heading + " ".join(samples.notes)])
    runs = yield from history.read_history(text)
    scenario, used = jobs.with_history(scenario, runs, lambda name: templates.has_pods(result, name))
    for name in used:
        estimate = runs.estimates[name]
        basis = f"From {words.count(estimate.pods, 'pod')} of {words.count(runs.runs, 'run')}."
        scenario = jobs.with_job(scenario, replace(estimate.job, notes="\n".join([basis, *estimate.notes])))
    return Reading(scenario.odds, [*used], list(summary.paragraphs(runs, used)))
