"""The builtins that take a predicate."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from playground.lang.expr.check.natures import ANY, BOOL, INT, UNKNOWN, Nature, list_of
from playground.lang.expr.functions.sorting import sort_by
from playground.lang.expr.runtime.find_last_bug import push_and_pop
from playground.lang.expr.runtime.frame import Closure, ExprFrame
from playground.lang.expr.runtime.members import Groups, elements
from playground.lang.expr.runtime.operators import add, as_bool, as_string, key_for, kind
from playground.lang.expr.syntax import nodes
from playground.model.errors import ArgoError


class LoopRun:
    """One execution of a loop builtin. While it iterates, the frame's `#` is the current item."""

    def __init__(self, frame: ExprFrame, node: nodes.Loop, items: Any, parts: list[Closure | None]) -> None:
        self.frame = frame
        self.node = node
        self.predicate, self.extra, self.then = parts
        self.items = _items(frame, items)

    def outcomes(self, start: int = 0, backwards: bool = False) -> Iterator[Any]:
        """The predicate's value for each item, or the item itself if there is no predicate."""
        frame, items, predicate = self.frame, self.items, self.predicate
        cost = self.node.size - self.node.items.size
        for index in range(start, len(items))[:: -1 if backwards else 1]:
            frame.charge(cost)
            frame.index, frame.item = index, items[index]
            if backwards:
                frame.stack_leftovers.append(True)
            yield predicate(frame) if predicate else frame.item
        if backwards:
            frame.stack_leftovers.append(False)

    def tests(self) -> Iterator[bool]:
        return map(as_bool, self.outcomes())

    def kept(self, backwards: bool = False) -> Iterator[Any]:
        """The items for which the predicate is true, mapped by the fused `map` if there is one."""
        for outcome in self.outcomes(backwards=backwards):
            if as_bool(outcome):
                yield self.then(self.frame) if self.then else self.frame.item


def _items(frame: ExprFrame, value: Any) -> list[Any]:
    if isinstance(value, str | bytes):
        frame.charge(len(value))
    items = elements(value)
    if items is not None:
        return items
    if isinstance(value, Mapping) and not value:
        return []
    method = "Index" if isinstance(value, Mapping) else "Len"
    raise ArgoError(f"reflect: call of reflect.Value.{method} on {'zero' if value is None else kind(value)} Value")


def _find(loop: LoopRun, backwards: bool = False) -> Any:
    for item in loop.kept(backwards):
        return item
    if loop.node.must_find:
        raise ArgoError("reflect: slice index out of range")
    return None


def _find_index(loop: LoopRun, backwards: bool = False) -> int | None:
    return next((loop.frame.index for _ in loop.kept(backwards)), None)


def _sum(loop: LoopRun) -> Any:
    loop.frame.accumulator = 0
    for outcome in loop.outcomes():
        loop.frame.accumulator = add(outcome, loop.frame.accumulator)
    return loop.frame.accumulator


def _reduce(loop: LoopRun) -> Any:
    frame = loop.frame
    if not loop.extra and not loop.items:
        explained = "reduce of empty array with no initial value"
        raise ArgoError(explained if frame.dialect.explains_misuse else "reflect: slice index out of range")
    frame.accumulator = loop.extra(frame) if loop.extra else loop.items[0]
    for outcome in loop.outcomes(start=0 if loop.extra else 1):
        frame.accumulator = outcome
    return frame.accumulator


def _group_by(loop: LoopRun) -> Groups:
    groups = Groups()
    for key in loop.outcomes():
        loop.frame.charge(4)
        groups.setdefault(key_for(groups, key), []).append(loop.frame.item)
    return groups


def _sort_by(loop: LoopRun) -> list[Any]:
    order = loop.extra(loop.frame) if loop.extra else "asc"
    if not isinstance(order, str) and loop.frame.dialect.explains_misuse:
        raise ArgoError("sortBy order argument must be a string")
    if as_string(order) not in ("asc", "desc"):
        raise ArgoError("unknown order, use asc or desc")
    keys = list(loop.outcomes())
    loop.frame.charge_for_value([keys, loop.items])
    return loop.frame.allocate_list(sort_by(loop.items, keys, order == "desc"))


class LoopBuiltin(NamedTuple):
    """The implementation and type rules of a builtin that takes a predicate."""

    run: Callable[[LoopRun], Any]
    result: Callable[[Nature, Nature, Nature], Nature]  # from the types of the list, its items and the predicate
    needs_bool: bool = True  # whether the predicate must give a bool
    arguments: tuple[int, int] = (2, 2)  # minimum and maximum count
    pointers: Mapping[str, Nature] = {}  # the loop variables besides `#`

    @property
    def go_type(self) -> str:
        result = self.result(UNKNOWN, ANY, ANY)
        return f"func([]interface {{}}, func(interface {{}}) {BOOL if self.needs_bool else ANY}) {result}"


LOOPS: Mapping[str, LoopBuiltin] = {
    "all": LoopBuiltin(lambda loop: all(loop.tests()), lambda *_: BOOL),
    "any": LoopBuiltin(lambda loop: any(loop.tests()), lambda *_: BOOL),
    "none": LoopBuiltin(lambda loop: not any(loop.tests()), lambda *_: BOOL),
    "one": LoopBuiltin(lambda loop: sum(loop.tests()) == 1, lambda *_: BOOL),
    "count": LoopBuiltin(
        lambda loop: sum(islice(filter(None, loop.tests()), loop.node.enough)), lambda *_: INT, arguments=(1, 2)
    ),
    "filter": LoopBuiltin(
        lambda loop: loop.frame.allocate_list(push_and_pop(loop.frame, loop.kept())),
        lambda items, item, _: list_of(ANY if items.is_unknown else item),
    ),
    "find": LoopBuiltin(_find, lambda _, item, __: item),
    "findLast": LoopBuiltin(lambda loop: _find(loop, backwards=True), lambda _, item, __: item),
    "findIndex": LoopBuiltin(_find_index, lambda *_: INT),
    "findLastIndex": LoopBuiltin(lambda loop: _find_index(loop, backwards=True), lambda *_: INT),
    "map": LoopBuiltin(
        lambda loop: loop.frame.allocate_list(push_and_pop(loop.frame, loop.outcomes())),
        lambda _, __, outcome: list_of(outcome),
        needs_bool=False,
        pointers={"index": INT},
    ),
    "sum": LoopBuiltin(_sum, lambda _, item, __: item, needs_bool=False, arguments=(1, 2)),
    "groupBy": LoopBuiltin(_group_by, lambda *_: Nature(Groups.go_type), needs_bool=False),
    "sortBy": LoopBuiltin(_sort_by, lambda items, *_: items, needs_bool=False, arguments=(2, 3)),
    "reduce": LoopBuiltin(
        _reduce,
        lambda _, __, outcome: outcome,
        needs_bool=False,
        arguments=(2, 3),
        pointers={"index": INT, "acc": UNKNOWN},
    ),
}
