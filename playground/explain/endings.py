"""Labels and sentences for how one node ended, and for what Argo decided about it."""

from typing import Literal

from playground.explain.nodes import WORK_TYPES, decision_after, memory_of
from playground.model.document import Place
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Decision, Reason, UnscriptedOutput
from playground.model.result import Node
from playground.model.scenario import Kind
from playground.model.timeline import PodRun
from playground.support import words

Mark = Kind | Literal["no-pod", "pending", "running", "deadline", "failed"]
"""The category of a node's ending. Each has one colour and one shape on the page."""

_VERB_PHRASES: dict[Mark, str] = {
    "success": "succeeded",
    "evicted": "was evicted",
    "preempted": "was preempted",
    "deleted": "was deleted mid-run",
    "init-error": "failed in Argo's `init` container",
    "wait-error": "failed in Argo's `wait` container",
    "rejected": "was rejected by its node",
    "lost": "was lost with its node",
    "image-pull": "could not pull its image",
    "running": "was left running",
}
Shortage = Literal["disk-limit", "node-disk", "node-memory"]
"""What an evicted pod was short of."""

_SHORTAGES: dict[str, Shortage] = {  # by the words of the kubelet's message
    "ephemeral local storage usage exceeds": "disk-limit",
    "exceeded its local ephemeral storage limit": "disk-limit",
    "Usage of EmptyDir volume": "disk-limit",
    "low on resource: ephemeral-storage": "node-disk",
    "low on resource: memory": "node-memory",
}
_EVICTION_PHRASES: dict[Shortage, str] = {
    "disk-limit": "was evicted for passing its disk limit",
    "node-disk": "was evicted from a node that was low on disk",
    "node-memory": "was evicted from a node that was low on memory",
}
_UNSCHEDULED_PHRASES = {"no-room": "found no node with room for it", "no-host": "found no node that it may run on"}


def mark(node: Node) -> tuple[Mark, str]:
    """The category of the node's ending, and a label of a word or two."""
    applied = node.played
    if applied and applied.override == "no-room":
        return "pending", "no room"
    if applied and applied.override == "no-host":
        return "pending", "no node"
    if applied and applied.outcome and applied.outcome.kind == "image-pull" and node.phase == Phase.PENDING:
        return "image-pull", words.outcome(applied.outcome)
    if node.phase == Phase.PENDING:
        return "pending", "pending"
    if node.phase == Phase.RUNNING:
        return "running", "running"
    if node.reason and node.reason.rule == ReasonCode.SHUTDOWN and node.phase in FAILED_OR_ERROR:
        return "deadline", "stopped"
    if node.reason and node.reason.rule == ReasonCode.CACHE_HIT:
        return "success", "cached"
    if applied is None or applied.outcome is None:
        if node.type in (NodeType.POD, NodeType.SKIPPED) and node.pod is None:
            return "no-pod", "no pod"
        return ("failed", node.phase.lower()) if node.phase in FAILED_OR_ERROR else ("success", "success")
    if applied.override == "cut-off":
        return "deadline", "cut off"
    if applied.override == "deadline" or (node.reason and node.reason.rule == ReasonCode.DEADLINE):
        return "deadline", "deadline"
    if node.phase == Phase.SUCCEEDED and applied.outcome.kind in ("exit", "oom"):
        return "success", "success"  # such as a sidecar's OOM, which Argo overlooks
    if applied.outcome.kind == "success" and node.phase in FAILED_OR_ERROR:
        return "failed", node.phase.lower()
    return applied.outcome.kind, words.outcome(applied.outcome)


def pod_mark(run: PodRun) -> tuple[Mark, str]:
    """`mark` for a pod that Argo replaced with another."""
    outcome = run.played.outcome
    return (outcome.kind, words.outcome(outcome)) if outcome else ("pending", "pending")


def shortage(node: Node) -> Shortage | None:
    if mark(node)[0] != "evicted":
        return None
    return next((kind for said, kind in _SHORTAGES.items() if said in node.message), None)


def verb_phrase(node: Node) -> str:
    """The node's ending, to follow its name in a sentence: `ran out of memory at 300Mi`."""
    kind, _ = mark(node)
    applied = node.played
    override = applied.override if applied else ""
    container = applied.outcome.container if applied and applied.outcome else None
    if kind in ("oom", "exit") and container not in (None, "main"):
        return f"{'ran out of memory' if kind == 'oom' else 'failed'} in its {words.code(container or '')} container"
    if kind == "oom":
        size = memory_of(node)
        return "ran out of memory" + (f" at {words.memory(size)}" if size else "")
    if kind == "exit" and applied and applied.outcome:
        return f"exited with code {applied.outcome.exit_code}" if node.type == NodeType.POD else "failed"
    if kind == "evicted" and (short_of := shortage(node)):
        return _EVICTION_PHRASES[short_of]
    if kind == "deadline" and node.reason and node.reason.rule == ReasonCode.SHUTDOWN:
        return "was stopped by hand"
    if kind == "deadline":
        return "was cut off" if override == "cut-off" else "ran into its deadline"
    if kind == "no-pod":
        return "got no pod" if node.type in WORK_TYPES else "could not start"
    if kind == "pending":
        return _UNSCHEDULED_PHRASES.get(override, "never started")
    return _VERB_PHRASES.get(kind) or ("raised an error" if node.phase == Phase.ERROR else "failed")


