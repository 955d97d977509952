"""The decision after an attempt (`processNodeRetries`). The rules are tried in Argo's order, and the first one wins.

Nothing in a strategy is parsed before an attempt has failed, so a broken one goes unnoticed while runs succeed.
"""

import re
from collections.abc import Callable, Mapping, Set
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from playground.argo.controller import conditions
from playground.argo.controller.errors import ExplainedError, first_line
from playground.argo.controller.retry import backoff
from playground.argo.controller.retry import variables as retry_variables
from playground.argo.controller.scope.workflow_variables import timestamp
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.lang.go import duration
from playground.lang.go.duration import SECOND
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.phases import FAILED_OR_ERROR, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Decision, Details, Reason, Strategy
from playground.support import words

T = TypeVar("T")

_VARIABLE = re.compile(r"retries|lastRetry\.\w+")
PHASES_BY_POLICY: Mapping[str, Set[Phase]] = {
    "Always": FAILED_OR_ERROR,
    "OnTransientError": FAILED_OR_ERROR,
    "OnFailure": {Phase.FAILED},
    "OnError": {Phase.ERROR},
}


class RetryResult(NamedTuple):
    """A decision, and its effects on the Retry node and the next attempt."""

    decision: Decision
    message: str | None = None  # for the Retry node; None leaves it as it is
    until: int | None = None  # when a wait ends
    cut_off: int | None = None  # when the next pod will be stopped


_SUCCEEDED = RetryResult(Decision("succeed", Reason(ReasonCode.SUCCEEDED, "Succeeded, so there is nothing to retry.")))


def policy_of(strategy: Json) -> str:
    return str(strategy.get("retryPolicy") or ("Always" if strategy.get("expression") else "OnFailure"))


def describe_policy(strategy: Json) -> str:
    policy = policy_of(strategy)
    return f"`retryPolicy: {policy}`" if "retryPolicy" in strategy else f"the default `retryPolicy: {policy}`"


