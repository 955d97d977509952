"""How one pod or attempt ended, and what Argo made of it, in words."""

from typing import Literal

from playground.insight.nodes import BAD_PHASES, PARENT_TYPES, WORK_TYPES
from playground.model import words
from playground.model.records import Decision, Reason
from playground.model.result import Node
from playground.model.scenario import Kind

Mark = Kind | Literal["no-pod", "pending", "running", "deadline", "failed"]

_DEEDS = {
    "success": "succeeded",
    "evicted": "was evicted",
    "preempted": "was preempted",
    "deleted": "had its pod deleted",
    "init-error": "failed in Argo's `init` container",
    "wait-error": "failed in Argo's `wait` container",
}


def mark(node: Node) -> tuple[Mark, str]:
    """The kind of ending, which gives its colour and shape, and a word or two for it."""
    played = node.played
    if played and played.override == "no-room":
        return "pending", "no room"
    if node.phase == "Pending":
        return "pending", "pending"
    if node.phase == "Running":
        return "running", "running"
    if played is None or played.outcome is None:
        if node.type in ("Pod", "Skipped") and node.pod is None:
            return "no-pod", "no pod"
        return ("failed", node.phase.lower()) if node.phase in BAD_PHASES else ("success", "success")
    if played.override == "cut-off":
        return "deadline", "cut off"
    if played.override == "deadline" or (node.reason and node.reason.rule == "deadline"):
        return "deadline", "deadline"
    if played.outcome.kind == "success" and node.phase in BAD_PHASES:
        return "failed", node.phase.lower()
    return played.outcome.kind, words.outcome(played.outcome)


def deed(node: Node) -> str:
    """What follows the node's name in a sentence: `ran out of memory at 300Mi`."""
    kind, label = mark(node)
    pod, played = node.pod, node.played
    if kind == "oom":
        size = pod and (pod.memory_limit or pod.memory_request)
        return "ran out of memory" + (f" at {words.memory(size)}" if size else "")
    if kind == "exit" and played and played.outcome:
        return f"exited with code {played.outcome.exit_code}" if node.type == "Pod" else "failed"
    if kind == "deadline":
        return "was cut off" if label == "cut off" else "ran into its deadline"
    if kind == "no-pod":
        return "got no pod" if node.type in WORK_TYPES else "could not start"
    if kind == "pending":
        return "found no node with room for it" if label == "no room" else "never started"
    if kind == "running":
        return "was left running"
    return _DEEDS.get(kind) or ("ended in an error" if node.phase == "Error" else "failed")


def explain(reason: Reason) -> str:
    """The core's sentence, with the field that decided and where it was inherited from."""
    text = words.sentence(reason.text)
    origin = reason.place.origin if reason.place and reason.place.value is not None else ""
    if not reason.field.startswith(("retryStrategy", "podSpecPatch", "timeout")) or not origin or origin in text:
        return text
    return f"{text} {words.code(reason.field)} is inherited from {inherited(origin)}."


def inherited(origin: str) -> str:
    return {"spec": "the workflow's `spec`", "templateDefaults": "`templateDefaults`"}.get(origin, origin)


def decided(decision: Decision) -> str:
    """Why Argo retried, waited or stopped."""
    text = explain(decision.reason)
    if not decision.waited or decision.action == "wait":
        return text
    wait = words.duration(decision.waited)
    if decision.action == "retry":
        return f"{text} It first waits out a backoff of {wait}."
    return f"{text} Argo says so only after a backoff of {wait}."


def missing_exit_code(node: Node) -> str:
    """Where the -1 that the retry expression saw came from; empty if it saw none."""
    attempt = node.attempt
    if not attempt or not attempt.expression_ran or node.exit_code is not None:
        return ""
    if (attempt.expression_variables or {}).get("lastRetry.exitCode") != "-1":
        return ""
    if node.type in PARENT_TYPES:
        subject = "A steps template" if node.type == "Steps" else "A DAG"
        return f'{subject} has no exit code of its own, so `lastRetry.exitCode` was `"-1"`.'
    return 'The attempt has no exit code, so `lastRetry.exitCode` was `"-1"`.'


def deciding(node: Node) -> Reason | None:
    """The record whose line the user should look at: the node's own fault, else the decision after it."""
    decision = node.attempt.decision if node.attempt else None
    is_own = node.reason is not None and node.reason.rule != "child-failed"
    return node.reason if is_own or decision is None else decision.reason


def story(node: Node) -> str:
    """All that the core recorded about why a node went as it did."""
    parts = []
    if node.reason and node.reason.rule != "child-failed":
        parts.append(explain(node.reason))
    if node.played and node.played.override == "needs" and node.played.needs_memory and mark(node)[0] == "oom":
        parts.append(f"The job needs {words.memory(node.played.needs_memory)}.")
    if node.attempt and (decision := node.attempt.decision):
        parts += [decided(decision), missing_exit_code(node)]
    if node.played and node.played.assumed:
        parts.append("This outcome is assumed: the real run did not get this far.")
    return " ".join(dict.fromkeys(filter(None, parts)))
