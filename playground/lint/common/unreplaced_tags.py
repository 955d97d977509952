"""Tags with Argo's variables that the controller left as text, and why it did."""

from collections.abc import Iterator
from typing import NamedTuple

from playground.argo.controller.errors import first_line
from playground.lint.common import variables
from playground.lint.engine.run_index import RunIndex, is_read
from playground.model.document import Place
from playground.model.records import TagUse
from playground.model.releases import Release
from playground.model.result import Node
from playground.scenario.outline import spec_of
from playground.support import words
from playground.trials import inspection

_ARGO_NAMES = ("retries", "item", "pod.name", "node.name")
_ARGO_PREFIXES = ("lastRetry.", "inputs.", "workflow.", "steps.", "tasks.", "item.")
# Argo fills these in at other times and with other variables, or they never reach the pod.
_IGNORED_FIELDS = frozenset(
    ("metrics", "outputs", "hooks", "memoize", "synchronization", "retryStrategy", "resource", "from", "fromExpression")
)


class UnreplacedTag(NamedTuple):
    node: Node
    use: TagUse
    place: Place


def find(run: RunIndex) -> Iterator[UnreplacedTag]:
    for node, use in run.tags:
        if use.value is None and (place := field_of(run, node, use)):
            yield UnreplacedTag(node, use, place)


def field_of(run: RunIndex, node: Node, use: TagUse) -> Place | None:
    """The field that holds an unreplaced tag, or None if the tag is not worth reporting."""
    tag = use.tag
    if not inspection.is_expression(tag):
        (name,) = inspection.required_names(tag, run.release)
        if name not in _ARGO_NAMES and not name.startswith(_ARGO_PREFIXES):
            return None  # it belongs to Jinja or to some other program
    place = next((field for field in run.fields_with(node, tag) if _IGNORED_FIELDS.isdisjoint(field.path[2:])), None)
    if place is None or not is_read(node, place) or run.placeholders.reach(node, place):
        return None
    return None if run.placeholders and variables.reads_step(tag, run.release) else place


def why(unreplaced: UnreplacedTag, release: Release) -> str:
    """Why the tag was not replaced, as part of a sentence."""
    node, use, place = unreplaced
    if any(map(inspection.is_retry_variable, inspection.required_names(use.tag, release))):
        if not node.attempt:
            return "the template has no `retryStrategy`, and so no retry variables"
        if place == spec_of(place.document).at("podSpecPatch"):
            return "the workflow's own `podSpecPatch` never sees the retry variables; a template's does"
    if use.problem in ("unknown", "late"):
        return f"{words.code(use.detail)} has no value there"
    return "it gives nil" if use.problem == "nil" else words.shorten(first_line(use.detail))
