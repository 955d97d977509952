"""The clause of a verdict that says why a run failed, or what it is stuck on."""

from playground.explain import cause, endings, nodes, tag_faults, waits
from playground.model.phases import FAILED_OR_ERROR, NodeType
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason
from playground.model.result import Node, Result
from playground.model.timeline import Wait, WaitKind
from playground.support import words

WHY_NOT_RETRIED = {
    ReasonCode.LIMIT: "no retries were left",
    ReasonCode.ERROR_PASSED_UP: "the retry policy does not cover that",
    ReasonCode.EXPRESSION: "the retry expression said no",
    ReasonCode.EXPRESSION_BROKEN: "the retry expression is broken",
    ReasonCode.STRATEGY_BROKEN: "the retry strategy is broken",
    ReasonCode.MAX_DURATION: "`maxDuration` had run out",
    ReasonCode.BACKOFF_EXCEEDS_MAX: "the next backoff did not fit in `maxDuration`",
    ReasonCode.WORKFLOW_DEADLINE: "the workflow's deadline had passed",
}
_FAULT_PHRASES: dict[ReasonCode | None, tuple[str, str]] = {  # what happened, and why
    ReasonCode.PATCH_BROKEN: ("got no pod", " because a `podSpecPatch` is broken"),
    ReasonCode.POD_REFUSED: ("got no pod", " because Kubernetes refused it"),
    ReasonCode.TAG_BROKEN: ("could not start", " because of a broken tag"),
    ReasonCode.WHEN_BROKEN: ("stopped at a broken `when`", ""),
    ReasonCode.HOOK_BROKEN: ("has a broken hook", ""),
    ReasonCode.OUTPUT_BROKEN: ("could not give an output its value", ""),
    ReasonCode.TOO_DEEP: ("reached Argo's limit on nested calls", ""),
    ReasonCode.LOCK_BROKEN: ("could not start", " because its `synchronization` is broken"),
    ReasonCode.MEMOIZE_BROKEN: ("failed", " because its `memoize` is broken"),
    ReasonCode.DEADLINE: ("ran into the workflow's deadline", ""),
    ReasonCode.CUT_OFF: ("was cut off", " when `maxDuration` ran out"),
    ReasonCode.TIMEOUT: ("timed out", ""),
}
# What Argo decided after one of these is beside the point: another attempt would have met the same.
_NOT_FOR_RETRYING = (
    ReasonCode.DEADLINE,
    ReasonCode.CUT_OFF,
    ReasonCode.PATCH_BROKEN,
    ReasonCode.POD_REFUSED,
    ReasonCode.TAG_BROKEN,
)
_BY_THE_CLUSTER = ("evicted", "preempted", "deleted", "rejected", "lost")
_LONGEST_CAUSE = 200  # characters; a longer one is left to the verdict's detail


def what_happened(result: Result, chain: list[Node]) -> str:
    """A clause on the root cause: its node, how that ended, and why it was not retried."""
    culprit = chain[-1]
    if stopped := _stopped_by_hand(result, chain):
        return stopped
    fault = culprit.reason.rule if culprit.reason else None
    ending, because = _FAULT_PHRASES.get(fault, (endings.verb_phrase(culprit), ""))
    if fault == ReasonCode.TAG_BROKEN and culprit.reason and (tag := culprit.reason.details.tag):
        because = f" because {words.code(tag, 400)} cannot be replaced"
    attempt = f" on {attempt_phrase(result, culprit)}" if culprit.attempt else ""
    opening = f"{nodes.code_title(result, culprit)} {ending}"
    text = f"{opening}{attempt}{_exact_fault(result, culprit) or because}"
    if _failed_fast(chain):
        return f"{text}, and `failFast` allowed nothing more"
    if fault in _NOT_FOR_RETRYING:
        return text
    if (outer := cause.retried_parent(result, culprit)) and (rerun := rerun_clause(result, culprit, outer)):
        return f"{opening}, and {rerun}"
    if lost := attempts_lost_to_the_cluster(result, culprit):
        how = words.listing(list(dict.fromkeys(endings.mark(node)[1] for node in lost)))
        return f"{text}, after {words.count(len(lost), 'lost pod')} ({how}) had counted against `limit`"
    if why := why_not_retried(culprit):
        return f"{text}, and {why}"
    if culprit.played and not culprit.attempt:
        if culprit.place and culprit.place.is_stand_in:
            return f"{text}, and its template, which is not in the text, is assumed to have no `retryStrategy`"
        is_wrapped = any(node.attempt for node in chain)
        return f"{text}, and has no `retryStrategy`{' of its own' * is_wrapped}"
    return text


