"""Reads of fields that `lastRetry` does not have."""

from collections.abc import Iterator
from typing import NamedTuple

from playground.lint.common import unreplaced_tags, variables
from playground.lint.engine.run_index import RunIndex
from playground.model.document import Place
from playground.model.result import Node


class AbsentField(NamedTuple):
    """A read of a field that `lastRetry` does not have. It gives nil, with no error."""

    name: str
    place: Place
    node: Node


def find(run: RunIndex) -> Iterator[AbsentField]:
    """Those in tags first, then those in retry expressions."""
    for node, use in run.tags:
        if names := variables.absent_last_retry_fields(use.tag, run.release):
            if use.value is None:
                place = unreplaced_tags.field_of(run, node, use)
            else:
                place = next(run.fields_with(node, use.tag), None)
            if place:
                yield from (AbsentField(name, place, node) for name in names)
    for retry in run.strategies:
        if source := retry.strategy.data.get("expression"):
            for name in variables.absent_last_retry_fields("{{=" + source + "}}", run.release):
                yield AbsentField(name, retry.strategy.place("expression"), retry.node)
