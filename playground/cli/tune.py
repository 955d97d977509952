"""The `tune` command."""

from collections.abc import Mapping
from typing import NamedTuple

from playground.chance import templates
from playground.chance.sampler import Sampler
from playground.chance.tally import Tally
from playground.cli import odds, terminal, tune_report
from playground.cli.source import SourceText
from playground.disk.folders import BadInput
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.scenario.file.odds import read_share
from playground.support.work import run_to_end
from playground.support.yaml.tree import YamlNode
from playground.tuning.tuner import Tuner


class Request(NamedTuple):
    success: float
    attempts: int
    template: str | None
    runs: int | None
    evidence_flags: Mapping[str, str | None]


def aim(text: str) -> float:
    """The share that `--success` gives. Raises ScenarioError."""
    return read_share(YamlNode(text), "--success")


def show(source: SourceText, scenario: Scenario, request: Request, processes: int, as_json: bool) -> None:
    """Raises BadInput."""

    def draw(sampler: Sampler, runs: int, label: str) -> Tally:
        return odds.tally_of(sampler, runs, processes, label)

    given, template = scenario, request.template
    scenario, read = odds.with_evidence(source, given, template, request.evidence_flags)
    sampler, runs = odds.start(source, scenario, request.runs)
    if request.evidence_flags["samples"]:
        template = templates.measured_template(given, sampler.without_failures, template)
    if not (scenario.odds and scenario.odds.jobs):
        raise BadInput(
            "Tuning needs to know the jobs. Give --samples, --history, or a scenario with `odds`.", source.name
        )
    try:
        tuner = run_to_end(Tuner.start(scenario, template, request.attempts, runs, draw))
        tuning = run_to_end(tuner.propose(request.success))
        curve = run_to_end(tuner.curve())
    except ScenarioError as error:
        raise source.bad_input(error, scenario) from None
    if as_json:
        terminal.show_json(tune_report.to_data(tuning, curve, read))
    else:
        tune_report.show(tuning, curve, tuner.is_priced, read)
