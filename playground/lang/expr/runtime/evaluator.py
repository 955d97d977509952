"""Compiles a syntax tree into closures, so that each evaluation costs about one Python call per node."""

from collections.abc import Callable, Mapping
from typing import Any

from playground.lang.expr.check.natures import INT, STRING, Nature
from playground.lang.expr.errors import LocatedError
from playground.lang.expr.functions.loops import LOOPS, LoopRun
from playground.lang.expr.functions.table import BUILTINS
from playground.lang.expr.runtime import calls, find_last_bug, members, operators
from playground.lang.expr.runtime.frame import Closure, ExprFrame
from playground.lang.expr.runtime.operators import as_bool, as_string, is_nil, to_int, wrong_type
from playground.lang.expr.syntax import nodes
from playground.lang.expr.syntax.nodes import Node
from playground.lang.go import regex
from playground.lang.go.values import Ints, from_bytes, type_name, wrap
from playground.lang.trace import Recorder
from playground.model.errors import ArgoError

_SCALARS = frozenset({type(None), bool, int, float})
_POINTERS: Mapping[str, Closure] = {
    "": lambda frame: frame.item,
    "index": lambda frame: frame.index,
    "acc": lambda frame: frame.accumulator,
}


class _NilInChain(Exception):
    """Raised when `?.` finds nil, to skip the rest of its chain."""


def compile_tree(tree: Node, natures: Mapping[Node, Nature], recorder: Recorder | None = None) -> Closure:
    """The closure that evaluates a tree. It raises LocatedError, NotSimulated or OverBudget."""
    return _Compiler(natures, find_last_bug.nodes_with_leftovers(tree), recorder).compile(tree)


def _located(node: Node, closure: Closure) -> Closure:
    """Wrap a closure so that its ArgoError gets the node's position."""
    at = node.span.at

    def located(frame: ExprFrame) -> Any:
        try:
            return closure(frame)
        except ArgoError as problem:
            raise LocatedError(problem.message, at) from None

    return located


def _charge_for_operand(frame: ExprFrame, value: Any, deeply: bool) -> None:
    """Charge for an operand in proportion to its size."""
    if isinstance(value, str | bytes):
        frame.charge(len(value) >> 5)
    elif deeply and not callable(value):
        frame.charge_for_value(value)


def _typed_equality(wanted: str, negated: bool) -> Callable[[Any, Any], bool]:
    """`==` or `!=` for two operands typed as int or as string. Go asserts the type, so a nil fails."""

    def compare(left: Any, right: Any) -> bool:
        for side in (left, right):
            if type_name(side) != wanted:
                raise wrong_type(side, wanted)
        return bool(left == right) != negated

    return compare


def _range(frame: ExprFrame, low: Any, high: Any) -> Ints:
    start, stop = to_int(low), to_int(high) + 1
    size = max(wrap(stop - start), 0)
    frame.allocate(size)
    return Ints(range(start, start + size))


def _power(frame: ExprFrame, base: Any, exponent: Any) -> float:
    frame.charge(20)
    return operators.power(base, exponent)


def _matches(frame: ExprFrame, text: Any, pattern: Any) -> bool:
    if is_nil(text) or is_nil(pattern):
        return False
    as_string(pattern)
    if not isinstance(text, str | bytes):
        raise wrong_type(text, "[]uint8" if frame.dialect.matches_bytes else "string")
    text = from_bytes(text) if isinstance(text, bytes) else text
    frame.charge_for_search(pattern, text)
    return regex.search(pattern, text)


