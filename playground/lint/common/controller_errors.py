"""The errors that the controller raised in a run, each at the node where it arose."""

from collections.abc import Iterator
from typing import NamedTuple

from playground.explain import nodes
from playground.lint.common import variables
from playground.lint.engine.run_index import RunIndex
from playground.model.document import Place
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason
from playground.model.result import Node
from playground.support import words

_MAX_MESSAGE_LENGTH = 500


class ControllerError(NamedTuple):
    node: Node
    reason: Reason
    place: Place | None
    tag: str  # the tag at fault, if there is one

    @property
    def message(self) -> str:
        return words.sentence(shorten(self.reason.text.removeprefix("Error: ")))

    @property
    def cause(self) -> str:
        """Why a pod could not be built, in the words of Argo or Kubernetes."""
        return shorten(self.reason.details.cause or "")


def find(run: RunIndex, *codes: ReasonCode) -> Iterator[ControllerError]:
    """The errors with these reason codes, except those that a placeholder or a missing ConfigMap may have caused."""
    # An error that is passed up has the same reason on every node on its way. The last of them is its origin.
    origins = {reason.text: node for node, reason in run.reasons}
    for node, reason in run.reasons:
        is_passed_up = origins[reason.text] is not node and node.type in (*nodes.PARENT_TYPES, *nodes.GROUP_TYPES)
        if reason.rule not in codes or is_passed_up:
            continue
        tag, place = reason.details.tag or "", reason.place
        if reason.rule == ReasonCode.TAG_BROKEN and tag:
            place = next(run.fields_with(node, tag), place)
        error = ControllerError(node, reason, place, tag)
        if not _is_excused(run, error):
            yield error


def shorten(text: str) -> str:
    return words.shorten(text, _MAX_MESSAGE_LENGTH)


def _is_excused(run: RunIndex, error: ControllerError) -> bool:
    """Whether the error may be no fault of the manifest. A ConfigMap, for one, need not have been pasted with it."""
    if error.node.message == "timeout" or error.reason.details.needs_config_map:
        return True
    if error.reason.rule == ReasonCode.TAG_BROKEN and run.placeholders and variables.reads_step(error.tag, run.release):
        return True
    return run.placeholders.reach(error.node, error.place)
