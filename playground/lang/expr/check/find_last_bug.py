"""A bug of expr's that changes results (`emitLoopBackwards`, 1.17.5 to 1.17.8).

`findLast` and `findLastIndex` leave a bool on the machine's stack for each item that they look at. So do
`last(filter(...))` and `filter(...)[-1]`, which become `findLast`. An operation that is waiting with earlier operands
then takes those bools for them: `1 + findLast([2], true)` fails with `bool + int`; the other way round it is 3.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from playground.lang.expr.runtime.frame import Closure, Frame
from playground.lang.expr.syntax import nodes


def litterers(tree: nodes.Node) -> set[nodes.Node]:
    """The nodes that may leave something behind."""
    found: set[nodes.Node] = set()
    for node in nodes.walk(tree):
        if (isinstance(node, nodes.Loop) and node.name.startswith("findLast")) or not found.isdisjoint(node.children):
            found.add(node)
    return found


def stacked(frame: Frame, values: Iterable[Any]) -> list[Any]:
    """Push each value as it comes, over whatever was left behind in making it, and pop as many again."""
    count = 0
    for value in values:
        frame.litter.append(value)
        count += 1
    popped = frame.litter[len(frame.litter) - count :]
    del frame.litter[len(frame.litter) - count :]
    return popped


def through_stack(operands: Sequence[Closure]) -> list[Closure]:
    """The operands as the operation gets them. They must be called in order."""
    slot = object()

    def operand(index: int, frame: Frame) -> Any:
        if not index:
            frame.variables[slot] = stacked(frame, (each(frame) for each in operands))
        return frame.variables[slot][index]

    return [partial(operand, index) for index in range(len(operands))]
