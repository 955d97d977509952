"""How one pod or attempt ended, and what Argo made of it, in words."""

from typing import Literal

from playground.explain.nodes import BAD_PHASES, WORK_TYPES
from playground.model.records import Decision, Reason, UnscriptedOutput
from playground.model.result import Node
from playground.model.scenario import Kind
from playground.support import words

Mark = Kind | Literal["no-pod", "pending", "running", "deadline", "failed"]

_DEEDS = {
    "success": "succeeded",
    "evicted": "was evicted",
    "preempted": "was preempted",
    "deleted": "was deleted mid-run",
    "init-error": "failed in Argo's `init` container",
    "wait-error": "failed in Argo's `wait` container",
}
_ORIGINS = {
    "spec": "the workflow's `spec`",
    "templateDefaults": "`templateDefaults`",
    "the controller's workflowDefaults (spec)": "the controller's `workflowDefaults`",
    "the controller's workflowDefaults (templateDefaults)": "`templateDefaults` in the controller's `workflowDefaults`",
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
    return _DEEDS.get(kind) or ("raised an error" if node.phase == "Error" else "failed")


def _decided(decision: Decision) -> str:
    """The core's sentence on why Argo retried, waited or stopped, with the wait and where the field came from."""
    reason = decision.reason
    text = words.sentence(reason.text)
    if decision.waited and decision.action != "wait":
        text = f"After {words.duration(decision.waited)} of backoff, {text[:1].lower()}{text[1:]}"
    if not reason.field.startswith("retryStrategy") or reason.place is None or not reason.place.origin:
        return text
    field = reason.field.rpartition(".")[2]
    subject = words.code(field) if reason.place.path[-1] == field else "the strategy"
    origin = _ORIGINS.get(reason.place.origin, reason.place.origin)
    return f"{text.removesuffix('.')} ({subject} is inherited from {origin})."


def _missing_exit_code(node: Node, decision: Decision) -> str:
    """Where the -1 came from, if the retry expression read one."""
    seen = (node.attempt.expression_variables if node.attempt else None) or {}
    if seen.get("lastRetry.exitCode") != "-1" or "`lastRetry.exitCode`" not in decision.reason.text:
        return ""
    lacking = {"Steps": "a steps template has", "DAG": "a DAG has"}.get(node.type, "this attempt left")
    return f"The -1 means that {lacking} no exit code."


def deciding(node: Node) -> Reason | None:
    """The record whose line the user should look at: the node's own fault, else the decision after it."""
    decision = node.attempt.decision if node.attempt else None
    is_own = node.reason is not None and node.reason.rule != "child-failed"
    return node.reason if is_own or decision is None else decision.reason


def story(node: Node) -> str:
    """All that the core recorded about why a node went as it did."""
    played, decision = node.played, node.attempt.decision if node.attempt else None
    ruling = f"{_decided(decision)} {_missing_exit_code(node, decision)}".strip() if decision else ""
    parts = []
    if node.reason and node.reason.rule != "child-failed" and not is_told(node.reason, ruling):
        parts.append(words.sentence(node.reason.text))
    if played and played.override == "needs" and played.needs_memory and mark(node)[0] == "oom":
        parts.append(f"The job needs {words.memory(played.needs_memory)}.")
    if played and played.assumed:
        parts.append("This outcome is assumed: the real run did not get this far.")
    return " ".join([*parts, ruling]).strip()


def unscripted(question: UnscriptedOutput) -> str:
    """A clause that asks for an output."""
    output, source = words.code(question.parameter or "result"), words.code(question.step or question.template)
    return f"a later step reads the output {output} of {source}, which is not scripted"


def is_told(reason: Reason, text: str) -> bool:
    """Whether `text` says it already. An error that is passed up leaves its reason on each node on the way."""
    return reason.text[1:].removesuffix(".") in text
