"""expr's compile-time check (`checker.Check`).

Only top-level names have types, so a member is `any` and passes everywhere. Nothing is checked inside the
arguments of a function of unknown type, which all of sprig's are.
"""

from collections.abc import Mapping

from playground.lang.expr.check import typing_rules
from playground.lang.expr.check.natures import (
    ANY,
    BOOL,
    LIST,
    MAP,
    NIL,
    STRING,
    UNKNOWN,
    FunctionType,
    Nature,
    Signature,
    list_of,
)
from playground.lang.expr.errors import LocatedError
from playground.lang.expr.functions.loops import LOOPS
from playground.lang.expr.functions.table import BUILTINS
from playground.lang.expr.runtime.members import find_method
from playground.lang.expr.syntax import nodes
from playground.lang.expr.syntax.nodes import Node
from playground.lang.go import regex
from playground.lang.go.fmt import sprintf
from playground.lang.go.values import type_name
from playground.model.dialects import Dialect
from playground.model.errors import ArgoError


def check(tree: Node, environment: Mapping[str, Nature], dialect: Dialect) -> dict[Node, Nature]:
    """Type-check a tree, and return the static type of each visited node. Raises LocatedError."""
    checker = _Checker(environment, dialect)
    checker.visit(tree)
    return checker.natures


def _string_literal(node: Node) -> str | None:
    return node.value if isinstance(node, nodes.Literal) and isinstance(node.value, str) else None


def _is_environment(node: Node) -> bool:
    return isinstance(node, nodes.Name) and node.name == "$env"


def _check_pattern(pattern: str) -> None:
    try:
        regex.check(pattern)
    except ArgoError as problem:
        raise ArgoError(sprintf(problem.message)) from None  # expr uses the message as a format string


def _require(condition: bool, node: Node, message: str) -> None:
    if not condition:
        raise LocatedError(message, node.span.at)


