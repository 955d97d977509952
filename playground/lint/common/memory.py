"""The memory of a run's pods, and the field that sets it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from playground.lint.engine.run_index import Retry, RunIndex
from playground.lint.rule import Diagnostic, Rule
from playground.model.document import Place
from playground.model.phases import Phase
from playground.model.result import Node
from playground.support import words
from playground.trials import inspection

_KEY_LENGTH = len('"memory": "')
_FAILURES = {
    "evicted": "an eviction",
    "preempted": "a preemption",
    "deleted": "a deleted pod",
    "init-error": "an init error",
    "wait-error": "a wait error",
    "success": "a success",
    "oom": "that",
}


class Sizes(NamedTuple):
    """A pod's memory in bytes, with 0 for a value that is not set."""

    request: int = 0
    limit: int = 0


class MemoryHistory(NamedTuple):
    """What has to be remembered of a call's earlier pods to tell whether its memory falls after an OOM."""

    peak: Sizes = Sizes()
    had_oom: bool = False

    def request_falls(self, sizes: Sizes) -> bool:
        return self.had_oom and 0 < sizes.request < self.peak.request

    def limit_falls(self, sizes: Sizes) -> bool:
        return self.had_oom and 0 < sizes.limit < self.peak.limit

    def after(self, sizes: Sizes, was_oom: bool) -> "MemoryHistory":
        peak = Sizes(max(self.peak.request, sizes.request), max(self.peak.limit, sizes.limit))
        return MemoryHistory(peak, self.had_oom or was_oom)


def sizes(node: Node) -> Sizes:
    return Sizes(node.pod.memory_request or 0, node.pod.memory_limit or 0) if node.pod else Sizes()


def retried_pods(run: RunIndex) -> Iterator[tuple[Retry, list[Node]]]:
    """Each Retry node that retried a pod, with those of its attempts that got one."""
    for retry in run.retries:
        if len(retry.attempts) > 1 and retry.attempts[0].pod and not is_placeholder(run, retry.attempts[0]):
            yield retry, [attempt for attempt in retry.attempts if attempt.pod]


def field(run: RunIndex, node: Node) -> Place | None:
    """The field that sets the pod's memory."""
    if node.place is None:
        return None
    defaults = (layer.at(*keys) for keys in (("templateDefaults",), ()) for layer in run.layers)
    places = (holder.at("podSpecPatch") for holder in (node.place, *defaults))
    own = node.place.at("script" if node.place.at("script").value else "container", "resources")
    return next((place for place in places if place.value), own)


def is_placeholder(run: RunIndex, node: Node) -> bool:
    """Whether the pod's memory may come from a value that the playground made up."""
    return bool(run.placeholders) and run.placeholders.reach(node, field(run, node))


def diagnostic(rule: Rule, run: RunIndex, node: Node, message: str) -> Diagnostic:
    """A diagnostic on the line that computes the pod's memory."""
    place = field(run, node)
    written = str(place.value) if place else ""
    formulas = [use.tag for use in node.tags if use.tag in written and inspection.varies(use.tag, run.release)]
    # The same patch may grow the CPU or the disk too, so prefer a tag that follows a `memory` key.
    formula = max(formulas, key=lambda tag: "memory" in written.partition(tag)[0][-_KEY_LENGTH:], default="memory")
    return Diagnostic(rule, place, message, about=formula, node=node)


def saw_itself(node: Node) -> bool:
    """Whether the attempt's pod was made on a later try, as under a full quota, when `lastRetry` is that attempt."""
    return node.attempt is not None and node.attempt.body_variables.get("lastRetry.status") == Phase.PENDING


def describe_failure(node: Node) -> str:
    """How the pod ended, to follow the word "after"."""
    outcome = node.played and node.played.outcome
    return _FAILURES.get(outcome.kind, words.outcome(outcome)) if outcome else "a failure"


def describe_series(values: Iterable[int]) -> str:
    texts = [words.memory(value) for value in values]
    return ", ".join(texts if len(texts) <= 6 else [*texts[:3], "…", *texts[-2:]])
