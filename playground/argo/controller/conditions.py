"""Conditions: expr's, which Argo evaluates with `EvalBool`, and `when`."""

from collections.abc import Mapping
from typing import Any

from playground.argo.controller.faults import Fault, first_line
from playground.lang import expr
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
        raise ArgoError(prefix + error.message, cause=error.message) from None
    if not isinstance(value, bool):
        cause = f"it gives {go_format.format_value(value)}, not true or false"
        raise ArgoError(go_format.sprintf("unable to cast expression result '%s' to bool", value), cause)
    return value


def _is_true(condition: str) -> bool:
    from playground.lang import when

    return when.should_execute(condition)


def proceeds(step: Json, place: Place) -> bool:
    """What a step's or task's `when` says."""
    try:
        return "when" not in step or _is_true(step["when"])
    except ArgoError as error:
        text = f"`when` cannot be evaluated: {first_line(error.message)}."
        raise Fault(
            error.message, Reason(ReasonCode.WHEN_BROKEN, text, "when", place.at("when"), Details(when=step["when"]))
        ) from None


def is_ruled_out(step: Json) -> bool:
    """Whether `when` is false already, before a loop's items are known. A fault does not count."""
    try:
        return "when" in step and not _is_true(step["when"])
    except ArgoError:
        return False


def skipped(step: Json, place: Place) -> tuple[str, Reason]:
    """The message and the reason for a false `when`."""
    condition = step["when"]
    text = f"Skipped, because `when` is false: `{condition}`."
    return f"when '{condition}' evaluated false", Reason(
        ReasonCode.WHEN_FALSE, text, "when", place.at("when"), Details(when=condition)
    )
