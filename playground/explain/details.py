"""The details of one node: its patches as rendered, and the value of each of its tags."""

from dataclasses import dataclass

from playground.model.document import Place
from playground.model.location import Location
from playground.model.records import PatchUse, TagUse
from playground.model.result import Node

_PROBLEMS = {
    "unknown": "Argo has no such variable here",
    "late": "A variable that it names had no value yet",
    "syntax": "It does not parse",
    "compile": "It does not compile",
    "run": "It failed when run",
    "nil": "It gave nil",
}


@dataclass(frozen=True)
class PatchDetails:
    """One `podSpecPatch` as it was applied to a pod."""

    title: str  # `The template's podSpecPatch`
    text: str  # with its tags replaced
    error: str  # the real fault, where Argo only says "Error applying PodSpecPatch"
    location: Location | None

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None


@dataclass(frozen=True)
class TagDetails:
    """One tag, with its value or the reason why it has none."""

    tag: str  # as written
    value: str | None  # None if it was left as text
    problem: str  # why, in a few words
    error: str  # expr's own error with its caret lines, or the name that had no value
    location: Location | None

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None


@dataclass(frozen=True)
class NodeDetails:
    patches: tuple[PatchDetails, ...]  # in the order in which they were applied
    tags: tuple[TagDetails, ...]  # in the order of their lines


def of(node: Node) -> NodeDetails:
    tags = sorted((_tag(node, use) for use in node.tags), key=lambda tag: (tag.line is None, tag.line))
    return NodeDetails(tuple(_patch(node, use) for use in node.patches), tuple(tags))


def _patch(node: Node, use: PatchUse) -> PatchDetails:
    places = []
    if node.place:
        spec = _spec(node.place)
        places = [spec] if use.level == "workflow" else [node.place, spec.at("templateDefaults")]
    written = (place.at("podSpecPatch") for place in places)
    location = next((place.location for place in written if place.value is not None), None)
    return PatchDetails(f"The {use.level}'s podSpecPatch", use.text, use.error, location)


def _tag(node: Node, use: TagUse) -> TagDetails:
    places = [node.place, node.call_place, node.place and _spec(node.place)]
    first_line = use.tag.partition("\n")[0].rstrip()
    # YAML may have folded the tag's lines or escaped its quotes, so a shorter prefix is tried too.
    openings = (first_line, first_line[:24].partition('"')[0].partition("'")[0])
    found = (place.locate(text) for text in openings for place in places if place and place.line_with(text))
    return TagDetails(use.tag, use.value, _PROBLEMS.get(use.problem, ""), use.detail, next(found, None))


def _spec(template: Place) -> Place:
    """The workflow spec that contains a template."""
    return Place(template.document, template.path[: 2 if template.path[1:2] == ("workflowSpec",) else 1])
