"""The real cause of a broken tag, where Argo only reports the text that it left behind."""

from typing import NamedTuple

from playground.explain import scopes, variable_hints
from playground.model.reason_codes import ReasonCode
from playground.model.result import Node, Result
from playground.support import words

_RULES = (ReasonCode.PATCH_BROKEN, ReasonCode.TAG_BROKEN)
_LONGEST_SOURCE = 5_000  # characters
_PROBLEMS = {"syntax": "does not parse", "compile": "does not compile", "run": "fails", "nil": "gives nil"}


class TagFault(NamedTuple):
    """Why one tag got no value."""

    clause: str  # to follow "a tag", such as "reads `retires`, which has no value there"
    hint: str  # sentences on what to write; may be empty


def of(result: Result, node: Node) -> TagFault | None:
    """The fault of the tag that kept a node from starting, if a tag did."""
    reason = node.reason
    if reason is None or reason.rule not in _RULES or not (tag := reason.details.tag):
        return None
    use = next((use for use in node.tags if use.tag == tag), None)
    if use is None or use.value is not None or len(tag) > _LONGEST_SOURCE:
        return None
    known = scopes.of(result, node)
    scope, is_expression = known["tags"], tag.startswith("{{=")
    if is_expression:
        missing = variable_hints.missing_names(tag[3:-2], scope, in_tag=True)
        hints = variable_hints.for_expression(tag[3:-2], scope, known, in_tag=True)
    else:
        missing = [name for name in [tag[2:-2].strip()] if name not in scope.variables]
        hints = [variable_hints.for_name(name, scope, known, in_tag=True) for name in missing]
    if missing:
        clause = f"reads {words.code(missing[0])}, which has no value there"
        return TagFault(clause, _scope_hint(node, missing[0], scope) or hints[0])
    if use.problem not in _PROBLEMS:
        return None
    error = use.detail.partition("\n")[0].rstrip(". ")
    hints = hints or variable_hints.for_error(error)
    return TagFault(_PROBLEMS[use.problem] + (f" ({words.code(error, 300)})" if error else ""), " ".join(hints))


def _scope_hint(node: Node, name: str, scope: scopes.VariableScope) -> str:
    """Why a retry variable that is spelt correctly is missing."""
    if name != "retries" and not name.startswith("lastRetry."):
        return ""
    if node.attempt is None:
        return "The template has no `retryStrategy`, and so no retry variables."
    if name != "retries" and not scope.release.binds_last_retry_in_body:
        return f"Argo {scope.release.name} gives `lastRetry` only to the retry expression, and not to the pod."
    return ""
