"""The absent libraries that a `templateRef` with tags may name."""

import re
from collections.abc import Iterator
from itertools import islice, product

from playground.scenario.references import CallGraph, MissingTemplate, calls, library_of
from playground.support.yaml.tree import YamlNode

STAND_IN_NAME = "stand-in"
"""The value of a made-up parameter that names a library or a template."""

_TAG = re.compile(r"\{\{\s*+(?:[\w-]++\.)*+([\w-]++)\s*+\}\}")
_MAX_NAMES = 20  # for one reference


def missing_behind_tags(graph: CallGraph) -> Iterator[MissingTemplate]:
    """Each tag is tried with the values that parameters and loop items of its name have anywhere in the workflow."""
    if not graph.dynamic_calls:
        return
    values = _values_by_name(graph)
    for owner, call in graph.dynamic_calls:
        reference = call.at("templateRef")
        key = library_of(reference)
        names = product(_expansions(key.name, values), _expansions(reference.at("template").text, values))
        for name, template in islice(names, _MAX_NAMES):
            if (library := key._replace(name=name)) not in graph.libraries:
                yield MissingTemplate(library, template, reference, owner, [call.at("name").text])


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
