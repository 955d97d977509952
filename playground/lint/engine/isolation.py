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

_DROPPED_SPEC_FIELDS = ("onExit", "hooks", "suspend")


class IsolatedTemplate(NamedTuple):
    """A pod template that is to be run alone."""

    template: Json
    is_reached: bool  # by the scenario's own run
    inputs: Mapping[str, str]  # as the run gave them; the others get placeholders
    success: Outcome  # with the scripted duration

    @property
    def name(self) -> str:
        return str(self.template["name"])

    def as_entrypoint(self, submission: Submission) -> Submission:
        """The submission with this template for its entrypoint."""
        place = spec_of(submission.main)
        spec = {key: value for key, value in (place.value or {}).items() if key not in _DROPPED_SPEC_FIELDS}
        declared, given = self.template.get("inputs", {}), spec.get("arguments", {}).get("parameters", [])
        known = {*(parameter.get("name") for parameter in given), *self.inputs}
        lacking = [one for one in declared.get("parameters", ()) if one.keys().isdisjoint(("value", "default"))]
        spec["entrypoint"] = self.name
        spec["arguments"] = {
            "parameters": given + [{"name": one["name"], "value": "1"} for one in lacking if one["name"] not in known],
            "artifacts": [{"name": one["name"], "raw": {"data": "1"}} for one in declared.get("artifacts", ())],
        }
        main = replace(submission.main, data=_with_value(submission.main.data, place.path, spec))
        return replace(
            submission,
            scenario=replace(submission.scenario, parameters={**submission.scenario.parameters, **self.inputs}),
            main=main,
            documents=tuple(main if one is submission.main else one for one in submission.documents),
        )


def candidates(run: RunIndex) -> Iterator[IsolatedTemplate]:
    """The workflow's own templates that are retried, or that have a strategy and were not run."""
    first: dict[str, Node] = {}
    for work in filter(trials.is_work, run.result.nodes):
        first.setdefault(work.template, work)
    for place in (place for layer in run.layers for place in each(layer.at("templates"))):
        template, node = place.value, first.get(place.value.get("name"))
        if node and node.attempt and node.place == place:
            inputs = {} if run.placeholders.reach(node, place) else nodes.call_of(run.result, node).inputs
            outcome = (node.played and node.played.outcome) or SUCCESS
            yield IsolatedTemplate(template, True, inputs, Outcome.of("success", outcome.duration))
        elif not node and "retryStrategy" in template and template_type(template) in LEAF_TYPES:
            yield IsolatedTemplate(template, False, {}, SUCCESS)


def _with_value(data: Any, path: Path, value: Json) -> Any:
    return {**data, path[0]: _with_value(data.get(path[0], {}), path[1:], value)} if path else value
