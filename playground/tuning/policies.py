"""Which of a template's failures its strategy retries, and the changes that would retry more of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from playground.argo.controller.retry.decision import policy_of
from playground.argo.pod.status import Assessment, assess
from playground.cluster import pod_status
from playground.lint.common import coverage
from playground.model.document import Json
from playground.model.phases import Phase
from playground.model.scenario import Outcome
from playground.tuning import workload
from playground.tuning.expectation import Sequel, Sequels
from playground.tuning.target import Target

_ALWAYS = {"retryPolicy": "Always"}


@dataclass(frozen=True, eq=False)
class Policy:
    """A `retryPolicy` with an `expression`."""

    fields: Json  # those that differ from the present strategy's
    sequels: Sequels
    skipped: tuple[Outcome, ...]  # the failures that can happen and are not retried


def policies(target: Target, attempts: int) -> list[Policy]:
    """The present one, and then each wider one. A template with no strategy gets the widest at once."""
    found = [_policy(target, {}, attempts)]
    for fields in _widenings(target, found[0].skipped):
        wider = _policy(target, fields, attempts)
        if len(wider.skipped) < len(found[-1].skipped):
            found.append(wider)
    return found if target.strategy else found[-1:]


def _widenings(target: Target, skipped: Sequence[Outcome]) -> Iterator[Json]:
    """The job's own exit codes come last, as they are the likeliest to have been left out on purpose."""
    strategy = target.strategy.data if target.strategy else {}
    always = {} if policy_of(strategy) == "Always" else _ALWAYS
    if not (target.strategy and strategy.get("expression")):
        if policy_of(strategy) == "OnError":
            yield {**always, "expression": coverage.KILLED_OR_GONE}
        yield always
        return
    yield always
    written = target.strategy.place("expression").value.strip()
    kept = f"({written})" if "?" in written else written
    for outcomes in ([each for each in skipped if each.kind != "exit"], skipped):
        if condition := _condition([_node(target, each) for each in outcomes]):
            yield {"expression": f"{kept} || {condition}"}
            yield {**always, "expression": f"{kept} || {condition}"}
    yield {**always, "expression": _condition([_node(target, each) for each in skipped])}  # for a broken one


def _condition(nodes: Sequence[Assessment]) -> str:
    codes = sorted({node.exit_code or "-1" for node in nodes if node.phase != Phase.ERROR}, key=int)
    tests = ["lastRetry.status == 'Error'"] * any(node.phase == Phase.ERROR for node in nodes)
    if codes:
        tests.append(f"lastRetry.exitCode in {codes}" if codes[1:] else f"lastRetry.exitCode == {codes[0]!r}")
    return " || ".join(tests)


def _policy(target: Target, fields: Json, attempts: int) -> Policy:
    strategy = {**(target.strategy.data if target.strategy else {}), **fields}
    sequels, skipped = {}, []
    for job in target.calls:
        longest = int(workload.longest_duration(job, 1e-4))
        sequels[job] = [_sequel(target, strategy, outcome, longest, attempts) for outcome in job.outcomes[1:]]
        can_happen = [job.needs_memory, *(each.chance or each.per_hour for each in job.job.failures)]
        for outcome, sequel, happens in zip(job.outcomes[1:], sequels[job], can_happen, strict=True):
            if happens and sequel is Sequel.STOP and outcome not in skipped:
                skipped.append(outcome)
    return Policy(fields, sequels, tuple(skipped))


def _sequel(target: Target, strategy: Json, outcome: Outcome, longest: int, attempts: int) -> Sequel:
    """An expression that reads `retries` or the duration is relied on only if it holds at both their extremes."""
    if coverage.runs_again({"expression": "false"}, outcome, target.submission):
        return Sequel.SAME_ATTEMPT
    for seconds, retries in ((1, 0), (longest, max(attempts - 2, 0))):
        if not coverage.runs_again(strategy, replace(outcome, duration=seconds), target.submission, retries):
            return Sequel.STOP
    return Sequel.RETRY_AFTER_137 if _node(target, outcome).exit_code == "137" else Sequel.RETRY


def _node(target: Target, outcome: Outcome) -> Assessment:
    return assess(pod_status.final(outcome), {}, target.submission.release)
