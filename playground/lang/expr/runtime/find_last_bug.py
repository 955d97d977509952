"""A bug in expr that changes results (`emitLoopBackwards`, 1.17.5 to 1.17.8).

`findLast` and `findLastIndex` leave a bool on the VM's stack for each item that they visit. So do `last(filter(...))`
and `filter(...)[-1]`, which are optimised to `findLast`. An enclosing operation then pops those bools in place of its
earlier operands: `1 + findLast([2], true)` fails with `bool + int`, while `findLast([2], true) + 1` is 3.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from playground.lang.expr.runtime.frame import Closure, ExprFrame
from playground.lang.expr.syntax import nodes


def nodes_with_leftovers(tree: nodes.Node) -> set[nodes.Node]:
    """The nodes whose evaluation may leave extra values on the stack."""
    found: set[nodes.Node] = set()
    for node in nodes.walk(tree):
        if (isinstance(node, nodes.Loop) and node.name.startswith("findLast")) or not found.isdisjoint(node.children):
            found.add(node)
    return found


def push_and_pop(frame: ExprFrame, values: Iterable[Any]) -> list[Any]:
    """Push each value on top of any leftovers from computing it, then pop that many values."""
    count = 0
    for value in values:
        frame.stack_leftovers.append(value)
        count += 1
    popped = frame.stack_leftovers[len(frame.stack_leftovers) - count :]
    del frame.stack_leftovers[len(frame.stack_leftovers) - count :]
    return popped


def through_stack(operands: Sequence[Closure]) -> list[Closure]:
    """Closures that give the operands as the VM would pop them. They must be called in order."""
    slot = object()

    def operand(index: int, frame: ExprFrame) -> Any:
        if not index:
            frame.variables[slot] = push_and_pop(frame, (each(frame) for each in operands))
        return frame.variables[slot][index]

    return [partial(operand, index) for index in range(len(operands))]
