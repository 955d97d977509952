"""The environment of an expression: its variables, and the functions that Argo's `GetFuncMap` adds."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

from playground.lang.expr.check.natures import Nature
from playground.lang.expr.functions import sprig
from playground.lang.expr.functions.table import argo_functions
from playground.lang.expr.runtime.calls import Function
from playground.lang.go.values import type_name
from playground.model.dialects import Dialect
from playground.model.releases import Release

_ABSENT = object()


def is_function(name: str, release: Release) -> bool:
    """Whether Argo adds this dotted name, such as `asInt`, `sprig` or `sprig.trim`, to every environment."""
    if name.startswith("sprig."):
        return name.removeprefix("sprig.") in sprig.functions(release.expr)
    return name == "sprig" or name in argo_functions(release.expr)


class EnvironmentBuilder:
    """Builds one expression's environment, with only the top-level names that the expression mentions."""

    def __init__(self, names: Iterable[str], dialect: Dialect) -> None:
        mentioned = set(names)
        self._uses_whole_env = "$env" in mentioned
        self._functions: dict[str, Any] = {
            name: function
            for name, function in argo_functions(dialect).items()
            if self._uses_whole_env or name in mentioned
        }
        if self._uses_whole_env or "sprig" in mentioned:
            self._functions["sprig"] = sprig.functions(dialect)
        self._names = tuple(mentioned - self._functions.keys())
        self._prefixes = ("",) if self._uses_whole_env else tuple(f"{name}." for name in self._names)

    def build(self, variables: Mapping[str, Any]) -> dict[str, Any]:
        """Dotted keys become nested maps. A key that is also a parent, such as `inputs.parameters`, is dropped."""
        environment: dict[str, Any] = {}
        for name in self._names:
            if (value := variables.get(name, _ABSENT)) is not _ABSENT:
                environment[name] = _copy(value)
        prefixes = self._prefixes
        parents: dict[str, dict[str, Any]] = {"": environment}
        for key in sorted([key for key in variables if key.startswith(prefixes)]) if prefixes else ():
            path, _, name = key.rpartition(".")
            (parents.get(path) or _nested_map(parents, path))[name] = _copy(variables[key])
        environment.update(self._functions)
        return environment


def _nested_map(parents: dict[str, dict[str, Any]], path: str) -> dict[str, Any]:
    if path not in parents:
        above, _, name = path.rpartition(".")
        _nested_map(parents, above)[name] = parents[path] = {}
    return parents[path]


def _copy(value: Any) -> Any:
    """A deep copy of a variable's value, because sprig's `set` and `merge` change maps in place."""
    if type(value) in (str, bool):
        return value
    return {key: _copy(item) for key, item in value.items()} if type(value) is dict else deepcopy(value)


def nature_of(go_type: str | Function) -> Nature:
    return go_type.nature if isinstance(go_type, Function) else Nature(go_type)


def types_of(environment: Mapping[str, Any]) -> tuple[tuple[str, str | Function], ...]:
    """The type of each top-level name, as a hashable cache key. Compilation depends on nothing else."""
    return tuple(
        [(name, value if type(value) is Function else type_name(value)) for name, value in environment.items()]
    )
