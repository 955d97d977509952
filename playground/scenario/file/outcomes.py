"""Reading an outcome: an exit code, a kind, or a mapping."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from playground.model.scenario import (
    DEFAULT_EXIT_CODES,
    KINDS_WITH_CONTAINER,
    KINDS_WITH_REASON,
    SUCCESS,
    Kind,
    Outcome,
)
from playground.scenario.file.readers import (
    Reader,
    error_at,
    one_of,
    read_fields,
    read_quantity,
    read_seconds,
    read_text,
    read_value,
    read_values,
    whole,
)
from playground.support.words import listing
from playground.support.yaml.tree import YamlNode

_KINDS: Mapping[str, Kind] = {kind: kind for kind in DEFAULT_EXIT_CODES}


def read_outcome(node: YamlNode, name: str) -> Outcome:
    if isinstance(node.value, dict):
        values = read_fields(node, "an outcome", _OUTCOME)
        if "kind" not in values:
            raise error_at(node, f"An outcome needs a `kind`: one of {', '.join(_KINDS)}.")
        kind = values["kind"]
        if kind in ("evicted", "preempted") and "exitCode" in node.fields:
            values.setdefault("exit_code", None)
        for field, kinds in (("container", KINDS_WITH_CONTAINER), ("reason", KINDS_WITH_REASON)):
            if field in values and kind not in kinds:
                allowed = listing([f"`{each}`" for each in kinds], len(kinds))
                raise error_at(node.at(field), f"`{kind}` takes no `{field}`. Only {allowed} do.")
        return replace(Outcome.of(kind), **values)
    if type(node.value) is int or (isinstance(node.value, str) and node.value.removeprefix("-").isdecimal()):
        code = _exit_code(node, "exitCode")
        return Outcome("exit", code) if code else SUCCESS
    return Outcome.of(_kind(node, name))


def _kind(node: YamlNode, name: str) -> Kind:
    return _KINDS[one_of(node, "outcome", _KINDS)]


_exit_code = whole(-(2**31), 2**31 - 1)
_OUTCOME: Mapping[str, Reader[Any]] = {
    "kind": _kind,
    "exitCode": _exit_code,
    "duration": read_seconds,
    "message": read_text,
    "result": read_value,
    "parameters": read_values,
    "pending": read_seconds,
    "container": read_text,
    "reason": read_text,
    "memory": read_quantity,
}
