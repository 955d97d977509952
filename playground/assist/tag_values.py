"""The values that each tag and retry expression of a manifest took in a run. They come from the run's records."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from playground.argo import tags
from playground.explain import nodes
from playground.model.document import Path, Place
from playground.model.location import Location
from playground.model.phases import NodeType
from playground.model.reason_codes import ReasonCode
from playground.model.records import TagUse
from playground.model.result import Node, Result
from playground.support import words
from playground.support.work import Work

_MAX_IN_SUMMARY = 6
_UNIT = re.compile(r"[A-Za-z%]{0,3}(?![\w-])")
_PROBLEMS = {
    "unknown": "`{detail}` has no value here",
    "late": "`{detail}` has no value here",
    "nil": "it gives nil",
}


class Value(NamedTuple):
    """What a tag or an expression came to for one node."""

    node: Node
    text: str | None  # None if a tag was left as text, or an expression failed
    problem: str = ""


class Evaluated(NamedTuple):
    """One tag or retry expression in the text, with its values for the attempts of one step."""

    start: Location
    end: Location  # just past it
    is_tag: bool
    is_formula: bool  # and not a tag that only names a variable
    values: Sequence[Value]
    unit: str = ""  # the letters that follow a tag, as in `{{=2}}Gi`
    other_steps: int = 0  # how many more steps have values of their own

    def covers(self, line: int, column: int) -> bool:
        return self.start[:2] <= (line, column) < self.end[:2]

    @property
    def summary(self) -> str:
        """Such as `2Gi, 4Gi, 4Gi`."""
        failed = "no value" if self.is_tag else "error"
        texts = [
            failed if each.text is None else words.shorten(each.text + self.unit, 24) or '""' for each in self.values
        ]
        if len(texts) > _MAX_IN_SUMMARY:
            texts[_MAX_IN_SUMMARY - 1 : -1] = ["…"]
        return failed if set(texts) == {failed} else ", ".join(texts)


def evaluate(result: Result, file: str | None = None, shown: Node | None = None) -> Work[list[Evaluated]]:
    """All tags and retry expressions of one file that have values. Of several steps, that of `shown` is preferred."""
    index = _NodeIndex(result)
    found: dict[Location, Evaluated] = {}  # one for each position, although a YAML anchor can give it several paths
    for document in (document for document in index.documents if document.file == file):
        for path, text in _strings(document.data, ()):
            place = Place(document, path)
            if path[-2:] == ("retryStrategy", "expression"):
                candidates = [_retry_expression(place, index), *_tags(place, text, index)]
            elif "{{" in text:
                candidates = list(_tags(place, text, index))
            else:
                continue
            for each in candidates:
                if each and each.values:
                    found.setdefault(each.start, _of_one_step(each, shown))
            yield "Finding the values of tags"
    return list(found.values())


class _NodeIndex:
    """A run's nodes, by the places where their templates, steps and retry expressions are written."""

    def __init__(self, result: Result) -> None:
        self.all = result.nodes
        self.by_template: dict[Place, list[Node]] = defaultdict(list)
        self.by_step: dict[Place, list[Node]] = defaultdict(list)
        self.by_expression: dict[Place, list[Node]] = defaultdict(list)
        for node in result.nodes:
            if node.place:
                self.by_template[node.place].append(node)
            if node.call_place and node.resolution:
                self.by_step[node.call_place].append(node)
            if node.strategy:
                self.by_expression[node.strategy.place("expression")] += nodes.attempts_of(result, node)
        self.documents = dict.fromkeys(
            place.document for place in (*self.by_template, *self.by_step, *self.by_expression)
        )

    def uses(self, place: Place, tag: str) -> list[Value]:
        """The values of a tag that is written at `place`."""
        path, around = place.path, [Place(place.document, place.path[:end]) for end in range(len(place.path), 0, -1)]
        step = next((each for each in around if each in self.by_step), None)
        template = next((each for each in around if each in self.by_template), None)
        if step and (not template or len(step.path) > len(template.path)):
            in_steps = [(node, node.resolution.tags) for node in self.by_step[step] if node.resolution]
            if values := _values(in_steps, tag):
                return values
        if template:
            candidates = self.by_template[template]
        elif "templateDefaults" in path or (path[-1] == "podSpecPatch" and "templates" not in path):
            # The records have one value for each tag's text, so a template that has the same tag would be ambiguous.
            free = (each for each in self.by_template if not any(tag in text for _, text in _strings(each.value, ())))
            candidates = [node for each in free for node in self.by_template[each]]
        else:
            return []
        # A strategy's tags are replaced for the Retry node, and the others for each attempt.
        in_strategy = "retryStrategy" in path
        values = _values(
            [(node, node.tags) for node in candidates if (node.type == NodeType.RETRY) == in_strategy], tag
        )
        # A steps or DAG template leaves the tags of its steps and outputs to later passes, which it has no record of.
        is_later = not {"steps", "tasks", "outputs", "metrics"}.isdisjoint(path)
        return [value for value in values if value.text is not None or not is_later]


