"""Why a node's retry expression, `when` and formulas came out as they did.

Each is evaluated again, with a trace, on the variables that the run recorded. A breakdown is given only if that
reproduces the recorded result, so it never contradicts the run.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from playground.argo import tags
from playground.explain import nodes, scopes, variable_hints
from playground.explain.breakdown import Breakdown, lay_out
from playground.explain.scopes import Scopes, VariableScope
from playground.lang import expr, when
from playground.lang.expr.tracing import TracedEvaluation
from playground.model.errors import OverBudget
from playground.model.location import Location
from playground.model.reason_codes import ReasonCode
from playground.model.records import TagUse
from playground.model.result import Node, Result

# Breakdowns are made while the page is drawn, so costly expressions get none. The Console has no such limits.
MAX_SOURCE = 5_000  # characters
MAX_STEPS = 20_000
MAX_FORMULAS = 8

_RECORDED_RESULTS = {ReasonCode.RETRY: True, ReasonCode.EXPRESSION: False, ReasonCode.EXPRESSION_BROKEN: None}


@dataclass(frozen=True)
class ConditionBreakdown:
    field: Literal["expression", "when"]
    result: bool | None  # None if it failed, or gave something other than a bool
    location: Location | None
    tags: tuple[TagUse, ...]  # those that were replaced in it before it was evaluated
    breakdown: Breakdown
    hints: tuple[str, ...] = ()


@dataclass(frozen=True)
class FormulaBreakdown:
    breakdown: Breakdown
    hints: tuple[str, ...]


def conditions(result: Result, node: Node) -> list[ConditionBreakdown]:
    """The `when` that let a node run or skipped it, and the retry expression that was evaluated after it."""
    is_retry = node.attempt is not None and node.attempt.index > 0  # `when` is not evaluated again
    found = (None if is_retry else _when(nodes.call_of(result, node)), _retry_expression(result, node))
    return [condition for condition in found if condition]


def formulas(result: Result, node: Node) -> dict[str, FormulaBreakdown]:
    """The breakdown of each of a node's `{{=…}}` tags that has parts to show, by the tag's text."""
    uses = [use for use in node.tags if use.tag.startswith("{{=")][:MAX_FORMULAS]
    if not uses:
        return {}
    known, resolution = scopes.of(result, node), nodes.call_of(result, node).resolution
    found = {}
    for use in uses:
        is_callers = resolution is not None and resolution.tags.get(use.tag) is use
        if formula := _formula(use, known["when" if is_callers else "tags"], known):
            found[use.tag] = formula
    return found


def _formula(use: TagUse, scope: VariableScope, known: Scopes) -> FormulaBreakdown | None:
    source = use.tag[3:-2]
    traced = _trace(source, scope)
    if traced is None or traced.root is None:
        return None
    evaluation = traced.evaluation
    if use.value is not None:
        is_reproduced = use.value in (evaluation.text, evaluation.json)
    else:
        is_reproduced = (use.problem, evaluation.stage, evaluation.type) in (
            ("run", "run", None),
            ("nil", None, "<nil>"),
        )
    if not is_reproduced:
        return None
    formula = FormulaBreakdown(lay_out(traced.root), tuple(variable_hints.for_expression(source, scope, known, True)))
    return formula if formula.breakdown.parts or formula.breakdown.whole.note or formula.hints else None


def _retry_expression(result: Result, node: Node) -> ConditionBreakdown | None:
    retry, decision = nodes.call_of(result, node), nodes.decision_after(node)
    if not (node.attempt and node.attempt.expression_ran and decision and retry.strategy):
        return None
    known, source = scopes.of(result, node), retry.strategy.data.get("expression", "")
    traced = _trace(source, known["expression"])
    root = traced.root if traced else None
    rule = decision.reason.rule
    if root is None or rule not in _RECORDED_RESULTS or root.truth is not _RECORDED_RESULTS[rule]:
        return None
    place = retry.strategy.place("expression")
    return ConditionBreakdown(
        field="expression",
        result=root.truth,
        location=place.location,
        tags=_replaced_in(place.value, {use.tag: use for use in retry.tags}),
        breakdown=lay_out(root),
        hints=tuple(variable_hints.for_expression(source, known["expression"], known)),
    )


def _when(call: Node) -> ConditionBreakdown | None:
    resolution = call.resolution
    if resolution and resolution.when and call.call_place:
        text, place = resolution.when, call.call_place.at("when")
    elif call.reason and call.reason.details.when and call.reason.place:  # it failed before the step had a node
        text, place, resolution = call.reason.details.when, call.reason.place, None
    else:
        return None
    if len(text) > MAX_SOURCE:
        return None
    try:
        root = when.trace(text).root  # it reads no variables, so it gives what it gave in the run
    except OverBudget:
        return None
    if root is None:
        return None
    return ConditionBreakdown(
        field="when",
        result=root.truth,
        location=place.location,
        tags=_replaced_in(place.value, resolution.tags if resolution else {}),
        breakdown=lay_out(root),
    )


def _trace(source: str, scope: VariableScope) -> TracedEvaluation | None:
    if len(source) > MAX_SOURCE:
        return None
    return expr.trace(source, scope.variables, scope.release, scope.now, max_steps=MAX_STEPS)


def _replaced_in(written: object, uses: Mapping[str, TagUse]) -> tuple[TagUse, ...]:
    found = dict.fromkeys(tags.find(written)) if isinstance(written, str) else {}
    return tuple(uses[tag] for tag in found if tag in uses and uses[tag].value is not None)
