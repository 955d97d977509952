"""Strategies that retry more than their author expects, or less."""

from collections.abc import Iterator, Mapping
from functools import partial

from playground.argo.controller.retry.decision import describe_policy, policy_of
from playground.lang import expr
from playground.lint.edits import strategies
from playground.lint.engine.diagnostic import Diagnostic
from playground.lint.engine.run_index import Retry, RunIndex, kind_of, name_of
from playground.lint.rules import messages
from playground.model.records import Decision
from playground.model.releases import Release
from playground.model.result import Node
from playground.support import words
from playground.trials import inspection

_BY_THE_CLUSTER = {"evicted": "An evicted pod", "preempted": "A preempted pod", "deleted": "A deleted pod"}


def check(evidence: RunIndex) -> Iterator[Diagnostic]:
    for retry in evidence.retries:
        if "limit" not in retry.strategy.data:
            yield from _no_limit(evidence, retry)
        if not retry.attempts or retry.limit == 0:
            continue
        last = retry.attempts[-1]
        decision = last.attempt.decision if last.attempt else None
        if decision and decision.reason.rule == "policy":
            yield from _policy(evidence.release, retry, last)
        if decision and decision.reason.rule == "expression" and (pod := _BY_THE_CLUSTER.get(kind_of(last))):
            message = f"{pod} is not retried: the `expression` is false for {words.code(last.message)}."
            yield Diagnostic("policy-skips-failure", decision.reason.place, message, near=retry.line)
        if "maxDuration" in retry.strategy.data.get("backoff", ()):
            yield from _max_duration(evidence.release, retry, decision)
        if decision and decision.reason.rule == "workflow-deadline":
            yield from _deadline(retry, decision)


def _no_limit(evidence: RunIndex, retry: Retry) -> Iterator[Diagnostic]:
    data = retry.strategy.data
    counts = "retries" in inspection.shape_of(data.get("expression", ""), evidence.release).variables
    if counts and "backoff" not in data:
        return
    if counts:
        message = "With no `limit` Argo does not wait out the `backoff`: each retry starts at once."
    else:
        has_window = "maxDuration" in data.get("backoff", ())
        end = "until `maxDuration` runs out" if has_window else "for as long as it fails"
        message = f"There is no `limit`, so nothing counts the retries: {name_of(retry.node)} is retried {end}."
        message += " Without one the `backoff` is not waited either." if "backoff" in data else ""
    place = retry.strategy.place()
    shown = len(retry.attempts) > 1 and retry.node.phase != "Succeeded"
    yield Diagnostic("no-limit", place, message, "", partial(strategies.add_limit, place), shown, near=retry.line)


def _policy(release: Release, retry: Retry, attempt: Node) -> Iterator[Diagnostic]:
    outcome, data = attempt.played and attempt.played.outcome, retry.strategy.data
    if not outcome or not attempt.attempt:
        return
    is_named = _names(data.get("expression", ""), attempt.attempt.expression_variables or {}, release)
    if not is_named and outcome.kind not in _BY_THE_CLUSTER:
        return
    pod = _BY_THE_CLUSTER.get(outcome.kind, f"A pod that ends with {words.outcome(outcome)}")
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

    place = retry.strategy.place("retryPolicy")
    lead = Diagnostic(
        "policy-skips-failure", place, message, other_severity="warning" if is_named else None, near=retry.line
    )
    # Without an expression to narrow it, `Always` would add the program's own failures to the other policies.
    if is_named or policy == "OnFailure":
        lead = lead._replace(remedies=partial(strategies.retry_always, place))
    yield lead


def _names(source: str, seen: Mapping[str, str], release: Release) -> bool:
    """Whether the expression accepts a failure, and spells out its exit code, its phase or its message."""
    if not source or not seen:
        return False
    shape = inspection.shape_of(source, release)
    is_spelt = any((name, seen[name]) in shape.named for name in ("lastRetry.exitCode", "lastRetry.status")) or any(
        messages.passes(test, seen["lastRetry.message"]) for test in shape.message_tests
    )
    return is_spelt and expr.evaluate(source, seen, release).json == "true"


def _max_duration(release: Release, retry: Retry, decision: Decision | None) -> Iterator[Diagnostic]:
    made, limit = len(retry.attempts) - 1, retry.limit
    killed = next((one for one in retry.attempts if one.reason and one.reason.rule == "cut-off"), None)
    has_run_out = decision is not None and decision.reason.rule in ("max-duration", "backoff-exceeds-max")
    effects = []
    if has_run_out and limit is not None and made < limit:
        effects.append(f"leaves room for {_room(made, limit)}")
    if killed and killed.attempt:
        effects.append(f"kills attempt {killed.attempt.index + 1} while it runs")
    if effects:
        backoff, place = retry.strategy.data["backoff"], retry.strategy.place("backoff", "maxDuration")
        message = (
            f"`maxDuration: {backoff['maxDuration']}` is one window from the first attempt's start, not a cap on each "
            f"wait. {_given(retry)} it {words.listing(effects)}."
        )
        remedies = partial(strategies.cap_each_wait, place, backoff, release)
        yield Diagnostic("max-duration-cuts-retries", place, message, "", remedies, near=retry.line)


def _deadline(retry: Retry, decision: Decision) -> Iterator[Diagnostic]:
    made, limit, last = len(retry.attempts) - 1, retry.limit, retry.attempts[-1]
    effects = []
    if limit is not None and made < limit:
        effects.append(f"leaves {name_of(retry.node)} room for {_room(made, limit)}")
    if made and kind_of(last) and last.reason and last.reason.rule == "deadline":
        effects.append(f"kills attempt {made + 1} while it runs")
    if effects:
        message = (
            f"The workflow's `activeDeadlineSeconds`, {words.duration(decision.reason.values['deadline'])}, covers "
            f"the whole run with all its attempts and waits. {_given(retry)} it {words.listing(effects)}."
        )
        yield Diagnostic("deadline-cuts-retries", decision.reason.place, message, near=retry.line)


def _room(made: int, limit: int) -> str:
    return f"{made or 'none'} of the {words.count(limit, 'retry', 'retries')} that `limit` allows"


def _given(retry: Retry) -> str:
    first = retry.attempts[0]
    if first.started_at is None or first.finished_at is None:
        return "Here"
    return f"When the first attempt fails after {words.duration(first.finished_at - first.started_at)},"
