"""Limits on one expression. Passing one of expr's own (EXPR_*) is an Argo error; passing ours is OverBudget."""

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
_STEPS_PER_CHECKPOINT = 10_000
MAX_SIZE = 2_000_000  # the characters of a string, or the items of a list

_SCALARS = frozenset({type(None), bool, int, float})


def over_budget(what: str, limit: int, unit: str) -> OverBudget:
    return OverBudget(f"{what} passes the playground's limit of {limit:,} {unit}.")


def check_size(size: int) -> None:
    """Raise OverBudget if the size is too large. Call it before building a result far larger than its inputs."""
    if size > MAX_SIZE:
        raise over_budget("A value in this expression", MAX_SIZE, "characters or items")


def bounded_join(parts: Iterable[str], glue: str = "") -> str:
    """`glue.join(parts)`, raising OverBudget as soon as the result would be too long."""
    kept: list[str] = []
    size = -len(glue)
    for part in parts:
        size += len(part) + len(glue)
        check_size(max(size, len(kept)))
        kept.append(part)
    return glue.join(kept)


class ResourceMeter:
    """Counts the memory (by expr's rules) and the steps (by ours) that one evaluation uses."""

    memory = 0
    steps = 0
    max_steps = MAX_STEPS
    _next_check = _STEPS_PER_CHECKPOINT

    def allocate(self, items: int) -> None:
        self.memory += items
        if self.memory >= EXPR_MEMORY_BUDGET:
            raise ArgoError("memory budget exceeded")

    def allocate_list(self, items: list[Any]) -> list[Any]:
        self.allocate(len(items))
        return items

    def distinct(self, items: list[Any], same: Callable[[Any, Any], bool]) -> list[Any]:
        """The items without duplicates. Go compares every pair; here scalars are bucketed by value first."""
        kept = []
        buckets: dict[Any, list[Any]] = {}
        for item in items:
            bucket = buckets.setdefault(item if isinstance(item, str | int | float) else None, [])
            for _ in bucket:
                self.charge(2)
                self.charge_for_value(item)
            if not any(same(item, other) for other in bucket):
                bucket.append(item)
                kept.append(item)
        return kept

    def charge(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self._next_check:
            if self.steps > self.max_steps:
                raise over_budget("This expression", self.max_steps, "steps")
            self._next_check = min(self.steps + _STEPS_PER_CHECKPOINT, self.max_steps)
            checkpoint()

    def charge_for_search(self, pattern: str, text: str) -> None:
        self.charge(80 + len(pattern) + 300 * pattern.lower().count(r"\p"))  # to compile; Unicode classes are slow
        self.charge(regex.worst_work(pattern, text) * MAX_STEPS // regex.MAX_WORK)

    def charge_for_value(self, value: Any, depth: int = 0) -> None:
        """Charge for traversing a whole value. With shared parts, that can cost far more than building it did."""
        if isinstance(value, str | bytes):
            self.charge(len(value) >> 2)
        elif isinstance(value, Ints):
            self.charge(len(value))
        elif isinstance(value, list | Mapping):
            if depth > MAX_DEPTH:
                raise over_budget("A value in this expression", MAX_DEPTH, "levels")
            self.charge(len(value) * (1 + depth // 4) + 4)
            for item in value if isinstance(value, list) else (*value, *value.values()):
                if type(item) not in _SCALARS:
                    self.charge(1)
                    self.charge_for_value(item, depth + 1)
        elif isinstance(value, Stringer):
            self.charge(30)
        elif callable(value):
            raise NotSimulated("A function that is used as a value is not simulated.")
