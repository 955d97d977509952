"""Conditions: expr's, which Argo evaluates with `EvalBool`, and `when`."""

from collections.abc import Mapping
from typing import Any

from playground.argo.controller.errors import ExplainedError, first_line
from playground.lang import expr, when
from playground.lang.go import fmt as go_format
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.model.releases import Release


def holds(source: str, variables: Mapping[str, Any], release: Release, now: int) -> bool:
    try:
        value = expr.run(source, variables, release, now)
    except expr.ExprError as error:
        prefix = f"unable to evaluate expression '{source}': " if error.stage == "run" else ""
        raise ArgoError(prefix + error.message, cause=error.message).at_offset(error.at) from None
    if not isinstance(value, bool):
        cause = f"it gives {go_format.format_value(value)}, not true or false"
        raise ArgoError(go_format.sprintf("unable to cast expression result '%s' to bool", value), cause)
    return value


def proceeds(step: Json, place: Place) -> bool:
    """Whether a step's or task's `when` lets it run."""
    try:
        return "when" not in step or when.should_execute(step["when"])
    except ArgoError as error:
        text = f"`when` cannot be evaluated: {first_line(error.message)}."
        raise ExplainedError(
            error.message, Reason(ReasonCode.WHEN_BROKEN, text, "when", place.at("when"), Details(when=step["when"]))
        ) from None


def is_ruled_out(step: Json) -> bool:
    """Whether `when` is false already, before a loop's items are known. An error does not count."""
    try:
        return "when" in step and not when.should_execute(step["when"])
    except ArgoError:
        return False


def skipped(step: Json, place: Place) -> tuple[str, Reason]:
    """The message and the reason for a false `when`."""
    condition = step["when"]
    text = f"Skipped, because `when` is false: `{condition}`."
    return f"when '{condition}' evaluated false", Reason(
        ReasonCode.WHEN_FALSE, text, "when", place.at("when"), Details(when=condition)
    )
