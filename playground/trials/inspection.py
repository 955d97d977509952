"""What the tree of an expression shows without running it."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from playground.argo.tags.expression import analyse
from playground.lang import expr
from playground.lang.expr.syntax import nodes
from playground.lang.go import json as go_json
from playground.model.errors import OverBudget
from playground.model.releases import Release

_TEXT_ROOTS = ("retries", "lastRetry", "inputs", "workflow", "steps", "tasks")
_EQUALITIES = ("==", "!=", "in")
_ARITHMETIC = ("+", "-", "*", "/", "%", "**", "^", "<", "<=", ">", ">=")
_CASTS = ("asInt", "asFloat", "int", "float", "sprig.int", "sprig.atoi")
_MESSAGE_OPERATORS = ("matches", "contains", "startsWith", "endsWith")
_MESSAGE_FUNCTIONS = {
    "sprig.regexMatch": "matches",
    "sprig.contains": "contains",
    "sprig.hasPrefix": "startsWith",
    "sprig.hasSuffix": "endsWith",
}
_MESSAGE_BUILTINS = {
    "indexOf": "contains",
    "lastIndexOf": "contains",
    "hasPrefix": "startsWith",
    "hasSuffix": "endsWith",
}
_CASE_CHANGES = {"lower": str.lower, "upper": str.upper, "sprig.lower": str.lower, "sprig.upper": str.upper}


class Edit(NamedTuple):
    """A replacement within the source of an expression."""

    start: int
    end: int
    new: str


class Mismatch(NamedTuple):
    """A test for equality between text and a number."""

    text: str
    variable: str  # empty if it is the literal that is text
    outcome: bool
    edits: tuple[Edit, ...]


class MessageTest(NamedTuple):
    operator: str  # `matches`, `contains`, `startsWith`, `endsWith` or `==`
    pattern: str
    literal: nodes.Span
    operator_at: int | None  # None where the operator cannot simply be swapped for another
    seen: Callable[[str], str]  # what the expression makes of the message before it tests it


class Shape(NamedTuple):
    variables: tuple[str, ...] = ()  # every dotted name
    mismatches: tuple[Mismatch, ...] = ()
    casts: tuple[Edit, ...] = ()  # what makes numbers of the variables that it computes with
    message_tests: tuple[MessageTest, ...] = ()
    named: frozenset[tuple[str, str]] = frozenset()  # each variable with the values that it is held against


@lru_cache(maxsize=4096)
def shape_of(source: str, release: Release) -> Shape:
    """Empty for an expression that does not parse."""
    try:
        tree = list(nodes.walk(expr.parse(source, release)))
    except (expr.ExprError, OverBudget):
        return Shape()
    sides = [
        (node, one, other)
        for node in tree
        if isinstance(node, nodes.Binary)
        for one, other in ((node.left, node.right), (node.right, node.left))
    ]
    negated = {node.operand for node in tree if isinstance(node, nodes.Unary) and node.span == _but_at(node)}
    equalities = [side for side in sides if side[0].operator in _EQUALITIES]
    return Shape(
        tuple(dict.fromkeys(filter(None, map(_path, tree)))),
        tuple(filter(None, (_mismatch(source, *side, side[0] in negated) for side in equalities))),
        tuple(
            _cast(source, one, other)
            for node, one, other in sides
            if node.operator in (*_ARITHMETIC, *_EQUALITIES) and _is_text(one) and _meets_number(node, other)
        ),
        tuple(test for node in tree for test in _message_tests(node)),
        frozenset(
            (_path(_uncast(one)), str(_constant(item)))
            for _, one, other in equalities
            for item in _items(other)
            if _constant(item) is not None
        ),
    )


@lru_cache(maxsize=4096)
def needs(tag: str, release: Release) -> tuple[str, ...]:
    """The names that a tag cannot do without: not those behind `??` or `?.`."""
    inside = tag[2:-2]
    if not inside.startswith("="):
        return (inside.strip(),)
    try:
        return analyse(go_json.marshal(inside)[1:-1], release).names
    except OverBudget:
        return ()


def varies(tag: str) -> bool:
    """Whether a tag can have another value on each attempt."""
    return "retries" in tag or "lastRetry" in tag


def _but_at(node: nodes.Unary) -> nodes.Span:
    """`a not in b` is a negation over the very text of `a in b`."""
    return node.operand.span._replace(at=node.span.at)


def _path(node: nodes.Node) -> str:
    match node:
        case nodes.Name(name):
            return name
        case nodes.Chain(body):
            return _path(body)
        case nodes.Member(base, nodes.Literal(str(key))) if parent := _path(base):
            return f"{parent}.{key}"
    return ""


def _is_text(node: nodes.Node) -> bool:
    """Every one of Argo's variables is text."""
    if isinstance(node, nodes.Binary) and node.operator == "??":
        return _is_text(node.left) and isinstance(_constant(node.right), str)
    path = _path(node)
    return path == "retries" or ("." in path and path.partition(".")[0] in _TEXT_ROOTS)


