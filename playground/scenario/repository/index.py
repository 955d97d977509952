"""Finding the nearest definition of a name among many files."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from playground.scenario.objects import CONTROLLER_SETTINGS, DEFAULTS, LIBRARY_KINDS, KubeObject, ObjectKey
from playground.scenario.parsing import ParsedFile
from playground.scenario.repository.passed_over import looks_like_patch

NAMESPACE_POLICIES = ("LimitRange", "ResourceQuota")

# The folders inside one of these are alternatives to each other, so a file in one is not near a file in another.
_VARIANT_FOLDERS = frozenset(("overlays", "overlay", "envs", "environments", "clusters"))
_ANY = "*"

_Scope = tuple[str, ...]  # the parts of the path of a file or folder


class Definition(NamedTuple):
    """An object, with the file that it is in."""

    path: str
    file: ParsedFile
    object: KubeObject


class Match(NamedTuple):
    nearest: Definition
    runner_up: Definition | None  # the next nearest with the same name, in another file


class NameIndex:
    """The objects of many files, by kind and name.

    The nearest is the one in the same file, or else under the closest enclosing folder. There the one in the same
    namespace wins, then one outside any overlay, then the one with the shortest path. Each folder keeps a ranking,
    so a look-up takes time in proportion to the depth of the path, however often a name is repeated.
    """

    def __init__(self, files: Mapping[str, ParsedFile]) -> None:
        self._ranked: dict[tuple[_Scope, ObjectKey, str], list[Definition]] = {}
        for path in sorted(files, key=_rank):
            for one in files[path].objects:
                if key := _key(one):
                    for scope in _scopes(path):
                        for namespace in (one.namespace, _ANY):
                            entries = self._ranked.setdefault((scope, key, namespace), [])
                            entries.append(Definition(path, files[path], one))

    def find(self, key: ObjectKey, user: Definition) -> Match | None:
        """The definition of `key` that is nearest to `user`. The controller's settings have an empty name."""
        candidates = self._nearest_first(key, user.path, (user.object.namespace, "", _ANY))
        if (nearest := next(candidates, None)) is None:
            return None
        return Match(nearest, next((other for other in candidates if other.path != nearest.path), None))

    def policies(self, kind: str, user: Definition) -> list[Definition]:
        """The LimitRanges or ResourceQuotas that apply to `user`: those of its namespace in the nearest folder."""
        namespaces = (user.object.namespace, "") if user.object.namespace else ("argo", "", _ANY)
        if (nearest := next(self._nearest_first(ObjectKey(kind, ""), user.path, namespaces), None)) is None:
            return []
        folder = _parts(nearest.path)[:-1]
        beside = self._ranked[folder, ObjectKey(kind, ""), nearest.object.namespace]
        by_name: dict[str, Definition] = {nearest.object.name: nearest}
        for other in beside:
            if _parts(other.path)[:-1] == folder:
                by_name.setdefault(other.object.name, other)
        return list(by_name.values())

    def _nearest_first(self, key: ObjectKey, path: str, namespaces: tuple[str, ...]) -> Iterator[Definition]:
        for scope in _scopes(path):
            if not (scope and scope[-1] in _VARIANT_FOLDERS):
                for namespace in namespaces:
                    ranked = self._ranked.get((scope, key, namespace), [])
                    yield from ranked[:2]


def _key(one: KubeObject) -> ObjectKey | None:
    """What an object is looked up by, or None if nothing refers to it."""
    if one.kind in (DEFAULTS, CONTROLLER_SETTINGS, *NAMESPACE_POLICIES):
        return ObjectKey(one.kind, "")
    return one.key if one.kind == "ConfigMap" or (one.kind in LIBRARY_KINDS and not looks_like_patch(one)) else None


def _parts(path: str) -> _Scope:
    return tuple(part for part in path.replace("\\", "/").split("/") if part not in ("", "."))


def _scopes(path: str) -> Iterator[_Scope]:
    """The file itself, then each folder around it."""
    parts = _parts(path) or ("",)
    return (parts[:end] for end in range(len(parts), -1, -1))


def _rank(path: str) -> tuple[bool, int, str]:
    parts = _parts(path)
    return not _VARIANT_FOLDERS.isdisjoint(parts), len(parts), path
