"""What the workflow would do with failures that nobody has scripted: each cause once, and the worst sequences."""

from dataclasses import replace

from playground.analysis import overview, risks, what_if, worst_case
from playground.analysis.call_search import Witness
from playground.analysis.what_if import CauseRow, WhatIfRow, WhatIfTable
from playground.app.state.store import Store
from playground.app.views.base import Tab
from playground.model.causes import CAUSES
from playground.model.document import Json
from playground.trials import call_groups
from playground.trials.call_groups import CallGroup, Survey

_MAX_LISTED = 200


class WhatIf(Tab):
    name = "what-if"
    title = "What if"
    template = "tabs/what_if.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._survey = self.derive(lambda run: call_groups.survey(run.scenario, run.result))
        self._overview = self.derive(
            lambda run, survey: overview.of_survey(survey, run.result), lambda: self._inputs("overview"), pause=0
        )
        self._table = self.derive(
            lambda _, survey, group: what_if.table(survey.submission, group), lambda: self._call_inputs("once"), pause=0
        )
        self._risks = self.derive(
            lambda _, survey, group: risks.search(survey.submission, group),
            lambda: self._call_inputs("once", "worst"),
            pause=0,
        )
        self._worst = self.derive(
            lambda run: worst_case.search(run.scenario, run.result), lambda: self._inputs("once", "worst") and ()
        )

    def reset(self) -> None:
        self.opened = ""  # the key of the expanded cause
        self._chosen: str | None = None  # the key of a call group

    @property
    def part(self) -> str:
        """The overview is for workflows with several pod templates, and those open with it."""
        if self.chosen_part in ("once", "worst"):
            return self.chosen_part
        return "overview" if len(self._groups()) > 1 else "once"

    def context(self) -> Json:
        survey, group = self._survey.value, self._group()
        labels = survey.labels() if survey else {}
        return {
            "survey": self._survey,
            "group": group,
            "choices": {one.key: labels[one] for one in (*self._groups()[:_MAX_LISTED], group) if one},
            "causes": CAUSES.values(),
            "overview": self._overview,
            "table": self._table,
            "risk_search": self._risks,
            "search": self._worst,
        }

    def _groups(self) -> list[CallGroup]:
        return self._survey.value.groups if self._survey.value else []

    def _group(self) -> CallGroup | None:
        """The group that was chosen here, else that of the template in the plot."""
        plotted = self.store.series.template if self.store.series else None
        return min(self._groups(), key=lambda one: (one.key != self._chosen, one.template != plotted), default=None)

    def _inputs(self, *parts: str) -> tuple[Survey] | None:
        survey = self._survey.value
        return (survey,) if survey and survey.groups and self._survey.fresh and self.part in parts else None

    def _call_inputs(self, *parts: str) -> tuple[Survey, CallGroup] | None:
        inputs, group = self._inputs(*parts), self._group()
        return (*inputs, group) if inputs and group else None

    def on_template(self, value: str) -> None:
        self._chosen = value

    def on_details(self, key: str) -> None:
        self._chosen = key
        self.on_part("once")

    def on_toggle(self, cause: str) -> None:
        self.opened = "" if cause == self.opened else cause
        self.store.send_command("scroll", id="failure-details")

    def on_once(self, cause: str, ending: str = "") -> None:
        if self._table.fresh and (table := self._table.value):
            self._play(table, cause, ending)

    def on_cell(self, key: str, cause: str) -> None:
        rows = self._overview.value.rows if self._overview.value and self._overview.fresh else ()
        if row := next((row for row in rows if row.key == key), None):
            self._chosen, self.opened = key, cause
            self._play(row.table, cause, is_from_overview=True)

    def on_worst(self, which: str) -> None:
        witnesses: dict[str, Witness] = {}
        if self._worst.fresh and self._worst.value:
            witnesses |= {measure: extreme.witness for measure, extreme in self._worst.value.extremes.items()}
        if self._risks.fresh and self._risks.value:
            witnesses |= {risk.code: risk.witness for risk in self._risks.value.found}
        if witness := witnesses.get(which):
            self._keep_group()
            self.store.select(None)
            if not witness.is_own_run:
                self.store.load_failures(witness.failures, f"Loaded: {witness.story}.")

    def _play(self, table: WhatIfTable, cause_key: str, ending: str = "", is_from_overview: bool = False) -> None:
        cause = next((one for one in table.causes if one.cause.key == cause_key), None)
        if cause is None or (row := _ending(cause, ending)) is None:
            return
        story = f"{cause.cause.label} ({row.label})" if len(cause.endings) > 1 else cause.cause.label
        if table.extracted:
            self.store.open(table.scenario_of(row, self.store.scenario))
            self.store.toast(f"Opened this template without the other steps: {story}.", undo=True)
            return
        self._keep_group()
        self.store.select(None)
        if is_from_overview:  # the run of a cell changes no cell
            self._overview.keep_for(
                self.store.scenario, replace(self.store.scenario, failures=row.failures, actions=())
            )
        self.store.load_failures(row.failures, f"Loaded: {story}.")

    def _keep_group(self) -> None:
        """Other failures can put another template in the plot, which must not change the one here."""
        if group := self._group():
            self._chosen = group.key


def _ending(cause: CauseRow, label: str) -> WhatIfRow | None:
    return next((row for row in cause.endings if row.label == label), cause.example)