class _Compiler:
    def __init__(
        self, natures: Mapping[Node, Nature], nodes_with_leftovers: set[Node], recorder: Recorder | None
    ) -> None:
        self._recorder = recorder
        self._natures = natures
        self._nodes_with_leftovers = nodes_with_leftovers
        self._variables: dict[str, object] = {}

    def compile(self, node: Node) -> Closure:
        try:
            closure: Closure = getattr(self, f"compile_{type(node).__name__.lower()}")(node)
        except ArgoError as problem:
            raise LocatedError(problem.message, node.span.at) from None
        if node.children:
            closure = _located(node, closure)
        if recorder := self._recorder:
            return lambda frame: recorder.record(node, closure, frame)
        return closure

    def _operands(self, *operands: Node) -> list[Closure]:
        closures = list(map(self.compile, operands))
        return (
            closures if self._nodes_with_leftovers.isdisjoint(operands[1:]) else find_last_bug.through_stack(closures)
        )

    def compile_literal(self, node: nodes.Literal) -> Closure:
        value = node.value
        return lambda _: value

    def compile_name(self, node: nodes.Name) -> Closure:
        name = node.name
        if slot := self._variables.get(name):
            return lambda frame: frame.variables[slot]
        if name == "$env":
            return lambda frame: frame.environment
        return lambda frame: frame.environment.get(name)

    def compile_pointer(self, node: nodes.Pointer) -> Closure:
        if node.name not in _POINTERS:
            raise LocatedError(f"unknown pointer {node.name}", node.span.at)
        return _POINTERS[node.name]

    def compile_unary(self, node: nodes.Unary) -> Closure:
        operand = self.compile(node.operand)
        if node.operator == "-":
            return lambda frame: operators.negate(operand(frame))
        return operand if node.operator == "+" else lambda frame: not as_bool(operand(frame))

    def compile_binary(self, node: nodes.Binary) -> Closure:
        short_circuits = node.operator in ("and", "&&", "or", "||", "??")
        left, right = map(self.compile, node.children) if short_circuits else self._operands(*node.children)
        match node.operator:
            case "and" | "&&":
                return lambda frame: as_bool(left(frame)) and right(frame)
            case "or" | "||":
                return lambda frame: as_bool(left(frame)) or right(frame)
            case "??":
                return lambda frame: right(frame) if is_nil(value := left(frame)) else value
            case "..":
                return lambda frame: _range(frame, left(frame), right(frame))
            case "matches":
                if isinstance(node.right, nodes.Literal) and isinstance(node.right.value, str):
                    regex.check(node.right.value)  # it may have been folded since the checker looked
                return lambda frame: _matches(frame, left(frame), right(frame))
            case "**" | "^":
                return lambda frame: _power(frame, left(frame), right(frame))
        operate, compares, searches = self._operation(node), node.operator in ("==", "!="), node.operator == "in"

        def binary(frame: ExprFrame) -> Any:
            one, other = left(frame), right(frame)
            if type(one) not in _SCALARS:
                _charge_for_operand(frame, one, compares and other is not None)
            if type(other) not in _SCALARS:
                _charge_for_operand(frame, other, searches and isinstance(other, list))
            return operate(one, other)

        return binary

    def _operation(self, node: nodes.Binary) -> Callable[[Any, Any], Any]:
        nature = self._natures.get(node.left)
        if node.operator in ("==", "!=") and nature in (INT, STRING) and nature == self._natures.get(node.right):
            return _typed_equality(str(nature), node.operator == "!=")
        return operators.BINARY[node.operator]

    def compile_chain(self, node: nodes.Chain) -> Closure:
        body = self.compile(node.body)

        def chain(frame: ExprFrame) -> Any:
            try:
                return None if is_nil(value := body(frame)) else value
            except _NilInChain:
                return None

        return chain

    def compile_member(self, node: nodes.Member) -> Closure:
        (base, key), optional = self._operands(node.base, node.key), node.optional

        def member(frame: ExprFrame) -> Any:
            container = base(frame)
            if optional and is_nil(container):
                raise _NilInChain
            index = key(frame)
            if type(container) is dict and type(index) is str:
                return container.get(index)
            _charge_for_operand(frame, container, deeply=False)
            frame.charge_for_value(index)
            return members.fetch(container, index)

        return member

    def compile_slice(self, node: nodes.Slice) -> Closure:
        base, *bounds = self._operands(*filter(None, (node.base, node.high, node.low)))
        high, low = bounds[0] if node.high else None, bounds[-1] if node.low else None

        def sliced(frame: ExprFrame) -> Any:
            container = base(frame)
            stop = high(frame) if high else members.length(container)
            frame.charge_for_value(start := low(frame) if low else 0)
            frame.charge(len(container) >> 4 if isinstance(container, str | bytes | list) else 0)
            return members.slice_of(container, start, stop)

        return sliced

    def compile_call(self, node: nodes.Call) -> Closure:
        callee, arguments = self.compile(node.callee), self._operands(*node.arguments)
        takes_string = str(self._natures.get(node.callee)) == "func(string) string"  # which Go calls without reflect

        def call(frame: ExprFrame) -> Any:
            values = [argument(frame) for argument in arguments]
            if takes_string:
                as_string(*values)
            return calls.call_by_reflection(frame, callee(frame), values)

        return call

    def compile_builtin(self, node: nodes.Builtin) -> Closure:
        arguments = self._operands(*node.arguments)
        call = calls.builtin_caller(node.name, BUILTINS[node.name], len(arguments))
        return lambda frame: call(frame, [argument(frame) for argument in arguments])

    def compile_loop(self, node: nodes.Loop) -> Closure:
        run, items = LOOPS[node.name].run, self.compile(node.items)
        parts = [self.compile(part) if part else None for part in (node.predicate, node.extra, node.then)]

        def loop(frame: ExprFrame) -> Any:
            outer = frame.item, frame.index, frame.accumulator
            frame.charge(10)
            result = run(LoopRun(frame, node, items(frame), parts))
            frame.item, frame.index, frame.accumulator = outer
            return result

        return loop

    def compile_conditional(self, node: nodes.Conditional) -> Closure:
        condition, then, otherwise = map(self.compile, node.children)
        return lambda frame: then(frame) if as_bool(condition(frame)) else otherwise(frame)

    def compile_let(self, node: nodes.Let) -> Closure:
        value, outer, slot = self.compile(node.value), self._variables, object()
        self._variables = {**outer, node.name: slot}
        body = self.compile(node.body)
        self._variables = outer

        def let(frame: ExprFrame) -> Any:
            frame.variables[slot] = value(frame)
            return body(frame)

        return let

    def compile_sequence(self, node: nodes.Sequence) -> Closure:
        items = list(map(self.compile, node.items))
        return items[0] if len(items) == 1 else lambda frame: [item(frame) for item in items][-1]

    def compile_array(self, node: nodes.Array) -> Closure:
        items = self._operands(*node.items)
        return lambda frame: frame.allocate_list([item(frame) for item in items])

    def compile_map(self, node: nodes.Map) -> Closure:
        items = self._operands(*node.items)

        def mapping(frame: ExprFrame) -> dict[str, Any]:
            values = [item(frame) for item in items]
            frame.allocate(len(values) // 2)
            # Go fills the map from the last pair to the first, so of two equal keys the first wins.
            return dict(zip(map(as_string, values[-2::-2]), values[::-2], strict=True))

        return mapping
