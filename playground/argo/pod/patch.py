"""Applying a `podSpecPatch` (`ApplyPodSpecPatch`). Errors carry the real cause, which Argo does not report."""

import json
import re
from functools import lru_cache
from typing import Any

from playground.cluster import merge, pod_spec
from playground.lang.go import json as go_json
from playground.model.document import Json
from playground.model.errors import ArgoError, OverBudget, ScenarioError
from playground.model.location import Location
from playground.support.yaml import tree as yaml_text

MAX_PATCH_LENGTH = 100_000
MAX_PATCH_DEPTH = 50


def apply(spec: Json, text: str) -> Json:
    """The patched spec, still to be decoded. Raises ArgoError with a sentence for the user."""
    patch = read(text)
    try:
        return merge.patch_pod_spec(spec, patch)
    except ArgoError as error:
        raise ArgoError(error.cause or error.message) from None


def sets_field(text: str, field: str) -> bool:
    """Whether a valid patch sets `field`, on the pod or on one of its containers."""
    patch = read(text)
    return any(field in each for each in (patch, *_containers(patch)))


def names_container(text: str, name: str) -> bool:
    """Whether a valid patch lists a container called `name`."""
    return any(container.get("name", "") == name for container in _containers(read(text)))


def _containers(patch: Json) -> list[Json]:
    return [each for field in ("containers", "initContainers") for each in patch.get(field) or () if each]


@lru_cache(maxsize=256)
def read(text: str) -> Json:
    """The patch as data. It must decode as a pod spec by itself, but is merged as it was written."""
    if len(text) > MAX_PATCH_LENGTH:
        raise OverBudget(f"A `podSpecPatch` is longer than {MAX_PATCH_LENGTH:,} characters.")
    data = _load(_checked_json(text) if text.lstrip().startswith("{") else _yaml_as_json(text))
    try:
        pod_spec.decode(data)
    except pod_spec.FieldError as error:
        raise error.at_offset(_offset_of(error.path, text)) from None
    return data or {}


def _checked_json(text: str) -> str:
    try:
        go_json.check(text)
    except ArgoError as error:
        raise ArgoError(f"The patch starts with `{{`, so it is read as JSON, and fails: {error.message}.").at_offset(
            error.offset
        ) from None
    return text


def _yaml_as_json(text: str) -> str:
    try:
        return go_json.marshal(yaml_text.parse_value(text))
    except ScenarioError as error:
        offset = error.location.offset_in(text) if error.location else None
        raise ArgoError(f"The patch is not valid YAML. {error.message}").at_offset(offset) from None


def _offset_of(path: str, text: str) -> int | None:
    """The offset in a patch of the value at a path such as `.containers[0].name`, or of the nearest around it."""
    try:
        node = yaml_text.parse(text, first_only=True).documents[0]
    except ScenarioError:  # some JSON is not YAML
        return None
    for key, index in re.findall(r"\.([^.\[]+)|\[(\d+)\]", path):
        node = next(iter(node.items[int(index) :]), node) if index else node.fields.get(key, node)
    return Location(node.value_line, node.value_column).offset_in(text)


def _load(text: str) -> Any:
    too_large = OverBudget("A `podSpecPatch` is nested more deeply, or has a longer number, than the playground reads.")
    try:
        data = json.loads(text)
    except (RecursionError, ValueError):
        raise too_large from None
    level = [data]
    for _ in range(MAX_PATCH_DEPTH):
        groups = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, (dict, list)))
        if not (level := [item for group in groups for item in group]):
            return data
    raise too_large
