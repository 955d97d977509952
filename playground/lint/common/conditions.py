"""The expressions of a run that can hold a comparison."""

from collections.abc import Iterator
from typing import NamedTuple

from playground.lint.engine.run_index import RunIndex
from playground.model.document import Place
from playground.model.result import Node
from playground.trials import inspection


class Condition(NamedTuple):
    source: str
    place: Place
    node: Node | None


def find(run: RunIndex) -> Iterator[Condition]:
    """Retry expressions, the conditions of hooks, and the expression tags that have a suspicious comparison."""
    for retry in run.strategies:
        if source := retry.strategy.data.get("expression"):
            yield Condition(source, retry.strategy.place("expression"), retry.node)
    for holder in (*run.layers, *(call.place for call in run.calls if "hooks" in call.data)):
        for name, hook in (holder.at("hooks").value or {}).items():
            if source := hook.get("expression"):
                yield Condition(source, holder.at("hooks", name, "expression"), None)
    for node, use in run.tags:
        if inspection.is_expression(use.tag):
            source = inspection.source_of(use.tag)
            facts = inspection.inspect(source, run.release)
            if (facts.mismatches or facts.message_tests) and (place := next(run.fields_with(node, use.tag), None)):
                yield Condition(source, place, node)
