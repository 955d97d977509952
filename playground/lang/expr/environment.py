"""The names that an expression sees, as Argo's `GetFuncMap` makes them."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

from playground.lang.expr.check.natures import Nature
from playground.lang.expr.functions.table import additions
from playground.lang.expr.runtime.calls import Function
from playground.lang.go.values import type_name
from playground.model.dialects import Dialect
from playground.model.releases import Release

_ABSENT = object()


def is_function(name: str, release: Release) -> bool:
    """Whether Argo adds this dotted name, such as `asInt`, `sprig` or `sprig.trim`, to every environment."""
    if name.startswith("sprig."):
        return name.removeprefix("sprig.") in _sprig(release.expr)
    return name == "sprig" or name in additions(release.expr)


def _sprig(dialect: Dialect) -> dict[str, Function]:
    from playground.lang.expr.functions import sprig

    return sprig.functions(dialect)


class Scope:
    """The top-level names that one expression mentions. Only those are built, since most scopes hold many more."""

    def __init__(self, names: Iterable[str], dialect: Dialect) -> None:
        mentioned = set(names)
        self._everything = "$env" in mentioned
        self._functions: dict[str, Any] = {
            name: function for name, function in additions(dialect).items() if self._everything or name in mentioned
        }
        if self._everything or "sprig" in mentioned:
            self._functions["sprig"] = _sprig(dialect)
        self._names = tuple(mentioned - self._functions.keys())
        self._prefixes = ("",) if self._everything else tuple(f"{name}." for name in self._names)

    def environment(self, variables: Mapping[str, Any]) -> dict[str, Any]:
        """Dotted keys become nested maps. A key that is also a parent, such as `inputs.parameters`, is dropped."""
        environment: dict[str, Any] = {}
        for name in self._names:
            if (value := variables.get(name, _ABSENT)) is not _ABSENT:
                environment[name] = _own(value)
        prefixes = self._prefixes
        parents: dict[str, dict[str, Any]] = {"": environment}
        for key in sorted([key for key in variables if key.startswith(prefixes)]) if prefixes else ():
            path, _, name = key.rpartition(".")
            (parents.get(path) or _parent(parents, path))[name] = _own(variables[key])
        environment.update(self._functions)
        return environment


def _parent(parents: dict[str, dict[str, Any]], path: str) -> dict[str, Any]:
    if path not in parents:
        above, _, name = path.rpartition(".")
        _parent(parents, above)[name] = parents[path] = {}
    return parents[path]


def _own(value: Any) -> Any:
    """sprig can change a map in place, and must not change the caller's."""
    if type(value) in (str, bool):
        return value
    return {key: _own(item) for key, item in value.items()} if type(value) is dict else deepcopy(value)


def nature_of(go_type: str | Function) -> Nature:
    return go_type.nature if isinstance(go_type, Function) else Nature(go_type)


def types_of(environment: Mapping[str, Any]) -> tuple[tuple[str, str | Function], ...]:
    """All that compiling depends on, in a form that can key a cache."""
    return tuple(
        [(name, value if type(value) is Function else type_name(value)) for name, value in environment.items()]
    )
