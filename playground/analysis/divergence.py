"""The first point at which two runs of the same failures part, in words."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import takewhile

from playground.explain import endings, nodes
from playground.model.records import Pod
from playground.model.result import Node, Result
from playground.support import words

_Key = tuple[Hashable, int]  # what a pod is, and how many such pods came before it


def behaviour(result: Result) -> Hashable:
    """Equal for two runs that differ at most in the wording of Argo's messages."""
    table = frozenset(
        (node.name, node.type, node.phase, node.exit_code, node.started_at, node.finished_at, repr(node.pod))
        for node in result.nodes
    )
    return result.phase, result.unfinished and result.unfinished.reason, table


def first_difference(base: Result, other: Result) -> str:
    """What `other` does that `base` does not; empty if they go the same way."""
    ours, theirs = _matched(base, other)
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


def _matched(base: Result, other: Result) -> tuple[dict[_Key, Node], dict[_Key, Node]]:
    """The pods of both runs, under keys that pair them: by call site, or by the next best thing that they share."""

    def site(result: Result, node: Node) -> str:
        return node.site.removeprefix(result.name)

    def site_or_work(result: Result, node: Node) -> Hashable:
        """A step that was only renamed, or moved into another template, still does the same work."""
        return (
            site(result, node)
            if site(result, node) in shared
            else (node.template, node.item, node.pod and node.pod.args)
        )

    shared = {site(base, node) for node in base.nodes if node.type in nodes.WORK_TYPES}
    shared &= {site(other, node) for node in other.nodes if node.type in nodes.WORK_TYPES}
    ways: list[Callable[[Result, Node], Hashable]] = [
        *([site_or_work] if shared else []),
        lambda result, node: (node.template, node.item),
        lambda result, node: node.item,
    ]
    for way in ways:
        ours, theirs = _pods(base, way), _pods(other, way)
        if not ours.keys().isdisjoint(theirs):
            break
    return ours, theirs


def _pods(result: Result, way: Callable[[Result, Node], Hashable]) -> dict[_Key, Node]:
    seen: Counter[Hashable] = Counter()
    pods = {}
    for node in result.nodes:
        if node.type in nodes.WORK_TYPES:
            what = way(result, node)
            pods[what, seen[what]] = node
            seen[what] += 1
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
            yield start, 1, f"{_name(other, new, key)} runs, which it otherwise does not"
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
    if endings.mark(new) != endings.mark(old):
        return end, -1, f"{endings.deed(new)}, where it otherwise {endings.deed(old)}"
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
                return f"has {words.code(name)} {_contrast(now, was)}"
    return ""


def _contrast(new: object, old: object) -> str:
    """`new` instead of `old`, each from shortly before the place at which they differ."""
    alike = sum(1 for _ in takewhile(bool, map(str.__eq__, str(new), str(old))))
    skipped = max(alike - 30, 0)
    texts = ("unset" if one is None else words.code("…" * bool(skipped) + str(one)[skipped:], 70) for one in (new, old))
    return " instead of ".join(texts)


def _memory(size: int | None) -> str:
    return "no set amount" if size is None else words.memory(size)


def _name(result: Result, node: Node, key: _Key) -> str:
    name, before = words.code(nodes.title(result, node), 80), key[1]
    if node.attempt and node.attempt.index == before:
        return f"attempt {before + 1} of {name}"
    return f"pod {before + 1} of {words.code(node.step or node.template, 80)}" if before else name


def _ending(result: Result) -> str:
    if result.unfinished is None:
        return {"Succeeded": "succeeds", "Failed": "fails"}.get(result.phase, "ends in Error")
    endings_by_reason = {"hangs": "waits for ever", "endless": "retries for ever", "suspended": "is suspended"}
    return endings_by_reason.get(result.unfinished.reason, "is not simulated to its end")
