"""Static analysis of a `{{=expression}}` tag (`util/template/expression_template.go`)."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from playground.argo.tags.text import as_written, unescape
from playground.lang import expr
from playground.lang.expr.syntax import nodes
from playground.lang.go import json as go_json
from playground.model.errors import ArgoError
from playground.model.releases import Release

_LONGEST_CACHED = 2000
_PLAIN_RETRY_VARIABLE = re.compile(r"retries|lastRetry\.\w+")
_CLOCK_READERS = re.compile(r"now|ago|[dD]ate|[rR]ound")
_STRINGS_AND_COMMENTS = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|//[^\n]*|/\*.*?\*/""", re.DOTALL)


class Expression(NamedTuple):
    """A parsed expression tag."""

    tag: str  # as the user wrote it
    leftover: str  # what Argo writes back when it leaves the tag alone
    source: str = ""  # what expr is handed
    escape_error: str = ""  # Go's error, if the text could not be unescaped
    syntax_error: str = ""
    names: tuple[str, ...] = ()  # the variables and member paths that it needs, in the order in which Argo asks
    late: tuple[str, ...] = ()  # those of Argo's late variables that it names
    retry_inputs: tuple[str, ...] | None = None  # the retry variables that its value follows from, if nothing else does

    def value(self, variables: Mapping[str, str | None], release: Release, now: int) -> Any:
        """Evaluate it, raising as `expr.run` does. A value that depends only on retry variables is cached."""
        if self.retry_inputs is None:
            return expr.run(self.source, variables, release, now)
        inputs = tuple([(name, variables[name]) for name in self.retry_inputs if name in variables])
        return _from_retry_inputs(self.source, inputs, release)

    def missing(self, variables: Mapping[str, object], roots: tuple[str, ...] | None = None) -> str | None:
        """The first name, under `roots` if given, that is neither a variable nor the parent of one."""
        bound = {parent for name in self.names if name in variables for parent in _with_parents(name)}
        for name in self.names:
            if name not in bound and (roots is None or name.partition(".")[0] in roots):
                prefix = name + "."
                if not any(key.startswith(prefix) for key in variables):
                    return name
        return None


def analyse(inside: str, release: Release) -> Expression:
    """Read the inside of a tag that starts with `=`, as it stands in JSON text."""
    return _analyse_cached(inside, release) if len(inside) <= _LONGEST_CACHED else _analyse(inside, release)


def _analyse(inside: str, release: Release) -> Expression:
    # `Fix` (util/json/fix.go) is plain text replacement, so in text that was escaped twice it leaves `\>`.
    fixed = inside.replace("\\u003c", "<").replace("\\u003e", ">").replace("\\u0026", "&")
    tag, leftover = as_written(inside), "{{" + fixed + "}}"
    source = unescape(fixed[1:])
    if source is None:
        return Expression(tag, leftover, escape_error=_json_error(f'"{fixed[1:]}"'))
    try:
        tree = expr.parse(source, release)
    except expr.ExprError as error:
        return Expression(tag, leftover, source, syntax_error=error.message)

    names = tuple(name for name in _names(tree) if not expr.is_function(name, release))
    if release.finds_late_variables_in_syntax_tree:
        late = tuple(name for name in names if name in release.late_variables)
    else:
        late = _among_tokens(source, release.late_variables)
    return Expression(tag, leftover, source, names=names, late=late, retry_inputs=_retry_inputs(source, names))


_analyse_cached = lru_cache(maxsize=4096)(_analyse)


def _retry_inputs(source: str, names: tuple[str, ...]) -> tuple[str, ...] | None:
    plain = _PLAIN_RETRY_VARIABLE.findall(source)
    if not {*names} <= {*plain, "lastRetry"} or source.count("lastRetry") > sum("." in name for name in plain):
        return None
    if not plain or _CLOCK_READERS.search(source):
        return None
    # With `status`, `lastRetry` exists whenever it should, even if the field that is read does not.
    return (*dict.fromkeys(plain), *(["lastRetry.status"] if "lastRetry" in names else []))


@lru_cache(maxsize=32)
def _from_retry_inputs(source: str, inputs: tuple[tuple[str, str | None], ...], release: Release) -> Any:
    return expr.run(source, dict(inputs), release)


def _json_error(json_text: str) -> str:
    try:
        go_json.check(json_text)
    except ArgoError as error:
        return error.message
    return "invalid JSON"


def _among_tokens(source: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """Up to 3.6 any token will do, so `inputs.parameters.retries` waits for `retries` too."""
    code = _STRINGS_AND_COMMENTS.sub(" ", source)
    return tuple(name for name in names if name in code and re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", code))


def _with_parents(name: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition(".")[0]


def _names(tree: nodes.Node) -> list[str]:
    """Argo's `getIdentifiers`: every identifier, and every member path that `??` or `?.` does not guard."""
    guarded: set[nodes.Node] = set()
    under_default: set[nodes.Node] = set()
    in_order = list(nodes.walk(tree))
    for node in reversed(in_order):
        if node in under_default:
            under_default.update(node.children)
        elif isinstance(node, nodes.Binary) and node.operator == "??":
            under_default.add(node.left)
        elif isinstance(node, nodes.Member) and node.optional:
            guarded.add(node.base)

    paths: dict[nodes.Node, str] = {}
    for node in in_order:
        match node:
            case nodes.Name(name):
                paths[node] = name
            case nodes.Member(base, nodes.Literal(str(key)), optional=False) if base in paths:
                paths[node] = f"{paths[base]}.{key}"
    guarded |= under_default
    needed = (path for node, path in paths.items() if isinstance(node, nodes.Name) or node not in guarded)
    return list(dict.fromkeys(needed))
