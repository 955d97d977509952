"""The table of functions: expr's builtins and Argo's additions. Those with a predicate are in `loops`."""

import operator
from collections.abc import Callable, Mapping

from playground.lang.expr.check import validators
from playground.lang.expr.functions import builtins, dates, go_strings, jsonpath
from playground.lang.expr.runtime.calls import Function
from playground.lang.expr.runtime.members import fetch
from playground.lang.expr.runtime.operators import less, more
from playground.lang.expr.runtime.times import Duration, virtual_time
from playground.lang.go import duration
from playground.lang.go import json as go_json
from playground.lang.go import math as go_math
from playground.lang.go.fmt import format_value
from playground.model.dialects import Dialect


def _bitwise(name: str, operate: Callable[..., int], types: str = "int int -> int") -> Function:
    return Function(types, builtins.bitwise(name, operate), checks_arguments=True)


BUILTINS: Mapping[str, Function] = {
    "len": Function("any", builtins.size, validators.length, shallow=True),
    "type": Function("any -> string", builtins.type_of, shallow=True),
    "int": Function("any", builtins.to_int, validators.to_int),
    "float": Function("any", builtins.to_float64, validators.to_float),
    "string": Function("any -> string", format_value),
    # Numbers
    "abs": Function("any", builtins.absolute, validators.absolute),
    "ceil": Function("any", builtins.rounding("ceil", go_math.ceil), validators.rounding),
    "floor": Function("any", builtins.rounding("floor", go_math.floor), validators.rounding),
    "round": Function("any", builtins.rounding("round", go_math.round_half_away), validators.rounding),
    "max": Function("...any", builtins.extreme("max", less), validators.aggregate, takes_frame=True),
    "min": Function("...any", builtins.extreme("min", more), validators.aggregate, takes_frame=True),
    "mean": Function("...any", builtins.mean, validators.aggregate),
    "median": Function("...any", builtins.median, validators.aggregate),
    "bitand": _bitwise("bitand", operator.and_),
    "bitor": _bitwise("bitor", operator.or_),
    "bitxor": _bitwise("bitxor", operator.xor),
    "bitnand": _bitwise("bitnand", lambda number, mask: number & ~mask),
    "bitnot": _bitwise("bitnot", operator.invert, "int -> int"),
    "bitshl": _bitwise("bitshl", lambda number, count: number << builtins.shift(count)),
    "bitshr": _bitwise("bitshr", lambda number, count: number >> builtins.shift(count)),
    "bitushr": _bitwise("bitushr", lambda number, count: number % 2**64 >> builtins.shift(count)),
    # Strings
    "trim": Function("string -> string | string string -> string", go_strings.trim),
    "trimPrefix": Function("string string -> string | string -> string", lambda text, end=" ": text.removeprefix(end)),
    "trimSuffix": Function("string string -> string | string -> string", lambda text, end=" ": text.removesuffix(end)),
    "upper": Function("string -> string", go_strings.upper),
    "lower": Function("string -> string", go_strings.lower),
    "split": Function("string string -> []string | string string int -> []string", go_strings.split),
    "splitAfter": Function(
        "string string -> []string | string string int -> []string",
        lambda text, separator, limit=-1: go_strings.split(text, separator, limit, keep=True),
    ),
    "replace": Function("string string string int -> string | string string string -> string", go_strings.replace),
    "repeat": Function("string int -> string", builtins.repeat, takes_frame=True),
    "join": Function(
        "[]string string -> string | list string -> string | list -> string | []string -> string", builtins.join
    ),
    "indexOf": Function("string string -> int", go_strings.index_of),
    "lastIndexOf": Function("string string -> int", go_strings.last_index_of),
    "hasPrefix": Function("string string -> bool", str.startswith),
    "hasSuffix": Function("string string -> bool", str.endswith),
    "toBase64": Function("string -> string", go_strings.to_base64),
    "fromBase64": Function("string -> string", go_strings.from_base64),
    "toJSON": Function("any -> string", lambda value: go_json.marshal(value, indent="  ")),
    "fromJSON": Function("string -> any", go_json.unmarshal, weight=3),
    # Lists and maps
    "first": Function("any", lambda items: builtins.end_item(items, 0), validators.end_item, shallow=True),
    "last": Function("any", lambda items: builtins.end_item(items, -1), validators.end_item, shallow=True),
    "get": Function("any any", lambda base, key: fetch(base, key, nil_if_missing=True), shallow=True),
    "take": Function("any any", builtins.take, validators.take, shallow=True),
    "keys": Function("any", builtins.keys, validators.entries),
    "values": Function("any", builtins.values, validators.entries),
    "toPairs": Function("any", builtins.to_pairs, validators.to_pairs),
    "fromPairs": Function("any", builtins.from_pairs, validators.from_pairs),
    "reverse": Function("any", builtins.reverse, validators.rearrange, takes_frame=True),
    "uniq": Function("any", builtins.uniq, validators.rearrange, takes_frame=True),
    "flatten": Function("any", builtins.flatten, validators.rearrange, takes_frame=True),
    "concat": Function("...any", builtins.concat, validators.concat, takes_frame=True),
    "sort": Function(
        "list string -> list | []string string -> list | list -> list | []string -> list | []int -> list",
        builtins.sort,
        takes_frame=True,
        checks_arguments=True,
    ),
    # Dates
    "now": Function("", lambda frame: virtual_time(frame.now), validators.now, takes_frame=True),
    "duration": Function("string -> duration", lambda text: Duration(duration.parse_go(text)), may_fail=True),
    "date": Function("...any", dates.date, validators.date, weight=60),
    "timezone": Function("string -> zone", dates.load_zone, may_fail=True),
}

_ARGO_FUNCTIONS: Mapping[str, Function] = {
    "asInt": Function("any -> any", builtins.to_int),
    "asFloat": Function("any -> any", builtins.to_float64),
    "jsonpath": Function("string string -> any", jsonpath.query, takes_frame=True, weight=3),
    "toJson": Function("any -> string", go_json.marshal),
}
_ARGO_FUNCTIONS_WITH_OWN_CONVERSIONS: Mapping[str, Function] = {
    **_ARGO_FUNCTIONS,
    "asInt": Function("any -> int64", builtins.as_int64),
    "asFloat": Function("any -> float64", builtins.as_float64),
    "string": Function("any -> any", format_value),
}


def argo_functions(dialect: Dialect) -> Mapping[str, Function]:
    """The functions that Argo adds besides `sprig`. A name here shadows the builtin of that name."""
    return _ARGO_FUNCTIONS_WITH_OWN_CONVERSIONS if dialect.has_own_conversions else _ARGO_FUNCTIONS
