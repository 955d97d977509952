"""Running one template as the entrypoint: where the workflow is too large for trials, or its run never gets there."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from playground.argo.templates import LEAF_TYPES, template_type
from playground.explain import nodes
from playground.lint.engine.run_index import RunIndex
from playground.model.document import Json, Path
from playground.model.result import Node
from playground.model.scenario import SUCCESS, Outcome
from playground.model.submission import Submission
from playground.scenario.outline import each, spec_of
from playground.trials import setup as trials

_AROUND_THE_ENTRYPOINT = ("onExit", "hooks", "suspend")


class Solo(NamedTuple):
    template: Json
    is_reached: bool
    inputs: Mapping[str, str]  # as the run gave them; for the others, stand-ins are made
    success: Outcome

    @property
    def name(self) -> str:
        return str(self.template["name"])

    def of(self, submission: Submission) -> Submission:
        """The submission with this template for its entrypoint."""
        place = spec_of(submission.main)
        spec = {key: value for key, value in (place.value or {}).items() if key not in _AROUND_THE_ENTRYPOINT}
        declared, given = self.template.get("inputs", {}), spec.get("arguments", {}).get("parameters", [])
        known = {*(parameter.get("name") for parameter in given), *self.inputs}
        lacking = [one for one in declared.get("parameters", ()) if one.keys().isdisjoint(("value", "default"))]
        spec["entrypoint"] = self.name
        spec["arguments"] = {
            "parameters": given + [{"name": one["name"], "value": "1"} for one in lacking if one["name"] not in known],
            "artifacts": [{"name": one["name"], "raw": {"data": "1"}} for one in declared.get("artifacts", ())],
        }
        main = replace(submission.main, data=_with(submission.main.data, place.path, spec))
        return replace(
            submission,
            scenario=replace(submission.scenario, parameters={**submission.scenario.parameters, **self.inputs}),
            main=main,
            documents=tuple(main if one is submission.main else one for one in submission.documents),
        )


def solos(evidence: RunIndex) -> Iterator[Solo]:
    """The workflow's own templates that are retried, or that have a strategy and were not run."""
    first: dict[str, Node] = {}
    for work in filter(trials.is_work, evidence.result.nodes):
        first.setdefault(work.template, work)
    for place in (place for layer in evidence.layers for place in each(layer.at("templates"))):
        template, node = place.value, first.get(place.value.get("name"))
        if node and node.attempt and node.place == place:
            inputs = {} if evidence.guesses.reach(node, place) else nodes.call_of(evidence.result, node).inputs
            outcome = (node.played and node.played.outcome) or SUCCESS
            yield Solo(template, True, inputs, Outcome.of("success", outcome.duration))
        elif not node and "retryStrategy" in template and template_type(template) in LEAF_TYPES:
            yield Solo(template, False, {}, SUCCESS)


def _with(data: Any, path: Path, value: Json) -> Any:
    return {**data, path[0]: _with(data.get(path[0], {}), path[1:], value)} if path else value
