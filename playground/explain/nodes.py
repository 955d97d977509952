"""Questions about the nodes of a result that several explanations share."""

from collections.abc import Iterator

from playground.model.result import Node, Result

BAD_PHASES = ("Failed", "Error")
GROUP_TYPES = ("StepGroup", "TaskGroup")
PARENT_TYPES = ("Steps", "DAG")
WORK_TYPES = ("Pod", "HTTP", "Plugin")  # those that take a scripted outcome

_LONGEST_PATH = 3


def attempts_of(result: Result, retry: Node) -> list[Node]:
    """The attempts under a Retry node, without its hooks."""
    return [child for child in result.children.get(retry.name, ()) if child.attempt]


def ancestors(result: Result, node: Node) -> Iterator[Node]:
    """From the node's parent up to the top."""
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
    if node.type == "StepGroup":
        return node.name[node.name.rfind("[") :]
    return node.display_name


def title(result: Result, node: Node) -> str:
    """What the user calls a node: its step, after the steps that lead to it. The entrypoint goes by its template."""
    names: list[str] = []
    named_by_its_hook = None
    for one in (node, *ancestors(result, node)):
        is_passed = one.attempt or one.type == "StepGroup" or (one.type == "TaskGroup" and one is not node)
        if is_passed or one.name == named_by_its_hook:
            continue
        if one.is_hook:
            names.append(one.display_name.removeprefix(f"{result.name}."))
            named_by_its_hook = one.parent
        elif one.parent is not None:
            names.append(one.display_name)
        elif not names:
            names.append(one.template or one.name)
    if len(names) > _LONGEST_PATH:
        names[_LONGEST_PATH - 1 :] = ["…"]
    return " › ".join(reversed(names))
