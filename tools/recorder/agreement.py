"""What several runs of one scenario have in common."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from tests.conformance.compare import masked
from tools.recorder.objects import Json

FieldKey = tuple[str, str]
"""A node's name, or "" for the workflow, and a field of that node or of its pod."""

_TIMES = ("startedAt", "finishedAt")


def shape(run: Json) -> tuple[Any, ...]:
    """The nodes and their phases. Runs that differ in these show a race."""
    return run["phase"], tuple(sorted((node["name"], node["type"], node.get("phase", "")) for node in run["nodes"]))


def common(runs: Sequence[Json]) -> Json:
    """Of runs of one shape: the earliest times, and the other fields where all agree."""
    nodes = defaultdict(list)
    for run in runs:
        for node in run["nodes"]:
            nodes[node["name"]].append(node)
    merged = _common_fields([{key: run[key] for key in ("phase", "message") if key in run} for run in runs])
    in_order = sorted(map(_common_fields, nodes.values()), key=lambda node: (node.get("startedAt") or 0, node["name"]))
    return merged | {"nodes": in_order}


def _common_fields(records: Sequence[Json]) -> Json:
    merged: Json = {}
    for field in records[0]:
        values = [record.get(field, ...) for record in records]
        if field == "pod" and all(isinstance(value, dict) for value in values):
            merged[field] = _common_fields(values)
        elif field in (*_TIMES, "activeDeadlineSeconds") and all(isinstance(value, int) for value in values):
            merged[field] = min(values) if field in _TIMES else max(values)  # a controller is only ever late
        elif all(masked(value) == masked(values[0]) for value in values):
            merged[field] = values[0]
    return merged


def holders(run: Json) -> dict[FieldKey, Json]:
    """For each field of a run, the dictionary that holds it."""
    named = [("", run), *((node["name"], each) for node in run["nodes"] for each in (node, node.get("pod") or {}))]
    return {(name, field): holder for name, holder in named for field in holder}


def are_alike(one: Json, other: Json) -> bool:
    """Whether two releases can share an entry: they differ only by a controller's lateness."""
    by_name = {node["name"]: node for node in other["nodes"]}
    return (
        shape(one) == shape(other)
        and _are_close(one, other)
        and all(_are_close(node, by_name[node["name"]]) for node in one["nodes"])
    )


def _are_close(one: Json, other: Json) -> bool:
    def is_close(field: str, first: Any, second: Any) -> bool:
        if field == "pod" and first and second:
            return _are_close(first, second)
        if field in (*_TIMES, "activeDeadlineSeconds") and isinstance(first, int) and isinstance(second, int):
            return abs(first - second) <= 2 + min(first, second) // 10
        return field == "nodes" or bool(masked(first) == masked(second))

    return one.keys() == other.keys() and all(is_close(field, value, other[field]) for field, value in one.items())
