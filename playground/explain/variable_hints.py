"""Hints about the variables that a text names and its scope lacks: misspelt, out of scope or wrongly written."""

import json
import re
from collections.abc import Iterable

from playground.explain.scopes import Scopes, Variables, VariableScope
from playground.lang import expr
from playground.lang.expr.syntax import nodes
from playground.lang.expr.tracing import variable_name
from playground.model.errors import OverBudget
from playground.model.releases import RELEASES, Release
from playground.support import words

_MAX_HINTS = 3
_STRING_AS_NUMBER = re.compile(r"invalid operation: .*\b(?:string \S+ (?:int|float64)|(?:int|float64) \S+ string)\b")
_OWNERS = {"expression": "the retry expression", "tags": "the template's tags", "when": "the calling step's tags"}


def for_expression(source: str, scope: VariableScope, scopes: Scopes, in_tag: bool = False) -> list[str]:
    """Hints for an expr source, which is either a whole field or the inside of a `{{=…}}` tag."""
    variables = scope.tag_variables if in_tag else scope.variables
    if hyphenated := [name for name in variables if "-" in name and name in source]:
        name = max(hyphenated, key=len)
        return [f"In an expression `-` subtracts, so write {words.code(as_expression(name))}."]
    return [for_name(name, scope, scopes, in_tag) for name in missing_names(source, scope, in_tag)[:_MAX_HINTS]]


def for_error(error: str) -> list[str]:
    """Hints for one of expr's error messages."""
    return ["Every variable is a string. Make it a number with `asInt(…)`."] if _STRING_AS_NUMBER.search(error) else []


def missing_names(source: str, scope: VariableScope, in_tag: bool = False) -> list[str]:
    """The variables that an expr source reads and the scope lacks."""
    variables = scope.tag_variables if in_tag else scope.variables
    return [name for name in names_read(source, scope.release) if not _exists(name, variables)]


def for_name(name: str, scope: VariableScope, scopes: Scopes, in_tag: bool) -> str:
    """Why a name has no value in a scope."""
    shown, variables = words.code(name), scope.tag_variables if in_tag else scope.variables
    if scope.key == "expression" and in_tag and name in scope.variables:
        return f"Argo never replaces {shown} in a tag of `retryStrategy`. The expression reads it without braces."
    if scope.key == "expression" and not in_tag and name in scope.tag_variables:
        return f"A retry expression gets {shown} only as a tag: write {words.code('{{' + name + '}}')}."
    if owner := next((other.key for other in scopes.values() if name in other.variables), None):
        return f"{shown} has no value here. It is known to {_OWNERS[owner]}."
    if name not in scope.release.late_variables:
        having = [release.name for release in RELEASES.values() if name in release.late_variables]
        if having and _exists(name.partition(".")[0], variables):
            return f"Argo {scope.release.name} has no {shown}. Only {words.listing([*map(words.code, having)])} has it."
    if spelling := _respelt(name, variables):
        return f"There is no {shown}. Did you mean {words.code(spelling if in_tag else as_expression(spelling))}?"
    parent = name.rpartition(".")[0]
    if parent == "workflow.parameters" and _fields(parent, variables) == ["json"]:  # which Argo sets by itself
        return "The workflow has no parameters. Declare it under `spec.arguments.parameters`."
    if fields := _fields(parent, variables):
        known = words.listing([*map(words.code, fields)], 8)
        return f"There is no {shown}. " + (
            f"{words.code(parent)} has {known}." if parent else f"Here there are {known}."
        )
    return f"There is no {shown} here."


def names_read(source: str, release: Release) -> list[str]:
    """The dotted names of the variables that an expr source reads; none if it does not parse."""
    try:
        tree = list(nodes.walk(expr.parse(source, release)))
    except (expr.ExprError, OverBudget):
        return []
    local = {"$env", "sprig", *(node.name for node in tree if isinstance(node, nodes.Let))}
    inner = {child for node in tree if variable_name(node) for child in node.children}
    inner |= {node.callee for node in tree if isinstance(node, nodes.Call)}
    names = dict.fromkeys(variable_name(node) for node in tree if node not in inner)
    return [name for name in names if name and name.partition(".")[0] not in local]


def as_expression(name: str) -> str:
    """A variable as an expression must write it, since `a.b-c` would be a subtraction."""
    first, *rest = name.split(".")
    return first + "".join(f".{part}" if part.isidentifier() else f"[{_quoted(part)}]" for part in rest)


def _quoted(text: str) -> str:
    return json.dumps(text) if "'" in text or "\\" in text else f"'{text}'"


def _exists(name: str, variables: Variables) -> bool:
    return name in variables or bool(_fields(name, variables))


def _fields(parent: str, names: Iterable[str]) -> list[str]:
    """The segments that can follow `parent` in a dotted name, or with no parent the first segments."""
    prefix = f"{parent}." if parent else ""
    return list(dict.fromkeys(name.removeprefix(prefix).partition(".")[0] for name in names if name.startswith(prefix)))


def _respelt(name: str, variables: Variables) -> str | None:
    """The variable that results from correcting each segment of a name, so that a shared prefix counts for nothing."""
    path = ""
    for segment in name.split("."):
        fields = _fields(path, variables)
        field = segment if segment in fields else words.nearest(segment, fields)
        if field is None:
            return None
        path = f"{path}.{field}" if path else field
    return path if path != name else None
