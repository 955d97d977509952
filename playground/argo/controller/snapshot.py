"""The immutable records of a result, made from the state of a run."""

from collections.abc import Mapping

from playground.argo.controller.state.live_pods import LivePod
from playground.argo.controller.state.nodes import LiveNode, NodeOutputs
from playground.argo.controller.state.run_state import RunState
from playground.argo.controller.state.table import NodeTable
from playground.model.phases import NodeType
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.model.result import Node
from playground.model.timeline import PodRun
from playground.support import words
from playground.support.work import Work

_NO_OUTPUTS = NodeOutputs()
_PASS_TAGS_DOWN = (NodeType.RETRY, NodeType.STEPS, NodeType.DAG)
"""What these leave as text is still to be replaced further down."""


def pod_runs(state: RunState) -> dict[LivePod, PodRun]:
    return {
        pod: PodRun(
            node=pod.node.name,
            round=pod.round,
            pod=pod.spec,
            played=pod.plan.played,
            host=pod.plan.host,
            created_at=pod.created_at,
            scheduled_at=pod.scheduled_at,
            finished_at=pod.end_time(state.table.now),
            stopped=pod.stopped,
            replaced=pod.replaced,
        )
        for pod in state.pods.history
        if pod.spec
    }


def nodes(state: RunState, runs: Mapping[LivePod, PodRun], stalls: Mapping[LiveNode, Reason]) -> Work[tuple[Node, ...]]:
    runs_of: dict[LiveNode, list[PodRun]] = {}
    for pod, run in runs.items():
        runs_of.setdefault(pod.node, []).append(run)
    made = []
    for node in _parents_first(state.table) if state.round.number else state.table.nodes:
        made.append(_node(state.table, node, tuple(runs_of.get(node, ())), stalls.get(node)))
        if len(made) % 1000 == 0:
            yield state.progress
    return tuple(made)


def _parents_first(table: NodeTable) -> list[LiveNode]:
    """The nodes after an `argo retry`, each behind its parent.

    On 3.5 a node can outlive its parent, which is then created again later or not at all. In that case it is drawn
    under the nearest ancestor that exists.
    """
    by_name = {node.name: node for node in table.nodes}
    for node in table.nodes:
        while node.parent and node.parent.name not in by_name:
            node.parent = node.parent.parent
    ordered: dict[LiveNode, None] = {}
    for node in table.nodes:
        chain = [node]
        while (parent := chain[-1].parent) and by_name[parent.name] not in ordered:
            chain.append(by_name[parent.name])
        ordered.update(dict.fromkeys(reversed(chain)))
    return list(ordered)


def held_reason(state: RunState) -> Reason | None:
    """Why a workflow ended later than it first tried to."""
    if state.round.held_since is None or not (wait := state.table.now - state.round.held_since):
        return None
    text = f"The workflow ended {words.duration(wait)} after its last step: Argo waits until every pod has reported."
    return Reason(ReasonCode.TASK_RESULTS, text, details=Details(wait=wait))


def _node(table: NodeTable, node: LiveNode, runs: tuple[PodRun, ...], wait: Reason | None) -> Node:
    outputs = node.outputs or _NO_OUTPUTS
    parameters, tags = outputs.parameters, tuple(node.record.tags.values())
    if node.type in _PASS_TAGS_DOWN:
        tags = tuple([use for use in tags if use.value is not None])
    return Node(
        name=node.name,
        id=table.id_of(node),
        display_name=node.display_name,
        type=node.type,
        phase=node.phase,
        message=node.message,
        exit_code=outputs.exit_code,
        started_at=node.started_at,
        finished_at=node.finished_at,
        inputs=node.inputs,
        outputs={name: value for name, (value, _) in parameters.items() if value is not None},
        result=outputs.result,
        pod=node.pods.first,
        parent=node.parent.name if node.parent else None,
        is_hook=node.call.is_hook,
        template=node.template,
        step=node.call.step,
        item=node.call.item,
        site=node.call.site,
        place=node.record.place,
        call_place=node.call.place,
        played=node.record.played,
        strategy=node.record.strategy,
        attempt=node.record.attempt,
        reason=node.record.reason or wait,
        tags=tags,
        patches=node.record.patches,
        variables=node.record.variables,
        resolution=node.record.resolution,
        host=node.pods.host,
        pod_restarts=node.pods.restarts,
        pod_runs=runs,
        waits=node.record.waits,
        refusal=node.record.refusal,
    )
