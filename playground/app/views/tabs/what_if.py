"""What one template would do with failures that nobody has scripted: each kind once, and the worst sequences."""

from playground.analysis import failure_rules, what_if, worst_case
from playground.analysis.worst_case import Witness, WorstCase
from playground.app.state.store import Store
from playground.app.views.base import Tab
from playground.model.document import Json
from playground.model.scenario import FailureRule

_MAX_LISTED = 200


class WhatIf(Tab):
    name = "what-if"
    title = "What if"
    template = "tabs/what_if.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._table = self.derive(lambda run, name: what_if.table(run.scenario, run.result, name), self._inputs)
        self._search = self.derive(lambda run, name: worst_case.search(run.scenario, run.result, name), self._inputs)

    def reset(self) -> None:
        self.part = "once"
        self.opened = ""  # the label of the expanded row
        self._chosen: str | None = None

    def context(self) -> Json:
        names, name = self._names(), self._name()
        if name is None:
            return {"name": None}
        listed = list(dict.fromkeys([*names[:_MAX_LISTED], name]))
        return {"name": name, "names": listed, "table": self._table, "search": self._search}

    def _inputs(self) -> tuple[str] | None:
        name = self._name()
        return None if name is None else (name,)

    def _names(self) -> list[str]:
        templates = failure_rules.scriptable(self.store.run.outline) if self.store.run else []
        return list(dict.fromkeys(template.name for template in templates if template.type != "suspend"))

    def _name(self) -> str | None:
        """The template that was chosen here, else the one in the plot."""
        names, series = self._names(), self.store.series
        return next((name for name in (self._chosen, series and series.template, *names) if name in names), None)

    def on_template(self, value: str) -> None:
        self._chosen = value

    def on_part(self, value: str) -> None:
        self.part = value

    def on_toggle(self, label: str) -> None:
        self.opened = "" if label == self.opened else label
        self.store.send_command("scroll", id="failure-details")

    def on_once(self, label: str) -> None:
        table = self._table.value
        if table and (row := next((row for row in table.rows if row.label == label), None)):
            self._load(table.template, f"{row.label}, once", row.failures)

    def on_worst(self, which: str) -> None:
        worst = self._search.value
        if worst and (witness := _witnesses(worst).get(which)):
            self._load(worst.template, witness.story, witness.failures)

    def _load(self, template: str, story: str, failures: tuple[FailureRule, ...]) -> None:
        self._chosen = template
        self.store.select(None)
        self.store.change_with_undo(f"Loaded: {story}.", failures=failures)


def _witnesses(worst: WorstCase) -> dict[str, Witness]:
    extremes = {"pods": worst.pods, "duration": worst.duration, "memory": worst.peak_memory}
    found = {name: extreme.witness for name, extreme in extremes.items() if extreme}
    return found | {hazard.code: hazard.witness for hazard in worst.hazards}
