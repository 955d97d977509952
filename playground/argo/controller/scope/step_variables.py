"""The variables that a finished step or task exports (`buildLocalScope`, `processAggregateNodeOutputs`)."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from playground.argo.controller.scope.items import compact
from playground.argo.controller.scope.workflow_variables import timestamp
from playground.argo.controller.state.links import reporting_node
from playground.argo.controller.state.nodes import LiveNode, NodeOutputs
from playground.argo.controller.state.run_state import RunState
from playground.lang.go import json as go_json
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.phases import Phase
from playground.model.records import UnscriptedOutput


@dataclass(slots=True, eq=False, repr=False)
class StepVariables:
    """Variables by their full names. A value of None is the output of a skipped step that has no default."""

    parameters: dict[str, str | None] = field(default_factory=dict)
    artifacts: dict[str, Json] = field(default_factory=dict)
    unscripted: dict[str, UnscriptedOutput] = field(default_factory=dict)

    def update(self, other: "StepVariables") -> None:
        self.parameters.update(other.parameters)
        self.artifacts.update(other.artifacts)
        self.unscripted.update(other.unscripted)

    def add_node(self, state: RunState, prefix: str, node: LiveNode) -> None:
        node = reporting_node(node, state.table)
        self.parameters[f"{prefix}.id"] = state.table.id_of(node)
        self.parameters[f"{prefix}.status"] = node.phase.value
        for name, time in (("startedAt", node.started_at), ("finishedAt", node.finished_at)):
            if time is not None:
                self.parameters[f"{prefix}.{name}"] = timestamp(time)
        if node.pods.first:
            self.parameters[f"{prefix}.hostNodeName"] = node.pods.host or "node"
        if node.pods.ip:
            self.parameters[f"{prefix}.ip"] = node.pods.ip
        if outputs := node.outputs:
            for name, value in (("outputs.result", outputs.result), ("exitCode", outputs.exit_code)):
                if value is not None:
                    self.parameters[f"{prefix}.{name}"] = value
            self.add_outputs(prefix, outputs)

    def add_outputs(self, prefix: str, outputs: NodeOutputs, empty: str | None = None) -> None:
        for name, parameter in outputs.parameters.items():
            if (value := empty if parameter.value is None else parameter.value) is not None:
                self.parameters[f"{prefix}.outputs.parameters.{name}"] = value
        self.artifacts.update({f"{prefix}.outputs.artifacts.{name}": each for name, each in outputs.artifacts.items()})
        self._add_unscripted(prefix, outputs)

    def add_skipped(self, prefix: str, template: Json, with_artifacts: bool) -> None:
        """`addSkippedNodeOutputsToScope`."""
        declared = template.get("outputs", {})
        for parameter in declared.get("parameters", ()):
            self.parameters[f"{prefix}.outputs.parameters.{parameter['name']}"] = parameter.get("valueFrom", {}).get(
                "default"
            )
        for artifact in declared.get("artifacts", ()) if with_artifacts else ():
            self.artifacts[f"{prefix}.outputs.artifacts.{artifact['name']}"] = {}
        if "result" in declared:
            self.parameters[f"{prefix}.outputs.result"] = None

    def add_loop(self, prefix: str, items: Iterable[LiveNode]) -> None:
        """Only the items that succeeded count. Raises Go's parse error for a result that is not JSON."""
        results, rows = [], []
        for outputs in (node.outputs for node in items if node.phase == Phase.SUCCEEDED and node.outputs):
            self._add_unscripted(prefix, outputs)
            if outputs.parameters:
                rows.append({name: parameter.value or "" for name, parameter in outputs.parameters.items()})
            if outputs.result is not None:
                results.append(_as_json(prefix, outputs.result))
        self.parameters[f"{prefix}.outputs.result"] = f"[{','.join(results)}]"
        self.parameters[f"{prefix}.outputs.parameters"] = go_json.marshal(rows)
        for name in {name: None for row in rows for name in row}:
            self.parameters[f"{prefix}.outputs.parameters.{name}"] = _column([row[name] for row in rows if name in row])

    def _add_unscripted(self, prefix: str, outputs: NodeOutputs) -> None:
        for name, output in outputs.unscripted.items():
            self.unscripted[f"{prefix}.outputs.{'result' if name is None else f'parameters.{name}'}"] = output


def _as_json(prefix: str, result: str) -> str:
    try:
        go_json.check(result)
    except ArgoError as error:
        cause = f"each result in the loop `{prefix}` must be JSON, and one is `{result[:80] or ' '}`"
        raise ArgoError(error.message, cause) from None
    return compact(result)


def _column(values: list[str]) -> str:
    """A list of strings, or of parsed values if all of them are JSON lists or maps."""
    try:
        if all(value.lstrip()[:1] in ("[", "{") for value in values):
            return go_json.marshal([go_json.unmarshal(value) for value in values])
    except ArgoError:
        pass
    return go_json.marshal(values)