def is_told_in_full(result: Result, culprit: Node) -> bool:
    """Whether `what_happened` leaves nothing to add from the culprit's own reason."""
    return bool(_exact_fault(result, culprit))


def max_duration_named(result: Result, chain: list[Node]) -> Reason | None:
    """Argo's decision to stop at `maxDuration`, if `what_happened` gives that as the cause."""
    culprit, decision = chain[-1], nodes.decision_after(chain[-1])
    if decision is None or decision.reason.rule not in (ReasonCode.MAX_DURATION, ReasonCode.BACKOFF_EXCEEDS_MAX):
        return None
    fault = culprit.reason.rule if culprit.reason else None
    has_other_cause = fault in _NOT_FOR_RETRYING or _failed_fast(chain) or cause.retried_parent(result, culprit)
    return decision.reason if fault == ReasonCode.CUT_OFF or not has_other_cause else None


def was_overruled(result: Result, culprit: Node) -> bool:
    """Whether the culprit's retry expression said no, and a template around it was retried all the same."""
    decision = nodes.decision_after(culprit)
    return bool(decision and decision.reason.rule == ReasonCode.EXPRESSION and cause.retried_parent(result, culprit))


def why_not_retried(node: Node) -> str | None:
    decision = nodes.decision_after(node)
    if decision and decision.reason.rule == ReasonCode.POLICY:
        return f"the retry policy, {words.code(decision.reason.details.policy or '')}, does not cover that"
    return WHY_NOT_RETRIED.get(decision.reason.rule) if decision else None


def attempts_lost_to_the_cluster(result: Result, last: Node) -> list[Node]:
    """The earlier attempts that the cluster took, if the last one ended otherwise and `limit` allowed no more."""
    decision = nodes.decision_after(last)
    if decision is None or decision.reason.rule != ReasonCode.LIMIT or _was_lost(last):
        return []
    return [node for node in nodes.attempts_of(result, nodes.call_of(result, last)) if _was_lost(node)]


def attempt_phrase(result: Result, node: Node) -> str:
    """`attempt 5 of 6`."""
    number = node.attempt.index + 1 if node.attempt else 1
    allowed = nodes.allowed_attempts(nodes.call_of(result, node))
    return f"attempt {number:,}" + (f" of {allowed:,}" if allowed and allowed >= number else "")


def is_shutdown(node: Node) -> bool:
    """Whether `argo stop` or `terminate` ended the node, or kept it from being retried."""
    decision = nodes.decision_after(node)
    return any(one and one.rule == ReasonCode.SHUTDOWN for one in (node.reason, decision and decision.reason))


