"""How memory moves from one attempt to the next."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from playground.explain import nodes
from playground.lint import hazards
from playground.lint.edits import patches
from playground.lint.engine.diagnostic import Diagnostic
from playground.lint.engine.run_index import Retry, RunIndex, attempt_of, kind_of, name_of
from playground.model.document import Place
from playground.model.result import Node
from playground.support import words
from playground.trials import inspection

_OVER_LIMIT = "must be less than or equal to memory limit of "
_KEY_ROOM = len('"memory": "')
_FAILURES = {
    "evicted": "an eviction",
    "preempted": "a preemption",
    "deleted": "a deleted pod",
    "init-error": "an init error",
    "wait-error": "a wait error",
    "success": "a success",
    "oom": "that",
}


def check(evidence: RunIndex) -> Iterator[Diagnostic]:
    for retry in evidence.retries:
        if len(retry.attempts) > 1 and retry.attempts[0].pod and not _is_guessed(evidence, retry.attempts[0]):
            pods = [attempt for attempt in retry.attempts if attempt.pod]
            yield from _fixed_limit(evidence, retry, pods)
            if len({_sizes(pod) for pod in pods}) > 1:
                yield from _falls(evidence, pods)
                yield from _grows_for_nothing(evidence, pods)
    for pods in _restarted(evidence):
        if not _is_guessed(evidence, pods[0]):
            yield from _falls(evidence, pods)
    for node in evidence.unscheduled:
        if not _is_guessed(evidence, node):
            message = (
                f"{attempt_of(node)} asks for {words.memory(_sizes(node)[0])}, and no node can give more than "
                f"{evidence.submission.scenario.node_memory}. It stays Pending, and the run waits for it."
            )
            yield _lead("outgrows-nodes", evidence, node, message)


def _restarted(evidence: RunIndex) -> Iterable[list[Node]]:
    """The pods of each call that a retried steps or DAG template made again. Like calls are kept once."""
    if not any(len(retry.attempts) > 1 and retry.attempts[0].type in nodes.PARENT_TYPES for retry in evidence.retries):
        return ()
    sites: dict[str, list[Node]] = {}
    for node in evidence.result.nodes:
        if node.pod:
            sites.setdefault(node.site, []).append(node)
    again = (pods for pods in sites.values() if pods[0].parent != pods[-1].parent)
    return {(pods[0].place, *((_sizes(pod), kind_of(pod)) for pod in pods)): pods for pods in again}.values()


def _sizes(node: Node) -> tuple[int, int]:
    """The request and the limit, or 0 for none."""
    return (node.pod.memory_request or 0, node.pod.memory_limit or 0) if node.pod else (0, 0)


def _place(evidence: RunIndex, node: Node) -> Place | None:
    """The field that sets the pod's memory."""
    if node.place is None:
        return None
    defaults = (layer.at(*keys) for keys in (("templateDefaults",), ()) for layer in evidence.layers)
    places = (holder.at("podSpecPatch") for holder in (node.place, *defaults))
    own = node.place.at("script" if node.place.at("script").value else "container", "resources")
    return next((place for place in places if place.value), own)


def _is_guessed(evidence: RunIndex, node: Node) -> bool:
    return bool(evidence.guesses) and evidence.guesses.reach(node, _place(evidence, node))


def _lead(code: str, evidence: RunIndex, node: Node, message: str) -> Diagnostic:
    place = _place(evidence, node)
    written = str(place.value) if place else ""
    formulas = [use.tag for use in node.tags if inspection.varies(use.tag) and use.tag in written]
    # The same patch may grow the CPU or the disk too.
    formula = max(formulas, key=lambda tag: "memory" in written.partition(tag)[0][-_KEY_ROOM:], default="memory")
    return Diagnostic(code, place, message, formula, near=node.place and node.place.line)


def _failure(node: Node) -> str:
    outcome = node.played and node.played.outcome
    return _FAILURES.get(outcome.kind, words.outcome(outcome)) if outcome else "a failure"


def _curve(pods: Sequence[Node], side: int) -> str:
    sizes = [words.memory(_sizes(pod)[side]) for pod in pods]
    return ", ".join(sizes if len(sizes) <= 6 else [*sizes[:3], "…", *sizes[-2:]])


def _falls(evidence: RunIndex, pods: Sequence[Node]) -> Iterator[Diagnostic]:
    for side in (1, 0):
        past = hazards.Memory()
        for count, (before, pod) in enumerate(pairwise(pods), 2):
            past = past.after(_sizes(before)[side], hazards.is_oom(before))
            if past.falls_to(_sizes(pod)[side]):
                message = (
                    f"{name_of(pod)} has been OOM-killed, and yet after {_failure(before)} its memory falls from "
                    f"{words.memory(past.peak)} to {words.memory(_sizes(pod)[side])} ({_curve(pods[:count], side)})."
                )
                if pod.attempt and pod.parent != before.parent:
                    message += " A template around it was retried, and its own attempts start again from the first."
                elif any("lastRetry" in use.tag for use in pod.tags):
                    message += " `lastRetry` holds only the latest failure, so the OOM is forgotten."
                lead = _lead("memory-falls", evidence, pod, message)
                yield lead._replace(remedies=partial(patches.key_on_retries, lead.place, [one.tags for one in pods]))
                return


def _fixed_limit(evidence: RunIndex, retry: Retry, pods: Sequence[Node]) -> Iterator[Diagnostic]:
    first, last = pods[0], pods[-1]
    request, limit = _sizes(first)
    if not first.pod or not limit or any(_sizes(pod)[1] != limit for pod in pods):
        return
    refusal = _OVER_LIMIT + first.pod.limits["memory"]
    if any(_sizes(pod)[0] > request for pod in pods):
        grows = f"grows ({_curve(pods, 0)})"
    elif any(not attempt.pod and refusal in attempt.message for attempt in retry.attempts):
        grows = f"grows from {words.memory(request)}"
    else:
        return
    message = (
        f"The memory request of {name_of(last)} {grows} while its limit stays at {words.memory(limit)}. "
        "It is the limit that kills the pod, and a request above it is refused."
    )
    lead = _lead("limit-not-raised", evidence, last, message)
    yield lead._replace(remedies=partial(patches.raise_limit, lead.place, request, limit))


def _grows_for_nothing(evidence: RunIndex, pods: Sequence[Node]) -> Iterator[Diagnostic]:
    for before, pod in pairwise(pods):
        is_short_of_memory = kind_of(before) == "oom" or "memory" in before.message.lower()
        side = 0 if _sizes(pod)[0] > _sizes(before)[0] else 1
        if not is_short_of_memory and _sizes(pod)[side] > _sizes(before)[side]:
            message = (
                f"The memory of {name_of(pod)} also grows after {_failure(before)} ({_curve([before, pod], side)}), "
                "which more memory cannot cure."
            )
            yield _lead("memory-grows-without-oom", evidence, pod, message)
            return
