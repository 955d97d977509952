"""The rewrites of expr's optimiser that have observable effects.

They decide whether an error happens (`x || true` never evaluates x), when (`1 % 0` does not compile), what it says
(`137 in ["137"]` is a failed map lookup), and what counts against the memory budget.
"""

from dataclasses import replace
from typing import Any

from playground.lang.expr.check.natures import INT, UNKNOWN, Nature
from playground.lang.expr.errors import LocatedError
from playground.lang.expr.runtime.operators import BINARY, negate
from playground.lang.expr.syntax import nodes
from playground.lang.expr.syntax.nodes import Binary, Builtin, Literal, Loop, Node
from playground.lang.go.values import type_name, wrap
from playground.model.dialects import Dialect

Rewrites = dict[Node, list[Node]]
"""For each node, the nodes that took its place. A node with two parents is rewritten twice."""


def optimize(node: Node, natures: dict[Node, Nature], dialect: Dialect, rewrites: Rewrites) -> Node:
    """The rewritten tree, whose nodes are added to `natures` and `rewrites`. Raises LocatedError."""
    original = _in_array(node, natures)
    copy = nodes.with_children(original, lambda child: optimize(child, natures, dialect, rewrites))
    result = _fold(copy) or _fuse(copy) or _in_range(copy, natures)
    if result is None and dialect.shortens_sums_and_counts:
        result = _sum_of_range(copy) or _compared_count(copy)
    kept_operand = result if result in copy.children else None  # as `x` is all that is left of `x && true`
    result = replace(result, span=node.span) if result else copy
    for replaced in filter(None, (node, kept_operand)):
        rewrites.setdefault(replaced, []).append(result)
    is_scalar = isinstance(result, Literal) and not isinstance(result.value, frozenset | range)
    natures[result] = Nature(type_name(_value(result))) if is_scalar else natures.get(node, UNKNOWN)
    return result


def _value(node: Node | None) -> Any:
    """A literal's value, or the node itself if it is not a literal."""
    return node.value if isinstance(node, Literal) else node


def _in_array(node: Node, natures: dict[Node, Nature]) -> Node:
    """`in` with a list of strings, or of ints for a known int, becomes a lookup in a map with keys of that type."""
    match node:
        case Binary("in", left, nodes.Array(items) as array):
            types = {type(_value(item)) for item in items}
            if types == {str} or (types == {int} and natures.get(left) == INT):
                return replace(node, right=Literal(frozenset(map(_value, items)), span=array.span))
    return node


def _fold(node: Node) -> Node | None:
    """Constant folding, or None if the node is not constant."""
    match node:
        case nodes.Unary("-" | "+" as sign, Literal(value)) if type(value) in (int, float):
            return Literal(negate(value) if sign == "-" else value, span=node.span)
        case nodes.Unary("!" | "not", Literal(bool(value))):
            return Literal(not value, span=node.span)
        case Binary("and" | "&&" | "or" | "||" as operator, left, right):
            neutral = operator in ("and", "&&")
            for constant, other in ((left, right), (right, left)):
                if _value(constant) is neutral:
                    return other
            return next((side for side in (left, right) if _value(side) is (not neutral)), None)
        case Binary(operator, Literal(left), Literal(right)) if _folds(operator, type(left), type(right)):
            if operator == "%" and right == 0:
                raise LocatedError("integer divide by zero", node.span.at)
            return Literal(BINARY[operator](left, right), span=node.span)
        case nodes.Array(items) if items and all(type(_value(item)) in (int, float, str, bool) for item in items):
            return Literal(list(map(_value, items)), span=node.span)
    return None


def _folds(operator: str, left: type, right: type) -> bool:
    if operator in ("+", "-", "*", "/", "**", "^") and {left, right} <= {int, float}:
        return True
    return left is right and left in {"+": (str,), "%": (int,), "==": (int, str, bool)}.get(operator, ())


def _fuse(node: Node) -> Node | None:
    """Fuse a `filter` or `map` with the operation on its result into one loop, or return None."""
    match node:
        case Loop("map", Loop("filter", then=None) as inner, predicate) if predicate and not _uses_index(predicate):
            return replace(inner, then=predicate)
        case Builtin("len", (Loop("filter") as inner,)):
            return replace(inner, name="count", then=None)
        case Builtin("first" | "last" as end, (Loop("filter") as inner,)):
            return replace(inner, name="find" if end == "first" else "findLast")
        case nodes.Member(Loop("filter") as inner, Literal(0 | -1 as index), False) if type(index) is int:
            return replace(inner, name="findLast" if index else "find", must_find=True)
        case Loop("sum", Loop("map") as inner, None):
            return replace(inner, name="sum")
        case Loop("sum", nodes.Array((*others, total)), None) if 0 < len(others) < 100:
            for item in reversed(others):
                total = Binary("+", item, total, span=node.span._replace(at=0))
            return total
    return None


def _uses_index(predicate: Node) -> bool:
    return any(isinstance(node, nodes.Pointer) and node.name == "index" for node in nodes.walk(predicate))


def _bounds(node: Node) -> tuple[int, int] | None:
    match node:
        case Binary("..", Literal(low), Literal(high)) if type(low) is type(high) is int:
            return low, high
    return None


def _in_range(node: Node, natures: dict[Node, Nature]) -> Node | None:
    """`in` with an int and a constant range compares with the bounds, and does not allocate the range."""
    match node:
        case Binary("in", left, right) if natures[left] == INT and (bounds := _bounds(right)):
            return replace(node, right=Literal(range(bounds[0], bounds[1] + 1), span=right.span))
    return None


def _sum_of_range(node: Node) -> Node | None:
    """A `sum` or `reduce` over a constant range, computed in closed form."""
    if not isinstance(node, Loop) or not (bounds := _bounds(node.items)) or bounds[1] < bounds[0]:
        return None
    count = bounds[1] - bounds[0] + 1
    total = wrap(count * sum(bounds)) // 2
    match node.name, node.predicate.children[0] if node.predicate else None, _value(node.extra) if node.extra else 0:
        case "sum", None | nodes.Pointer(""), _:
            pass
        case "sum", Binary("*" | "+" | "-" as operator, left, right), _:
            operands = [total if isinstance(side, nodes.Pointer) else _value(side) for side in (left, right)]
            if {type(left), type(right)} != {nodes.Pointer, Literal} or set(map(type, operands)) != {int}:
                return None
            operands[isinstance(right, Literal)] *= 1 if operator == "*" else count
            total = BINARY[operator](*operands)
        case "reduce", Binary("+", nodes.Pointer(one), nodes.Pointer(other)), int(first) if {one, other} == {"", "acc"}:
            total += first
        case _:
            return None
    return Literal(wrap(total), span=node.span)


def _compared_count(node: Node) -> Node | None:
    """A `count` that is compared with a constant stops as soon as the answer is known."""
    match node:
        case Binary(">" | ">=" | "<" | "<=" as operator, Loop("count", _, Node()) as count, Literal(int(bound))):
            enough = bound + (operator in (">", "<="))
            if enough == 1 and operator in (">", ">="):
                return replace(count, name="any")
            if enough > 1:
                return replace(node, left=replace(count, enough=enough))
    return None