def _values(logs: Sequence[tuple[Node, Sequence[TagUse] | Mapping[str, TagUse]]], tag: str) -> list[Value]:
    return [
        Value(node, use.value, _PROBLEMS.get(use.problem, "{detail}").format(detail=use.detail.partition("\n")[0]))
        for node, log in logs
        for use in (log.values() if isinstance(log, Mapping) else log)
        if use.tag == tag
    ]


def _strings(value: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings(child, (*path, key))


def _tags(place: Place, text: str, index: _NodeIndex) -> Iterator[Evaluated]:
    """Pair the tags of a decoded string with those in its source, which may be quoted or folded."""
    if (extent := place.value_range) is None:
        return
    start, end = extent
    lines = list(place.document.lines[start.line - 1 : end.line])
    lines[-1] = lines[-1][: (end.column or 1) - 1]
    source, position = "\n".join(lines), (start.column or 1) - 1
    decoded, written = tags.find(text), tags.find(source[position:])
    if len(decoded) != len(written):
        return
    line, counted = start.line, 0

    def locate(offset: int) -> Location:
        nonlocal line, counted
        line, counted = line + source.count("\n", counted, offset), offset
        return Location(line, offset - source.rfind("\n", 0, offset), start.file)

    values = {tag: index.uses(place, tag) for tag in set(decoded)}
    for tag, as_written in zip(decoded, written, strict=True):
        first = source.index(as_written, position)
        position = first + len(as_written)
        unit = match[0] if (match := _UNIT.match(source, position)) else ""
        yield Evaluated(locate(first), locate(position), True, tag.startswith("{{="), values[tag], unit)


def _retry_expression(place: Place, index: _NodeIndex) -> Evaluated | None:
    if (extent := place.value_range) is None:
        return None
    values = []
    for node in index.by_expression.get(place, ()):
        if node.attempt and node.attempt.expression_ran and (decision := node.attempt.decision):
            reason = decision.reason
            text = {ReasonCode.RETRY: "true", ReasonCode.EXPRESSION: "false"}.get(reason.rule)
            values.append(Value(node, text, (reason.details.cause or "").partition("\n")[0]))
    return Evaluated(*extent, is_tag=False, is_formula=True, values=values)


def _of_one_step(evaluated: Evaluated, shown: Node | None) -> Evaluated:
    """Keep the attempts under one Retry node. Nodes that are not attempts, such as a loop's items, all stay."""
    by_step: dict[str | None, list[Value]] = defaultdict(list)
    for value in evaluated.values:
        by_step[value.node.parent if value.node.attempt else None].append(value)
    preferred = by_step.get(shown.parent) if shown and shown.attempt else None
    return evaluated._replace(values=preferred or max(by_step.values(), key=len), other_steps=len(by_step) - 1)
