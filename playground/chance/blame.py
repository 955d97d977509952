"""Why a run did not succeed, in a form that many runs can share."""

from collections.abc import Sequence
from typing import NamedTuple

from playground.argo.controller.child_call import is_excused
from playground.argo.controller.dag.graph import TaskGraph
from playground.explain import cause, nodes
from playground.model import causes
from playground.model.document import Json
from playground.model.phases import COMPLETED, FAILED_OR_ERROR, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.result import Node, Result
from playground.model.scenario import Outcome

UNDECIDED = ("suspended", "budget", "not-simulated")
"""The endings of runs that could still have succeeded."""

_LEADS_TO_CHILD = (None, ReasonCode.CHILD_FAILED)


class Blame(NamedTuple):
    """What kept a run from succeeding."""

    ending: str  # `failed`, or an `Unfinished.reason`
    template: str = ""
    cause: str = ""  # how its last pod ended: a key of `causes.CAUSES`
    exit_code: int | None = None  # of a plain exit, which many causes can be behind
    fault: ReasonCode | None = None  # why it failed or waits, where its pod is not to blame
    stop: ReasonCode | None = None  # why no retry followed


def of_run(result: Result) -> Blame | None:
    """None for a run that succeeded. Of several steps that failed, the first in the manifest is blamed."""
    if unfinished := result.unfinished:
        node = result.by_name.get(unfinished.node or "")
        fault = unfinished.cause.rule if unfinished.cause else None
        return Blame(unfinished.reason, node.qualified_template if node else "", fault=fault)
    if result.phase == Phase.SUCCEEDED:
        return None
    roots = [node for node in result.children.get(None, ()) if node.phase in FAILED_OR_ERROR]
    if not roots:
        return Blame("failed", fault=result.reason.rule if result.reason else ReasonCode.ERROR)
    return of_node(result, next((node for node in roots if not node.is_hook), roots[-1]))


def of_node(result: Result, node: Node) -> Blame:
    chain = {node.name: node}
    while (child := _failed_child(result, node)) and child.name not in chain:
        node = chain[child.name] = child
    decision = nodes.decision_after(node)
    blame = Blame("failed", node.qualified_template, stop=decision.reason.rule if decision else None)
    if any(each.reason and each.reason.rule == ReasonCode.FAIL_FAST for each in chain.values()):
        blame = blame._replace(stop=ReasonCode.FAIL_FAST)
    if node.reason or not (node.played and node.played.outcome):
        return blame._replace(fault=node.reason.rule if node.reason else ReasonCode.ERROR)
    outcome = node.played.outcome
    return blame._replace(cause=_cause_of(outcome).key, exit_code=outcome.exit_code if outcome.kind == "exit" else None)


def blamed_task(graph: TaskGraph, tasks: Sequence[Json], phases: Sequence[Phase]) -> int | None:
    """The first task whose failure fails its DAG: a target, or a task that only omitted ones part from a target."""
    pending = [index for index in graph.targets if not is_excused(tasks[index], phases[index])]
    seen = set(pending)
    for index in pending:
        if phases[index] not in COMPLETED:
            pending += [each for each in graph.dependencies[index] if each not in seen]
            seen.update(graph.dependencies[index])
    return min((index for index in seen if phases[index] in FAILED_OR_ERROR), default=None)


def tasks_of(result: Result, dag: Node) -> dict[str | None, Node]:
    return {child.step: child for child in result.children.get(dag.name, ()) if not child.is_hook}


def _failed_child(result: Result, node: Node) -> Node | None:
    child = None
    if (node.reason and node.reason.rule) in _LEADS_TO_CHILD:
        if node.type == NodeType.TASK_GROUP:
            child = next((item for item in result.children.get(node.name, ()) if item.phase in FAILED_OR_ERROR), None)
        elif node.type == NodeType.DAG and node.reason and node.place:
            child = _failed_task(result, node, node.place.at("dag").value)
    return child or next(iter(cause.trace(result, node)[1:]), None)


def _failed_task(result: Result, node: Node, dag: Json | None) -> Node | None:
    if not dag or "{{" in dag.get("target", ""):
        return None
    graph, children = TaskGraph(dag), tasks_of(result, node)
    phases = [children[name].phase if name in children else Phase.NONE for name in graph.names]
    index = blamed_task(graph, dag["tasks"], phases)
    return None if index is None else children[graph.names[index]]


def _cause_of(outcome: Outcome) -> causes.Cause:
    if outcome.kind == "exit":
        return causes.CODE_FAILS
    found = causes.causes_of(outcome) or causes.causes_of(Outcome.of(outcome.kind))
    return found[0][0] if found else causes.CODE_FAILS
