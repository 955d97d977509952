"""The evaluator for govaluate's operators. A value is a bool, a float, a string, a list or None."""

import math
import operator
from collections.abc import Callable
from typing import Any

from playground.lang.go import math as go_math
from playground.lang.go import regex
from playground.lang.go.fmt import format_value
from playground.lang.go.values import truncate
from playground.lang.trace import Recorder
from playground.lang.when.parser import Accessor, Constant, PrefixOperation, RegexLiteral, WhenNode
from playground.model.errors import ArgoError

_MODIFIER = "the modifier '{}', it is not a number"
_COMPARATOR = "the comparator '{}', it is not a number"
_LOGICAL = "the logical operator '{}', it is not a bool"
_TERNARY = "the ternary operator '{}', it is not a bool"
_PREFIX = "the prefix '{}'"
_UINT64 = 2**64


def evaluate(node: WhenNode, recorder: Recorder | None) -> Any:
    """The value of a node. With a recorder, the value of every node that is visited is kept there."""
    return recorder.record(node, _evaluate, node, recorder) if recorder else _evaluate(node, None)


def _evaluate(node: WhenNode, recorder: Recorder | None) -> Any:
    if isinstance(node, Constant):
        return node.value
    if isinstance(node, Accessor):
        evaluate(node.arguments, recorder)
        raise ArgoError(f"No parameter '{node.name}' found.")
    if isinstance(node, PrefixOperation):
        value = evaluate(node.operand, recorder)
        _require(bool if node.symbol == "!" else float, _PREFIX, node.symbol, value)
        return not value if node.symbol == "!" else -value if node.symbol == "-" else float(~truncate(value))
    value = evaluate(node.first, recorder)
    for symbol, operand in node.rest:
        value = _apply(symbol, value, operand, recorder)
    return value


def _apply(symbol: str, left: Any, operand: WhenNode, recorder: Recorder | None) -> Any:
    if symbol in (":", "??"):
        return evaluate(operand, recorder) if left is None else left
    if (symbol == "&&" and left is False) or (symbol == "||" and left is True):
        return left
    if symbol == "?" and left is False:
        return None

    right = evaluate(operand, recorder)
    match symbol:
        case ",":
            return [*left, right] if isinstance(left, list) else [left, right]
        case "?":
            _require(bool, _TERNARY, symbol, left)
            return right
        case "&&" | "||":
            _require(bool, _LOGICAL, symbol, left, right)
            return right
        case "==" | "!=":
            return _equal(left, right) == (symbol == "==")
        case "in":
            _require(list, _COMPARATOR, symbol, right)
            return any(_equal(left, item) for item in right)
        case "=~" | "!~":
            _require(str, _COMPARATOR, symbol, left, str(right) if isinstance(right, RegexLiteral) else right)
            return _matches(left, right) == (symbol == "=~")
        case "<" | "<=" | ">" | ">=":
            if type(left) is not type(right) or type(left) not in (float, str):
                raise _type_error(left, _COMPARATOR, symbol)
            return _ORDERINGS[symbol](left, right)
        case "+":
            if str in (type(left), type(right)):
                return format_value(left) + format_value(right)
            if not (isinstance(left, float) and isinstance(right, float)):
                raise _type_error(left, _MODIFIER, symbol)
    _require(float, _MODIFIER, symbol, left, right)
    return float(_ARITHMETIC[symbol](left, right))


def _require(kind: type, role: str, symbol: str, *values: Any) -> None:
    for value in values:
        if type(value) is not kind:
            raise _type_error(value, role, symbol)


def _type_error(value: Any, role: str, symbol: str) -> ArgoError:
    return ArgoError(f"Value '{format_value(value)}' cannot be used with {role.format(symbol)}")


def _equal(left: Any, right: Any) -> bool:
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_equal, left, right))
    return type(left) is type(right) and left == right


def _matches(text: str, pattern: str) -> bool:
    try:
        return regex.search(pattern, text)
    except ArgoError as error:
        raise ArgoError(f"Unable to compile regexp pattern '{pattern}': {error.message}") from None


def _remainder(left: float, right: float) -> float:
    return math.fmod(left, right) if right and math.isfinite(left) else math.nan


def _unsigned(number: float) -> int:
    """Go's `uint64(number)` on amd64."""
    return int(number) if 0 <= number < _UINT64 else truncate(number) % _UINT64


_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": go_math.divide,
    "%": _remainder,
    "**": go_math.power,
    "&": lambda left, right: truncate(left) & truncate(right),
    "|": lambda left, right: truncate(left) | truncate(right),
    "^": lambda left, right: truncate(left) ^ truncate(right),
    "<<": lambda left, right: (_unsigned(left) << min(_unsigned(right), 64)) % _UINT64,
    ">>": lambda left, right: _unsigned(left) >> min(_unsigned(right), 64),
}
