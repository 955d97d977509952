"""Argo's `jsonpath` (github.com/evilmonkeyinc/jsonpath).

Keys, indexes, wildcards, ranges, unions, `..` and filters that compare fields with literals are covered. The rest of
that library's script language is not simulated.
"""

import operator
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from playground.lang.expr.runtime.frame import ExprFrame
from playground.lang.expr.runtime.operators import deep_equal, kind
from playground.lang.go import json as go_json
from playground.lang.go.values import Int64
from playground.model.errors import ArgoError, NotSimulated

_INTEGER = r"[+-]?[0-9]{1,18}"
_QUOTED = r"""'[^'"\\\[\]()]*'|"[^'"\\\[\]()]*\""""
_STEP = re.compile(
    rf"""(?x)
      (?P<descend> \.\. )
    | \.? (?P<name> [^.\[\]()'\s$@][^.\[\]()']*+ )
    | \.? \[\ * (?:
          (?P<all> \* )
        | (?P<range> (?:{_INTEGER})? : (?:{_INTEGER})? (?::{_INTEGER})? )
        | (?P<indexes> {_INTEGER} (?:\ *,\ *{_INTEGER})* )
        | (?P<keys> (?:{_QUOTED}) (?:\ *,\ *(?:{_QUOTED}))* )
        | \?\( (?P<filter> [^()]+ ) \)
      ) \ *\]
    """
)
_TEST = re.compile(
    r"@((?:\.\w+)*)(?: *([=!]=|[<>]=?) *(-?[0-9]+(?:\.[0-9]+)?|true|false|'[\w ./:-]*'|\"[\w ./:-]*\"))?"
)
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class _Step(NamedTuple):
    kind: str  # key, index, length, descend, wildcard, range, union or filter
    argument: Any = None


def query(frame: ExprFrame, text: str, path: str) -> Any:
    document = go_json.unmarshal(text)
    return _Selector(frame).apply(_steps(path), document)


def _steps(path: str) -> list[_Step]:
    if not re.match(r"[$@](?:[.\[]|\Z)", path):
        at = int(path.startswith(("$", "@")))
        raise ArgoError(f"invalid JSONPath selector '{path}' unexpected token '{path[at : at + 1]}' at index {at}")
    steps, at = [], 1
    while at < len(path):
        found = _STEP.match(path, at)
        if found is None:
            raise _syntax_error(path, path[at:])
        steps.append(_step(str(found.lastgroup), found[str(found.lastgroup)].strip(), path))
        at = found.end()
    return steps


def _syntax_error(path: str, rest: str) -> Exception:
    if rest == ".":
        return ArgoError(f"invalid JSONPath selector '{path}' invalid token. token string is empty")
    if step := re.match(r"\[\w*(?:\]|\Z)", rest):
        return ArgoError(
            f"invalid JSONPath selector '{path}' invalid token. '{step[0]}' does not match any token format"
        )
    return _not_simulated(path)


def _not_simulated(path: str) -> NotSimulated:
    return NotSimulated(f"The JSONPath {path} has syntax that is not simulated.")


def _step(form: str, text: str, path: str) -> _Step:
    match form:
        case "name" | "all":
            return _Step({"*": "wildcard", "length": "length"}.get(text, "key"), text)
        case "range":
            return _Step("range", [int(part) if part else None for part in (*text.split(":"), "")[:3]])
        case "indexes" | "keys":
            parts = [key[1:-1] for key in re.findall(_QUOTED, text)] or [int(part) for part in text.split(",")]
            return _Step("union", parts) if len(parts) > 1 else _Step("key" if form == "keys" else "index", parts[0])
        case "filter":
            combine = any if "||" in text else all
            tests = [_test(part.strip(), path) for part in text.split("||" if "||" in text else "&&")]
            return _Step("filter", (combine, tests))
    return _Step(form)


def _test(text: str, path: str) -> tuple[list[_Step], Callable[[Any], bool]]:
    found = _TEST.fullmatch(text)
    if found is None:
        raise _not_simulated(path)
    steps, symbol, literal = _steps("@" + found[1]), found[2], found[3] or "true"
    wanted = literal[1:-1] if literal[0] in "'\"" else literal == "true" if literal.isalpha() else float(literal)

    if symbol in _ORDERINGS and not isinstance(wanted, float):
        raise _not_simulated(path)

    def holds(value: Any) -> bool:
        value = float(value) if isinstance(value, Int64) else value
        if symbol in _ORDERINGS:
            if not isinstance(value, float):
                raise ArgoError("not a number")  # any error leaves the item out
            return bool(_ORDERINGS[symbol](value, wanted))
        return deep_equal(value, wanted) == (symbol == "==") if symbol else bool(value)

    return steps, holds


def _require(step: str, value: Any, *kinds: str) -> None:
    if kind(value) not in kinds:
        got = "nil" if value is None else kind(value)
        raise ArgoError(f"{step}: invalid token target. expected [{' '.join(kinds)}] got [{got}]")


def _children(value: Any) -> list[Any]:
    return (
        [value[key] for key in sorted(value)] if isinstance(value, dict) else value if isinstance(value, list) else []
    )


class _Selector:
    """Applies the steps of a path to a JSON value, charging the frame for the work."""

    def __init__(self, frame: ExprFrame) -> None:
        self._frame = frame

    def apply(self, steps: list[_Step], value: Any) -> Any:
        self._frame.charge(10 + len(steps))
        if not steps:
            return value
        (step, argument), *rest = steps
        match step:
            case "key":
                _require(step, value, "map")
                if argument not in value:
                    raise ArgoError(f"key: invalid token key '{argument}' not found")
                return self.apply(rest, value[argument])
            case "index":
                _require(step, value, "array", "slice")
                if not -len(value) <= argument < len(value):
                    raise ArgoError("index: invalid token out of range")
                return self.apply(rest, value[argument])
            case "length":
                _require(step, value, "array", "map", "slice", "string")
                size = Int64(len(value.encode() if isinstance(value, str) else value))
                return self.apply(rest, value.get("length", size) if isinstance(value, dict) else size)
            case "descend":
                found = self._each(rest, [value]) if value is not None else []
                found = list(found[0]) if rest and found and isinstance(found[0], list) else found
                return found + [item for child in _children(value) for item in self.apply(steps, child)]
        chosen = self._choose(step, argument, value)
        if step != "wildcard" and rest and rest[0].kind == "index":
            return self.apply(rest, chosen)
        return self._each(rest, chosen)

    def _each(self, steps: list[_Step], values: Iterable[Any]) -> list[Any]:
        """Apply the steps to each value, leaving out errors and nulls."""
        results = []
        for value in values:
            with suppress(ArgoError):
                if (result := self.apply(steps, value)) is not None or not steps:
                    results.append(result)
        return results

    def _choose(self, step: str, argument: Any, value: Any) -> list[Any]:
        if step in ("wildcard", "filter"):
            _require(step, value, "array", "map", "slice")
            return [child for child in _children(value) if step == "wildcard" or self._passes(argument, child)]
        if step == "union" and isinstance(argument[0], str):
            _require(step, value, "map")
            return [value[key] for key in argument if key in value]
        _require(step, value, "array", "slice")
        if step == "union":
            return [value[index] for index in argument if -len(value) <= index < len(value)]
        start, stop, stride = argument
        if stride == 0:
            raise ArgoError("range: invalid token out of range")
        return list(value[start:stop][::stride])

    def _passes(self, condition: Any, value: Any) -> bool:
        combine, tests = condition
        with suppress(ArgoError):
            return bool(combine([holds(self.apply(steps, value)) for steps, holds in tests]))
        return False