def stuck_on(result: Result, node: Node | None, why: Reason | None) -> str:
    """A clause on what a run that never ends is waiting for."""
    if why and why.rule == ReasonCode.MISSING_VALUE and why.details.name:
        return f"Argo waits for {words.code(why.details.name)}, which never comes"
    if node is None or why is None:
        return f"{nodes.code_title(result, node) if node else 'the run'} is stuck"
    name = nodes.code_title(result, node)
    on_attempt = f" on attempt {node.attempt.index + 1}" if node.attempt else ""
    wait = waits.unending(node)
    if why.rule == ReasonCode.NO_ROOM:
        return f"{name} waits{on_attempt} for a node with room for it"
    if why.rule == ReasonCode.NO_HOST:
        return f"{name} waits{on_attempt} for a node that its affinity allows, and there is none"
    if why.rule == ReasonCode.IMAGE_PULL:
        return f"{name} cannot pull its image{on_attempt}, and Argo does not retry a pod that is Pending"
    if wait and wait.kind == WaitKind.QUOTA and wait.reason.details.never_fits:
        return f"{name} needs more{on_attempt} than the whole quota {words.code(wait.subject)} allows"
    if wait:
        return f"{name} waits{on_attempt} for {waits.subject(result, wait)}{_held_by(result, node, wait)}"
    return f"{name} is stuck"


def waits_for_its_caller(result: Result, node: Node, wait: Wait) -> bool:
    """Whether only the workflow and the templates around the node hold the lock that it waits for."""
    return {None, *(above.name for above in nodes.ancestors(result, node))}.issuperset(wait.holders)


def _held_by(result: Result, node: Node, wait: Wait) -> str:
    if not wait.holders:
        return ""
    is_own = waits_for_its_caller(result, node, wait)
    return f", held by {waits.holders(result, wait)}{', which is waiting for it' * is_own}"


def _failed_fast(chain: list[Node]) -> bool:
    return any(node.reason and node.reason.rule == ReasonCode.FAIL_FAST for node in chain)


def _was_lost(node: Node) -> bool:
    return endings.mark(node)[0] in _BY_THE_CLUSTER and endings.shortage(node) != "disk-limit"


def _exact_fault(result: Result, node: Node) -> str:
    if fault := tag_faults.of(result, node):
        return f" because a tag{endings.in_field(node)} {fault.clause}"
    reason = node.reason
    if reason is None or not reason.details.cause or len(reason.details.cause) > _LONGEST_CAUSE:
        return ""
    if reason.rule == ReasonCode.POD_REFUSED:
        return f" because Kubernetes refused it: {words.code(reason.details.cause.rstrip('.'))}"
    return f" ({reason.details.cause})" if reason.rule == ReasonCode.ERROR else ""


def rerun_clause(result: Result, culprit: Node, outer: Node) -> str:
    """That the culprit's step ran again although nothing of its own asked for that, or ran all its attempts again."""
    runs = [node for node in result.nodes if node.site == culprit.site and node.type == culprit.type]
    calls = {nodes.call_of(result, node).name for node in runs}
    if len(calls) < 2 or culprit.type == NodeType.STEP_GROUP:
        return ""
    times = "twice" if len(runs) == 2 else f"{len(runs):,} times"
    text = f"ran {times} because its parent {nodes.code_title(result, outer)} was retried"
    if was_overruled(result, culprit):
        return f"{text}, although its own retry expression said no"
    return text if len(runs) == len(calls) else f"{text}, which starts its own retries over"


def _stopped_by_hand(result: Result, chain: list[Node]) -> str:
    if not any(map(is_shutdown, chain)):
        return ""
    applied = next((one for one in reversed(result.actions) if one.action.do != "retry"), None)
    who = f"`argo {applied.action.do}` at {words.duration(applied.at)}" if applied else "the workflow's `shutdown`"
    culprit = chain[-1]
    if culprit.type not in nodes.WORK_TYPES:
        return f"{who} ended the run"
    name = nodes.code_title(result, culprit)
    attempt = f" on {attempt_phrase(result, culprit)}" if culprit.attempt else ""
    if culprit.phase in FAILED_OR_ERROR and not (culprit.reason and culprit.reason.rule == ReasonCode.SHUTDOWN):
        return f"{name} {endings.verb_phrase(culprit)}{attempt}, and {who} allowed nothing more"
    return f"{who} ended {name}{attempt}"
