"""sprig's functions for defaults, JSON and reflection."""

from collections.abc import Mapping
from typing import Any, NoReturn

from playground.lang.expr.runtime.calls import Function, with_fallback
from playground.lang.expr.runtime.operators import deep_equal, kind
from playground.lang.go import json as go_json
from playground.lang.go.values import type_name
from playground.model.errors import ArgoError


def _fail(message: str) -> NoReturn:
    raise ArgoError(message)


def _pretty_json(value: Any) -> str:
    return go_json.marshal(value, indent="  ")


def _raw_json(value: Any) -> str:
    return go_json.marshal(value, escape_html=False)


# A value is empty to sprig exactly when it is falsy in Python.
FUNCTIONS: Mapping[str, Function] = {
    "default": Function("any ...any", lambda fallback, given=None, *_: given or fallback, shallow=True),
    "empty": Function("any", lambda value: not value, shallow=True),
    "coalesce": Function("...any", lambda *values: next(filter(None, values), None), shallow=True),
    "all": Function("...any", lambda *values: all(values), shallow=True),
    "any": Function("...any", lambda *values: any(values), shallow=True),
    "ternary": Function("any any bool", lambda then, otherwise, holds: then if holds else otherwise, shallow=True),
    "fail": Function("string", _fail),
    "fromJson": Function("string", with_fallback(go_json.unmarshal, None), weight=4),
    "mustFromJson": Function("string", go_json.unmarshal, weight=3),
    "toJson": Function("any", with_fallback(go_json.marshal, "")),
    "mustToJson": Function("any", go_json.marshal),
    "toPrettyJson": Function("any", with_fallback(_pretty_json, "")),
    "mustToPrettyJson": Function("any", _pretty_json),
    "toRawJson": Function("any", _raw_json),
    "mustToRawJson": Function("any", _raw_json),
    "typeOf": Function("any", type_name),
    "typeIs": Function("string any", lambda name, value: name == type_name(value)),
    "typeIsLike": Function("string any", lambda name, value: type_name(value) in (name, f"*{name}")),
    "kindOf": Function("any", kind, shallow=True),
    "kindIs": Function("string any", lambda name, value: name == kind(value), shallow=True),
    "deepEqual": Function("any any", deep_equal),
}
