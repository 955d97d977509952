"""What one node was made from: its patches as rendered, and what became of each of its tags."""

from dataclasses import dataclass

from playground.model.document import Place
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
class Patch:
    title: str  # `The template's podSpecPatch`
    text: str  # with its tags replaced
    error: str  # the real fault, where Argo only says "Error applying PodSpecPatch"
    line: int | None


@dataclass(frozen=True)
class Tag:
    tag: str  # as written
    value: str | None  # None if it was left as text
    problem: str  # why, in a few words
    error: str  # expr's own error with its caret lines, or the name that had no value
    line: int | None


@dataclass(frozen=True)
class Details:
    patches: tuple[Patch, ...]  # in the order in which they were applied
    tags: tuple[Tag, ...]  # in the order of their lines


def of(node: Node) -> Details:
    tags = sorted((_tag(node, use) for use in node.tags), key=lambda tag: (tag.line is None, tag.line))
    return Details(tuple(_patch(node, use) for use in node.patches), tuple(tags))


def _patch(node: Node, use: PatchUse) -> Patch:
    places = []
    if node.place:
        spec = _spec(node.place)
        places = [spec] if use.level == "workflow" else [node.place, spec.at("templateDefaults")]
    written = (place.at("podSpecPatch") for place in places)
    line = next((place.line for place in written if place.value is not None), None)
    return Patch(f"The {use.level}'s podSpecPatch", use.text, use.error, line)


def _tag(node: Node, use: TagUse) -> Tag:
    places = [node.place, node.call_place, node.place and _spec(node.place)]
    first_line = use.tag.partition("\n")[0].rstrip()
    # YAML may have folded the tag's lines or escaped its quotes, so its opening words have to do.
    openings = (first_line, first_line[:24].partition('"')[0].partition("'")[0])
    lines = (place.line_with(text) for text in openings for place in places if place)
    return Tag(use.tag, use.value, _PROBLEMS.get(use.problem, ""), use.detail, next(filter(None, lines), None))


def _spec(template: Place) -> Place:
    """The workflow spec that a template stands in."""
    return Place(template.document, template.path[: 2 if template.path[1:2] == ("workflowSpec",) else 1])
