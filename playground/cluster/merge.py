"""Kubernetes' strategic merge (`k8s.io/apimachinery/pkg/util/strategicpatch`).

Maps merge key by key, `null` deletes, a list with a merge key merges item by item, and any other list is replaced.
Nothing that is passed in is changed; the result shares whatever the patch left alone.
"""

from collections.abc import Mapping
from typing import Any

from playground.lang.go.fmt import format_value
from playground.model.document import Json
from playground.model.errors import ArgoError

_DIRECTIVE = "$patch"
_ORDER = "$setElementOrder/"
_REMOVE = "$deleteFromPrimitiveList/"

_COMMON_KEYS = {
    "env": "name",
    "hostAliases": "ip",
    "imagePullSecrets": "name",
    "initContainers": "name",
    "ports": "containerPort",
    "volumeDevices": "devicePath",
    "volumeMounts": "mountPath",
    "volumes": "name",
}
_POD_KEYS = {
    **_COMMON_KEYS,
    **dict.fromkeys(("containers", "ephemeralContainers", "resourceClaims", "schedulingGates"), "name"),
    "topologySpreadConstraints": "topologyKey",
}
_ARGO_KEYS = {
    **_COMMON_KEYS,
    **dict.fromkeys(("artifacts", "parameters", "sidecars", "tasks", "templates"), "name"),
    "tolerations": "key",
}
# Under these fields the same names are plain lists.
_WITHOUT_MERGE_KEYS = ("containerSet",)


def strategic_merge(base: Json, patch: Json) -> Json:
    """Lay one of Argo's workflows, specs or templates over another. Raises ArgoError in Go's words."""
    return _merge_maps(base, patch, _ARGO_KEYS)


def patch_pod_spec(spec: Json, patch: Json) -> Json:
    """The same for a pod spec, where `containers` merge by name and `tolerations` are replaced."""
    return _merge_maps(spec, patch, _POD_KEYS)


def _merge_maps(base: Json, patch: Json, keys: Mapping[str, str]) -> Json:
    if _DIRECTIVE in patch:
        if patch[_DIRECTIVE] == "replace":
            return {name: value for name, value in patch.items() if name != _DIRECTIVE}
        if patch[_DIRECTIVE] == "delete":
            return {}
        raise _unknown_directive(patch)

    merged = _retained(base, patch) if "$retainKeys" in patch else dict(base)
    for name, value in patch.items():
        old = merged.get(name)
        if name.startswith(_REMOVE):
            if isinstance(items := merged.get(name.removeprefix(_REMOVE)), list) and isinstance(value, list):
                merged[name.removeprefix(_REMOVE)] = [item for item in items if item not in value]
        elif name == "$retainKeys" or name.startswith(_ORDER):
            continue
        elif isinstance(old, dict) and isinstance(value, dict):
            merged[name] = _merge_maps(old, value, {} if name in _WITHOUT_MERGE_KEYS else keys)
        elif isinstance(old, list) and isinstance(value, list):
            merged[name] = (
                _merge_lists(old, value, keys[name], keys, patch.get(_ORDER + name)) if name in keys else value
            )
        elif _is_kept(value):
            merged[name] = _plain(value)
        else:
            merged.pop(name, None)
    return merged


def _retained(base: Json, patch: Json) -> Json:
    names = patch["$retainKeys"]
    written = [name for name, value in patch.items() if value is not None and not name.startswith("$")]
    if not isinstance(names, list) or any(name not in names for name in written):
        raise ArgoError("invalid patch format of retainKeys")
    return {name: value for name, value in base.items() if name in names}


def _is_kept(value: Any) -> bool:
    return value is not None and not (isinstance(value, dict) and _DIRECTIVE in value)


def _plain(value: Any) -> Any:
    """A value with nothing under it to merge with: its nulls go, and so does any map that holds a directive."""
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items() if _is_kept(item)}
    if isinstance(value, list):
        return [_plain(item) for item in value if item is None or _is_kept(item)]
    return value


def _merge_lists(base: list[Any], patch: list[Any], key: str, keys: Mapping[str, str], order: Any) -> list[Any]:
    if not all(isinstance(item, dict) for item in (*base, *patch)):
        raise ArgoError(f"list element types are not identical: {format_value([base, patch])}")
    changes = [item for item in patch if _DIRECTIVE not in item]
    deleted, is_replaced = set(), False
    for item in patch:
        if _DIRECTIVE not in item:
            continue
        if item[_DIRECTIVE] == "delete":
            deleted.add(_identity(item, key))
        elif item[_DIRECTIVE] == "replace":
            is_replaced = True
        elif item[_DIRECTIVE] == "merge":
            raise ArgoError("merging lists cannot yet be specified in the patch")
        else:
            raise _unknown_directive(item)
    if is_replaced:
        base, changes, deleted = changes, [], set()

    merged = [item for item in base if _identity(item, key) not in deleted]
    old_places = _places(merged, key)
    places = dict(old_places)
    for change in changes:
        place = places.setdefault(_identity(change, key), len(merged))
        if place == len(merged):
            merged.append(change)
        else:
            merged[place] = _merge_maps(merged[place], change, keys)
    return _in_order(merged, key, _places(order if isinstance(order, list) else changes, key), old_places)


def _in_order(items: list[Json], key: str, wanted: Mapping[Any, int], old: Mapping[Any, int]) -> list[Json]:
    """The patch's items come in its order. Each other item goes before the first of them that it used to precede.

    So a new item comes first, which is why a container that a patch adds has the index 0.
    """
    named = sorted((item for item in items if item[key] in wanted), key=lambda item: wanted[item[key]])
    others = sorted((item for item in items if item[key] not in wanted), key=lambda item: old.get(item[key], -1))
    others.reverse()
    ordered = []
    for item in named:
        while others and 0 <= old.get(others[-1][key], -1) < old.get(item[key], -1):
            ordered.append(others.pop())
        ordered.append(item)
    return ordered + others[::-1]


def _places(items: list[Any], key: str) -> dict[Any, int]:
    """Where each identity first stands."""
    return {_identity(item, key): place for place, item in reversed(list(enumerate(items)))}


def _identity(item: Any, key: str) -> Any:
    if not isinstance(item, dict) or key not in item or isinstance(item[key], (dict, list)):
        raise ArgoError(
            f"map: {format_value(item)} does not contain declared merge key: {key}",
            cause=f"A list item has no `{key}`, which is what Kubernetes matches the items by.",
        )
    return item[key]


def _unknown_directive(patch: Json) -> ArgoError:
    return ArgoError(
        f"unknown patch type: {format_value(patch[_DIRECTIVE])} in map: {format_value(patch)}",
        cause=f"`$patch` can be `replace` or `delete`, not `{format_value(patch[_DIRECTIVE])}`.",
    )
