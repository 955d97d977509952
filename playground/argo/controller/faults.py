"""Errors that travel up the walk, and what we tell the user about them."""

from playground.argo.pod.error import PodError
from playground.argo.tags import TagError
from playground.model.document import Place
from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support import words


class Fault(ArgoError):
    """An error of Argo's that comes with our explanation."""

    def __init__(self, message: str, reason: Reason) -> None:
        super().__init__(message)
        self.reason = reason


class Refused(ArgoError):
    """`ErrParallelismReached`. Steps and tasks take it as "not yet"; a hook takes it for a real error."""

    def __init__(self) -> None:
        super().__init__("Max parallelism reached")


class TooDeep(Fault):
    """`ErrMaxDepthExceeded`. Callers treat its node as any other child in Error."""


class TimedOut(Fault):
    """`ErrTimeout`."""


def explain(error: ArgoError, place: Place | None) -> Reason:
    """The reason for an error that arose in the template or step at `place`."""
    if isinstance(error, Fault):
        return error.reason
    detail = first_line(error.cause or error.message)
    if isinstance(error, TagError):
        text = f"{words.code(error.tag)} cannot be replaced. {words.sentence(detail)}"
        return Reason(ReasonCode.TAG_BROKEN, text, "", place, Details(tag=error.tag))
    if isinstance(error, PodError):
        rule = ReasonCode(error.rule)
        opening = (
            "`podSpecPatch` cannot be applied" if rule == ReasonCode.PATCH_BROKEN else "The pod could not be built"
        )
        is_refusal = rule == ReasonCode.POD_REFUSED
        text = f"Kubernetes refused the pod: {detail}." if is_refusal else f"{opening}. {words.sentence(detail)}"
        details = Details(level=error.level, cause=error.cause, tag=error.tag or None)
        return Reason(rule, text, error.field, place, details)
    if isinstance(error, Refused):
        text = "A hook or exit handler found `parallelism` used up, which Argo treats as an error."
        return Reason(ReasonCode.ERROR, text, "parallelism", place)
    return Reason(ReasonCode.ERROR, f"Argo raised an error: {words.shorten(detail, 300)}.", "", place)


def first_line(message: str) -> str:
    """Without the lines in which expr points at the fault, and without a full stop."""
    return message.split("\n", 1)[0].rstrip(". ")
