"""Comparisons: the same failures, run against other manifests, settings or releases."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from playground.analysis import divergence, renames
from playground.analysis.simulation import simulate
from playground.explain import attempts
from playground.explain.attempts import Series
from playground.explain.summary import Summary, summarise
from playground.explain.verdict import Verdict, verdict
from playground.model.errors import ScenarioError
from playground.model.phases import Phase
from playground.model.reading import FieldOfOtherRelease
from playground.model.releases import RELEASES
from playground.model.result import Result
from playground.model.scenario import Alternative, FailureRule, Scenario
from playground.scenario.file.format import with_alternative
from playground.scenario.outline import outline
from playground.scenario.prepare import prepare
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
    absent_fields: tuple[str, ...]  # those in the manifest that this run's release does not have

    @property
    def is_guess(self) -> bool:
        """Whether it is a replay whose recording does not settle its phase."""
        return self.result.replay is not None and not self.result.replay.is_certain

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
    caveat: str = ""  # how its failures or its fields are not those of that entry
    releases: tuple[str, ...] = ()  # the releases that agree on this run, in `across_releases`


@dataclass(frozen=True)
class Comparison:
    headline: str
    entries: tuple[ComparisonEntry, ...]


def compare(scenario: Scenario, alternatives: Sequence[Alternative] | None = None) -> Work[Comparison]:
    """The scenario itself, then each alternative: by default those of its `compare`."""
    base = yield from _entry("As written", scenario, None)
    entries, is_fair = [base], True
    for number, alternative in enumerate(scenario.compare if alternatives is None else alternatives, 1):
        title = alternative.title or (f"Argo {alternative.argo}" if alternative.argo else f"Alternative {number}")
        other, renamed = applied(scenario, alternative)
        entry = yield from _entry(title, other, base)
        if base.run and entry.run:
            difference = divergence.first_difference(base.run.result, entry.run.result)
            unshared = _unshared_failures(base, entry)
            is_fair &= not unshared
            caveats = [f"{words.code(new)} gets the failures of {words.code(old)}." for old, new in renamed.items()]
            caveat = " ".join(filter(None, (*caveats, unshared, _absent_fields(base.run, entry.run))))
            entry = replace(entry, difference=difference or "The same pods, at the same times.", caveat=caveat)
        entries.append(entry)
    succeeded = sum(1 for entry in entries if entry.run and entry.run.result.phase == Phase.SUCCEEDED)
    runs = sum(1 for entry in entries if entry.run)
    share = {runs: "every run succeeds", 0: "no run succeeds"}.get(succeeded)
    share = share or f"{succeeded} of the {runs} runs {'succeeds' if succeeded == 1 else 'succeed'}"
    if any(entry.run.is_guess for entry in entries if entry.run):
        share += ", if what the replay assumes holds"
    headline = f"Against the same failures, {share}." if is_fair else "The runs do not all get the same failures."
    return Comparison(headline, tuple(entries))


def applied(scenario: Scenario, alternative: Alternative) -> tuple[Scenario, dict[str, str]]:
    """The scenario of an alternative, whose failures follow renamed templates and steps, and those names."""
    other = with_alternative(scenario, alternative)
    try:
        carried = renames.carry_over(scenario.failures, prepare(scenario), prepare(other))
    except ScenarioError:
        return other, {}
    return replace(other, failures=carried.failures), carried.renamed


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
    for _, group in groupby(per_release, _behaviour):
        agreeing = list(group)
        names = tuple(entry.title for entry in agreeing)
        entry = own if scenario.argo in names else agreeing[0]
        change = _upgrade_difference(entries[-1], entry) if entries else ""
        caveat = _absent_fields(entries[-1].run if entries else None, entry.run)
        if entries:
            changes.append(f"from {entries[-1].releases[-1]} to {names[0]}{_outcome_change(entries[-1], entry)}")
        entries.append(
            replace(entry, title=words.listing(names, len(names)), releases=names, difference=change, caveat=caveat)
        )
    if changes:
        return Comparison(f"The run changes on an upgrade {words.listing(changes, len(changes))}.", tuple(entries))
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
    absent = {
        fact.key for fact in prepare(scenario).facts if isinstance(fact, FieldOfOtherRelease) and not fact.is_null
    }
    curve = curve or attempts.main_series(all_series)
    run = ComparedRun(result, outcome, verdict(result), summarise(result), curve, all_series, tuple(sorted(absent)))
    return ComparisonEntry(title, scenario, run)


def _behaviour(entry: ComparisonEntry) -> Hashable:
    return (divergence.behaviour(entry.run.result), entry.run.absent_fields) if entry.run else entry.error


def _unshared_failures(base: ComparisonEntry, other: ComparisonEntry) -> str:
    """A sentence on the rules that fail pods in one run and select nothing in the other."""
    sentences = []
    for hit, missed, ending in (
        (base, other, "match no pod in this run"),
        (other, base, "match a pod in this run, but none in the first"),
    ):
        rules = [hit.scenario.failures[index] for index in sorted(_failing_rules(hit) & _idle_rules(missed))]
        if names := [words.code(name) for name in dict.fromkeys(map(_target, rules))]:
            sentences.append(f"The failures scripted for {words.listing(names)} {ending}.")
    return " ".join(sentences)


def _failing_rules(entry: ComparisonEntry) -> set[int]:
    played = [run.played for run in entry.run.result.pod_runs] if entry.run else []
    return {one.rule for one in played if one.rule is not None and one.outcome and one.outcome.kind != "success"}


def _idle_rules(entry: ComparisonEntry) -> set[int]:
    """The rules that no pod followed, other than for the run having ended before it got that far."""
    assert entry.run
    templates = outline(prepare(entry.scenario)).templates
    names = {None, *(name for one in templates for name in (one.name, one.name.rpartition("/")[2]))}
    steps = {None, *(step for one in templates for step in one.steps)}
    followed = {node.played.rule for node in entry.run.result.nodes if node.played}
    is_whole = entry.run.result.phase == Phase.SUCCEEDED
    return {
        index
        for index, rule in enumerate(entry.scenario.failures)
        if index not in followed and (is_whole or rule.template not in names or rule.step not in steps)
    }


def _target(rule: FailureRule) -> str:
    return rule.site or rule.step or rule.template or "any pod"


def _newly_absent(before: ComparedRun | None, after: ComparedRun | None) -> list[str]:
    known = before.absent_fields if before else ()
    return [words.code(key) for key in after.absent_fields if key not in known] if after else []


def _absent_fields(before: ComparedRun | None, after: ComparedRun | None) -> str:
    if not (after and (names := _newly_absent(before, after))):
        return ""
    return (
        f"Argo {after.result.argo} does not have {words.listing(names, len(names))} there, "
        f"so it ignores {'that field' if len(names) == 1 else 'those fields'} or refuses the manifest."
    )


def _matching_series(reference: Series, among: Sequence[Series]) -> Series | None:
    """The series of the same step as `reference`, or else of the same template."""
    same_template = [one for one in among if one.template == reference.template]
    return attempts.main_series([one for one in same_template if reference.key in one.members] or same_template)


def _outcome_change(older: ComparisonEntry, newer: ComparisonEntry) -> str:
    before, after = (entry.run.outcome if entry.run else "Cannot be read" for entry in (older, newer))
    changes = [f"{before} → {after}"] * (before != after)
    for verb, names in ("drops", _newly_absent(older.run, newer.run)), ("adds", _newly_absent(newer.run, older.run)):
        changes += [f"{verb} {words.listing(names)}"] * bool(names and older.run and newer.run)
    return f" ({'; '.join(changes)})" if changes else ""


def _upgrade_difference(older: ComparisonEntry, newer: ComparisonEntry) -> str:
    if newer.run is None:
        return ""
    if older.run is None:
        return "The manifest can be read from this release on."
    pair = older.run.result, newer.run.result
    if divergence.behaviour(pair[0]) == divergence.behaviour(pair[1]):
        return ""
    return divergence.first_difference(*pair) or divergence.first_node_difference(*pair)


def _message_change(entries: Sequence[ComparisonEntry]) -> str:
    for older, newer in pairwise(entries):
        if older.run and newer.run and (change := divergence.first_rewording(older.run.result, newer.run.result)):
            return f" Only messages differ: on {newer.title}, {change}."
    return ""
