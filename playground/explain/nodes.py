"""Helpers to navigate and name the nodes of a result."""

from collections.abc import Iterator, Sequence

from playground.model.phases import ACTIVE, NodeType
from playground.model.records import Decision, Pod
from playground.model.result import Node, Result
from playground.support import words

GROUP_TYPES = (NodeType.STEP_GROUP, NodeType.TASK_GROUP)
PARENT_TYPES = (NodeType.STEPS, NodeType.DAG)
WORK_TYPES = (NodeType.POD, NodeType.HTTP, NodeType.PLUGIN)  # those that get an outcome from the failure rules

_MOST_LISTED = 3
_LONGEST_PATH = 3  # steps in a title


def attempts_of(result: Result, retry: Node) -> list[Node]:
    """The attempts under a Retry node, without its hooks."""
    return [child for child in result.children.get(retry.name, ()) if child.attempt]


def decision_after(node: Node) -> Decision | None:
    """The retry decision that followed a node, if it is an attempt and there was one."""
    return node.attempt.decision if node.attempt else None


def backoff_after(node: Node) -> tuple[int, int] | None:
    """The start and end of the backoff that followed an attempt."""
    decision = decision_after(node)
    if decision is None or not decision.waited or node.finished_at is None:
        return None
    return node.finished_at, node.finished_at + decision.waited


def ended_at(node: Node) -> int | None:
    """`finished_at`, also for a pod that was lost or rejected, to which Argo gives none."""
    if node.finished_at is not None or node.phase in ACTIVE:
        return node.finished_at
    last = node.pod_runs[-1].finished_at if node.pod_runs else None
    return node.started_at if last is None else last


def last_pod(node: Node) -> Pod | None:
    """The pod that gave the node its ending. It differs from `node.pod` only if Argo made the pod again."""
    return node.pod_runs[-1].pod if node.pod_runs else node.pod


def memory_of(node: Node) -> int | None:
    """The bytes that the node's last pod could use: its limit, or else its request."""
    pod = last_pod(node)
    return (pod.memory_limit or pod.memory_request) if pod else None


def seconds_at_work(node: Node) -> int:
    """For how long the node's pods ran, without its waits."""
    return sum(
        run.finished_at - run.scheduled_at
        for run in node.pod_runs
        if run.finished_at is not None and run.scheduled_at is not None
    )


def ancestors(result: Result, node: Node) -> Iterator[Node]:
    """The node's ancestors, from its parent up to the root."""
    while node.parent is not None:
        node = result.by_name[node.parent]
        yield node


def call_of(result: Result, node: Node) -> Node:
    """The node that its step or task made: for an attempt, its Retry node."""
    return result.by_name[node.parent] if node.attempt and node.parent is not None else node


def allowed_attempts(retry: Node) -> int | None:
    """The most attempts that a Retry node's `limit` allows, if that is a number."""
    try:
        return max(int(retry.strategy.data["limit"]), 0) + 1 if retry.strategy else None
    except (KeyError, TypeError, ValueError):
        return None


def short_name(node: Node) -> str:
    """The display name; for a step group, only its index."""
    if node.type == NodeType.STEP_GROUP:
        return node.name[node.name.rfind("[") :]
    return node.display_name


def title(result: Result, node: Node) -> str:
    """A node's name for users: the path of steps that leads to it. The entrypoint is named by its template."""
    names: list[str] = []
    hook_owner = None  # a hook's display name already includes its owner's
    for one in (node, *ancestors(result, node)):
        is_left_out = (
            one.attempt or one.type == NodeType.STEP_GROUP or (one.type == NodeType.TASK_GROUP and one is not node)
        )
        if is_left_out or one.name == hook_owner:
            continue
        if one.is_hook:
            names.append(one.display_name.removeprefix(f"{result.name}."))
            hook_owner = one.parent
        elif one.parent is not None:
            names.append(one.display_name)
        elif not names:
            names.append(one.template or one.name)
    if len(names) > _LONGEST_PATH:
        names[_LONGEST_PATH - 1 :] = ["…"]
    return " › ".join(reversed(names))


def code_title(result: Result, node: Node) -> str:
    """`title`, marked as code for a sentence."""
    return words.code(title(result, node), 120)


def code_titles(result: Result, listed: Sequence[Node]) -> str:
    """Some nodes by name, or the first two and how many more."""
    names = [code_title(result, node) for node in listed[:_MOST_LISTED]]
    return words.listing(names if len(listed) <= _MOST_LISTED else [*names[:2], f"{len(listed) - 2:,} more"])
