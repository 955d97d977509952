"""The checker's rules for the builtins whose types no signature can state. Each raises ArgoError."""

from collections.abc import Callable

from playground.lang.expr.check.natures import ANY, FLOAT, INT, LIST, LOCATION, TIME, Nature
from playground.model.errors import ArgoError

Validator = Callable[[str, list[Nature]], Nature]

_NUMBERS = ("int", "int64", "uint8", "float64")
_LISTS = ("slice", "array")
_INVALID = "invalid argument for {name} (type {type})"


def _count(fits: bool, expected: str | int, arguments: list[Nature]) -> None:
    if not fits:
        raise ArgoError(f"invalid number of arguments (expected {expected}, got {len(arguments)})")


def _kind(name: str, argument: Nature, kinds: tuple[str, ...], problem: str) -> None:
    if argument != ANY and argument.kind not in kinds:
        raise ArgoError(problem.format(name=name, type="%!s(<nil>)" if argument.kind == "invalid" else argument))


def _one(kinds: tuple[str, ...], problem: str, result: Callable[[Nature], Nature]) -> Validator:
    def validate(name: str, arguments: list[Nature]) -> Nature:
        _count(len(arguments) == 1, 1, arguments)
        _kind(name, arguments[0], kinds, problem)
        return result(arguments[0])

    return validate


length = _one((*_LISTS, "map", "string"), _INVALID, lambda _: INT)
absolute = _one(_NUMBERS, _INVALID, lambda number: number)
rounding = _one(_NUMBERS, _INVALID, lambda _: FLOAT)
to_int = _one((*_NUMBERS, "string"), _INVALID, lambda _: INT)
to_float = _one((*_NUMBERS, "string"), _INVALID, lambda _: FLOAT)
end_item = _one(_LISTS, "cannot get {name} element from {type}", lambda items: ANY if items == ANY else items.element)
entries = _one(("map",), "cannot get {name} from {type}", lambda _: LIST)
to_pairs = _one(("map",), "cannot transform {type} to pairs", lambda _: LIST)
from_pairs = _one(_LISTS, "cannot transform {type} from pairs", lambda _: Nature("map[interface {}]interface {}"))
rearrange = _one(_LISTS, "cannot {name} {type}", lambda _: LIST)


def aggregate(name: str, arguments: list[Nature]) -> Nature:
    """The result is taken to be of the first argument's type, even for `mean(1, 2)`."""
    if not arguments:
        raise ArgoError(f"not enough arguments to call {name}")
    for argument in arguments:
        if argument == ANY or argument.is_list:
            return ANY
        _kind(name, argument, _NUMBERS, _INVALID)
    return arguments[0]


def take(name: str, arguments: list[Nature]) -> Nature:
    _count(len(arguments) == 2, 2, arguments)
    _kind(name, arguments[0], _LISTS, "cannot take from {type}")
    _kind(name, arguments[1], ("int", "int64"), "cannot take {type} elements")
    return arguments[0]


def concat(name: str, arguments: list[Nature]) -> Nature:
    _count(bool(arguments), "at least 1", arguments)
    for argument in arguments:
        _kind(name, argument, _LISTS, "cannot concat {type}")
    return LIST


def now(_: str, arguments: list[Nature]) -> Nature:
    _count(arguments in ([], [LOCATION]), 0, arguments)
    return TIME


def date(_: str, arguments: list[Nature]) -> Nature:
    _count(bool(arguments), "at least 1", arguments)
    rest = arguments[arguments[0] == LOCATION :]
    _count(len(rest) <= 3, "at most 3", rest)
    return TIME
