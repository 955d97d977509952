"""The `Function` type, and expr's two calling conventions: builtins, and calls through Go's `reflect`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, NoReturn

from playground.lang.expr.check.natures import FunctionType, Nature, Signature, Validator
from playground.lang.expr.runtime.frame import ExprFrame
from playground.lang.expr.runtime.limits import check_size
from playground.lang.expr.runtime.operators import as_string, kind, to_int
from playground.lang.expr.runtime.times import ZERO_TIME, Duration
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
    "time.Time": lambda: ZERO_TIME,
}
_STEPS_PER_CALL = 8


@cache
def _signature(text: str) -> Signature:
    parameters, _, result = text.partition("->")
    types = tuple(_ALIASES.get(word, word) for word in parameters.replace("...", "").split())
    return Signature(types, "..." in parameters, Nature(_ALIASES.get(result.strip(), result.strip())))


@dataclass(frozen=True, eq=False, repr=False)
class Function:
    """A function that an expression can call: its Go types, its implementation and its cost."""

    types: str  # such as "string ...int -> list", with `|` between overloads
    run: Callable[..., Any]
    validate: Validator | None = None  # the type rule, where `types` cannot express it
    takes_frame: bool = False  # as a first argument, for the clock, the dialect or the budget
    shallow: bool = False  # its cost does not depend on the contents of list and map arguments
    weight: int = 1  # how many times slower it is than a simple function
    checks_arguments: bool = False  # a builtin that reports arguments of the wrong type itself
    may_fail: bool = False  # Go's type for it has an error as a second result

    @cached_property
    def signatures(self) -> tuple[Signature, ...]:
        return tuple(map(_signature, self.types.split("|")))

    @cached_property
    def static_type(self) -> FunctionType:
        return FunctionType(self.signatures, self.validate)

    @cached_property
    def go_type(self) -> str:
        parameters, variadic, result = self.signatures[0]
        if self.validate or variadic:
            return f"func(...{_ANY}) ({_ANY}, error)"
        return f"func({', '.join(parameters)}) {f'({result}, error)' if self.may_fail else result}"

    @cached_property
    def nature(self) -> Nature:
        return Nature(self.go_type, function=self.static_type)

    def bound_to(self, receiver: Any) -> "Function":
        return replace(self, run=partial(self.run, receiver))

    def __call__(self, frame: ExprFrame, arguments: Sequence[Any]) -> Any:
        steps = _STEPS_PER_CALL
        for argument in arguments:
            if type(argument) is str:
                steps += len(argument) >> 2
            elif not self.shallow:
                frame.charge_for_value(argument)
        frame.charge(steps * self.weight)
        result = self.run(frame, *arguments) if self.takes_frame else self.run(*arguments)
        if type(result) is str:
            check_size(len(result))
            frame.charge(len(result) >> 2)
        elif isinstance(result, list | dict):
            frame.charge(len(result) >> (5 if self.shallow else 0))
        return result


def not_simulated(name: str, types: str = "...any") -> Function:
    """A placeholder for a function that Argo has and we do not. Calling it raises NotSimulated."""

    def refuse(*_: Any) -> NoReturn:
        raise NotSimulated(f"{name} is not simulated.")

    return Function(types, refuse)


def with_fallback(run: Callable[..., Any], fallback: Any) -> Callable[..., Any]:
    """Wrap a function to return `fallback` on an error, as many of sprig's do."""

    def call(*arguments: Any) -> Any:
        try:
            return run(*arguments)
        except ArgoError:
            return fallback

    return call


def builtin_caller(name: str, function: Function, count: int) -> Callable[[ExprFrame, list[Any]], Any]:
    """A caller for a builtin, which asserts that strings are strings and converts any number to an int."""
    fitting = [each for each in function.signatures if each.variadic or len(each.parameters) == count]
    if not fitting:  # the checker does not look inside a call of sprig
        return not_simulated(f"Calling {name} with {count} arguments")
    casts = [{"string": as_string, "int": to_int}.get(parameter) for parameter in fitting[0].parameters]
    if function.checks_arguments or not any(casts):
        return function

    def call(frame: ExprFrame, arguments: list[Any]) -> Any:
        return function(frame, [cast(each) if cast else each for cast, each in zip(casts, arguments, strict=True)])

    return call


def call_by_reflection(frame: ExprFrame, function: Any, arguments: list[Any]) -> Any:
    """Call a function as Go's `reflect` does, with no conversions: an int64 is not accepted for an int."""
    if not isinstance(function, Function):
        raise ArgoError(_not_callable_message(function, frame))
    parameters, variadic, _ = function.signatures[0]
    fixed = len(parameters) - variadic
    if len(arguments) < fixed or (len(arguments) > fixed and not variadic):
        raise ArgoError(_wrong_count_message(len(arguments), fixed, variadic, frame))
    for index, argument in enumerate(arguments):
        wanted = parameters[min(index, len(parameters) - 1)]
        if argument is None:
            arguments[index] = _zero(wanted, index, fixed, frame)
        elif wanted != _ANY and wanted != type_name(argument):
            if index >= fixed:
                raise ArgoError(f"reflect: cannot use {type_name(argument)} as type {wanted} in Call")
            raise ArgoError(f"reflect: Call using {type_name(argument)} as type {wanted}")
    return function(frame, arguments)


def _not_callable_message(value: Any, frame: ExprFrame) -> str:
    if not frame.dialect.names_uncallable_values:
        return f"reflect: call of reflect.Value.Call on {'zero' if value is None else kind(value)} Value"
    return f"invalid operation: cannot call {'nil' if value is None else f'non-function of type {type_name(value)}'}"


def _wrong_count_message(given: int, fixed: int, variadic: bool, frame: ExprFrame) -> str:
    if frame.dialect.explains_misuse:
        return f"invalid number of arguments: expected {'at least ' * variadic}{fixed}, got {given}"
    return f"reflect: Call with too {'few' if given < fixed else 'many'} input arguments"


def _zero(wanted: str, index: int, fixed: int, frame: ExprFrame) -> Any:
    """The zero value that replaces a nil argument.

    For a variadic parameter the oldest expr wrongly uses the slice's type instead of its element type.
    """
    if index >= fixed and not frame.dialect.passes_nil_to_variadics:
        if index > fixed:
            raise ArgoError(f"runtime error: index out of range [{index}] with length {fixed + 1}")
        if wanted != _ANY:
            raise ArgoError(f"reflect: cannot use []{wanted} as type {wanted} in Call")
        return NilSlice()
    return _ZEROS[wanted]() if wanted in _ZEROS else None
