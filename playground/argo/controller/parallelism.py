"""`checkParallelism`, which is also where a template's `failFast` acts."""

from playground.argo.controller.faults import Refused
from playground.argo.controller.frame import Frame
from playground.argo.controller.links import descendants
from playground.argo.controller.nodes import LiveNode
from playground.argo.controller.walk import Walk
from playground.model.document import Json
from playground.model.errors import ArgoError
from playground.model.phases import ACTIVE, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason

_FAILED_FAST = "template has failed or errored children and failFast enabled"


def admit(walk: Walk, node: LiveNode, template: Json, caller: Frame | None) -> None:
    """Raise `Refused` if this call has to wait."""
    if not walk.has_room:
        walk.refusals += 1
        raise Refused

    if node.body:  # so this is the Steps or DAG node itself, and no Retry around it
        if template.get("failFast") and node.bad_children:
            _fail_fast(walk, node)
            raise Refused
        if 0 < template.get("parallelism", 0) <= node.active_pods:
            raise Refused

    if caller is None or node.phase in ACTIVE:
        return
    if caller.as_written is None and not walk.release.runs_children_of_inline_templates:
        raise ArgoError(
            "failed to get a template", cause="this release cannot run the steps or tasks of an inline template"
        )
    if caller.fails_fast:
        _fail_fast(walk, caller.node)
    if caller.fails_fast or not caller.has_room:
        caller.refusals += 1
        raise Refused


def _fail_fast(walk: Walk, boundary: LiveNode) -> None:
    """A failed attempt counts as a failed child, and `continueOn` is not looked at."""
    if boundary.active_pods or boundary.body.failed_fast_at == walk.table.changes:
        return
    child = next(
        node
        for node in walk.table.bad
        if node.boundary is boundary and node.type in (NodeType.POD, NodeType.STEPS, NodeType.DAG)
    )
    text = f"`failFast` ended the template at the first failure, that of `{child.display_name}`"
    text += ", although it was only one attempt." if child.retried else "."
    place = boundary.place and boundary.place.at("failFast")
    reason = Reason(ReasonCode.FAIL_FAST, text, "failFast", place, Details(child=child.name))
    if boundary.type == NodeType.STEPS:
        for group in [node for node in descendants(boundary) if node.type == NodeType.STEP_GROUP][-1:]:
            walk.table.mark(group, Phase.FAILED, _FAILED_FAST, reason)
    walk.table.mark(boundary, Phase.FAILED, _FAILED_FAST, reason)
    boundary.body.failed_fast_at = walk.table.changes
