"""Default strategies that reach further than was meant, or not at all."""

from collections.abc import Iterator
from functools import partial
from math import prod

from playground.argo.controller.retry.decision import policy_of
from playground.explain import nodes
from playground.lint.edits import strategies
from playground.lint.engine.diagnostic import Diagnostic
from playground.lint.engine.placeholders import is_written
from playground.lint.engine.run_index import Retry, RunIndex, name_of
from playground.model.document import Document, Place
from playground.model.result import Node, Result
from playground.scenario.outline import spec_of
from playground.support import words


def check(evidence: RunIndex) -> Iterator[Diagnostic]:
    yield from _multiplied(evidence)
    yield from _shadowed(evidence)
    if len(evidence.submission.documents) > 1:
        yield from _left_behind(evidence)


def _multiplied(evidence: RunIndex) -> Iterator[Diagnostic]:
    wrappers: dict[Place, list[Retry]] = {}
    for retry in evidence.retries:
        if retry.attempts and retry.attempts[0].type in nodes.PARENT_TYPES and _repeats_by_default(retry):
            wrappers.setdefault(retry.strategy.place(), []).append(retry)
    for place, found in wrappers.items():
        outermost = found[0]
        kind = "DAG" if outermost.attempts[0].type == "DAG" else "steps"
        message = (
            f"The `retryStrategy` in {_origin(place)} also wraps the {kind} template {name_of(outermost.node)}, which "
            f"then starts again from the top, finished steps included. {_most(evidence.result, outermost)}"
        )
        if "exitCode" in outermost.strategy.data.get("expression", ""):
            message += f' For {name_of(outermost.node)} the `expression` sees the exit code "-1".'
        remedies = partial(strategies.spare_wrappers, evidence.submission)
        shown = any(len(retry.attempts) > 1 for retry in found)
        yield Diagnostic("retries-multiply", place, message, "", remedies, shown, near=outermost.line)


def _repeats_by_default(retry: Retry) -> bool:
    """Whether an inherited strategy has repeated a steps or DAG template, or is sure to if that fails."""
    data = retry.strategy.data
    if not retry.strategy.place().origin or retry.limit == 0 or not (retry.node.place and is_written(retry.node.place)):
        return False
    return len(retry.attempts) > 1 or ("expression" not in data and policy_of(data) in ("OnFailure", "Always"))


def _most(result: Result, wrapper: Retry) -> str:
    """What the limits allow: for one call of a pod's template, and for all that is under the wrapper."""
    worst: tuple[int, ...] = ()
    leaf = None
    sites: dict[str, int] = {}
    pending: list[tuple[Node, tuple[int, ...]]] = [(wrapper.node, ())]
    while pending:
        node, limits = pending.pop()
        if node.strategy:
            if (allowed := nodes.allowed_attempts(node)) is None:
                return "Nothing bounds the number of pods."
            limits += (allowed,)
        if node.type in nodes.WORK_TYPES:
            sites[node.site] = prod(limits)
            if leaf is None or prod(limits) >= prod(worst):
                worst, leaf = limits, node
        pending += [(child, limits) for child in result.children.get(node.name, ()) if not child.is_hook]
    if leaf is None:
        return ""
    factors = " × ".join(map(str, worst))
    text = f"The limits allow up to {words.count(prod(worst), 'pod')} ({factors}) for one call of {name_of(leaf)}"
    if len(sites) > 1 and wrapper.node.phase == "Succeeded":  # a failed one has not shown all of its steps
        text += f", and {sum(sites.values()):,} in all"
    return f"{text}."


def _shadowed(evidence: RunIndex) -> Iterator[Diagnostic]:
    layers = evidence.layers
    stronger = next((one for layer in layers if _is_set(one := layer.at("templateDefaults", "retryStrategy"))), None)
    weaker = next((one for layer in layers if _is_set(one := layer.at("retryStrategy"))), None)
    if stronger and weaker and weaker.document.kind != "workflowDefaults":
        message = (
            f"Argo never reads this `retryStrategy`: the one in {_origin(stronger)} gives every template a strategy, "
            "and the workflow's is only for templates that have none."
        )
        yield Diagnostic("setting-has-no-effect", weaker, message)


def _left_behind(evidence: RunIndex) -> Iterator[Diagnostic]:
    """`templateRef` takes a template from a library, and nothing from the library's spec."""
    running = {layer.document for layer in evidence.layers}
    called: dict[Document, dict[Place, None]] = {}
    for node in evidence.result.nodes:
        if node.type in nodes.WORK_TYPES and node.place and node.place.document not in running:
            called.setdefault(node.place.document, {})[node.place] = None
    for document, places in called.items():
        bare = [place for place in places if not _is_set(place.at("retryStrategy"))]
        for keys in (("templateDefaults", "retryStrategy"), ("retryStrategy",)):
            if bare and _is_set(setting := spec_of(document).at(*keys)):
                names = words.listing([words.code(place.at("name").value or "inline") for place in bare])
                message = (
                    f"This `retryStrategy` does not reach {names}: `templateRef` takes a template from "
                    f"{words.code(document.name)} and leaves that spec's defaults behind."
                )
                remedies = partial(strategies.copy_to, setting, bare)
                yield Diagnostic("setting-has-no-effect", setting, message, "", remedies)
                break


def _origin(place: Place) -> str:
    return "the controller's `workflowDefaults`" if place.document.kind == "workflowDefaults" else f"`{place.origin}`"


def _is_set(place: Place) -> bool:
    return place.value is not None
