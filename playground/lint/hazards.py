"""The bad things that a sequence of failures can bring about, as one trial shows them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from playground.explain import nodes
from playground.model.records import Reason
from playground.model.result import Node
from playground.support import words
from playground.trials.setup import Trial

TITLES = {
    "never-ends": "The run never ends",
    "expression-broken": "An expression or a setting breaks",
    "patch-broken": "The patch cannot be applied",
    "pod-refused": "Kubernetes refuses the pod",
    "outgrows-nodes": "No node has room for the pod",
    "memory-falls": "Memory falls after an OOM",
}

_CODES = {
    "patch-broken": "patch-broken",
    "pod-refused": "pod-refused",
    "tag-broken": "expression-broken",
    "expression-broken": "expression-broken",
    "strategy-broken": "expression-broken",
}


class Sighting(NamedTuple):
    code: str  # a key of TITLES
    sentence: str
    line: int | None
    after: int  # how many pods of the call had started by then


class Memory(NamedTuple):
    """What must be kept of the pods so far to tell whether memory falls."""

    peak: int = 0
    had_oom: bool = False

    def falls_to(self, size: int) -> bool:
        return self.had_oom and 0 < size < self.peak

    def after(self, size: int, was_oom: bool) -> "Memory":
        return Memory(max(self.peak, size), self.had_oom or was_oom)


def size_of(node: Node) -> int:
    """The memory that a pod has, in bytes: its limit, or with no limit its request. 0 with neither."""
    return (node.pod and (node.pod.memory_limit or node.pod.memory_request)) or 0


def is_oom(node: Node) -> bool:
    return bool(node.played and node.played.outcome and node.played.outcome.kind == "oom")


def sightings(trial: Trial) -> Iterator[Sighting]:
    yield from _faults(trial)
    yield from _fall(trial.pods)
    unfinished = trial.result.unfinished
    if unfinished and unfinished.reason in ("hangs", "endless"):
        yield Sighting("never-ends", words.sentence(unfinished.message), unfinished.line, len(trial.started))


def _faults(trial: Trial) -> Iterator[Sighting]:
    """A fault of a parent is put down to the last pod that started under it."""
    started = 0
    faulty: dict[str, tuple[Reason, int]] = {}
    for pod in trial.pods:
        started += bool(pod.played and pod.played.outcome)
        if pod.pod and pod.played and pod.played.override == "no-room":
            text = f"The attempt asks for {words.memory(pod.pod.memory_request or 0)}, more than any node has."
            yield Sighting("outgrows-nodes", text, _patch_line(pod), started)
        for node in (pod, *nodes.ancestors(trial.result, pod)):
            decision = node.attempt.decision if node.attempt else None
            for reason in (node.reason, decision.reason if decision else None):
                if reason and reason.rule in _CODES and node.type != "Retry":
                    faulty[node.name] = reason, started
    for reason, after in faulty.values():
        yield Sighting(_CODES[reason.rule], words.sentence(reason.text), reason.line, after)


def _fall(pods: Iterable[Node]) -> Iterator[Sighting]:
    memory, started = Memory(), 0
    for number, pod in enumerate(pods, 1):
        if memory.falls_to(size := size_of(pod)):
            text = f"Attempt {number} gets {words.memory(size)}, after an earlier one had {words.memory(memory.peak)}."
            yield Sighting("memory-falls", text, _patch_line(pod), started)
            return
        memory = memory.after(size, is_oom(pod))
        started += bool(pod.played and pod.played.outcome)


def _patch_line(pod: Node) -> int | None:
    if pod.place is None:
        return None
    patch = pod.place.at("podSpecPatch")
    return patch.line_with("{{") or patch.line
