"""Errors that travel up the walk, and what we tell the user about them."""

from playground.argo.pod.error import PodError
from playground.argo.tags import TagError
from playground.model.document import Place
from playground.model.errors import ArgoError
from playground.model.records import Reason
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
        return Reason("tag-broken", text, "", place, {"tag": error.tag})
    if isinstance(error, PodError):
        opening = "`podSpecPatch` cannot be applied" if error.rule == "patch-broken" else "The pod could not be built"
        is_refusal = error.rule == "pod-refused"
        text = f"Kubernetes refused the pod: {detail}." if is_refusal else f"{opening}. {words.sentence(detail)}"
        values = {"level": error.level, "cause": error.cause} | ({"tag": error.tag} if error.tag else {})
        return Reason(error.rule, text, error.field, place, values)
    if isinstance(error, Refused):
        text = "A hook or exit handler found `parallelism` used up, which Argo treats as an error."
        return Reason("error", text, "parallelism", place)
    return Reason("error", f"Argo raised an error: {words.shorten(detail, 300)}.", "", place)


def first_line(message: str) -> str:
    """Without the lines in which expr points at the fault, and without a full stop."""
    return message.split("\n", 1)[0].rstrip(". ")
