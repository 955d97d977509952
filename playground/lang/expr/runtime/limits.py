"""What one expression may cost: expr's own two limits, which are Argo's verdict, and ours, which are not."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from playground.lang.go import regex
from playground.lang.go.values import Ints, Stringer
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.support.work import checkpoint

EXPR_MAX_NODES = 10_000
EXPR_MEMORY_BUDGET = 1_000_000

MAX_SOURCE = 200_000  # characters
MAX_TOKENS = 30_000
MAX_DEPTH = 200  # of an expression, and of a value
MAX_STEPS = 2_000_000  # a step is about one node evaluated, one item visited or four characters processed
_STEPS_TO_A_BREATH = 10_000
MAX_SIZE = 2_000_000  # the characters of a string, or the items of a list

_SCALARS = frozenset({type(None), bool, int, float})


def over_budget(what: str, limit: int, unit: str) -> OverBudget:
    return OverBudget(f"{what} passes the playground's limit of {limit:,} {unit}.")


def check_size(size: int) -> None:
    """Call before making a string or list that can be far larger than what it is made from."""
    if size > MAX_SIZE:
        raise over_budget("A value in this expression", MAX_SIZE, "characters or items")


def joined(parts: Iterable[str], glue: str = "") -> str:
    """`glue.join(parts)`, which stops as soon as it is too long."""
    kept: list[str] = []
    size = -len(glue)
    for part in parts:
        size += len(part) + len(glue)
        check_size(max(size, len(kept)))
        kept.append(part)
    return glue.join(kept)


class Meter:
    """What one run has used."""

    memory = 0
    steps = 0
    _next_check = _STEPS_TO_A_BREATH

    def allocate(self, items: int) -> None:
        self.memory += items
        if self.memory >= EXPR_MEMORY_BUDGET:
            raise ArgoError("memory budget exceeded")

    def made(self, items: list[Any]) -> list[Any]:
        self.allocate(len(items))
        return items

    def distinct(self, items: list[Any], same: Callable[[Any, Any], bool]) -> list[Any]:
        """The first of each kind. Go compares every pair; here only lists and maps cost that much."""
        kept = []
        alike: dict[Any, list[Any]] = {}
        for item in items:
            rivals = alike.setdefault(item if isinstance(item, str | int | float) else None, [])
            for _ in rivals:
                self.spend(2)
                self.weigh(item)
            if not any(same(item, rival) for rival in rivals):
                rivals.append(item)
                kept.append(item)
        return kept

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self._next_check:
            if self.steps > MAX_STEPS:
                raise over_budget("This expression", MAX_STEPS, "steps")
            self._next_check = min(self.steps + _STEPS_TO_A_BREATH, MAX_STEPS)
            checkpoint()

    def pay_for_search(self, pattern: str, text: str) -> None:
        self.spend(80 + len(pattern) + 300 * pattern.lower().count(r"\p"))  # compiling, in which Unicode is slow
        self.spend(regex.worst_work(pattern, text) * MAX_STEPS // regex.MAX_WORK)

    def weigh(self, value: Any, depth: int = 0) -> None:
        """Pay for visiting all of a value, which by sharing its parts can be vastly larger than it took to make."""
        if isinstance(value, str | bytes):
            self.spend(len(value) >> 2)
        elif isinstance(value, Ints):
            self.spend(len(value))
        elif isinstance(value, list | Mapping):
            if depth > MAX_DEPTH:
                raise over_budget("A value in this expression", MAX_DEPTH, "levels")
            self.spend(len(value) * (1 + depth // 4) + 4)
            for item in value if isinstance(value, list) else (*value, *value.values()):
                if type(item) not in _SCALARS:
                    self.spend(1)
                    self.weigh(item, depth + 1)
        elif isinstance(value, Stringer):
            self.spend(30)
        elif callable(value):
            raise NotSimulated("A function that is used as a value is not simulated.")