def own_reason(node: Node) -> Reason | None:
    """The node's reason, unless that only says that a child failed."""
    return node.reason if node.reason and node.reason.rule != ReasonCode.CHILD_FAILED else None


def deciding_reason(node: Node) -> Reason | None:
    """The reason whose line the user should look at: the node's own, or else that of the retry decision after it."""
    decision = decision_after(node)
    return own_reason(node) or (decision.reason if decision else node.reason)


def explanation(node: Node, *, with_reason: bool = True, with_decision: bool = True) -> str:
    """The recorded reasons for a node's ending, and the retry decision after it, as sentences."""
    applied, decision, reason = node.played, decision_after(node), own_reason(node)
    sentences = []
    if with_reason and reason and not (decision and _are_duplicates(reason, decision.reason)):
        sentences.append(words.sentence(reason.text))
    if applied and applied.override == "needs" and applied.needs_memory and mark(node)[0] == "oom":
        sentences.append(f"The job needs {words.memory(applied.needs_memory)}.")
    elif applied and applied.outcome and applied.outcome.is_main_oom and applied.outcome.memory:
        sentences.append(f"The real job needed more than {applied.outcome.memory}.")
    if applied and applied.assumed:
        sentences.append("This outcome is assumed: the real run did not get this far.")
    is_stopped = reason and decision and reason.rule == decision.reason.rule == ReasonCode.SHUTDOWN
    if with_decision:
        sentences.append("No retry follows." if is_stopped else decision_sentences(node))
    return " ".join(filter(None, sentences))


def decision_sentences(node: Node) -> str:
    """What Argo decided after an attempt, and why."""
    decision = decision_after(node)
    return f"{_decision_sentence(decision)} {_missing_exit_code_note(node)}".strip() if decision else ""


def in_field(node: Node) -> str:
    """` in `podSpecPatch``, for the field at fault, or nothing if that is not known."""
    return f" in {words.code(node.reason.field)}" if node.reason and node.reason.field else ""


def is_in_explanation(reason: Reason, node: Node) -> bool:
    """Whether the explanation of `node` already gives `reason`."""
    decision = decision_after(node)
    given = (own_reason(node), decision.reason if decision else None)
    return any(other and _are_duplicates(reason, other) for other in given)


def unscripted_clause(output: UnscriptedOutput) -> str:
    """A clause that says which output the scenario lacks."""
    name, source = words.code(output.parameter or "result"), words.code(output.step or output.template)
    return f"a later step reads the output {name} of {source}, which is not scripted"


def _are_duplicates(one: Reason, other: Reason) -> bool:
    """Whether `other` says all that `one` does.

    An error that propagates is recorded on each node on its way up, and the workflow's deadline both on the node that
    it stops and in the retry decision.
    """
    is_same_deadline = one.details.deadline is not None and one.details.deadline == other.details.deadline
    return one.text == other.text or is_same_deadline


def _decision_sentence(decision: Decision) -> str:
    """Why Argo retried, waited or stopped, with the backoff and where the deciding field is inherited from."""
    reason = decision.reason
    text = words.sentence(reason.text)
    if decision.waited and decision.action != "wait":
        text = f"After {words.duration(decision.waited)} of backoff, {text[:1].lower()}{text[1:]}"
    keys = reason.field.split(".")
    if keys[0] != "retryStrategy" or reason.place is None or not reason.place.origin:
        return text
    subject = words.code(keys[-1]) if reason.place.path[-1] == keys[-1] else "the strategy"
    return f"{text.removesuffix('.')} ({subject} is inherited from {inherited_from(reason.place)})."


def inherited_from(place: Place) -> str:
    """Where a strategy that a template did not write itself comes from."""
    is_template_default = "templateDefaults" in place.path
    if place.document.kind == "workflowDefaults":
        return "`templateDefaults` in " * is_template_default + "the controller's `workflowDefaults`"
    return "`templateDefaults`" if is_template_default else "the workflow's `spec`"


def exit_code_read(node: Node) -> str | None:
    """`lastRetry.exitCode` as the retry expression saw it after this attempt, if the expression reads it."""
    attempt, decision = node.attempt, decision_after(node)
    if not (attempt and decision and "lastRetry.exitCode" in (decision.reason.details.variables or ())):
        return None
    return (attempt.expression_variables or {}).get("lastRetry.exitCode")


def _missing_exit_code_note(node: Node) -> str:
    """A sentence on an exit code that the retry expression read, if it is not that of what failed."""
    if (code := exit_code_read(node)) not in ("-1", "0"):
        return ""
    if code == "0":
        return "The 0 is the exit code of `main`, which is not what failed."
    subject = {NodeType.STEPS: "a steps template has", NodeType.DAG: "a DAG has"}.get(node.type, "this attempt left")
    return f"The -1 means that {subject} no exit code."
