"""The state of one evaluation of an expression."""

from collections.abc import Callable
from typing import Any

from playground.lang.expr.runtime.limits import ResourceMeter
from playground.model.dialects import Dialect


class ExprFrame(ResourceMeter):
    """The environment, variables and resource use of one evaluation."""

    item: Any = None  # `#`, `#index` and `#acc` of the innermost loop
    index = 0
    accumulator: Any = None

    def __init__(self, environment: dict[str, Any], dialect: Dialect, now: float, max_steps: int) -> None:
        self.environment = environment
        self.dialect = dialect
        self.max_steps = max_steps
        self.now = now  # seconds since the run began
        self.variables: dict[object, Any] = {}  # keyed by a unique object for each `let`
        self.stack_leftovers: list[Any] = []  # see `find_last_bug`


Closure = Callable[[ExprFrame], Any]
"""A compiled node."""
