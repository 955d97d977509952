"""The first point at which two runs of the same failures part, in words."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping

from playground.insight import endings, nodes
from playground.model import words
from playground.model.records import Pod
from playground.model.result import Node, Result

_Key = tuple[str, int | None, int]  # a pod's template, its loop item, and how many such pods came before it


def behaviour(result: Result) -> Hashable:
    """Equal for two runs that differ at most in the wording of Argo's messages."""
    table = frozenset(
        (node.name, node.type, node.phase, node.exit_code, node.started_at, node.finished_at, repr(node.pod))
        for node in result.nodes
    )
    return result.phase, result.unfinished and result.unfinished.reason, table


def first_difference(base: Result, other: Result) -> str:
    """What `other` does that `base` does not; empty if they go the same way."""
    ours, theirs = _pods(base), _pods(other)
    if len({key[0] for key in ours}) == len({key[0] for key in theirs}) == 1:  # the one template may be renamed
        ours, theirs = ({("", *key[1:]): node for key, node in pods.items()} for pods in (ours, theirs))
    first = min(_differences(base, other, ours, theirs), key=lambda found: found[:2], default=None)
    if first is not None:
        return f"{f'After {words.duration(first[0])}' if first[0] else 'At the start'}, {first[2]}."
    if (ending := _ending(other)) != _ending(base):
        return f"With the same pods, the run {ending}, where the other {_ending(base)}."
    if other.duration != base.duration:
        return f"With the same pods, it takes {words.duration(other.duration)}, not {words.duration(base.duration)}."
    return ""


def first_node_difference(base: Result, other: Result) -> str:
    """For two runs of one manifest that have the same pods: the first other node that differs."""
    for node in other.nodes:
        name, old = words.code(nodes.title(other, node), 80), base.by_name.get(node.name)
        if old is None:
            return f"The pods are the same, but there is a {node.phase} node for {name}."
        if old.phase != node.phase:
            return f"The pods are the same, but {name} is {node.phase}, not {old.phase}."
    return "The pods are the same, but Argo's other nodes differ."


def first_rewording(base: Result, other: Result) -> str:
    """The first of Argo's messages that differs; empty if none does."""
    pairs = ((old.message, node.message) for node in other.nodes if (old := base.by_name.get(node.name)))
    before, after = next((pair for pair in (*pairs, (base.message, other.message)) if pair[0] != pair[1]), ("", ""))
    return f"{words.code(before, 100)} becomes {words.code(after, 100)}" if before != after else ""


def _pods(result: Result) -> dict[_Key, Node]:
    seen: Counter[tuple[str, int | None]] = Counter()
    pods = {}
    for node in result.nodes:
        if node.type in nodes.WORK_TYPES:
            pods[node.template, node.item, seen[node.template, node.item]] = node
            seen[node.template, node.item] += 1
    return pods


def _differences(
    base: Result, other: Result, ours: Mapping[_Key, Node], theirs: Mapping[_Key, Node]
) -> Iterator[tuple[int, int, str]]:
    """The time of each pod's first difference, its rank among those at one time, and its words."""
    earliest = None
    for key in {**ours, **theirs}:
        old, new = ours.get(key), theirs.get(key)
        start = min(node.started_at or 0 for node in (old, new) if node)
        if earliest is not None and start > earliest:
            continue
        if old and new:
            if found := _difference(old, new, start):
                earliest = found[0] if earliest is None else min(earliest, found[0])
                yield found[0], found[1], f"{_name(other, new, key)} {found[2]}"
        elif new:
            earliest = start
            yield start, 1, f"{_name(other, new, key)} runs, which did not before"
        elif old:
            earliest = start
            yield start, 2, f"{_name(base, old, key)} does not run"


def _difference(old: Node, new: Node, start: int) -> tuple[int, int, str] | None:
    if old.pod and new.pod:
        for verb, before, after in (
            ("gets", old.pod.memory_request, new.pod.memory_request),
            ("is limited to", old.pod.memory_limit, new.pod.memory_limit),
        ):
            if before != after:
                return start, 0, f"{verb} {_memory(after)} instead of {_memory(before)}"
    elif old.pod or new.pod:
        return start, 0, "gets a pod instead of an error" if new.pod else "gets no pod"
    if old.started_at != new.started_at:
        late = (new.started_at or 0) - (old.started_at or 0)
        return start, 3, f"starts {words.duration(abs(late))} {'later' if late > 0 else 'sooner'}"
    if old.pod and new.pod and (setting := _setting(old.pod, new.pod)):
        return start, 4, setting
    end = min((node.finished_at for node in (old, new) if node.finished_at is not None), default=start)
    if (label := endings.mark(new)[1]) != endings.mark(old)[1]:
        return end, -1, f"ends as “{label}” instead of “{endings.mark(old)[1]}”"
    if old.phase != new.phase:
        return end, -1, f"counts as {new.phase} instead of {old.phase}"
    return None


def _setting(old: Pod, new: Pod) -> str:
    """The first difference between two pods other than their memory."""
    if old[1:] == new[1:]:
        return ""
    before, after = old.to_dict(), new.to_dict()
    for field, value in after.items():
        pairs = [(field, before[field], value)]
        if isinstance(value, dict):
            pairs = [(f"{field}.{key}", before[field].get(key), value.get(key)) for key in {**before[field], **value}]
        elif isinstance(value, list) and len(value) == len(before[field]):
            pairs = [(f"{field}[{index}]", *pair) for index, pair in enumerate(zip(before[field], value, strict=True))]
        for name, was, now in pairs:
            if was != now and not name.endswith("s.memory"):
                return f"has {words.code(name)} {_value(now)} instead of {_value(was)}"
    return ""


def _value(value: object) -> str:
    return "unset" if value is None else words.code(str(value), 60)


def _memory(size: int | None) -> str:
    return "no set amount" if size is None else words.memory(size)


def _name(result: Result, node: Node, key: _Key) -> str:
    name = words.code(nodes.title(result, node), 80)
    if node.attempt and node.attempt.index == key[2]:
        return f"attempt {key[2] + 1} of {name}"
    return f"pod {key[2] + 1} of {words.code(node.template or node.display_name, 80)}" if key[2] else name


def _ending(result: Result) -> str:
    if result.unfinished is None:
        return {"Succeeded": "succeeds", "Failed": "fails"}.get(result.phase, "ends in Error")
    endings_by_reason = {"hangs": "waits for ever", "endless": "retries for ever", "suspended": "is suspended"}
    return endings_by_reason.get(result.unfinished.reason, "is not simulated to its end")
