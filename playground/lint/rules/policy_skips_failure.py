"""An evicted, preempted or deleted pod is not retried.

## Why it matters
These failures are no fault of the program, and a retry usually cures them. A spot node goes in one of two ways. If it
is drained first, as by Karpenter, the pod is usually deleted: that is Error, which the default policy skips. If it
shuts down, as on GKE, the pod is Failed, like one that is evicted or OOM-killed, and `OnError` skips it. The finding
says how many of each cause's endings the strategy covers. It is a warning if the `expression` names a failure that the
policy skips, because Argo reads the expression only if the policy agrees.

## Example
```yaml
retryStrategy:
  limit: "3"
  retryPolicy: OnFailure
```

## Instead
Use `retryPolicy: Always`, as the fix does, and narrow it with an `expression`. For `OnError` the fix writes one that
still leaves out the program's own failures.
```yaml
retryStrategy:
  limit: "3"
  retryPolicy: Always
```
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from playground.argo.controller.retry.decision import describe_policy, policy_of
from playground.lang import expr
from playground.lint.common import coverage, message_patterns
from playground.lint.edits import strategies
from playground.lint.edits.changes import FixProposal, Put, Splice
from playground.lint.engine.run_index import Retry, RunIndex, outcome_kind
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.reason_codes import ReasonCode
from playground.model.releases import Release
from playground.model.result import Node
from playground.support import words
from playground.trials import inspection

_CLUSTER_FAILURES = {"evicted": "An evicted pod", "preempted": "A preempted pod", "deleted": "A deleted pod"}
_NODE_MESSAGES = (
    "lastRetry.status == 'Error' || lastRetry.exitCode == '143'",
    "|| lastRetry.message matches 'node shutdown|low on resource|Pod was rejected'",
)


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for retry in run.retries:
        if (decision := retry.last_decision) is None or retry.limit == 0:
            continue
        last = retry.attempts[-1]
        if message_patterns.PAST_DISK_LIMIT.search(last.message) and decision.reason.rule != ReasonCode.POLICY:
            continue  # the job's own doing, which a retry does not cure
        if decision.reason.rule == ReasonCode.POLICY:
            yield from _skipped_by_policy(run, retry, last)
        elif decision.reason.rule == ReasonCode.EXPRESSION and (pod := _CLUSTER_FAILURES.get(outcome_kind(last))):
            message = f"{pod} is not retried: the `expression` is false for {words.code(last.message)}."
            message = f"{message} {coverage.describe_gaps(retry.strategy.data, run.submission)}".strip()
            # An expression is written to reject some failures, so this is only of interest for a scripted one.
            yield Diagnostic(
                RULE, decision.reason.place, message, advice=coverage.ADVICE, node=retry.node, in_trials=False
            )


def _skipped_by_policy(run: RunIndex, retry: Retry, attempt: Node) -> Iterator[Diagnostic]:
    outcome, data = attempt.played and attempt.played.outcome, retry.strategy.data
    if not outcome or not attempt.attempt:
        return
    is_named = _names_failure(data.get("expression", ""), attempt.attempt.expression_variables or {}, run.release)
    if not is_named and outcome.kind not in _CLUSTER_FAILURES:
        return
    pod = _CLUSTER_FAILURES.get(outcome.kind, f"A pod that ends with {words.outcome(outcome)}")
    policy = policy_of(data)
    if policy == "OnTransientError":
        why = f"`retryPolicy: {policy}` does not count {words.code(attempt.message)} as transient"
    else:
        why = f"its phase is {attempt.phase}, which {describe_policy(data)} skips"
    message = f"{pod} is not retried: {why}."
    if is_named:
        message += " The `expression` asks for this very failure, but it is read only if the policy agrees."
    elif policy == "OnError":
        message += " Evictions, node shutdowns and OOMs are all Failed, not Error."

    if not is_named:
        message = f"{message} {coverage.describe_gaps(data, run.submission)}".strip()

    place = retry.strategy.place("retryPolicy")
    diagnostic = Diagnostic(RULE, place, message, node=retry.node, severity_override="warning" if is_named else None)
    # Without an expression to narrow it, `Always` would add the program's own failures to the other policies.
    if is_named or policy == "OnFailure":
        diagnostic = replace(diagnostic, fixes=partial(_retry_always, place))
    elif policy == "OnError" and "expression" not in data:
        diagnostic = replace(diagnostic, fixes=partial(_retry_cluster_failures, place))
    yield diagnostic if is_named else replace(diagnostic, advice=coverage.ADVICE)


def _names_failure(source: str, seen: Mapping[str, str], release: Release) -> bool:
    """Whether the expression accepts a failure, and spells out its exit code, its phase or its message."""
    if not source or not seen:
        return False
    facts = inspection.inspect(source, release)
    is_spelt = any(
        (name, seen[name]) in facts.compared_values for name in ("lastRetry.exitCode", "lastRetry.status")
    ) or any(message_patterns.passes(test, seen["lastRetry.message"]) for test in facts.message_tests)
    return is_spelt and expr.evaluate(source, seen, release).json == "true"


def _retry_always(place: Place) -> Iterator[FixProposal]:
    """`place` is the policy, or the strategy where it sets none."""
    title = "Use retryPolicy: Always"
    if isinstance(place.value, str):
        yield FixProposal(title, [Splice(place, 0, len(place.value), "Always")])
    else:
        yield FixProposal(title, [Put(place.at("retryPolicy"), "Always")])


def _retry_cluster_failures(policy: Place) -> Iterator[FixProposal]:
    """A default also wraps steps and DAGs, so there the expression does not accept their exit code of -1."""
    lines = _NODE_MESSAGES if policy.origin else strategies.CLUSTER_FAILURES
    expression = strategies.put_expression(Place(policy.document, policy.path[:-1]), lines)
    yield FixProposal("Retry what the cluster broke", [Put(policy, "Always"), expression])


RULE = Rule(code="policy-skips-failure", severity="note", category=Category.RETRIES, doc=__doc__, check=check)
