"""Argo's validation of a workflow before it runs (`workflow/validate/validate.go`), in its order and with its messages.

Argo stops at the first error, and puts the path of calls that led there in front of it. It checks a template's body
once, with placeholders for its inputs; a later call is checked only for its arguments. The checks of a workflow, of
steps and of a DAG are generators that yield each call they make, so a long chain of templates needs no recursion.
"""

from playground.argo.templates import Library, Template
from playground.argo.validation.context import Checks, ValidationContext
from playground.argo.validation.spec import check_spec
from playground.argo.validation.template import check_call
from playground.argo.validation.variables import UnresolvedTag
from playground.argo.workflow import Workflow
from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support.work import Work

__all__ = ["invalid_spec_reason", "validate_in_slices"]

_WORK_OF_A_CALL = 30
_WORK_PER_SLICE = 5000


def validate_in_slices(workflow: Workflow, library: Library, as_library: bool = False) -> Work[None]:
    """Raise ArgoError for the first error. The run then ends Failed, with `invalid spec: ` before the message.

    Expression tags are evaluated on the way, so this can raise OverBudget. It fills the library's stored templates.
    `as_library` gives the entrypoint placeholders for its inputs, as when a WorkflowTemplate is linted or created.
    """
    context = ValidationContext(workflow.release, library)
    stack: list[tuple[str, Checks]] = [("", check_spec(context, workflow, as_library))]
    callee: Template | None = None
    next_pause = _WORK_PER_SLICE
    while stack:
        if context.work > next_pause:
            next_pause = context.work + _WORK_PER_SLICE
            yield "Validating"
        try:
            call = stack[-1][1].send(callee)
        except StopIteration as done:
            stack.pop()
            callee = done.value
        except ArgoError as error:
            error.message = "".join(prefix for prefix, _ in stack) + error.message
            raise
        else:
            context.spend(_WORK_OF_A_CALL)
            stack.append((call.prefix, check_call(context, call)))
            callee = None


def invalid_spec_reason(error: ArgoError) -> Reason:
    """The reason for a workflow that never started."""
    missing_output = error.missing_output if isinstance(error, UnresolvedTag) else None
    details = Details(
        cause=error.cause or None,
        location=error.location,
        missing_output=missing_output,
        missing_document=error.missing_document,
    )
    return Reason(ReasonCode.INVALID_SPEC, error.cause or error.message, details=details)
