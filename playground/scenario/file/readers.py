"""Readers of the values in a scenario file. Each takes a YAML node and its field's name, and raises with the line."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from playground.cluster import quantity
from playground.lang.go import duration
from playground.model.errors import ArgoError, OverBudget, ScenarioError
from playground.model.location import Location
from playground.support.words import nearest, truncate
from playground.support.yaml.tree import YamlNode

T = TypeVar("T")
Reader = Callable[[YamlNode, str], T]  # takes a value and the name of its field

_RENAMED = {
    "exitCode": "exit_code",
    "peakMemory": "peak_memory",
    "gibHours": "gib_hours",
    "workflowDefaults": "workflow_defaults",
    "transientErrorPattern": "transient_error_pattern",
    "failedPodRestart": "failed_pod_restart",
    "maxRestarts": "max_restarts",
    "mainContainer": "main_container",
    "nodeMemory": "node_memory",
    "nodes": "node_count",
    "from": "source",
    "standIns": "stand_ins",
    "inheritNeeds": "inherits_needs",
    "estimatedMemory": "estimated_memory",
    "restartSuccessful": "restart_successful",
    "nodeFieldSelector": "node_field_selector",
    "gibHour": "gib_hour",
    "cpuHour": "cpu_hour",
    "oomAt": "oom_at",
    "madeUp": "made_up",
    "atOnce": "at_once",
    "finishedAt": "finished_at",
    "lastRequest": "last_request",
    "lastLimit": "last_limit",
    "perHour": "per_hour",
}


def error_at(node: YamlNode, message: str) -> ScenarioError:
    return ScenarioError(message, Location(node.line, node.column or None) if node.line else None)


def wrong(node: YamlNode, name: str, wanted: str) -> ScenarioError:
    return error_at(node, f"`{name}` must be {wanted}, not {node.describe()}.")


def _suggestion(word: str, known: Iterable[str]) -> str:
    return f"Did you mean `{right}`?" if (right := nearest(word, known)) else f"Choose from {', '.join(known)}."


def read_fields(node: YamlNode, what: str, readers: Mapping[str, Reader[Any]]) -> dict[str, Any]:
    """The fields of a mapping that are not null, by the names that the model has for them."""
    if not isinstance(node.value, dict):
        raise error_at(node, f"{what[0].upper()}{what[1:]} must be a mapping, not {node.describe()}.")
    values = {}
    for key, child in node.fields.items():
        if key not in readers:
            raise error_at(child, f"There is no field `{truncate(key)}` in {what}. {_suggestion(key, readers)}")
        if child.value is not None:
            values[_RENAMED.get(key, key)] = readers[key](child, key)
    return values


def record(make: Callable[..., T], what: str, readers: Mapping[str, Reader[Any]]) -> Reader[T]:
    return lambda node, _: make(**read_fields(node, what, readers))


def list_of(reader: Reader[T]) -> Reader[tuple[T, ...]]:
    def read(node: YamlNode, name: str) -> tuple[T, ...]:
        if not isinstance(node.value, list):
            raise wrong(node, name, "a list")
        return tuple(reader(item, name) for item in node.items)

    return read


def mapping_of(reader: Reader[T]) -> Reader[dict[str, T]]:
    def read(node: YamlNode, name: str) -> dict[str, T]:
        if not isinstance(node.value, dict):
            raise wrong(node, name, "a mapping")
        return {item.key or key: reader(item, truncate(key)) for key, item in node.fields.items()}

    return read


def read_text(node: YamlNode, name: str) -> str:
    """Any scalar as it was written, so that `4.0`, `no` and `1.10` need no quotes."""
    if isinstance(node.value, dict | list):
        raise wrong(node, name, "text")
    if node.source is not None:
        return node.source
    return node.value if isinstance(node.value, str) else json.dumps(node.value)


def read_value(node: YamlNode, name: str) -> str:
    """A parameter's value or a result. A list or mapping stands for its JSON."""
    return (
        json.dumps(node.plain(), separators=(",", ":"))
        if isinstance(node.value, dict | list)
        else read_text(node, name)
    )


def read_flag(node: YamlNode, name: str) -> bool:
    if not isinstance(node.value, bool):
        raise wrong(node, name, "true or false")
    return node.value


def whole(least: int, most: int) -> Reader[int]:
    def read(node: YamlNode, name: str) -> int:
        number = duration.whole_number(node.value) if isinstance(node.value, str) else node.value
        if type(number) is not int or not least <= number <= most:
            raise wrong(node, name, f"a whole number from {least:,} to {most:,}")
        return number

    return read


def read_seconds(node: YamlNode, name: str) -> int:
    """A Go duration, or one as the reports write it (`1 min 30 s`). A fraction of a second is rounded up."""
    try:
        if (nanoseconds := duration.parse(read_text(node, name).replace(" ", "").replace("min", "m"))) >= 0:
            return -(-nanoseconds // duration.SECOND)
    except ArgoError:
        pass
    raise wrong(node, name, "a duration such as 40s, 5m or 1h30m")


def read_quantity(node: YamlNode, name: str) -> str:
    try:
        if quantity.parse(text := read_text(node, name)).nanos >= 0:
            return text
    except OverBudget as limit:
        raise error_at(node, f"`{name}` passes a limit of the playground. {limit}") from None
    except ArgoError:
        pass
    raise wrong(node, name, "a quantity such as 512Mi or 4Gi")


def read_amount(node: YamlNode, name: str) -> str:
    if re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,15})?", text := read_text(node, name)):
        return text
    raise wrong(node, name, "a number such as 140 or 2.5")


def one_of(node: YamlNode, what: str, known: Iterable[str]) -> str:
    if (word := read_text(node, what)) not in known:
        raise error_at(node, f"There is no {what} `{truncate(word)}`. {_suggestion(word, known)}")
    return word


read_count = whole(0, 2**31 - 1)
read_values = mapping_of(read_value)
