"""The `odds` command: drawing a scenario's runs on all cores, with those of its alternatives."""

import time
from collections.abc import Callable, Mapping
from functools import partial

from playground.chance import ladder, templates
from playground.chance.estimate import Estimate
from playground.chance.ladder import Ladder
from playground.chance.sampler import Sampler
from playground.chance.tally import Tally
from playground.cli import evidence, odds_report, terminal, workers
from playground.cli.source import SourceText
from playground.disk.folders import BadInput
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.scenario.file.format import with_alternative
from playground.support import words
from playground.support.work import run_to_end

_ALONE = 0.5  # seconds of drawing before other processes are thought of
_WORTH_A_PROCESS = 1.0  # seconds; each has to learn the workflow anew
_TASK = 0.25  # seconds
_MOST_LADDERS = 3


def show(
    source: SourceText,
    scenario: Scenario,
    runs: int | None,
    template: str | None,
    evidence_flags: Mapping[str, str | None],
    processes: int,
    as_json: bool,
) -> None:
    """Raises BadInput."""
    scenario, read = with_evidence(source, scenario, template, evidence_flags)
    sampler, runs = start(source, scenario, runs)
    ladders = _ladders(sampler, template)
    estimate = draw(sampler, runs, processes)
    alternatives: list[tuple[str, Estimate | ScenarioError]] = []
    for number, alternative in enumerate(scenario.compare, 1):
        title = alternative.title or (f"Argo {alternative.argo}" if alternative.argo else f"Alternative {number}")
        try:
            other = run_to_end(Sampler.start(with_alternative(scenario, alternative)))
            alternatives.append((title, draw(other, other.checked_runs(runs), processes, words.shorten(title, 30))))
        except ScenarioError as error:
            alternatives.append((title, error))
    if as_json:
        terminal.show_json(
            odds_report.to_data(estimate, ladders, alternatives) | {"evidence": [*map(words.plain, read)]}
        )
    else:
        terminal.show(odds_report.lines(estimate, ladders, alternatives, read))


def with_evidence(
    source: SourceText, scenario: Scenario, template: str | None, flags: Mapping[str, str | None]
) -> evidence.WithEvidence:
    """The scenario with what `--samples` and `--history` give. Raises BadInput."""
    if not (flags["samples"] or flags["history"]):
        return evidence.WithEvidence(scenario, [])
    result = start(source, scenario, 1)[0].without_failures
    if why := templates.why_no_pods(result):
        raise source.bad_input(ScenarioError(why, result.reason and result.reason.location), scenario)
    return evidence.apply(scenario, result, template, flags)


def start(source: SourceText, scenario: Scenario, runs: int | None) -> tuple[Sampler, int]:
    """The scenario's sampler, and how many runs to draw. Raises BadInput."""
    try:
        sampler = run_to_end(Sampler.start(scenario))
    except ScenarioError as error:
        raise source.bad_input(error, scenario) from None
    try:
        return sampler, sampler.checked_runs(runs)
    except ScenarioError as error:
        line = None if runs else source.line_of("odds", "runs")
        raise BadInput(f"{error.message} Ask for fewer with --runs.", source.name, line) from None


def draw(sampler: Sampler, runs: int, processes: int, label: str = "Drawing runs") -> Estimate:
    return run_to_end(sampler.estimate(tally_of(sampler, runs, processes, label)))


def tally_of(sampler: Sampler, runs: int, processes: int, label: str) -> Tally:
    """The first runs are drawn here, and show how long the others will take. The answer does not depend on that."""
    tally, started = Tally(), time.monotonic()
    while tally.runs < runs and time.monotonic() - started < _ALONE:
        tally.merge(run_to_end(sampler.draw(range(tally.runs, min(tally.runs + 1 + tally.runs // 4, runs)))))
    if tally.runs < runs:
        per_second = tally.runs / (time.monotonic() - started)
        size = max(int(per_second * _TASK), 1)
        tasks = [range(first, min(first + size, runs)) for first in range(tally.runs, runs, size)]
        processes = min(processes, len(tasks), int((runs - tally.runs) / per_second / _WORTH_A_PROCESS))
        begin = partial(_start_drawing, sampler.scenario) if processes > 1 else partial(_drawing, sampler)
        for part in workers.do_all(begin, tasks, processes, label, len, tally.runs):
            tally.merge(part)
    return tally


def _start_drawing(scenario: Scenario) -> Callable[[range], Tally]:
    return _drawing(run_to_end(Sampler.start(scenario)))


def _drawing(sampler: Sampler) -> Callable[[range], Tally]:
    return lambda runs: run_to_end(sampler.draw(runs))


def _ladders(sampler: Sampler, template: str | None) -> list[Ladder]:
    sites = [(name, site) for (name, _), site in ladder.sites_with_needs(sampler).items()]
    if template is not None:
        try:
            templates.measured_template(sampler.scenario, sampler.without_failures, template)
        except ScenarioError as error:
            raise BadInput(error.message, "--template") from None
        sites = [(name, site) for name, site in sites if template in (site.template, site.template.rpartition("/")[2])]
    return [run_to_end(ladder.ladder(sampler, name, site)) for name, site in sites[:_MOST_LADDERS]]
