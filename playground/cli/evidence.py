"""The flags that bring measurements into a scenario's `odds`: a CSV of samples, or finished Workflows."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import click

from playground.chance import templates
from playground.cli import source as sources
from playground.disk.folders import BadInput
from playground.model.errors import ScenarioError
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.scenario.evidence import jobs, summary
from playground.scenario.evidence.history import read_history
from playground.scenario.evidence.questions import Ambiguous, Topic
from playground.scenario.evidence.samples import read_samples
from playground.support import words
from playground.support.work import run_to_end

Command = TypeVar("Command", bound=Callable[..., Any])

_OPTIONS = (
    click.option("--samples", metavar="CSV", help="Peak memory and duration of past runs of one template."),
    click.option("--history", metavar="FILE", help="Finished Workflows, from kubectl get wf -o json."),
    click.option("--memory-unit", metavar="UNIT", help="Of bare numbers in the CSV, such as MiB."),
    click.option("--duration-unit", metavar="UNIT", help="Of bare numbers in the CSV, such as s."),
    click.option("--memory-column", metavar="TITLE", help="Where the CSV has several, or another title."),
    click.option("--duration-column", metavar="TITLE", help="Where the CSV has several, or another title."),
    click.option("--decimal-mark", type=click.Choice(".,"), help="Where the CSV's numbers leave it open."),
)


class WithEvidence(NamedTuple):
    scenario: Scenario
    notes: list[str]  # what was read, and what each figure rests on


def options(command: Command) -> Command:
    """Adds the flags to a command, which passes them on to `apply`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def apply(scenario: Scenario, result: Result, template: str | None, flags: Mapping[str, str | None]) -> WithEvidence:
    """`result` is a run of the scenario. The samples win over the history's memory and duration. Raises BadInput."""
    found = WithEvidence(scenario, [])
    if history := flags["history"]:
        found = _with_history(scenario, result, history)
    if samples := flags["samples"]:
        with _reading("--template"):
            template = templates.measured_template(scenario, result, template)
        answers = {topic: answer for topic in Topic if (answer := flags[topic.name.lower()])}
        given = sources.read(samples)
        with _reading(given.name):
            read = read_samples(given.text, template, answers)
        notes = [*found.notes, " ".join([f"{words.code(template)}:", *read.notes])]
        found = WithEvidence(jobs.with_samples(found.scenario, template, read.samples), notes)
    return found


def _with_history(scenario: Scenario, result: Result, argument: str) -> WithEvidence:
    given = sources.read(argument)
    with _reading(given.name):
        history = run_to_end(read_history(given.text))
        scenario, used = jobs.with_history(scenario, history, lambda name: templates.has_pods(result, name))
    return WithEvidence(scenario, list(summary.paragraphs(history, used)))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except Ambiguous as question:
        choices = ", ".join(f"'{choice}'" for choice in question.choices)
        raise BadInput(f"{question.message} Give --{question.topic} one of {choices}.", name, question.line) from None
    except ScenarioError as error:
        raise BadInput(error.message, name, error.line) from None
