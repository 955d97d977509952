"""The libraries, templates and ConfigMap keys that a reference with tags may name."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product

from playground.scenario.objects import ObjectKey
from playground.scenario.references import CallGraph, MissingTemplate, calls, library_of
from playground.support.yaml.tree import YamlNode

STAND_IN_NAME = "stand-in"
"""The value of a made-up parameter that names one of those."""

_TAG = re.compile(r"\{\{\s*+(?:[\w-]++\.)*+([\w-]++)\s*+\}\}")
_MAX_NAMES = 20  # for one reference


class TaggedNames:
    """Tries each tag with the values that parameters and loop items of its name have anywhere in the workflow."""

    def __init__(self, graph: CallGraph) -> None:
        self._graph = graph

    def pairs(self, first: str, second: str) -> Iterator[tuple[str, str]]:
        """What two names that go together may be, such as a library's and a template's."""
        if "{{" not in first + second:
            return iter([(first, second)])
        return islice(product(_expansions(first, self._values), _expansions(second, self._values)), _MAX_NAMES)

    def missing_templates(self) -> Iterator[tuple[ObjectKey, MissingTemplate]]:
        """The templates in absent libraries that a `templateRef` with tags may name."""
        for owner, call in self._graph.dynamic_calls:
            reference = call.at("templateRef")
            key = library_of(reference)
            for name, template in self.pairs(key.name, reference.at("template").text):
                if (library := key._replace(name=name)) not in self._graph.libraries:
                    yield library, MissingTemplate(library, template, reference, owner, [call.at("name").text])

    @cached_property
    def _values(self) -> dict[str, list[str]]:
        return _values_by_name(self._graph)


def _values_by_name(graph: CallGraph) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    steps = [step for template in graph.templates for step in calls(template)]
    blocks = [holder.at("arguments") for holder in (*(layer.spec for layer in graph.layers), *steps)]
    for block in (*blocks, *(template.at("inputs") for template in graph.templates)):
        for parameter in block.at("parameters").items:
            written = (parameter.at("value").text, parameter.at("default").text)
            values.setdefault(parameter.at("name").text, []).extend(filter(None, written))
    for key, item in YamlNode([step.at("withItems") for step in steps]).strings("item"):
        values.setdefault(key, []).append(item.text)
    return values


def _expansions(text: str, values: dict[str, list[str]]) -> list[str]:
    """The text with its tags replaced in each possible way. A value that is itself a tag is followed."""
    pending, done = [text], []
    for current in islice(pending, 10 * _MAX_NAMES):
        if tag := _TAG.search(current):
            replaced = (current.replace(tag[0], option) for option in values.get(tag[1], [])[:_MAX_NAMES])
            unseen = [one for one in dict.fromkeys(replaced) if one not in pending]
            pending += unseen or [current.replace(tag[0], STAND_IN_NAME)]
        elif "{{" not in current:
            done.append(current)
    return done
