"""The same failures against the scenario's alternatives, or against every release."""

from dataclasses import replace
from typing import Any, NamedTuple

from playground.analysis import compare
from playground.analysis.compare import Comparison, ComparisonEntry
from playground.app.components.plot_data import CURVE_COLOURS
from playground.app.state.derived import TYPING_PAUSE
from playground.app.state.sharpening import Sharpening
from playground.app.state.store import Store
from playground.app.views import fields
from playground.app.views.base import Badge, Tab, scenario_field
from playground.chance import alternatives as compared
from playground.chance import wording
from playground.chance.alternatives import Compared
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.releases import RELEASES
from playground.model.scenario import Alternative
from playground.scenario import alternatives
from playground.support import words

_MAX_LISTED = 50
_MAX_TITLE_LENGTH = 80


class ComparisonRow(NamedTuple):
    """One row of the comparison table."""

    entry: ComparisonEntry | None  # None until it has been run
    colour: int | None = None  # of its curve; None for the run that the bars show
    alternative: Alternative | None = None


class Compare(Tab):
    name = "compare"
    title = "Compare"
    template = "tabs/compare.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._releases = self.derive(
            lambda run: compare.across_releases(run.scenario), inputs=lambda: () if self.part == "releases" else None
        )
        self._odds: Sharpening[Compared] = Sharpening(
            store, lambda run, on_update: compared.compare(run.scenario, on_update), self._odds_inputs, TYPING_PAUSE
        )

    def _odds_inputs(self) -> tuple[()] | None:
        scenario = self.store.scenario
        has_odds = scenario.odds and scenario.odds.jobs and 0 < len(scenario.compare) <= _MAX_LISTED
        return () if has_odds and self.is_selected and self.part == "alternatives" else None

    @property
    def part(self) -> str:
        return "releases" if self.chosen_part == "releases" else "alternatives"

    def badge(self) -> Badge | None:
        return Badge(f"{len(listed):,}", "unknown") if (listed := self.store.scenario.compare) else None

    def plotted(self) -> list[ComparisonEntry] | None:
        if self.part != "releases":
            return None
        others = (line.entry for line in self._release_lines() if line.entry and line.colour is not None)
        return [replace(entry, title=f"Argo {entry.title}") for entry in others]

    def context(self) -> Json:
        listed = self.store.scenario.compare
        if self.part == "releases":
            job, lines = self._releases, self._release_lines()
        elif listed:
            job, lines = self.store.comparison, self._alternative_lines(self.store.comparison.value)
        else:
            job, lines = None, []
        return {
            "job": job,
            "lines": lines,
            "unlisted": len(listed[_MAX_LISTED:]),
            "odds": self._odds if self._odds_inputs() is not None else None,
            "wording": wording,
            "decimal": words.decimal,
            "releases": [
                one for one in RELEASES.values() if not alternatives.has_release(self.store.scenario, one.name)
            ],
        }

    def _release_lines(self) -> list[ComparisonRow]:
        comparison, own = self._releases.value, self.store.scenario.argo
        entries = comparison.entries if comparison else ()
        others = [entry.title for entry in entries if own not in entry.releases]
        return [ComparisonRow(entry, others.index(entry.title) if entry.title in others else None) for entry in entries]

    def _alternative_lines(self, comparison: Comparison | None) -> list[ComparisonRow]:
        """The rows for `compare`. The last comparison may predate an added or removed alternative."""
        listed = self.store.scenario.compare
        known: tuple[ComparisonEntry | None, ...] = comparison.entries if comparison else (None,)
        own, *entries = known
        if len(entries) != len(listed):
            by_title = {entry.title: entry for entry in entries if entry}
            entries = [by_title.get(alternative.title) for alternative in listed]
        others = (
            ComparisonRow(entries[place], place % CURVE_COLOURS, one) for place, one in enumerate(listed[:_MAX_LISTED])
        )
        return [ComparisonRow(own), *others]

    def _listed(self, place: int) -> list[Alternative]:
        listed = list(self.store.scenario.compare)
        if place >= len(listed):
            raise ScenarioError("That alternative is gone.")
        return listed

    def _add(self, alternative: Alternative, **changes: Any) -> None:
        listed = self.store.scenario.compare
        if len(listed) >= CURVE_COLOURS:
            raise ScenarioError(f"The plot tells {CURVE_COLOURS} alternatives apart. Remove one first.")
        self.on_part("alternatives")
        self.store.change(compare=(*listed, alternative), **changes)
        self.store.send_command("scroll", id=f"alternative-{len(listed)}")

    def on_keep(self) -> None:
        kept = alternatives.snapshot(self.store.scenario)
        self._add(kept, view=replace(self.store.scenario.view, version=""))
        self.store.toast(f"Kept as {kept.title}. Edit on, and see how the two differ.")

    def on_add_release(self, name: str) -> None:
        if alternatives.has_release(self.store.scenario, name):
            raise ScenarioError(f"Argo {name} is already in the comparison.")
        self._add(alternatives.release(name))

    @scenario_field(fields.TEXT, "view.version")
    def on_name(self, value: str) -> None:
        self.store.change(view=replace(self.store.scenario.view, version=value))

    @scenario_field(fields.TEXT, "compare.{place}.title")
    def on_rename(self, place: int, value: str) -> None:
        listed = self._listed(place)
        listed[place] = replace(listed[place], title=value)
        self.store.change(compare=tuple(listed))

    def on_remove(self, place: int, length: int) -> None:
        """`length` is that of the list that the visitor saw. If it has shrunk since, `place` is out of date."""
        if len(self.store.scenario.compare) < length:
            return
        listed = self._listed(place)
        title = words.shorten(listed.pop(place).title, _MAX_TITLE_LENGTH) or "the alternative"
        self.store.change_with_undo(f"Removed {title}.", compare=tuple(listed))
        self.store.send_command("focus", id=self.name)

    def on_swap(self, place: int) -> None:
        incoming, _ = compare.applied(self.store.scenario, self._listed(place)[place])
        scenario = replace(alternatives.swapped(self.store.scenario, place), failures=incoming.failures)
        outgoing = words.shorten(scenario.compare[place].title, _MAX_TITLE_LENGTH)
        self.store.change_with_undo(f"Swapped. What was in the editor is now {outgoing}.", **vars(scenario))

    def on_release(self, name: str) -> None:
        self.store.change(argo=name)
        self.store.send_command("focus", id=self.name)
