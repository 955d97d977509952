"""From source to value, as Argo's `expr.Compile` and `expr.Run` go. All but the last step is cached, failures too."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, NamedTuple

from playground.lang.expr.check import checker, optimizer
from playground.lang.expr.environment import Scope, nature_of, types_of
from playground.lang.expr.errors import Fault
from playground.lang.expr.runtime import evaluator, limits
from playground.lang.expr.runtime.calls import Function
from playground.lang.expr.runtime.frame import Closure, Frame
from playground.lang.expr.syntax import nodes, parser
from playground.lang.expr.syntax.nodes import Node
from playground.model.dialects import Dialect
from playground.model.errors import OverBudget
from playground.model.releases import Release

_CACHED = 256
_STEPS_TO_COMPILE_A_CHARACTER = 20

_total_steps = ContextVar("steps", default=0)  # each thread has its own, so no visitor pays for another's work


class _Parsed(NamedTuple):
    tree: Node
    scope: Scope


def parse(source: str, release: Release) -> Node:
    """Raises ExprError or OverBudget."""
    return _parsed(source, release.expr).tree


def run(source: str, variables: Mapping[str, Any], release: Release, now: float = 0) -> Any:
    """The value of an expression, `now` seconds into a run. Raises ExprError, NotSimulated or OverBudget.

    `variables` is flat, with dotted keys. The value may be shared with later runs, so it must not be changed.
    """
    dialect = release.expr
    try:
        environment = _parsed(source, dialect).scope.environment(variables)
        program = _compile(source, dialect, types_of(environment))
        if isinstance(program, Fault):
            raise program.bind("compile", source, dialect)
        return _execute(program, Frame(environment, dialect, now))
    except Fault as fault:
        raise fault.bind("run", source, dialect) from None
    except RecursionError:
        raise OverBudget("This expression is nested more deeply than the playground can follow.") from None


steps_taken: Callable[[], int] = _total_steps.get
"""The work of this thread's expressions, in steps of about a microsecond. A run bounds its own by difference."""


def _count(steps: int) -> None:
    _total_steps.set(_total_steps.get() + steps)


def _execute(program: Closure, frame: Frame) -> Any:
    try:
        value = program(frame)
        if type(value) not in (str, int, bool):
            frame.weigh(value)
        return value
    finally:
        _count(frame.steps)


def _parsed(source: str, dialect: Dialect) -> _Parsed:
    if len(source) > limits.MAX_SOURCE:
        raise limits.over_budget("This expression", limits.MAX_SOURCE, "characters")
    parsed = _parse(source, dialect)
    if isinstance(parsed, Fault):
        raise parsed.bind("syntax", source, dialect)
    return parsed


@lru_cache(maxsize=_CACHED)
def _parse(source: str, dialect: Dialect) -> _Parsed | Fault:
    _count(len(source) * _STEPS_TO_COMPILE_A_CHARACTER)
    try:
        tree = parser.parse(source, dialect)
    except Fault as fault:
        return Fault(fault.message, fault.at)
    names = (node.name for node in nodes.walk(tree) if isinstance(node, nodes.Name | nodes.Let))
    return _Parsed(tree, Scope(names, dialect))


@lru_cache(maxsize=_CACHED)
def _compile(source: str, dialect: Dialect, types: tuple[tuple[str, str | Function], ...]) -> Closure | Fault:
    tree = _parsed(source, dialect).tree
    try:
        natures = checker.check(tree, {name: nature_of(go_type) for name, go_type in types}, dialect)
        return evaluator.compile_tree(optimizer.optimize(tree, natures, dialect), natures)
    except Fault as fault:
        return Fault(fault.message, fault.at)
