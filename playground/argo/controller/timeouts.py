"""A template's `timeout` (`checkTemplateTimeout`)."""

from playground.argo.controller.errors import ExplainedError, TimedOut, first_line
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.lang.go import duration
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason


def deadline(state: RunState, node: LiveNode, template: Json, place: Place) -> int | None:
    """The second at which the node's time is up."""
    if "timeout" not in template or node.started_at is None:
        return None
    lenient = state.release.timeout_accepts_bare_seconds
    try:
        length = (duration.parse if lenient else duration.parse_go)(template["timeout"])
    except ArgoError as error:
        text = f"`timeout` is not a duration: {first_line(error.message)}."
        message = f"invalid timeout format{'' if lenient else '.'} {error.message}"
        raise ExplainedError(message, Reason(ReasonCode.TIMEOUT, text, "timeout", place.at("timeout"))) from None
    return node.started_at - (-length // duration.SECOND)


def enforce(state: RunState, node: LiveNode, template: Json, place: Place) -> None:
    """The controller itself ends only a node that is still Pending. A Retry node never is."""
    try:
        ends_at = deadline(state, node, template, place)
        if ends_at is None or node.phase != Phase.PENDING:
            return
        if state.table.now >= ends_at:
            text = f"It was still Pending when its `timeout` of {template['timeout']} ran out."
            raise TimedOut("timeout", Reason(ReasonCode.TIMEOUT, text, "timeout", place.at("timeout")))
        state.events.schedule(ends_at, node.wake)
    except ExplainedError as error:
        state.table.mark(node, Phase.FAILED, error.message, error.reason)
        raise
