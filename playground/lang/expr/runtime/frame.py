"""The state of one run of an expression."""

from collections.abc import Callable
from typing import Any

from playground.lang.expr.runtime.limits import Meter
from playground.model.dialects import Dialect


class Frame(Meter):
    item: Any = None  # `#`, `#index` and `#acc` of the innermost loop
    index = 0
    accumulator: Any = None

    def __init__(self, environment: dict[str, Any], dialect: Dialect, now: float) -> None:
        self.environment = environment
        self.dialect = dialect
        self.now = now  # seconds since the run began
        self.variables: dict[object, Any] = {}  # by the `let` that made each
        self.litter: list[Any] = []  # see `litter`


Closure = Callable[[Frame], Any]
"""A compiled node."""
