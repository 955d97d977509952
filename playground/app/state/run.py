"""One run of a scenario, with everything that the page shows at once."""

from dataclasses import dataclass
from functools import cached_property

from playground.analysis import failure_rules
from playground.analysis.simulation import simulate
from playground.explain import attempts
from playground.explain.attempts import Series
from playground.explain.verdict import Verdict, verdict
from playground.model.errors import ScenarioError
from playground.model.findings import Finding
from playground.model.phases import Phase
from playground.model.records import UnscriptedOutput
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.scenario.evidence import history
from playground.scenario.file import format as scenario_file
from playground.scenario.file.reading import read_scenario
from playground.scenario.outline import Outline, outline
from playground.scenario.prepare import prepare
from playground.support.work import Work


class ScenarioFileInEditor(ScenarioError):
    """The editor holds a valid scenario file. It is not opened unasked, since the visitor may still be typing it."""


@dataclass(frozen=True, eq=False)
class Run:
    """A simulation's result, and what the views derive from it without further runs."""

    scenario: Scenario
    result: Result
    verdict: Verdict
    series: list[Series]
    main_series: Series | None
    outline: Outline
    has_made_up_values: bool  # a stand-in for a parameter or an output may have decided which steps ran
    assumptions: tuple[Finding, ...]  # what the reader added, undid or dropped to make the text run
    unmatched_rules: dict[int, str]  # see `failure_rules.unmatched`
    questions: list[UnscriptedOutput]
    finished_runs: int  # how many Workflows in the manifest have finished, if this is a replay

    @property
    def is_replay(self) -> bool:
        return self.result.replay is not None

    @cached_property
    def sets_no_memory(self) -> bool:
        """Whether there are pods, and none of them has a request or a need for the plot to show."""
        rows = [row for series in self.series for row in series.rows if row.node.pod]
        return bool(rows) and not any(row.request or row.needs for row in rows)


def run_scenario(scenario: Scenario) -> Work[Run]:
    yield "Reading the manifest"
    if file := scenario_file.find(scenario.manifest):
        read_scenario(file)  # reports any mistake in it
        raise ScenarioFileInEditor("It is a scenario file, not a manifest. Use “Open it”, under the editor, to run it.")
    submission = prepare(scenario)
    result = yield from simulate(scenario)
    yield "Explaining the run"
    series = attempts.series(result)
    yield "Explaining the run"
    contents = outline(submission)
    return Run(
        scenario=scenario,
        result=result,
        verdict=verdict(result),
        series=series,
        main_series=_series_in_doubt(result, series) or attempts.main_series(series),
        outline=contents,
        has_made_up_values=bool(submission.made_up_values),
        assumptions=tuple(finding for finding in result.findings if finding.code == "assumed"),
        unmatched_rules=failure_rules.unmatched(scenario, contents, result),
        questions=failure_rules.missing_outputs(result),
        finished_runs=history.count_finished(scenario.manifest) if result.replay else 0,
    )


def _series_in_doubt(result: Result, series: list[Series]) -> Series | None:
    """In an edited replay that succeeds, the attempts whose memory the recording does not vouch for."""
    sites = result.replay.memory if result.replay and result.phase == Phase.SUCCEEDED else ()
    doubted = {site.site for site in sites if site.assumed_enough}
    name = next((node.name for node in result.nodes if node.played and node.site in doubted), None)
    return attempts.series_of(series, result, name) if name else None
