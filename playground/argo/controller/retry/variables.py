"""`retries` and `lastRetry.*`. The template's tags and the retry expression each get their own, and they differ."""

import re
from collections.abc import Sequence

from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.model.phases import Phase

_QUANTITY = re.compile(r"([-+.\d]*)(.*)")


def for_expression(state: RunState, attempts: Sequence[LiveNode]) -> dict[str, str]:
    """`buildRetryStrategyLocalScope`: `retries` is the attempt that has just failed, and no exit code is -1."""
    return {"retries": str(len(attempts) - 1), **_last_retry(state, attempts, no_exit_code="-1")}


def for_body(state: RunState, attempts: Sequence[LiveNode], index: int) -> dict[str, str]:
    """Here `retries` is the attempt being built, and no exit code is 0.

    "Last" is the latest attempt that exists. Once a steps or DAG attempt has begun, that is the attempt itself.
    """
    variables = {"retries": str(index)}
    if state.release.binds_last_retry_in_body:
        variables.update(_last_retry(state, attempts, no_exit_code="0"))
    return variables


def _last_retry(state: RunState, attempts: Sequence[LiveNode], no_exit_code: str) -> dict[str, str]:
    last = attempts[-1] if attempts else None
    variables = {
        "lastRetry.exitCode": (last and _exit_code(last)) or no_exit_code,
        "lastRetry.status": last.phase.value if last else "",
        "lastRetry.duration": _duration(state, last) if last else "0",
        "lastRetry.message": last.message if last else "",
    }
    if state.release.binds_retry_history:
        state.budget.spend(len(attempts) // 10)
        finished = [node for node in attempts if node.phase not in (Phase.PENDING, Phase.RUNNING)]
        variables["lastRetry.exitCodes"] = ",".join(code for node in finished if (code := _exit_code(node)))
        request = next(
            (node.pods.first.requests.get("memory", "0") for node in reversed(finished) if node.pods.first), "0"
        )
        variables["lastRetry.memreqnum"], variables["lastRetry.memrequnit"] = _QUANTITY.findall(request)[0]
    return variables


def _exit_code(node: LiveNode) -> str | None:
    return node.outputs.exit_code if node.outputs else None


def _duration(state: RunState, node: LiveNode) -> str:
    """Times lose their fraction when they are stored, so a node that this very pass has ended still has one."""
    if node.finished_at is None or node.started_at is None:
        return "0"
    seconds = node.finished_at - node.started_at
    if node.ended_in_pass != state.table.pass_number:
        return str(seconds)
    return "0.001" if node.created_in_pass == node.ended_in_pass else f"{seconds}.5"
