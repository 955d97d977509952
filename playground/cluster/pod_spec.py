"""Decoding plain data as Go's `json.Unmarshal` decodes a pod spec.

Unknown fields are dropped, a field's name may be in any case, and a value of the wrong type is an error.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from playground.cluster import quantity
from playground.cluster.pod_spec_fields import STRUCTS
from playground.cluster.structs import list_item_type, map_value_type, parse_struct
from playground.lang.go import json as go_json
from playground.model.document import Json
from playground.model.errors import ArgoError

_MAX_SHOWN = 60
_INTEGER_LIMITS = {"int32": 2**31, "int64": 2**63, "IntOrString": 2**31}
_WANTED = {"string": "text", "bool": "`true` or `false`", "IntOrString": "a port's number or name"}


class FieldError(ArgoError):
    """A value that cannot be decoded, at a `path` such as `.containers[0].name`."""

    def __init__(self, message: str, path: str) -> None:
        super().__init__(message)
        self.path = path


class TagInQuantity(FieldError):
    """A quantity that cannot be parsed because it still holds a tag."""


class UnknownField(NamedTuple):
    holder: str  # such as `containers[0].resources`; empty for the spec itself
    key: str
    known: list[str]  # the fields that the holder has


def decode(data: Any) -> Json:
    """The spec with only the fields that Go knows. Raises ArgoError with a sentence that names the field at fault."""
    spec: Json = _decode(data, "PodSpec", "", None)
    return spec


def unknown_fields(value: Any, kind: str = "PodSpec", path: str = "") -> Iterator[UnknownField]:
    """The keys that `decode` drops from data that it accepts. The directives of a patch are not among them."""
    if kind in STRUCTS and value:
        fields = _fields(kind)
        for key, child in value.items():
            if key.lower() in fields:
                yield from unknown_fields(child, fields[key.lower()][1], f"{path}.{key}")
            elif not key.startswith("$"):
                yield UnknownField(path[1:], key, [name for name, _ in fields.values()])
    elif item_type := list_item_type(kind):
        for at, item in enumerate(value or ()):
            yield from unknown_fields(item, item_type, f"{path}[{at}]")


@cache
def _fields(struct: str) -> dict[str, tuple[str, str]]:
    """Each field's name and type, by its name in lower case."""
    return {name.lower(): (name, field.type) for name, field in parse_struct(STRUCTS, struct).items()}


def _decode(value: Any, kind: str, path: str, earlier: Any) -> Any:
    """`earlier` is what another spelling of the same field left, which Go decodes on top of."""
    if kind in STRUCTS:
        return _decode_struct(value, kind, path, earlier or {})
    if item_type := list_item_type(kind):
        if not isinstance(value, list):
            raise _wrong_type(path, "a list", value)
        under = dict(enumerate(earlier or ()))
        return [_decode(item, item_type, f"{path}[{at}]", under.get(at)) for at, item in enumerate(value)]
    if value_type := map_value_type(kind):
        if not isinstance(value, dict):
            raise _wrong_type(path, "a mapping", value)
        return (earlier or {}) | {key: _decode(item, value_type, f"{path}.{key}", None) for key, item in value.items()}
    return _decode_quantity(value, path) if kind == "Quantity" else _decode_scalar(value, kind, path)


def _decode_struct(value: Any, struct: str, path: str, earlier: Json) -> Json:
    if value is None:
        return earlier
    if not isinstance(value, dict):
        raise _wrong_type(path, "a mapping", value)
    fields, decoded = _fields(struct), dict(earlier)
    for key in sorted(value):
        if key.lower() in fields and value[key] is not None:
            name, kind = fields[key.lower()]
            decoded[name] = _decode(value[key], kind, f"{path}.{key}", decoded.get(name))
    return decoded


def _decode_scalar(value: Any, kind: str, path: str) -> Any:
    if value is None:
        return "" if kind == "string" else 0
    if isinstance(value, bool):
        fits = kind == "bool"
    elif isinstance(value, int):
        fits = kind in _INTEGER_LIMITS and -_INTEGER_LIMITS[kind] <= value < _INTEGER_LIMITS[kind]
    else:
        fits = isinstance(value, str) and kind in ("string", "IntOrString")
    if not fits:
        raise _wrong_type(path, _WANTED.get(kind, f"a whole number of up to {kind[3:]} bits"), value)
    return value


def _decode_quantity(value: Any, path: str) -> str:
    if value is None:
        return "0"
    text = value.strip(" ") if isinstance(value, str) else go_json.marshal(value)
    try:
        return quantity.parse(text).canonical
    except ArgoError:
        problem = f"`{path[1:]}` is `{_shorten(text)}`, which is not a Kubernetes quantity."
        if path.endswith(".$patch"):
            advice = "A directive cannot stand there; put it one level up, or delete single keys with `null`."
        elif "{{" in text:
            raise TagInQuantity(f"{problem} Its tag was left as text.", path) from None
        else:
            advice = "Write a number with one suffix and no space, such as `512Mi`, `1.5Gi`, `2G` or `250m`."
        raise FieldError(f"{problem} {advice}", path) from None


def _wrong_type(path: str, wanted: str, value: Any) -> ArgoError:
    advice = ""
    if isinstance(value, (list, dict)):
        found = "a list" if isinstance(value, list) else "a mapping"
    elif isinstance(value, str):
        found = f"the text `{_shorten(value)}`"
    else:
        found = f"`{_shorten(go_json.marshal(value))}`"
        advice = " Put it in quotes." if wanted == "text" else ""
    field = f"`{path[1:]}`" if path else "A pod spec"
    return FieldError(f"{field} must be {wanted}, but it is {found}.{advice}", path)


def _shorten(text: str) -> str:
    return text if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "…"
