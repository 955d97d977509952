"""Argo's rules for the names of templates, steps, tasks, parameters and artifacts."""

import re
from collections.abc import Callable, Iterable

from playground.argo.validation.context import invalid
from playground.model.document import Json, Place

_LONGEST_NAME = 128
_FIELD_NAME = re.compile(r"[a-zA-Z0-9][-a-zA-Z0-9]*")
_PARAMETER_NAME = re.compile(r"[-a-zA-Z0-9_]+")
_SIMPLE_TAG = re.compile(r"\{\{[-a-zA-Z0-9]+(?:\.[-a-zA-Z0-9_]+)*\}\}")


def field_name_error(name: str) -> str:
    """What is wrong with the name of a template, step, task or container; empty if nothing is."""
    errors = []
    if len(name) > _LONGEST_NAME:
        errors.append(f"must be no more than {_LONGEST_NAME} characters")
    if not _FIELD_NAME.fullmatch(name):
        errors.append(
            "name must consist of alpha-numeric characters or '-', and must start with an alpha-numeric character"
            " (e.g. My-name1-2, 123-NAME)"
        )
    return ";".join(errors)


def parameter_name_error(name: str) -> str:
    if _PARAMETER_NAME.fullmatch(name):
        return ""
    return "Parameter/Artifact name must consist of alpha-numeric characters, '_' or '-' e.g. my_param_1, MY-PARAM-1"


def has_simple_tag(text: str) -> bool:
    """Argo's `isParameter`."""
    return _SIMPLE_TAG.search(text) is not None


def with_places(owner: Json, field: str, place: Place) -> list[tuple[Json, Place]]:
    """The items of a list field, each with its place."""
    return [(item, place.at(field, index)) for index, item in enumerate(owner.get(field) or ())]


def check_names(items: Iterable[tuple[Json, Place]], path: str, rule: Callable[[str], str] = field_name_error) -> None:
    """Argo's `validateWorkflowFieldNames`: each name is there, well formed and unique."""
    seen = set()
    for index, (item, place) in enumerate(items):
        if not (name := item.get("name")):
            raise invalid(f"{path}[{index}].name is required", place)
        if problem := rule(name):
            raise invalid(f"{path}[{index}].name: '{name}' is invalid: {problem}", place.at("name"))
        if name in seen:
            raise invalid(f"{path}[{index}].name '{name}' is not unique", place.at("name"))
        seen.add(name)
