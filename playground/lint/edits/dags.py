"""Fixes in a DAG template that several rules offer."""

from collections.abc import Iterator

from playground.lint.edits.changes import FixProposal, Put
from playground.model.document import Place
from playground.scenario.outline import each


def target_every_task(template: Place) -> Iterator[FixProposal]:
    """A target that fails without `continueOn` fails the DAG, whatever comes after it."""
    if template.at("dag", "target").value is None:
        names = " ".join(task.value["name"] for task in each(template.at("dag", "tasks")))
        yield FixProposal("Make every task a target", [Put(template.at("dag", "target"), names)])
