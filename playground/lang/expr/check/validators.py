"""Type rules for the builtins that a signature cannot describe. Each is a `Validator`."""

from collections.abc import Callable

from playground.lang.expr.check.natures import ANY, FLOAT, INT, LIST, LOCATION, TIME, Nature, Validator
from playground.model.errors import ArgoError

_NUMBERS = ("int", "int64", "uint8", "float64")
_LISTS = ("slice", "array")
_INVALID = "invalid argument for {name} (type {type})"


def _require_count(fits: bool, expected: str | int, arguments: list[Nature]) -> None:
    if not fits:
        raise ArgoError(f"invalid number of arguments (expected {expected}, got {len(arguments)})")


def _require_kind(name: str, argument: Nature, kinds: tuple[str, ...], message: str) -> None:
    if argument != ANY and argument.kind not in kinds:
        raise ArgoError(message.format(name=name, type="%!s(<nil>)" if argument.kind == "invalid" else argument))


def _unary(kinds: tuple[str, ...], message: str, result: Callable[[Nature], Nature]) -> Validator:
    def validate(name: str, arguments: list[Nature]) -> Nature:
        _require_count(len(arguments) == 1, 1, arguments)
        _require_kind(name, arguments[0], kinds, message)
        return result(arguments[0])

    return validate


length = _unary((*_LISTS, "map", "string"), _INVALID, lambda _: INT)
absolute = _unary(_NUMBERS, _INVALID, lambda number: number)
rounding = _unary(_NUMBERS, _INVALID, lambda _: FLOAT)
to_int = _unary((*_NUMBERS, "string"), _INVALID, lambda _: INT)
to_float = _unary((*_NUMBERS, "string"), _INVALID, lambda _: FLOAT)
end_item = _unary(_LISTS, "cannot get {name} element from {type}", lambda items: ANY if items == ANY else items.element)
entries = _unary(("map",), "cannot get {name} from {type}", lambda _: LIST)
to_pairs = _unary(("map",), "cannot transform {type} to pairs", lambda _: LIST)
from_pairs = _unary(_LISTS, "cannot transform {type} from pairs", lambda _: Nature("map[interface {}]interface {}"))
rearrange = _unary(_LISTS, "cannot {name} {type}", lambda _: LIST)


def aggregate(name: str, arguments: list[Nature]) -> Nature:
    """`max`, `min`, `mean` and `median`. expr gives them the first argument's type, even for `mean(1, 2)`."""
    if not arguments:
        raise ArgoError(f"not enough arguments to call {name}")
    for argument in arguments:
        if argument == ANY or argument.is_list:
            return ANY
        _require_kind(name, argument, _NUMBERS, _INVALID)
    return arguments[0]


def take(name: str, arguments: list[Nature]) -> Nature:
    _require_count(len(arguments) == 2, 2, arguments)
    _require_kind(name, arguments[0], _LISTS, "cannot take from {type}")
    _require_kind(name, arguments[1], ("int", "int64"), "cannot take {type} elements")
    return arguments[0]


def concat(name: str, arguments: list[Nature]) -> Nature:
    _require_count(bool(arguments), "at least 1", arguments)
    for argument in arguments:
        _require_kind(name, argument, _LISTS, "cannot concat {type}")
    return LIST


def now(_: str, arguments: list[Nature]) -> Nature:
    _require_count(arguments in ([], [LOCATION]), 0, arguments)
    return TIME


def date(_: str, arguments: list[Nature]) -> Nature:
    _require_count(bool(arguments), "at least 1", arguments)
    rest = arguments[arguments[0] == LOCATION :]
    _require_count(len(rest) <= 3, "at most 3", rest)
    return TIME
