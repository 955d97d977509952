"""A template's `timeout` and `pendingTimeout` (`checkTemplateTimeouts`).

The controller itself ends only a node that is still Pending. Under a retry strategy it checks the Retry node, which is
Running, so an attempt is checked only when its pod is made.
"""

from collections.abc import Iterator

from playground.argo.controller.errors import ExplainedError, TimedOut, first_line
from playground.argo.controller.pods import reconciliation
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.lang.go import duration
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason

FIELDS = ("timeout", "pendingTimeout")


def check(state: RunState, node: LiveNode, template: Json, place: Place) -> int | None:
    """The second at which `timeout` runs out. Raises `TimedOut` if the node is Pending past either timeout."""
    for name, ends_at in _deadlines(state, node, template, place):
        if node.phase == Phase.PENDING and state.table.now >= ends_at:
            text = f"It was still Pending when its `{name}` of {template[name]} ran out."
            raise TimedOut("timeout", Reason(ReasonCode.TIMEOUT, text, name, state.field_place(place, name)))
    return dict(_deadlines(state, node, template, place)).get("timeout")


def enforce(state: RunState, node: LiveNode, template: Json, place: Place) -> None:
    """Fail the node and raise if it has timed out, and else see that it is visited when it would."""
    try:
        check(state, node, template, place)
    except ExplainedError as error:
        state.table.mark(node, Phase.FAILED, error.message, error.reason)
        if (pod := state.pods.existing.get(node)) and not pod.is_over:
            pod.stopped = error.reason
            (reconciliation.delete if state.release.deletes_timed_out_pod else reconciliation.abandon)(state, pod)
        raise
    if node.phase == Phase.PENDING:
        for _, ends_at in _deadlines(state, node, template, place):
            state.events.schedule(ends_at, node.wake)


def wake_before_expiry(state: RunState, node: LiveNode, template: Json) -> None:
    """For a node that waits for its pod to be made: Argo refuses to make one with under two seconds of `timeout`."""
    if place := node.record.place:
        for name, ends_at in _deadlines(state, node, template, place):
            state.events.schedule(ends_at - 2 * (name == "timeout"), node.wake)


def _deadlines(state: RunState, node: LiveNode, template: Json, place: Place) -> Iterator[tuple[str, int]]:
    lenient = state.release.timeout_accepts_bare_seconds
    for name in FIELDS if node.phase == Phase.PENDING else FIELDS[:1]:
        if name not in template or node.started_at is None:
            continue
        try:
            length = (duration.parse if lenient else duration.parse_go)(template[name])
        except ArgoError as error:
            text = f"`{name}` is not a duration: {first_line(error.message)}."
            message = f"invalid timeout format{'' if lenient else '.'} {error.message}"
            raise ExplainedError(message, Reason(ReasonCode.TIMEOUT, text, name, place.at(name))) from None
        yield name, node.started_at - (-length // duration.SECOND)
