"""Compiling and running an expression (`expr.Compile` and `expr.Run`). Compilation and its errors are cached."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import lru_cache, partial
from typing import Any, NamedTuple

from playground.lang.expr.check import checker, optimizer
from playground.lang.expr.check.optimizer import Rewrites
from playground.lang.expr.environment import EnvironmentBuilder, nature_of, types_of
from playground.lang.expr.errors import LocatedError
from playground.lang.expr.runtime import evaluator, limits
from playground.lang.expr.runtime.calls import Function
from playground.lang.expr.runtime.frame import Closure, ExprFrame
from playground.lang.expr.syntax import nodes, parser
from playground.lang.expr.syntax.nodes import Node
from playground.lang.trace import Recorder
from playground.model.dialects import Dialect
from playground.model.errors import OverBudget
from playground.model.releases import Release

_CACHE_SIZE = 256
_COMPILE_STEPS_PER_CHARACTER = 20

_total_steps = ContextVar("steps", default=0)  # per thread, so that visitors' budgets stay separate

_Types = tuple[tuple[str, str | Function], ...]
Compiler = Callable[[str, Dialect, _Types], Closure | LocatedError]


class _Parsed(NamedTuple):
    tree: Node
    environment: EnvironmentBuilder


def parse(source: str, release: Release) -> Node:
    """The syntax tree of an expression. Raises ExprError or OverBudget."""
    return _parsed(source, release.expr).tree


def run(source: str, variables: Mapping[str, Any], release: Release, now: float = 0) -> Any:
    """The value of an expression, `now` seconds into a run. Raises ExprError, NotSimulated or OverBudget.

    `variables` is flat, with dotted keys. The value may be shared with later runs, so it must not be changed.
    """
    return run_with(_compile_cached, source, variables, release.expr, now, limits.MAX_STEPS)


def recording_compiler(recorder: Recorder, rewrites: Rewrites) -> Compiler:
    """A compiler whose programs report each node's value to `recorder`. The optimiser's changes go to `rewrites`."""
    return partial(_compile, recorder=recorder, rewrites=rewrites)


def run_with(
    compiler: Compiler, source: str, variables: Mapping[str, Any], dialect: Dialect, now: float, max_steps: int
) -> Any:
    """As `run`, with a chosen compiler and step limit."""
    try:
        environment = _parsed(source, dialect).environment.build(variables)
        program = compiler(source, dialect, types_of(environment))
        if isinstance(program, LocatedError):
            raise program.bind("compile", source, dialect)
        return _execute(program, ExprFrame(environment, dialect, now, max_steps))
    except LocatedError as error:
        raise error.bind("run", source, dialect) from None
    except RecursionError:
        raise OverBudget("This expression is nested more deeply than the playground can follow.") from None


steps_taken: Callable[[], int] = _total_steps.get
"""The running total of this thread's evaluation steps (about a microsecond each). Callers budget by difference."""


def _add_steps(steps: int) -> None:
    _total_steps.set(_total_steps.get() + steps)


def _execute(program: Closure, frame: ExprFrame) -> Any:
    try:
        value = program(frame)
        if type(value) not in (str, int, bool):
            frame.charge_for_value(value)
        return value
    finally:
        _add_steps(frame.steps)


def _parsed(source: str, dialect: Dialect) -> _Parsed:
    if len(source) > limits.MAX_SOURCE:
        raise limits.over_budget("This expression", limits.MAX_SOURCE, "characters")
    parsed = _parse(source, dialect)
    if isinstance(parsed, LocatedError):
        raise parsed.bind("syntax", source, dialect)
    return parsed


@lru_cache(maxsize=_CACHE_SIZE)
def _parse(source: str, dialect: Dialect) -> _Parsed | LocatedError:
    _add_steps(len(source) * _COMPILE_STEPS_PER_CHARACTER)
    try:
        tree = parser.parse(source, dialect)
    except LocatedError as error:
        return LocatedError(error.message, error.at)
    names = (node.name for node in nodes.walk(tree) if isinstance(node, nodes.Name | nodes.Let))
    return _Parsed(tree, EnvironmentBuilder(names, dialect))


def _compile(
    source: str, dialect: Dialect, types: _Types, recorder: Recorder | None = None, rewrites: Rewrites | None = None
) -> Closure | LocatedError:
    tree = _parsed(source, dialect).tree
    try:
        natures = checker.check(tree, {name: nature_of(go_type) for name, go_type in types}, dialect)
        optimized = optimizer.optimize(tree, natures, dialect, {} if rewrites is None else rewrites)
        return evaluator.compile_tree(optimized, natures, recorder)
    except LocatedError as error:
        return LocatedError(error.message, error.at)


_compile_cached = lru_cache(maxsize=_CACHE_SIZE)(_compile)
