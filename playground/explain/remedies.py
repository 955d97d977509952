"""What to do about the root cause of a failed run, where Argo's message would point elsewhere."""

from itertools import pairwise

from playground.explain import endings, nodes, root_cause, tag_faults
from playground.model.phases import NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.result import Node, Result
from playground.support import words

_SHORTAGES: dict[endings.Shortage, str] = {
    "disk-limit": "More memory does not help: raise the `ephemeral-storage` limit or the volume's `sizeLimit`.",
    "node-disk": "More memory does not help: request the `ephemeral-storage` that the job writes.",
    "node-memory": "Request the memory that the job uses: the kubelet first evicts pods that use more.",
}
_NOTABLE_SECONDS = 5
_ALWAYS = "use `retryPolicy: Always`, with an `expression` on `lastRetry.message` to leave out your own failures."


def of(result: Result, chain: list[Node]) -> list[str]:
    """Sentences for the chain from a failed root down to its cause. Those that do not apply are empty."""
    culprit = chain[-1]
    fault, short_of = tag_faults.of(result, culprit), endings.shortage(culprit)
    return [
        fault.hint if fault else "",
        _memory(result, culprit),
        _policy(culprit),
        _SHORTAGES[short_of] if short_of else "",
        _limit(result, culprit),
        _siblings(result, chain),
    ]


def _policy(node: Node) -> str:
    decision = nodes.decision_after(node)
    if decision is None or decision.reason.rule != ReasonCode.POLICY or node.played is None:
        return ""
    kind, policy = endings.mark(node)[0], decision.reason.details.policy
    if policy == "OnError" and kind in ("preempted", "evicted", "rejected"):
        return f"A pod that its node ends, as on a spot node, is Failed and not Error. To retry it, {_ALWAYS}"
    if policy == "OnError" and kind == "exit" and node.exit_code == "143":
        return "A pod on a drained node can end with this code, as Failed. To retry it, use `retryPolicy: Always`."
    if policy == "OnFailure" and node.phase == Phase.ERROR:
        return "To retry it too, use `retryPolicy: Always`."
    return ""


def _limit(result: Result, node: Node) -> str:
    if not root_cause.attempts_lost_to_the_cluster(result, node):
        return ""
    return "`limit` counts every retry, whatever its cause: raise it to allow for lost pods."


def _memory(result: Result, node: Node) -> str:
    """Whether the retries before a final OOM got more memory."""
    if endings.mark(node)[0] != "oom" or not (node.attempt and node.attempt.index):
        return ""
    size, attempts = nodes.memory_of(node), nodes.attempts_of(result, nodes.call_of(result, node))
    sizes = [nodes.memory_of(attempt) or 0 for attempt in attempts]
    if not size:
        return ""
    if max(sizes) > size:
        return f"Its memory had fallen: attempt {sizes.index(max(sizes)) + 1} had {words.memory(max(sizes))}."
    return f"No retry got more memory: every attempt had {words.memory(size)}." if min(sizes) == size else ""


def _siblings(result: Result, chain: list[Node]) -> str:
    """A DAG that has failed waits for the tasks that are running."""
    for dag, task in reversed(list(pairwise(chain))):
        failed_at = task.finished_at
        if dag.type != NodeType.DAG or failed_at is None or not dag.place or root_cause.is_shutdown(dag):
            continue
        running = [
            other
            for other in result.children[dag.name]
            if not other.is_hook and (other.started_at or 0) < failed_at < (other.finished_at or 0)
        ]
        longer = max((other.finished_at or 0 for other in running), default=failed_at) - failed_at
        if longer >= max(_NOTABLE_SECONDS, result.duration / 5) and dag.place.at("dag", "failFast").value is not False:
            return (
                f"{nodes.code_titles(result, running)} ran on for {words.duration(longer)}: a DAG's `failFast` does "
                "not end tasks that are running. Only a deadline or `argo stop` does."
            )
    return ""