class _Checker:
    def __init__(self, environment: Mapping[str, Nature], dialect: Dialect) -> None:
        self.natures: dict[Node, Nature] = {}
        self._environment = environment
        self._dialect = dialect
        self._variables: dict[str, Nature] = {}
        self._pointers: Mapping[str, Nature] = {}

    def visit(self, node: Node) -> Nature:
        try:
            nature: Nature = getattr(self, f"visit_{type(node).__name__.lower()}")(node)
        except ArgoError as problem:
            raise LocatedError(problem.message, node.span.at) from None
        self.natures[node] = nature
        return nature

    def visit_literal(self, node: nodes.Literal) -> Nature:
        return Nature(type_name(node.value))

    def visit_name(self, node: nodes.Name) -> Nature:
        if node.name == "$env":
            return UNKNOWN
        if known := self._variables.get(node.name) or self._environment.get(node.name):
            return known
        if node.name in LOOPS:
            return Nature(LOOPS[node.name].go_type)
        _require(node.name in BUILTINS, node, f"unknown name {node.name}")
        return BUILTINS[node.name].nature

    def visit_pointer(self, node: nodes.Pointer) -> Nature:
        _require(node.name in self._pointers, node, f"unknown pointer #{node.name}")
        return self._pointers[node.name]

    def visit_unary(self, node: nodes.Unary) -> Nature:
        operand = self.visit(node.operand)
        is_sign = node.operator in ("+", "-")
        allowed = operand.is_unknown or (operand.is_number if is_sign else operand == BOOL)
        _require(allowed, node, f"invalid operation: {node.operator} (mismatched type {operand})")
        return BOOL if not is_sign else UNKNOWN if operand.is_unknown else operand

    def visit_binary(self, node: nodes.Binary) -> Nature:
        left, right = self.visit(node.left), self.visit(node.right)
        if node.operator == "matches" and (pattern := _string_literal(node.right)) is not None:
            _check_pattern(pattern)
        if node.operator == "??":
            return right if left == NIL else left if right == NIL or right.fits(left) else UNKNOWN
        if node.operator == "in":
            result = self._check_in(node, left, right)
        else:
            result = typing_rules.result_of(node.operator, left, right)
        if result is None:
            raise LocatedError(
                f"invalid operation: {node.operator} (mismatched types {left} and {right})", node.span.at
            )
        return result

    def _check_in(self, node: Node, left: Nature, right: Nature) -> Nature | None:
        if right.kind == "map":
            _require(left.is_unknown or left.fits(right.key), node, f"cannot use {left} as type {right.key} in map key")
        elif right.is_list:
            _require(left.compares_with(right.element), node, f"cannot use {left} as type {right.element} in array")
        elif right.kind == "struct":
            return BOOL if left.is_unknown or left == STRING else None
        elif not right.is_unknown and not (left.is_unknown and right == STRING):
            return None
        return BOOL

    def visit_chain(self, node: nodes.Chain) -> Nature:
        return self.visit(node.body)

    def visit_member(self, node: nodes.Member, wanted: str = "field") -> Nature:
        name = _string_literal(node.key)
        if _is_environment(node.base):
            _require(name is None or node.optional or name in self._environment, node, f"unknown name {name}")
            return self._environment.get(name or "", UNKNOWN)
        base, key = self.visit(node.base), self.visit(node.key)
        if base.is_unknown:
            return UNKNOWN
        if name is not None and (method := find_method(base.type, name)):
            return method.nature
        if base.kind == "map":
            _require(key.is_unknown or key.fits(base.key), node.key, f"cannot use {key} to get an element from {base}")
        elif base.is_list:
            message = f"array elements can only be selected using an integer (got {key})"
            _require(key.is_unknown or key.is_integer, node.key, message)
        else:
            _require(name is not None, node, f"type {base}[{key}] is undefined")
            _require(base != NIL, node, f"type nil has no field {name}")
            raise LocatedError(f"type {base} has no {wanted} {name}", node.span.at)
        return base.element

    def visit_slice(self, node: nodes.Slice) -> Nature:
        base = self.visit(node.base)
        if base.is_unknown:
            return UNKNOWN
        _require(base.is_list or base == STRING, node, f"cannot slice {base}")
        for bound in filter(None, (node.low, node.high)):
            index = self.visit(bound)
            _require(index.is_unknown or index.is_integer, bound, f"non-integer slice index {index}")
        return base

    def visit_call(self, node: nodes.Call) -> Nature:
        if isinstance(node.callee, nodes.Member):
            callee, name = self.visit_member(node.callee, "method"), _string_literal(node.callee.key)
        else:
            assert isinstance(node.callee, nodes.Name)
            callee, name = self.visit(node.callee), node.callee.name
            _require(name != "$env" or not self._dialect.explains_misuse, node, f"{MAP} is not callable")
        self.natures[node.callee] = callee
        if callee.is_unknown:
            return UNKNOWN
        _require(callee != NIL, node, f"{name} is nil; cannot call nil as function")
        if callee.function is None:
            raise LocatedError(f"{callee} is not callable", node.span.at)
        return self._check_call(node, str(name), callee.function, node.arguments)

    def visit_builtin(self, node: nodes.Builtin) -> Nature:
        if node.name == "get":
            return self._check_get(node)
        return self._check_call(node, node.name, BUILTINS[node.name].static_type, node.arguments)

    def _check_get(self, node: nodes.Builtin) -> Nature:
        count = len(node.arguments)
        _require(count == 2, node, f"invalid number of arguments (expected 2, got {count})")
        container, index = node.arguments
        base, key = self.visit(container), self.visit(index)
        if _is_environment(container):
            return self._environment.get(_string_literal(index) or "", UNKNOWN)
        if base.is_unknown:
            return UNKNOWN
        if base.is_list:
            _require(key.is_unknown or key.is_integer, index, f"non-integer slice index {key}")
        else:
            _require(base.kind == "map", container, f"type {base} does not support indexing")
            _require(key.is_unknown or key.fits(base.key), index, f"cannot use {key} to get an element from {base}")
        return base.element

    def _check_call(self, node: Node, name: str, function: FunctionType, arguments: tuple[Node, ...]) -> Nature:
        natures = list(map(self.visit, arguments))
        if function.validate:
            return function.validate(name, [ANY if each.is_unknown else Nature(each.type) for each in natures])
        for signature in function.signatures:
            error = self._mismatch(node, name, signature, list(zip(arguments, natures, strict=True)))
            if error is None:
                return signature.result
        assert error
        raise error

    def _mismatch(
        self, node: Node, name: str, signature: Signature, given: list[tuple[Node, Nature]]
    ) -> LocatedError | None:
        if len(given) != len(signature.parameters):
            amount = "not enough" if len(given) < len(signature.parameters) else "too many"
            return LocatedError(f"{amount} arguments to call {name}", node.span.at)
        for (argument, nature), parameter in zip(given, map(Nature, signature.parameters), strict=True):
            if nature == NIL and parameter.kind not in ("interface", "ptr"):
                return LocatedError(f"cannot use nil as argument (type {parameter}) to call {name}", argument.span.at)
            if not (nature.is_unknown or nature == NIL or nature.fits(parameter)) and not (
                nature.is_integer and parameter.is_integer
            ):
                return LocatedError(
                    f"cannot use {nature} as argument (type {parameter}) to call {name} ", argument.span.at
                )
        return None

    def visit_loop(self, node: nodes.Loop) -> Nature:
        loop, items = LOOPS[node.name], self.visit(node.items)
        _require(items.is_unknown or items.is_list, node.items, f"builtin {node.name} takes only array (got {items})")
        item = outcome = UNKNOWN if items.is_unknown else items.element
        if node.predicate:
            outer, self._pointers = self._pointers, {"": item, **loop.pointers}
            outcome = self.visit(node.predicate)
            self._pointers = outer
        extra = self.visit(node.extra) if node.extra else UNKNOWN
        if node.extra and node.name == "sortBy" and self._dialect.explains_misuse:
            message = f"sortBy order argument must be a string (got {extra})"
            _require(extra.is_unknown or extra == STRING, node.extra, message)
        if node.predicate:
            inputs = "two" if node.name == "reduce" else "one"
            _require(outcome != NIL, node.predicate, f"predicate should has {inputs} input and one output param")
            if loop.needs_bool:
                message = f"predicate should return boolean (got {outcome})"
                _require(outcome.is_unknown or outcome == BOOL, node.predicate, message)
            if node.name == "sum":
                return ANY if outcome.is_unknown else Nature(outcome.type)
        return loop.result(items, item, outcome)

    def visit_conditional(self, node: nodes.Conditional) -> Nature:
        condition = self.visit(node.condition)
        message = f"non-bool expression (type {condition}) used as condition"
        _require(condition.is_unknown or condition == BOOL, node.condition, message)
        then, otherwise = self.visit(node.then), self.visit(node.otherwise)
        if NIL in (then, otherwise):
            return otherwise if then == NIL else then
        if not then.fits(otherwise):
            return UNKNOWN
        if then.is_list and otherwise.is_list and self._dialect.compares_items_of_branches:
            return then if then.element.fits(otherwise.element) and otherwise.element.fits(then.element) else LIST
        return then

    def visit_let(self, node: nodes.Let) -> Nature:
        _require(node.name not in self._environment, node, f"cannot redeclare {node.name}")
        _require(node.name not in BUILTINS and node.name not in LOOPS, node, f"cannot redeclare builtin {node.name}")
        _require(node.name not in self._variables, node, f"cannot redeclare variable {node.name}")
        self._variables[node.name] = self.visit(node.value)
        result = self.visit(node.body)
        del self._variables[node.name]
        return result

    def visit_sequence(self, node: nodes.Sequence) -> Nature:
        return list(map(self.visit, node.items))[-1]

    def visit_array(self, node: nodes.Array) -> Nature:
        items = list(map(self.visit, node.items)) or [UNKNOWN]
        return list_of(items[-1]) if len({item.kind for item in items}) == 1 else LIST

    def visit_map(self, node: nodes.Map) -> Nature:
        for item in node.items:
            self.visit(item)
        return MAP
