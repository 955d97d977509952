"""Static analysis of tags and expr expressions: what they read and compare, without running them."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from playground.argo.tags.expression import analyse
from playground.lang import expr
from playground.lang.expr.syntax import nodes
from playground.lang.go import json as go_json
from playground.lang.go import regex
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.model.releases import Release

_TEXT_ROOTS = ("retries", "lastRetry", "inputs", "workflow", "steps", "tasks")
_EQUALITIES = ("==", "!=", "in")
_ARITHMETIC = ("+", "-", "*", "/", "%", "**", "^", "<", "<=", ">", ">=")
_COMPARISONS = (*_EQUALITIES, "<", "<=", ">", ">=", "matches", "contains")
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
    """A test of `lastRetry.message` against a constant."""

    operator: str  # `matches`, `contains`, `startsWith`, `endsWith` or `==`
    pattern: str
    literal: nodes.Span
    operator_at: int | None  # None where the operator cannot simply be swapped for another
    transform: Callable[[str], str]  # the change of case that comes before the test, or `str` for none


class ConstantComparison(NamedTuple):
    """A variable, perhaps cast, that is compared with constants or passed to a function together with them."""

    variable: str
    operator: str  # empty for a function call
    constants: tuple[str, ...]


class ExpressionFacts(NamedTuple):
    """What the syntax tree of an expression shows."""

    variables: tuple[str, ...] = ()  # the dotted names that it reads, such as `lastRetry.exitCode` or `sprig.now`
    builtins: frozenset[str] = frozenset()
    comparisons: tuple[ConstantComparison, ...] = ()
    mismatches: tuple[Mismatch, ...] = ()
    casts: tuple[Edit, ...] = ()  # the edits that cast each variable which is used as a number
    message_tests: tuple[MessageTest, ...] = ()
    compared_values: frozenset[tuple[str, str]] = frozenset()  # (variable, constant) for each test of equality


@lru_cache(maxsize=4096)
def inspect(source: str, release: Release) -> ExpressionFacts:
    """Empty for an expression that does not parse."""
    try:
        tree = list(nodes.walk(expr.parse(source, release)))
    except (expr.ExprError, OverBudget):
        return ExpressionFacts()
    sides = [
        (node, one, other)
        for node in tree
        if isinstance(node, nodes.Binary)
        for one, other in ((node.left, node.right), (node.right, node.left))
    ]
    negated = {node.operand for node in tree if isinstance(node, nodes.Unary) and node.span == _negation_span(node)}
    equalities = [side for side in sides if side[0].operator in _EQUALITIES]
    prefixes = {node.base for node in tree if isinstance(node, nodes.Member) and _path(node)}
    return ExpressionFacts(
        variables=tuple(dict.fromkeys(_path(node) for node in tree if _path(node) and node not in prefixes)),
        builtins=frozenset(node.name for node in tree if isinstance(node, nodes.Builtin)),
        comparisons=tuple(comparison for node in tree for comparison in _comparisons(node)),
        mismatches=tuple(filter(None, (_mismatch(source, *side, side[0] in negated) for side in equalities))),
        casts=tuple(
            _cast(source, one, other)
            for node, one, other in sides
            if node.operator in (*_ARITHMETIC, *_EQUALITIES) and _is_text(one) and _meets_number(node, other)
        ),
        message_tests=tuple(test for node in tree for test in _message_tests(node)),
        compared_values=frozenset(
            (_path(_uncast(one)), str(_constant(item)))
            for _, one, other in equalities
            for item in _items(other)
            if _constant(item) is not None
        ),
    )


@lru_cache(maxsize=4096)
def required_names(tag: str, release: Release) -> tuple[str, ...]:
    """The names that a tag cannot do without: not those behind `??` or `?.`."""
    inside = tag[2:-2]
    if not inside.startswith("="):
        return (inside.strip(),)
    try:
        return analyse(go_json.marshal(inside)[1:-1], release).names
    except OverBudget:
        return ()


def is_expression(tag: str) -> bool:
    return tag.startswith("{{=")


def source_of(tag: str) -> str:
    """The expression inside a `{{=...}}` tag. Empty for a plain tag."""
    return tag[3:-2] if is_expression(tag) else ""


def names_in(tag: str, release: Release) -> tuple[str, ...]:
    """Every variable that a tag reads."""
    if (nested := tag.rfind("{{")) > 0:  # a tag ends at the first `}}`, so it can hold the start of another
        return names_in(tag[nested:], release)
    return inspect(source_of(tag), release).variables if is_expression(tag) else (tag[2:-2].strip(),)


def is_retry_variable(name: str) -> bool:
    return name.partition(".")[0] in ("retries", "lastRetry")


def varies(tag: str, release: Release) -> bool:
    """Whether a tag can have another value on each attempt."""
    return any(map(is_retry_variable, names_in(tag, release)))


def reads_last_retry(tag: str, release: Release) -> bool:
    return any(name.partition(".")[0] == "lastRetry" for name in names_in(tag, release))


def message_matches(operator: str, pattern: str, message: str) -> bool:
    """The result of a `MessageTest`. A pattern that does not compile matches nothing."""
    match operator:
        case "matches":
            try:
                return regex.search(pattern, message)
            except (ArgoError, NotSimulated, OverBudget):
                return False
        case "startsWith":
            return message.startswith(pattern)
        case "endsWith":
            return message.endswith(pattern)
    return pattern in message if operator == "contains" else pattern == message


def _negation_span(node: nodes.Unary) -> nodes.Span:
    """The span that the node would have if it stood for `a not in b`: the same text as its operand `a in b`."""
    return node.operand.span._replace(at=node.span.at)


def _path(node: nodes.Node) -> str:
    """The dotted name that the node reads, or an empty string if it is not a variable."""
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


def _comparisons(node: nodes.Node) -> Iterator[ConstantComparison]:
    match node:
        case nodes.Binary(operator, left, right) if operator in _COMPARISONS:
            operands: tuple[nodes.Node, ...] = (left, right)
        case nodes.Builtin(_, arguments) | nodes.Call(_, arguments):
            operator, operands = "", arguments
        case _:
            return
    values = (_constant(item) for operand in operands for item in _items(operand))
    if constants := tuple(str(value) for value in values if value is not None):
        yield from (ConstantComparison(name, operator, constants) for name in map(_variable_in, operands) if name)


def _variable_in(node: nodes.Node) -> str:
    """The variable behind any casts and `??` defaults, or an empty string."""
    while True:
        inner = node.left if isinstance(node, nodes.Binary) and node.operator == "??" else _applied(node)[1]
        if inner is node:
            return _path(node)
        node = inner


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
