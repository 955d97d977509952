"""What a function is, and the two ways in which one is called."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple, NoReturn

from playground.lang.expr.check.natures import Nature
from playground.lang.expr.runtime.frame import Frame
from playground.lang.expr.runtime.limits import check_size
from playground.lang.expr.runtime.operators import as_string, kind, to_int
from playground.lang.expr.runtime.times import UTC, Calendar, Duration
from playground.lang.go.values import NilSlice, type_name
from playground.model.errors import ArgoError, NotSimulated

_ANY = "interface {}"
_ALIASES = {
    "any": _ANY,
    "list": f"[]{_ANY}",
    "map": f"map[string]{_ANY}",
    "time": "time.Time",
    "duration": "time.Duration",
    "zone": "*time.Location",
}
_ZEROS: Mapping[str, Callable[[], Any]] = {
    "string": str,
    "int": int,
    "float64": float,
    "bool": bool,
    _ALIASES["map"]: dict,
    "time.Duration": Duration,
    "time.Time": lambda: Calendar(1).at(UTC),
}
_STEPS_OF_A_CALL = 8


class Signature(NamedTuple):
    parameters: tuple[str, ...]  # Go types
    variadic: bool  # the last one stands for any number
    result: Nature


@cache
def _signature(text: str) -> Signature:
    parameters, _, result = text.partition("->")
    types = tuple(_ALIASES.get(word, word) for word in parameters.replace("...", "").split())
    return Signature(types, "..." in parameters, Nature(_ALIASES.get(result.strip(), result.strip())))


@dataclass(frozen=True, eq=False, repr=False)
class Function:
    types: str  # such as "string ...int -> list", with `|` between overloads
    run: Callable[..., Any]
    validate: Callable[[str, list[Nature]], Nature] | None = None  # the checker's rule, where `types` cannot say it
    takes_frame: bool = False  # as a first argument, for the clock, the dialect or the budget
    shallow: bool = False  # it does not look into the lists and maps that it is given
    weight: int = 1  # how many times slower it is than a simple function
    checks_arguments: bool = False  # a builtin that has its own words for an argument of the wrong type
    may_fail: bool = False  # Go's type for it has an error as a second result

    @cached_property
    def signatures(self) -> list[Signature]:
        return [_signature(text) for text in self.types.split("|")]

    @cached_property
    def go_type(self) -> str:
        parameters, variadic, result = self.signatures[0]
        if self.validate or variadic:
            return f"func(...{_ANY}) ({_ANY}, error)"
        return f"func({', '.join(parameters)}) {f'({result}, error)' if self.may_fail else result}"

    @cached_property
    def nature(self) -> Nature:
        return Nature(self.go_type, function=self)

    def bound_to(self, receiver: Any) -> "Function":
        return replace(self, run=partial(self.run, receiver))

    def __call__(self, frame: Frame, arguments: Sequence[Any]) -> Any:
        steps = _STEPS_OF_A_CALL
        for argument in arguments:
            if type(argument) is str:
                steps += len(argument) >> 2
            elif not self.shallow:
                frame.weigh(argument)
        frame.spend(steps * self.weight)
        result = self.run(frame, *arguments) if self.takes_frame else self.run(*arguments)
        if type(result) is str:
            check_size(len(result))
            frame.spend(len(result) >> 2)
        elif isinstance(result, list | dict):
            frame.spend(len(result) >> (5 if self.shallow else 0))
        return result


def not_simulated(name: str, types: str = "...any") -> Function:
    """A function that Argo has and we do not."""

    def refuse(*_: Any) -> NoReturn:
        raise NotSimulated(f"{name} is not simulated.")

    return Function(types, refuse)


def forgiving(run: Callable[..., Any], fallback: Any) -> Callable[..., Any]:
    """The function with its error dropped, as sprig often has it."""

    def call(*arguments: Any) -> Any:
        try:
            return run(*arguments)
        except ArgoError:
            return fallback

    return call


def builtin_caller(name: str, function: Function, count: int) -> Callable[[Frame, list[Any]], Any]:
    """A builtin asserts the types of its arguments itself, and takes any number for an int."""
    fitting = [each for each in function.signatures if each.variadic or len(each.parameters) == count]
    if not fitting:  # the checker does not look inside a call of sprig
        return not_simulated(f"Calling {name} with {count} arguments")
    casts = [{"string": as_string, "int": to_int}.get(parameter) for parameter in fitting[0].parameters]
    if function.checks_arguments or not any(casts):
        return function

    def call(frame: Frame, arguments: list[Any]) -> Any:
        return function(frame, [cast(each) if cast else each for cast, each in zip(casts, arguments, strict=True)])

    return call


def call_by_reflection(frame: Frame, function: Any, arguments: list[Any]) -> Any:
    """Anything but a builtin is called through Go's `reflect`, which converts nothing: an int64 is not an int."""
    if not isinstance(function, Function):
        raise ArgoError(_uncallable(function, frame))
    parameters, variadic, _ = function.signatures[0]
    fixed = len(parameters) - variadic
    if len(arguments) < fixed or (len(arguments) > fixed and not variadic):
        raise ArgoError(_miscounted(len(arguments), fixed, variadic, frame))
    for index, argument in enumerate(arguments):
        wanted = parameters[min(index, len(parameters) - 1)]
        if argument is None:
            arguments[index] = _zero(wanted, index, fixed, frame)
        elif wanted != _ANY and wanted != type_name(argument):
            if index >= fixed:
                raise ArgoError(f"reflect: cannot use {type_name(argument)} as type {wanted} in Call")
            raise ArgoError(f"reflect: Call using {type_name(argument)} as type {wanted}")
    return function(frame, arguments)


def _uncallable(value: Any, frame: Frame) -> str:
    if not frame.dialect.names_uncallable_values:
        return f"reflect: call of reflect.Value.Call on {'zero' if value is None else kind(value)} Value"
    return f"invalid operation: cannot call {'nil' if value is None else f'non-function of type {type_name(value)}'}"


def _miscounted(given: int, fixed: int, variadic: bool, frame: Frame) -> str:
    if frame.dialect.explains_misuse:
        return f"invalid number of arguments: expected {'at least ' * variadic}{fixed}, got {given}"
    return f"reflect: Call with too {'few' if given < fixed else 'many'} input arguments"


def _zero(wanted: str, index: int, fixed: int, frame: Frame) -> Any:
    """What nil becomes. The oldest expr takes the type of a variadic parameter for that of one argument."""
    if index >= fixed and not frame.dialect.passes_nil_to_variadics:
        if index > fixed:
            raise ArgoError(f"runtime error: index out of range [{index}] with length {fixed + 1}")
        if wanted != _ANY:
            raise ArgoError(f"reflect: cannot use []{wanted} as type {wanted} in Call")
        return NilSlice()
    return _ZEROS[wanted]() if wanted in _ZEROS else None