class RetryDecider:
    """Decides what follows the finished last attempt of a Retry node."""

    def __init__(self, state: RunState, node: LiveNode, strategy: Strategy) -> None:
        self._state = state
        self._strategy = strategy
        self._attempts = node.links.attempts
        self._last = node.links.attempts[-1]
        self._cut_off: int | None = None
        self._waited = (
            self._last.record.attempt.decision.waited
            if self._last.record.attempt and self._last.record.attempt.decision
            else 0
        )

    def decide(self) -> RetryResult:
        """Raises `ExplainedError` for a strategy that cannot be followed."""
        last = self._last
        if last.phase not in FAILED_OR_ERROR:
            return _SUCCEEDED
        variables = retry_variables.for_expression(self._state, self._attempts)
        if last.record.attempt:
            last.record.attempt.expression_variables = variables
        return (
            self._workflow_stopped()
            or self._backoff()
            or self._policy()
            or self._limit()
            or self._expression(variables)
            or self._retry()
        )

    def _workflow_stopped(self) -> RetryResult | None:
        """A shutdown or the workflow's deadline ends all retries, even those of an exit handler."""
        state = self._state
        if shutdown := state.round.shutdown:
            self._cut_backoff_short()
            text = f"Stopped: no retry follows `argo {shutdown.lower()}`."
            return self._stop(Reason(ReasonCode.SHUTDOWN, text, "shutdown"), f"Stopped with strategy '{shutdown}'")
        if state.deadline is None or not state.is_past_deadline:
            return None
        text = f"Stopped: the workflow's `activeDeadlineSeconds`, {words.duration(state.time_limit or 0)}, had run out."
        place = state.workflow.place("activeDeadlineSeconds")
        reason = Reason(
            ReasonCode.WORKFLOW_DEADLINE, text, "activeDeadlineSeconds", place, Details(deadline=state.time_limit)
        )
        self._cut_backoff_short()
        when = timestamp(state.deadline, "%Y-%m-%d %H:%M:%S +0000 UTC")
        return self._stop(reason, f"retry exceeded workflow deadline {when}")

    def _cut_backoff_short(self) -> None:
        if self._waited and self._last.finished_at is not None:
            self._waited = min(self._waited, self._state.table.now - self._last.finished_at)

    def _backoff(self) -> RetryResult | None:
        """The wait comes before policy and expression, so a failure that will not be retried waits too."""
        settings = self._strategy.data.get("backoff")
        if settings is None:
            return None
        state, last, made = self._state, self._last, len(self._attempts)
        now = state.table.now * SECOND

        window_ends = None
        if (window := self._field(duration.parse, "backoff", "maxDuration")) is not None:
            window_ends = (self._attempts[0].started_at or 0) * SECOND + window
            if now >= window_ends:
                text = (
                    f"Stopped: `maxDuration: {settings['maxDuration']}` had run out. "
                    "It counts from the first attempt's start."
                )
                reason = self._reason(ReasonCode.MAX_DURATION, text, "backoff", "maxDuration", attempts=made)
                return self._stop(reason, "Max duration limit exceeded")

        wait = self._wait()
        # With no finish time Argo counts from the year 1, so nothing is left to wait for.
        wait_ends = -backoff.LONGEST if last.finished_at is None else last.finished_at * SECOND + wait
        has_fraction = last.ended_in_pass == state.table.pass_number
        if window_ends is not None and wait_ends + has_fraction > window_ends:
            text = (
                f"Stopped: a backoff of {words.duration(wait // SECOND)} would end past "
                f"`maxDuration: {settings['maxDuration']}`, which counts from the first attempt's start."
            )
            reason = self._reason(
                ReasonCode.BACKOFF_EXCEEDS_MAX, text, "backoff", "maxDuration", attempts=made, wait=wait // SECOND
            )
            return self._stop(reason, "Backoff would exceed max duration limit")

        limit = self._strategy.data.get("limit")
        if now + SECOND <= wait_ends and limit is not None and made <= (duration.whole_number(str(limit)) or 0):
            text = f"Waiting out a backoff of {words.duration(wait // SECOND)}."
            decision = Decision("wait", self._reason(ReasonCode.BACKOFF, text, "backoff"), wait // SECOND)
            return RetryResult(decision, f"Backoff for {backoff.in_words(wait)}", until=wait_ends // SECOND)

        self._cut_off = None if window_ends is None else window_ends // SECOND
        return None

    def _wait(self) -> int:
        release = self._state.release
        base = self._field(duration.parse, "backoff", "duration")
        if base is None:
            reason = self._reason(ReasonCode.STRATEGY_BROKEN, "Error: `backoff` has no `duration`.", "backoff")
            raise ExplainedError("no base duration specified for retryStrategy", reason)
        wait = backoff.length(base, self._field(_int32, "backoff", "factor"), len(self._attempts), release)
        cap = self._field(duration.parse, "backoff", "cap") if release.honours_backoff_cap else None
        return wait if cap is None else min(wait, cap)

    def _policy(self) -> RetryResult | None:
        data, last = self._strategy.data, self._last
        policy = policy_of(data)
        if policy not in PHASES_BY_POLICY:
            reason = self._reason(
                ReasonCode.STRATEGY_BROKEN, f"Error: there is no `retryPolicy` named `{policy}`.", "retryPolicy"
            )
            raise ExplainedError(f"{policy} is not a valid RetryPolicy", reason)
        if last.phase not in PHASES_BY_POLICY[policy]:
            (wanted,) = PHASES_BY_POLICY[policy]
            text = f"Not retried: the phase is {last.phase}, and {describe_policy(data)} covers only {wanted}."
        elif policy == "OnTransientError" and not self._state.is_transient(last.message):
            text = "Not retried: `retryPolicy: OnTransientError` needs a message that Argo counts as transient."
        else:
            return None
        return self._stop(
            self._reason(ReasonCode.POLICY, text, "retryPolicy", policy=policy, phase=last.phase), last.message
        )

    def _limit(self) -> RetryResult | None:
        limit, made = self._field(_int32, "limit"), len(self._attempts)
        if limit is None or made <= limit:
            return None
        text = f"Stopped: `limit: {limit}` allows {words.count(max(limit, 0) + 1, 'attempt')}, and this was the last."
        return self._stop(self._reason(ReasonCode.LIMIT, text, "limit", limit=limit), "No more retries left")

    def _expression(self, variables: dict[str, str]) -> RetryResult | None:
        state, last = self._state, self._last
        if not (source := self._strategy.data.get("expression")):
            return None
        if last.record.attempt:
            last.record.attempt.expression_ran = True
        try:
            if conditions.holds(source, variables, state.release, state.table.now):
                return None
        except ArgoError as error:
            text = f"Error: `expression` cannot be evaluated: {first_line(error.cause)}."
            place = self._strategy.place("expression")
            at = None if error.offset is None else place.locate_offset(source, error.offset)
            reason = self._reason(ReasonCode.EXPRESSION_BROKEN, text, "expression", cause=error.cause, location=at)
            raise ExplainedError(error.message, reason) from None
        reason = self._reason(
            ReasonCode.EXPRESSION,
            f"Not retried: `expression` is false{_describe_variables(source, variables)}.",
            "expression",
            variables=_variables_read(source),
        )
        return self._stop(reason, "retryStrategy.expression evaluated to false")

    def _retry(self) -> RetryResult:
        data, last, made = self._strategy.data, self._last, len(self._attempts)
        limit = self._field(_int32, "limit")
        opening = f"Retry {made}, with no `limit`" if limit is None else f"Retry {made} of {limit}"
        if source := data.get("expression"):
            seen = last.record.attempt.expression_variables if last.record.attempt else None
            field, why = "expression", f"`expression` is true{_describe_variables(source, seen or {})}"
        elif policy_of(data) == "OnTransientError":
            field, why = "retryPolicy", "`retryPolicy: OnTransientError` counts this message as transient"
        else:
            field, why = "retryPolicy", f"{describe_policy(data)} covers {last.phase}"
        text, shared = f"{opening}: {why}.", self._state.notes.retry_reasons
        if (reason := shared.get((self._strategy.layers, text))) is None:
            variables = _variables_read(source) if source else None
            reason = self._reason(ReasonCode.RETRY, text, field, limit=limit, variables=variables)
            shared[self._strategy.layers, text] = reason
        return RetryResult(
            Decision("retry", reason, self._waited), "" if "backoff" in data else None, cut_off=self._cut_off
        )

    def _stop(self, reason: Reason, message: str) -> RetryResult:
        return RetryResult(Decision("stop", reason, self._waited), message, cut_off=self._cut_off)

    def _reason(self, rule: ReasonCode, text: str, *keys: str, **details: Any) -> Reason:
        return Reason(rule, text, ".".join(("retryStrategy", *keys)), self._strategy.place(*keys), Details(**details))

    def _field(self, parse: Callable[[str], T], *keys: str) -> T | None:
        value: Any = self._strategy.data
        for key in keys:
            value = value.get(key)
        if value == "" and parse is duration.parse:  # such as a tag that came out empty: the same as no field
            return None
        try:
            return None if value is None else parse(str(value))
        except ArgoError as error:
            text = f"Error: `{'.'.join(keys)}: {value}` cannot be read: {first_line(error.cause or error.message)}."
            raise ExplainedError(error.message, self._reason(ReasonCode.STRATEGY_BROKEN, text, *keys)) from None


@lru_cache(maxsize=64)
def _int32(text: str) -> int:
    if (number := duration.whole_number(text)) is None:
        raise ArgoError(f"value '{text}' cannot be resolved to an int", cause="it must be a whole number")
    return (number + 2**31) % 2**32 - 2**31


def _variables_read(source: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_VARIABLE.findall(source)))


def _describe_variables(source: str, variables: Mapping[str, str]) -> str:
    """The variables that an expression names, with their values."""
    named = _variables_read(source)
    seen = [f'`{name}` "{words.shorten(value, 300)}"' for name, value in variables.items() if name in named]
    return f" for {words.listing(seen)}" if seen else ""
