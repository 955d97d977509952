"""The first difference between two runs of the same failures, as a sentence."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from enum import IntEnum, auto
from itertools import takewhile
from typing import NamedTuple

from playground.explain import endings, nodes
from playground.model.phases import Phase
from playground.model.records import Pod
from playground.model.result import Node, Result
from playground.support import words

_Key = tuple[Hashable, int]  # a pod's identity, and how many pods with that identity came before it


class _Rank(IntEnum):
    """The kinds of difference. Of several at one time, the first kind is reported."""

    ENDING = auto()
    POD = auto()  # its memory, or whether it is created
    ADDED = auto()
    REMOVED = auto()
    START = auto()
    SETTING = auto()


class _Difference(NamedTuple):
    time: int  # seconds from the start
    rank: _Rank
    text: str


def behaviour(result: Result) -> Hashable:
    """A key that is equal for two runs that differ at most in the wording of Argo's messages."""
    table = frozenset(
        (node.name, node.type, node.phase, node.exit_code, node.started_at, node.finished_at, repr(node.pod))
        for node in result.nodes
    )
    return result.phase, result.unfinished and result.unfinished.reason, table


def first_difference(base: Result, other: Result) -> str:
    """What `other` does that `base` does not; empty if they go the same way."""
    base_pods, other_pods = _paired_pods(base, other)
    first = min(_differences(base, other, base_pods, other_pods), key=lambda one: (one.time, one.rank), default=None)
    if first is not None:
        return f"{f'After {words.duration(first.time)}' if first.time else 'At the start'}, {first.text}."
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
    return " becomes ".join(_from_difference(before, after)) if before != after else ""


def _paired_pods(base: Result, other: Result) -> tuple[dict[_Key, Node], dict[_Key, Node]]:
    """The pods of both runs, under keys that pair them: the call site, or else the template, or else the item."""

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
    identities: list[Callable[[Result, Node], Hashable]] = [
        *([site_or_work] if shared else []),
        lambda result, node: (node.template, node.item),
        lambda result, node: node.item,
    ]
    for identity in identities:
        base_pods, other_pods = _pods(base, identity), _pods(other, identity)
        if not base_pods.keys().isdisjoint(other_pods):
            break
    return base_pods, other_pods


def _pods(result: Result, identity: Callable[[Result, Node], Hashable]) -> dict[_Key, Node]:
    seen: Counter[Hashable] = Counter()
    pods = {}
    for node in result.nodes:
        if node.type in nodes.WORK_TYPES:
            key = identity(result, node)
            pods[key, seen[key]] = node
            seen[key] += 1
    return pods


def _differences(
    base: Result, other: Result, base_pods: Mapping[_Key, Node], other_pods: Mapping[_Key, Node]
) -> Iterator[_Difference]:
    """Each pod's first difference, leaving out pods that start after one that was already found."""
    earliest = None
    for key in {**base_pods, **other_pods}:
        old, new = base_pods.get(key), other_pods.get(key)
        start = min(node.started_at or 0 for node in (old, new) if node)
        if earliest is not None and start > earliest:
            continue
        if old and new:
            if found := _pod_difference(old, new, start):
                earliest = found.time if earliest is None else min(earliest, found.time)
                yield found._replace(text=f"{_name(other, new, key)} {found.text}")
        elif new:
            earliest = start
            yield _Difference(start, _Rank.ADDED, f"{_name(other, new, key)} starts, in this run only")
        elif old:
            earliest = start
            yield _Difference(start, _Rank.REMOVED, f"{_name(base, old, key)} does not run")


def _pod_difference(old: Node, new: Node, start: int) -> _Difference | None:
    if old.pod and new.pod:
        for verb, before, after in (
            ("gets", old.pod.memory_request, new.pod.memory_request),
            ("is limited to", old.pod.memory_limit, new.pod.memory_limit),
        ):
            if before != after:
                return _Difference(start, _Rank.POD, f"{verb} {_memory(after)} instead of {_memory(before)}")
    elif old.pod or new.pod:
        return _Difference(start, _Rank.POD, "gets a pod instead of an error" if new.pod else "gets no pod")
    if old.started_at != new.started_at:
        late = (new.started_at or 0) - (old.started_at or 0)
        return _Difference(
            start, _Rank.START, f"starts {words.duration(abs(late))} {'later' if late > 0 else 'sooner'}"
        )
    if old.pod and new.pod and (setting := _setting_difference(old.pod, new.pod)):
        return _Difference(start, _Rank.SETTING, setting)
    end = min((node.finished_at for node in (old, new) if node.finished_at is not None), default=start)
    if endings.mark(new) != endings.mark(old):
        text = f"{endings.verb_phrase(new)}; in the other run it {endings.verb_phrase(old)}"
        return _Difference(end, _Rank.ENDING, text)
    if old.phase != new.phase:
        return _Difference(end, _Rank.ENDING, f"counts as {new.phase} instead of {old.phase}")
    return None


def _setting_difference(old: Pod, new: Pod) -> str:
    """The first difference between two pods other than their memory."""
    if old._replace(name=new.name) == new:
        return ""
    before, after = old.to_dict(), new.to_dict()
    for field, value in after.items():
        pairs = [(field, before[field], value)]
        if isinstance(value, dict):
            pairs = [(f"{field}.{key}", before[field].get(key), value.get(key)) for key in {**before[field], **value}]
        elif isinstance(value, list) and len(value) == len(before[field]):
            pairs = [(f"{field}[{index}]", *pair) for index, pair in enumerate(zip(before[field], value, strict=True))]
        for name, was, now in pairs:
            if was != now and name not in ("requests.memory", "limits.memory"):
                return f"has {words.code(name)} {' instead of '.join(_from_difference(now, was))}"
    return ""


def _from_difference(new: object, old: object) -> list[str]:
    """Both values, each from shortly before the first character that differs."""
    common_length = sum(1 for _ in takewhile(bool, map(str.__eq__, str(new), str(old))))
    skipped = max(common_length - 30, 0)
    return ["unset" if one is None else words.code("…" * bool(skipped) + str(one)[skipped:], 130) for one in (new, old)]


def _memory(size: int | None) -> str:
    return "no set amount" if size is None else words.memory(size)


def _name(result: Result, node: Node, key: _Key) -> str:
    name, before = words.code(nodes.title(result, node), 80), key[1]
    if node.attempt and node.attempt.index == before:
        return f"attempt {before + 1} of {name}"
    return f"pod {before + 1} of {words.code(node.step or node.template, 80)}" if before else name


def _ending(result: Result) -> str:
    if result.unfinished is None:
        return {Phase.SUCCEEDED: "succeeds", Phase.FAILED: "fails"}.get(result.phase, "ends in Error")
    endings_by_reason = {"hangs": "waits for ever", "endless": "retries for ever", "suspended": "is suspended"}
    return endings_by_reason.get(result.unfinished.reason, "is not simulated to its end")
