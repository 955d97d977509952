"""Which endings of a cause a strategy retries. A test holds these answers to those of the controller."""

from typing import NamedTuple

from playground.argo import workflow
from playground.argo.controller.retry.decision import PHASES_BY_POLICY, policy_of
from playground.argo.controller.transient import is_transient
from playground.argo.pod.status import assess
from playground.cluster import pod_status
from playground.lang import expr
from playground.model import causes
from playground.model.causes import Cause, Ending
from playground.model.document import Json
from playground.model.phases import FAILED_OR_ERROR
from playground.model.scenario import Outcome
from playground.model.submission import Submission
from playground.support import words

NODE_CAUSES = (causes.SPOT_RECLAIMED, causes.NODE_DRAINED, causes.NODE_DIES, causes.NODE_PRESSURE)

KILLED_OR_GONE = "lastRetry.status == 'Error' || lastRetry.exitCode in ['-1', '137', '143']"
"""The shortest expression that accepts every ending of those causes. It accepts OOMs too."""

ADVICE = (
    f"`retryPolicy: Always` with `expression: {KILLED_OR_GONE}` covers them all, and no exit 1. The recipe "
    "“Retry what the cluster broke, never my code” also leaves out OOMs."
)


class Coverage(NamedTuple):
    """One cause, and those of its endings after which the pod does not run again."""

    cause: Cause
    missed: tuple[Ending, ...]

    @property
    def is_partial(self) -> bool:
        return 0 < len(self.missed) < len(self.cause.endings)


def of_node_causes(strategy: Json, submission: Submission) -> list[Coverage]:
    """The coverage of each cause that lies with the pod's node."""
    return [
        Coverage(cause, tuple(one for one in cause.endings if not runs_again(strategy, one.outcome, submission)))
        for cause in NODE_CAUSES
    ]


def describe_gaps(strategy: Json, submission: Submission) -> str:
    """A sentence on the causes that the strategy misses, wholly or in part. Empty if there are none."""
    gaps = [one for one in of_node_causes(strategy, submission) if one.missed]
    missed = [f"“{one.cause.label}”" for one in gaps if not one.is_partial]
    partial = [
        f"“{cause.label}” ({len(cause.endings) - len(left)} of {len(cause.endings)})"
        for cause, left in gaps
        if len(left) < len(cause.endings)
    ]
    clauses = (
        missed and f"does not cover {words.listing(missed)}",
        partial and f"covers only some endings of {words.listing(partial)}",
    )
    return f"The strategy {', and '.join(one for one in clauses if one)}." if gaps else ""


def runs_again(strategy: Json, outcome: Outcome, submission: Submission, retries: int = 0) -> bool:
    """Whether an attempt that ends this way is followed by another pod, given that a retry is left."""
    release = submission.release
    node = assess(pod_status.final(outcome), {}, release)
    if outcome.kind == "lost" and release.nodes_await_task_results:
        return True
    if node.restart_message and workflow.submit(submission).max_pod_restarts:
        return True
    policy, pattern = policy_of(strategy), submission.scenario.controller.transient_error_pattern
    if node.phase not in PHASES_BY_POLICY.get(policy, FAILED_OR_ERROR):
        return False
    if policy == "OnTransientError" and not is_transient(node.message, pattern, release):
        return False
    variables = {
        "retries": str(retries),
        "lastRetry.exitCode": node.exit_code or str(outcome.exit_code or -1),
        "lastRetry.status": node.phase.value,
        "lastRetry.duration": str(outcome.duration),
        "lastRetry.message": node.message,
    }
    return expr.evaluate(strategy.get("expression") or "true", variables, release).json == "true"
