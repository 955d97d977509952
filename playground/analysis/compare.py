"""Comparisons: the same failures, run against other manifests, settings or releases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from playground.analysis import divergence
from playground.analysis.simulation import simulate
from playground.explain import attempts
from playground.explain.attempts import Series
from playground.explain.summary import Summary, summarise
from playground.explain.verdict import Verdict, verdict
from playground.model.errors import ScenarioError
from playground.model.phases import Phase
from playground.model.releases import RELEASES
from playground.model.result import Result
from playground.model.scenario import Alternative, Scenario
from playground.scenario.file.format import with_alternative
from playground.support import words
from playground.support.work import Work

_UNFINISHED = {
    "hangs": "Never ends",
    "endless": "Never ends",
    "suspended": "Suspended",
    "budget": "No verdict",
    "not-simulated": "No verdict",
}


@dataclass(frozen=True)
class ComparedRun:
    """The result of one entry, with what the comparison shows of it."""

    result: Result
    outcome: str  # a word or two: the phase, `Never ends`, `Suspended` or `No verdict`
    verdict: Verdict
    summary: Summary
    curve: Series | None  # the attempts to plot: of the first entry's main template, where this run has it too
    series: Sequence[Series]

    def curve_beside(self, reference: Series, is_main: bool) -> Series | None:
        """This run's attempts of the same step, if they set memory. For the main step, its own main series will do."""
        curve = _matching_series(reference, self.series) or (self.curve if is_main else None)
        return curve if curve and any(row.request for row in curve.rows) else None


@dataclass(frozen=True)
class ComparisonEntry:
    """One row of a comparison: the scenario itself, an alternative, or a span of releases."""

    title: str
    scenario: Scenario
    run: ComparedRun | None  # None if the alternative cannot be read
    error: str = ""  # why not
    difference: str = ""  # its first difference from the first entry or, among releases, from the previous one
    releases: tuple[str, ...] = ()  # the releases that agree on this run, in `across_releases`


@dataclass(frozen=True)
class Comparison:
    headline: str
    entries: tuple[ComparisonEntry, ...]


def compare(scenario: Scenario, alternatives: Sequence[Alternative] | None = None) -> Work[Comparison]:
    """The scenario itself, then each alternative: by default those of its `compare`."""
    base = yield from _entry("As written", scenario, None)
    entries = [base]
    for number, alternative in enumerate(scenario.compare if alternatives is None else alternatives, 1):
        title = alternative.title or (f"Argo {alternative.argo}" if alternative.argo else f"Alternative {number}")
        entry = yield from _entry(title, with_alternative(scenario, alternative), base)
        if base.run and entry.run:
            difference = divergence.first_difference(base.run.result, entry.run.result)
            entry = replace(entry, difference=difference or "The same pods, at the same times.")
        entries.append(entry)
    succeeded = sum(1 for entry in entries if entry.run and entry.run.result.phase == Phase.SUCCEEDED)
    runs = sum(1 for entry in entries if entry.run)
    share = {runs: "every run succeeds", 0: "no run succeeds"}.get(succeeded)
    share = share or f"{succeeded} of the {runs} runs {'succeeds' if succeeded == 1 else 'succeed'}"
    return Comparison(f"Against the same failures, {share}.", tuple(entries))


def across_releases(scenario: Scenario) -> Work[Comparison]:
    """One entry for each span of releases that agree, oldest first. `proposal` takes part if the scenario is on it."""
    own = yield from _entry(scenario.argo, scenario, None)
    per_release = []
    for name, release in RELEASES.items():
        if name == scenario.argo:
            per_release.append(own)
        elif release.released:
            per_release.append((yield from _entry(name, replace(scenario, argo=name), own)))

    entries: list[ComparisonEntry] = []
    changes = []
    for _, group in groupby(per_release, lambda one: divergence.behaviour(one.run.result) if one.run else one.error):
        agreeing = list(group)
        names = tuple(entry.title for entry in agreeing)
        entry = own if scenario.argo in names else agreeing[0]
        change = _upgrade_difference(entries[-1], entry) if entries else ""
        if entries:
            changes.append(f"from {entries[-1].releases[-1]} to {names[0]}{_outcome_change(entries[-1], entry)}")
        entries.append(replace(entry, title=words.listing(names), releases=names, difference=change))
    if changes:
        return Comparison(f"The run changes on an upgrade {words.listing(changes)}.", tuple(entries))
    return Comparison(
        f"All {len(per_release)} releases run it the same way.{_message_change(per_release)}", tuple(entries)
    )


def _entry(title: str, scenario: Scenario, base: ComparisonEntry | None) -> Work[ComparisonEntry]:
    yield f"Running {title}"
    try:
        result = yield from simulate(scenario)
    except ScenarioError as error:
        return ComparisonEntry(title, scenario, None, error=words.sentence(str(error)))
    all_series = attempts.series(result)
    curve = _matching_series(base.run.curve, all_series) if base and base.run and base.run.curve else None
    outcome = _UNFINISHED[result.unfinished.reason] if result.unfinished else result.phase
    run = ComparedRun(
        result, outcome, verdict(result), summarise(result), curve or attempts.main_series(all_series), all_series
    )
    return ComparisonEntry(title, scenario, run)


def _matching_series(reference: Series, among: Sequence[Series]) -> Series | None:
    """The series of the same step as `reference`, or else of the same template."""
    same_template = [one for one in among if one.template == reference.template]
    return attempts.main_series([one for one in same_template if reference.key in one.members] or same_template)


def _outcome_change(older: ComparisonEntry, newer: ComparisonEntry) -> str:
    before, after = (entry.run.outcome if entry.run else "Cannot be read" for entry in (older, newer))
    return "" if before == after else f" ({before} → {after})"


def _upgrade_difference(older: ComparisonEntry, newer: ComparisonEntry) -> str:
    if newer.run is None:
        return ""
    if older.run is None:
        return "The manifest can be read from this release on."
    pair = older.run.result, newer.run.result
    return divergence.first_difference(*pair) or divergence.first_node_difference(*pair)


def _message_change(entries: Sequence[ComparisonEntry]) -> str:
    for older, newer in pairwise(entries):
        if older.run and newer.run and (change := divergence.first_rewording(older.run.result, newer.run.result)):
            return f" Only messages differ: on {newer.title}, {change}."
    return ""
