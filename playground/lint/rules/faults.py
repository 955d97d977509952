"""Errors that Argo raised, each with its real cause."""

from collections.abc import Iterator
from functools import lru_cache, partial

from playground.argo import tags
from playground.argo.controller.errors import first_line
from playground.explain import nodes
from playground.lang import expr
from playground.lint.edits import expressions, patches, strategies
from playground.lint.engine.diagnostic import Diagnostic
from playground.lint.engine.run_index import RunIndex, attempt_of
from playground.lint.rules import variables
from playground.model.document import Place
from playground.model.records import Reason
from playground.model.releases import Release
from playground.model.result import Node
from playground.support import words
from playground.trials import inspection

_CODES = {
    "expression-broken": "expression-broken",
    "when-broken": "expression-broken",
    "hook-broken": "expression-broken",
    "tag-broken": "expression-broken",
    "patch-broken": "patch-broken",
    "pod-refused": "pod-refused",
    "strategy-broken": "strategy-broken",
    "output-broken": "run-error",
    "timeout": "run-error",
    "error": "run-error",
}
_LONGEST = 500


def check(evidence: RunIndex) -> Iterator[Diagnostic]:
    # An error that is passed up is on every node along its way. The last of them is where it arose.
    origins = {reason.text: node for node, reason in evidence.reasons}
    for node, reason in evidence.reasons:
        is_passed_up = origins[reason.text] is not node and node.type in (*nodes.PARENT_TYPES, *nodes.GROUP_TYPES)
        if reason.rule in _CODES and not is_passed_up and not _is_blameless(evidence, node, reason):
            yield _lead(evidence, node, reason)
    for retry in evidence.strategies:
        source, place = retry.strategy.data.get("expression", ""), retry.strategy.place("expression")
        error = source and _compile_error(source, evidence.release)
        if error and not evidence.guesses.reach(retry.node, place):
            message = f"`expression` does not compile: {error}. Argo reads it only after a failure, and ends in Error."
            message += variables.explain(source, error, evidence.release)
            remedies = partial(expressions.repair, place, source, inspection.shape_of(source, evidence.release).casts)
            yield Diagnostic("expression-broken", place, message, "", remedies, shown=False, near=retry.line)


def of_workflow(reason: Reason) -> Iterator[Diagnostic]:
    """A fault that stops the workflow before it has a node."""
    if reason.rule == "invalid-spec":
        why = words.shorten(reason.text, _LONGEST).rstrip(".")
        message = f"Argo turns the workflow down{'.' if why[:1].isupper() else ':'} {why}."
        yield Diagnostic("invalid-spec", None, message, near=reason.line)
        if reason.details.missing_output == "exitCode":
            message = "Only a pod has an exit code. For a steps or DAG template, read the `status` instead."
            yield Diagnostic("no-exit-code", None, message, near=reason.line)


def _is_blameless(evidence: RunIndex, node: Node, reason: Reason) -> bool:
    if node.message == "timeout" or "ConfigMap" in node.message:  # a ConfigMap need not have been pasted
        return True
    if _CODES[reason.rule] == "run-error":
        return bool(evidence.guesses)
    tag = reason.values.get("tag", "")
    if reason.rule == "tag-broken" and variables.reads_step(tag, evidence.release) and evidence.guesses:
        return True
    return evidence.guesses.reach(node, _place(evidence, node, reason))


def _place(evidence: RunIndex, node: Node, reason: Reason) -> Place | None:
    if reason.rule == "tag-broken" and (tag := reason.values.get("tag")):
        return next(evidence.locate(node, tag), reason.place)
    return reason.place


def _lead(evidence: RunIndex, node: Node, reason: Reason) -> Diagnostic:
    place, tag = _place(evidence, node, reason), reason.values.get("tag", "")
    message = words.sentence(words.shorten(reason.text.removeprefix("Error: "), _LONGEST))
    lead = Diagnostic(_CODES[reason.rule], place, message, tag, near=node.place and node.place.line)
    if place is None:
        return lead
    who = attempt_of(node)
    match reason.rule:
        case "patch-broken":
            cause = words.shorten(reason.values["cause"], _LONGEST)
            message = f"{who} gets no pod, because its `podSpecPatch` cannot be applied. {cause}"
            if left := next((use for use in node.tags if use.tag == tag and use.value is None), None):
                message += f" {words.sentence(variables.why_left(evidence.release, node, left, place))}"
            return lead._replace(message=message, remedies=partial(patches.repair, place, node.patches))
        case "pod-refused":
            cause = words.shorten(reason.values["cause"], _LONGEST).rstrip(".")
            return lead._replace(message=f"{who} gets no pod, because Kubernetes refuses it: {cause}.")
        case "strategy-broken":
            message += " Argo reads the strategy only after a failure, so a run with none hides this."
            return lead._replace(message=message, remedies=partial(strategies.in_hours, place))
        case "expression-broken" | "hook-broken":
            is_own = node.strategy and node.strategy.place("expression") == place  # else a hook's, or passed up
            source = node.strategy.data.get("expression") if node.strategy and is_own else place.value
            casts = inspection.shape_of(source or "", evidence.release).casts
            message += variables.explain(source or "", message, evidence.release)
            return lead._replace(message=message, remedies=partial(expressions.repair, place, source or "", casts))
        case "tag-broken" if tags.find(tag):
            casts = inspection.shape_of(tag[3:-2], evidence.release).casts
            message += variables.explain(tag[3:-2], reason.text, evidence.release)
            return lead._replace(message=message, remedies=partial(expressions.repair, place, tag[3:-2], casts))
    return lead


@lru_cache(maxsize=256)
def _compile_error(source: str, release: Release) -> str:
    scope = dict.fromkeys(variables.retry_names(release), "1")
    evaluation = expr.evaluate(source, scope, release)
    return first_line(evaluation.error or "") if evaluation.stage == "compile" else ""
