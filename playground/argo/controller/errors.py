"""The errors that a template call raises to its callers, and the reasons that explain them."""

from playground.argo.pod.error import PodError
from playground.argo.tags import TagError
from playground.model.document import Place
from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support import words


class ExplainedError(ArgoError):
    """An error of Argo's that carries our `Reason`."""

    def __init__(self, message: str, reason: Reason) -> None:
        super().__init__(message)
        self.reason = reason


class ParallelismReached(ArgoError):
    """`ErrParallelismReached`. Steps and tasks take it as "not yet"; a hook takes it for a real error."""

    def __init__(self) -> None:
        super().__init__("Max parallelism reached")


class MaxDepthExceeded(ExplainedError):
    """`ErrMaxDepthExceeded`. Callers treat its node as any other child in Error."""


class TimedOut(ExplainedError):
    """`ErrTimeout`."""


class ConfigMapError(ArgoError):
    """A ConfigMap that is needed cannot be read. The scenario may just lack it."""


def explain(error: ArgoError, place: Place | None) -> Reason:
    """The reason for an error that arose in the template or step at `place`."""
    if isinstance(error, ExplainedError):
        return error.reason
    detail = first_line(error.cause or error.message)
    if isinstance(error, TagError):
        text = f"{words.code(error.tag)} cannot be replaced. {words.sentence(detail)}"
        return Reason(
            ReasonCode.TAG_BROKEN, text, "", place, Details(tag=error.tag, cause=error.cause or error.message)
        )
    if isinstance(error, PodError):
        rule = ReasonCode(error.rule)
        opening = (
            "`podSpecPatch` cannot be applied" if rule == ReasonCode.PATCH_BROKEN else "The pod could not be built"
        )
        is_refusal = rule == ReasonCode.POD_REFUSED
        text = f"Kubernetes refused the pod: {detail}." if is_refusal else f"{opening}. {words.sentence(detail)}"
        at = (
            place.locate_offset(error.text, error.offset)
            if place and error.offset is not None and not error.tag
            else None
        )
        details = Details(level=error.level, cause=error.cause, tag=error.tag or None, location=at)
        return Reason(rule, text, error.field, place, details)
    if isinstance(error, ParallelismReached):
        text = "A hook or exit handler found `parallelism` used up, which Argo treats as an error."
        return Reason(ReasonCode.ERROR, text, "parallelism", place)
    details = Details(
        cause=detail,
        needs_config_map=isinstance(error, ConfigMapError) or None,
        missing_document=error.missing_document,
    )
    return Reason(ReasonCode.ERROR, f"Argo raised an error: {words.shorten(detail, 300)}.", "", place, details)


def first_line(message: str) -> str:
    """An error message without expr's source excerpt, and without a full stop."""
    return message.split("\n", 1)[0].rstrip(". ")
