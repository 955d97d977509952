"""sprig's lists and dicts. `set`, `unset` and the merges change their first argument."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from itertools import zip_longest
from typing import Any

from playground.lang.expr.functions import builtins
from playground.lang.expr.functions.sprig.numbers import cast_int
from playground.lang.expr.functions.sprig.strings import to_string, to_strings
from playground.lang.expr.runtime.calls import Function
from playground.lang.expr.runtime.frame import ExprFrame
from playground.lang.expr.runtime.members import elements
from playground.lang.expr.runtime.operators import as_string, deep_equal, kind, wrong_type
from playground.lang.go.values import NilSlice, Strings, TypedSlice, to_bytes
from playground.model.errors import ArgoError, NotSimulated

Dict = dict[str, Any]


class _Chunks(TypedSlice):
    go_type = "[][]interface {}"


def _list(value: Any, message: str) -> list[Any]:
    if value is None:
        raise ArgoError("runtime error: invalid memory address or nil pointer dereference")
    items = None if isinstance(value, str) else elements(value)
    if items is None:
        raise ArgoError(message.format(kind(value)))
    return items


def _on_list(action: str, run: Callable[..., Any], types: str = "any") -> Function:
    return Function(types, lambda value, *rest: run(_list(value, f"Cannot {action} on type {{}}"), *rest))


def _uniq(frame: ExprFrame, value: Any) -> list[Any]:
    return frame.distinct(_list(value, "Cannot find uniq on type {}"), deep_equal)


def _without(frame: ExprFrame, value: Any, *unwanted: Any) -> list[Any]:
    for _ in unwanted:
        frame.charge_for_value(value)
    items = _list(value, "Cannot find without on type {}")
    return [item for item in items if not any(deep_equal(item, other) for other in unwanted)]


def _has(needle: Any, value: Any) -> bool:
    return value is not None and any(deep_equal(needle, item) for item in _list(value, "Cannot find has on type {}"))


def _slice(frame: ExprFrame, value: Any, *bounds: Any) -> Any:
    if not _list(value, "list should be type of slice or array but {}"):
        return None
    start, end, *_ = (*(cast_int(frame, bound) for bound in bounds or (0,)), len(value))
    if not 0 <= start <= end <= len(value):
        raise ArgoError("reflect.Value.Slice: slice index out of bounds")
    return type(value)(value[start:end])


def _chunk(size: int, value: Any) -> _Chunks:
    items = _list(value, "Cannot chunk type {}")
    if size < 1:
        raise NotSimulated("sprig.chunk is not simulated for a size below 1.")
    return _Chunks(items[start : start + size] for start in range(0, len(items), size))


def _concat(*lists: Any) -> list[Any]:
    return [item for each in lists for item in _list(each, "Cannot concat type {} as list")] or NilSlice()


def _sort_alpha(value: Any) -> list[str]:
    """`sprig.sortAlpha`, which sorts a []string in place."""
    items = to_strings(value) if isinstance(value, list | bytes) else Strings([to_string(value)])
    items.sort(key=to_bytes)
    return items


def _set(entries: Dict, key: str, value: Any) -> Dict:
    entries[key] = value
    return entries


def _unset(entries: Dict, key: str) -> Dict:
    entries.pop(key, None)
    return entries


def _dig(*arguments: Any) -> Any:
    if len(arguments) < 3:
        raise ArgoError("dig needs at least three arguments")
    *keys, fallback, value = arguments
    for key in list(map(as_string, keys)) if type(value) is dict else keys:
        if type(value) is not dict:
            raise wrong_type(value, "map[string]interface {}")
        if key not in value:
            return fallback
        value = value[key]
    return value


def _merger(overwrite: bool) -> Function:
    def merge(frame: ExprFrame, target: Dict, *sources: Dict) -> Dict:
        for key, new in (entry for source in sources for entry in list(source.items())):
            old = target.get(key)
            if type(old) is type(new) is dict:
                frame.charge(len(new))
                merge(frame, old, new)
            elif old and isinstance(new, Mapping) and not frame.dialect.merge_puts_maps_over_values:
                continue
            elif overwrite or (not old and new is not None):
                target[key] = new
        return target

    return Function("map ...map", merge, takes_frame=True)


def _deep_copy(value: Any) -> Any:
    if value is None:
        raise ArgoError("reflect: call of reflect.Value.Type on zero Value")
    return deepcopy(value)


_WITH_MUST_FORM: Mapping[str, Function] = {
    "append": _on_list("push", lambda items, item: [*items, item], "any any"),
    "push": _on_list("push", lambda items, item: [*items, item], "any any"),
    "prepend": _on_list("prepend", lambda items, item: [item, *items], "any any"),
    "first": _on_list("find first", lambda items: items[0] if items else None),
    "last": _on_list("find last", lambda items: items[-1] if items else None),
    "rest": _on_list("find rest", lambda items: items[1:] if items else NilSlice()),
    "initial": _on_list("find initial", lambda items: items[:-1] if items else NilSlice()),
    "reverse": _on_list("find reverse", lambda items: items[::-1]),
    "compact": _on_list("compact", lambda items: list(filter(None, items))),
    "uniq": Function("any", _uniq, takes_frame=True),
    "without": Function("any ...any", _without, takes_frame=True),
    "has": Function("any any", _has),
    "slice": Function("any ...any", _slice, takes_frame=True),
    "chunk": Function("int any", _chunk),
    "merge": _merger(overwrite=False),
    "mergeOverwrite": _merger(overwrite=True),
    "deepCopy": Function("any", _deep_copy),
}

FUNCTIONS: Mapping[str, Function] = {
    **_WITH_MUST_FORM,
    **{f"must{name[0].upper()}{name[1:]}": function for name, function in _WITH_MUST_FORM.items()},
    "list": Function("...any", lambda *items: list(items)),
    "tuple": Function("...any", lambda *items: list(items)),
    "concat": Function("...any", _concat),
    "sortAlpha": Function("any", _sort_alpha),
    "dict": Function("...any", lambda *items: dict(zip_longest(map(to_string, items[::2]), items[1::2], fillvalue=""))),
    "get": Function("map string", lambda entries, key: entries.get(key, ""), shallow=True),
    "hasKey": Function("map string", dict.__contains__, shallow=True),
    "dig": Function("...any", _dig, shallow=True),
    "set": Function("map string any", _set),
    "unset": Function("map string", _unset),
    "keys": Function("...map", lambda *maps: Strings(key for entries in maps for key in sorted(entries))),
    "values": Function("map", builtins.values),
    "pluck": Function("string ...map", lambda key, *maps: [entries[key] for entries in maps if key in entries]),
    "pick": Function("map ...string", lambda entries, *keys: {key: entries[key] for key in keys if key in entries}),
    "omit": Function("map ...string", lambda entries, *keys: {key: entries[key] for key in entries.keys() - keys}),
}