def _constant(node: nodes.Node) -> str | int | float | None:
    match node:
        case nodes.Literal(str() | int() | float() as value) if not isinstance(value, bool):
            return value
        case nodes.Unary("-", nodes.Literal(int() | float() as value)):
            return -value
    return None


def _items(node: nodes.Node) -> tuple[nodes.Node, ...]:
    match node:
        case nodes.Array(items):
            return items
        case nodes.Binary("..", low, high):
            return low, high
    return (node,)


def _applied(node: nodes.Node) -> tuple[str, nodes.Node]:
    """The name of a function of one argument, and that argument. For anything else, no name and the node itself."""
    match node:
        case nodes.Builtin(name, (argument,)):
            return name, argument
        case nodes.Call(callee, (argument,)):
            return _path(callee), argument
    return "", node


def _uncast(node: nodes.Node) -> nodes.Node:
    name, argument = _applied(node)
    return argument if name in _CASTS else node


def _is_number(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Binary) and node.operator in _ARITHMETIC:
        return _is_number(node.left) or _is_number(node.right)
    items = _items(node)
    return _uncast(node) is not node or (bool(items) and all(isinstance(_constant(one), int | float) for one in items))


def _meets_number(node: nodes.Binary, other: nodes.Node) -> bool:
    return node.operator in ("-", "*", "/", "%", "**", "^") or _is_number(other)


def _cast(source: str, variable: nodes.Node, other: nodes.Node) -> Edit:
    has_fraction = _path(variable) == "lastRetry.duration" or isinstance(_constant(other), float)
    start, end, _ = variable.span
    return Edit(start, end, f"{'asFloat' if has_fraction else 'asInt'}({source[start:end]})")


def _mismatch(source: str, node: nodes.Binary, one: nodes.Node, other: nodes.Node, negated: bool) -> Mismatch | None:
    text, outcome = source[node.span.start : node.span.end], negated or node.operator == "!="
    if _is_text(one) and _is_number(other):
        return Mismatch(
            text, _path(one) or source[one.span.start : one.span.end], outcome, (_cast(source, one, other),)
        )
    values = [_constant(item) for item in _items(other)]
    if _uncast(one) is not one and values and all(isinstance(each, str) and each.isdigit() for each in values):
        edits = (Edit(item.span.start, item.span.end, str(_constant(item))) for item in _items(other))
        return Mismatch(text, "", outcome, tuple(edits))
    return None


def _message_tests(node: nodes.Node) -> Iterator[MessageTest]:
    match node:
        case nodes.Binary("==" | "!=" | "in", left, right):
            yield from _tests_of(left, "==", right, node.span.at if node.operator == "==" else None)
            yield from _tests_of(right, "==", left) if node.operator != "in" else ()
        case nodes.Binary(operator, left, right) if operator in _MESSAGE_OPERATORS:
            yield from _tests_of(left, operator, right, node.span.at)
        case nodes.Builtin(name, (subject, pattern)) if name in _MESSAGE_BUILTINS:
            yield from _tests_of(subject, _MESSAGE_BUILTINS[name], pattern)
        case nodes.Call(callee, (pattern, subject)) if _path(callee) in _MESSAGE_FUNCTIONS:
            yield from _tests_of(subject, _MESSAGE_FUNCTIONS[_path(callee)], pattern)


def _tests_of(subject: nodes.Node, operator: str, patterns: nodes.Node, at: int | None = None) -> Iterator[MessageTest]:
    name, argument = _applied(subject)
    if _path(argument if name in _CASE_CHANGES else subject) == "lastRetry.message":
        for item in _items(patterns):
            if isinstance(pattern := _constant(item), str):
                yield MessageTest(operator, pattern, item.span, at, _CASE_CHANGES.get(name, str))
