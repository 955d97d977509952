"""The limits on the size of one run, and the points at which it yields to its caller."""

from playground.lang import expr
from playground.model.errors import OverBudget
from playground.support.work import T, Work

MAX_NODES = 50_000
MAX_WORK = 1_500_000
"""A unit of work is a visit, a hundred bytes of text put through a substitution, or five steps of an expression."""

_SLICE = 600


class RunBudget:
    """Counts a run's nodes and work. Raises `OverBudget` past either limit."""

    __slots__ = ("_expr_steps", "_next_pause", "_nodes", "_work")

    def __init__(self) -> None:
        self._work = self._nodes = 0
        self._next_pause = _SLICE
        self._expr_steps = 0

    def spend(self, work: int) -> None:
        self._work += work

    def spend_on(self, text: str) -> None:
        self._work += len(text) // 100

    def check_room(self, nodes: int) -> None:
        """Raise `OverBudget` early if this many more nodes would pass the limit."""
        if self._nodes + nodes > MAX_NODES:
            raise OverBudget(f"This run needs more than {MAX_NODES:,} nodes, which is the playground's limit.")

    def add_node(self) -> None:
        self.check_room(1)
        self._nodes += 1
        self._work += 4

    def step(self) -> bool:
        """Count a visit, and say whether it is time to pause."""
        steps, self._expr_steps = self._expr_steps, expr.steps_taken()
        self._work += 1 + (self._expr_steps - steps) // 5
        if self._work < self._next_pause:
            return False
        if self._work > MAX_WORK:
            raise OverBudget("This run takes more work than the playground allows for one run.")
        self._next_pause = self._work + _SLICE
        return True

    def meter(self, work: Work[T]) -> Work[T]:
        """Run `work`, not charging it for the expressions that others evaluate during its pauses."""
        while True:
            self._expr_steps = expr.steps_taken()
            try:
                progress = next(work)
            except StopIteration as done:
                answer: T = done.value
                return answer
            yield progress
