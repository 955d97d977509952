"""Validation of an artifact's path and location. Artifacts are not simulated, but an invalid one stops the run."""

import posixpath
import re

from playground.argo.validation.context import invalid
from playground.model.document import Json, Place

_ENDS_LIKE_PARENT = re.compile(r"/..\Z")  # Argo's pattern, whose dots match any character


def check_path(artifact: Json, path: str, place: Place, *, is_leaf: bool) -> None:
    """A pod's artifact needs a `path` with no directory traversal (`CleanPath`); that of steps or a DAG has none."""
    name, written = artifact.get("name", ""), artifact.get("path", "")
    if not is_leaf:
        if written:
            raise invalid(f"{path}.path only valid in container/script templates", place.at("path"))
        return
    if not written:
        raise invalid(f"error in {path}: Artifact '{name}' did not specify a path", place)
    folder, has_parent_step, _ = written.partition("/../")
    if not has_parent_step:
        folder = written[:-3] if _ENDS_LIKE_PARENT.search(written) else ""
    cleaned = posixpath.normpath(re.sub("^/+", "/", written))
    if folder and not (cleaned.startswith(folder + "/") and len(cleaned) > len(folder) + 1):
        raise invalid(
            f"error in {path}: Artifact '{name}' attempted to use a path containing '..'. "
            "Directory traversal is not permitted",
            place.at("path"),
            "Write it as a plain absolute path.",
        )


def check_location(location: Json, path: str, place: Place) -> None:
    if "git" in location and not location["git"].get("repo"):
        raise invalid(f"{path}.git.repo is required", place.at("git"))
    if "hdfs" in location and (message := _hdfs_error(location["hdfs"], f"{path}.hdfs")):
        raise invalid(message, place.at("hdfs"))


def _hdfs_error(hdfs: Json, path: str) -> str:
    for field in ("addresses", "path"):
        if not hdfs.get(field):
            return f"{path}.{field} is required"
    if not hdfs["path"].startswith("/"):
        return f"{path}.path must be a absolute file path"
    if not hdfs.get("hdfsUser") and hdfs.keys().isdisjoint(("krbCCacheSecret", "krbKeytabSecret")):
        return f"either {path}.hdfsUser, {path}.krbCCacheSecret or {path}.krbKeytabSecret is required"
    common = ("krbServicePrincipalName", "krbConfigConfigMap")
    for secret, needs in (("krbKeytabSecret", (*common, "krbUsername", "krbRealm")), ("krbCCacheSecret", common)):
        if secret in hdfs and not all(field in hdfs for field in needs):
            listed = ", ".join(f"{path}.{field}" for field in needs[:-1])
            return f"{listed} and {path}.{needs[-1]} are required with {path}.{secret}"
    return ""
