"""Listing, reading and writing the manifests in a folder, within limits."""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from playground.model.errors import ScenarioError
from playground.scenario import reader
from playground.scenario.repository.passed_over import is_meant_for_argo
from playground.support.yaml.tree import MAX_CHARACTERS

SUFFIXES = (".yaml", ".yml", ".json")
MAX_ENTRIES = 200_000  # files and folders of any kind
MAX_FILES = 20_000  # with one of the suffixes
MAX_TOTAL_CHARACTERS = 200_000_000


class BadInput(Exception):
    """Input that cannot be read, with its file and line. It ends a command with status 2."""

    def __init__(self, message: str, name: str = "", line: int | None = None) -> None:
        super().__init__(f"{name}{f':{line}' if line else ''}: {message}" if name else message)
        self.message = message
        self.name = name
        self.line = line


@dataclass
class Listing:
    """What a folder holds, at any depth and in a fixed order."""

    files: list[Path] = field(default_factory=list)
    links: list[Path] = field(default_factory=list)  # symbolic links that lead outside, or nowhere
    excluded: list[Path] = field(default_factory=list)  # files, and folders that were not entered


@dataclass
class Contents:
    """The texts of some files. A file that is not text and does not look like Argo's has an empty one."""

    texts: dict[Path, str] = field(default_factory=dict)
    errors: dict[Path, str] = field(default_factory=dict)


def list_folder(
    folder: Path, boundary: Path | None = None, is_excluded: Callable[[Path, bool], bool] = lambda *_: False
) -> Listing:
    """The YAML and JSON files under a folder, but for hidden folders and `node_modules`. Raises BadInput past a limit.

    No link to a folder is entered. A link to a file counts if it leads inside `boundary`, by default the folder, to a
    file that is not listed anyway. `is_excluded` gets a path and whether it is a folder.
    """
    listing, entries = Listing(), 0
    inside, links = (boundary or folder).resolve(), []
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        entries += len(folders) + len(names)
        if entries > MAX_ENTRIES or len(listing.files) > MAX_FILES:
            break
        visible = [Path(parent, name) for name in sorted(folders) if name[0] != "." and name != "node_modules"]
        paths = [Path(parent, name) for name in sorted(names) if name.lower().endswith(SUFFIXES)]
        excluded = {path for path in visible if is_excluded(path, True)}
        excluded |= {path for path in paths if is_excluded(path, False)}
        listing.excluded += sorted(excluded)
        folders[:] = [path.name for path in visible if path not in excluded]
        links += [path for path in (*paths, *visible) if path not in excluded and path.is_symlink()]
        listing.files += [path for path in paths if path not in excluded and path.is_file() and not path.is_symlink()]
    if entries > MAX_ENTRIES or len(listing.files) > MAX_FILES:
        raise BadInput(
            f"This folder is past the playground's limits of {MAX_FILES:,} YAML and JSON files and {MAX_ENTRIES:,} "
            "entries. Give a smaller one, or `exclude` parts of it in .retry-playground.yaml.",
            str(folder),
        )
    _add_links(listing, links, folder.resolve(), inside)
    return listing


def _add_links(listing: Listing, links: list[Path], folder: Path, boundary: Path) -> None:
    listed = {os.path.realpath(path) for path in listing.files} if links else set()
    for link in links:
        target = Path(os.path.realpath(link))
        if str(target) in listed or (target.is_dir() and target.is_relative_to(folder)):
            continue
        if target.is_file() and target.is_relative_to(boundary):
            listed.add(str(target))
            listing.files.append(link)
        else:
            listing.links.append(link)


def _refuse(error: OSError) -> None:
    raise BadInput(f"{error.strerror}.", str(error.filename))


def read_all(paths: Iterable[Path]) -> Contents:
    """Read files. Raises BadInput if together they pass the limit."""
    contents, total = Contents(), 0
    for path in paths:
        try:
            contents.texts[path] = text = read_text(path)
            total += len(text)
        except BadInput as error:
            if _is_another_tools(path):
                contents.texts[path] = ""
            else:
                contents.errors[path] = error.message
        if total > MAX_TOTAL_CHARACTERS:
            raise BadInput(f"These files hold more than the playground's limit of {MAX_TOTAL_CHARACTERS:,} characters.")
    return contents


def _is_another_tools(path: Path) -> bool:
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            text = file.read(MAX_CHARACTERS)
    except OSError:
        return False
    return not (is_meant_for_argo(text) or "\nscenario:" in f"\n{text}")


def read_text(path: Path) -> str:
    """The text of one file. Raises BadInput."""
    try:
        with path.open("rb") as stream:
            return read_stream(stream, str(path))
    except OSError as error:
        raise BadInput(f"{error.strerror}.", str(path)) from None


def read_stream(stream: BinaryIO, name: str) -> str:
    """Raises BadInput."""
    data = stream.read(MAX_CHARACTERS + 1)
    if len(data) > MAX_CHARACTERS:
        raise BadInput(f"This is larger than the playground's limit of {MAX_CHARACTERS:,} bytes.", name)
    try:
        return reader.decode(data)
    except ScenarioError as error:
        raise BadInput(error.message, name) from None


def replace_text(path: Path, old: str, new: str) -> None:
    """Rewrite a file in its encoding, with its byte order mark. Raises BadInput if it no longer has `old`."""
    data = path.read_bytes()
    detected = json.detect_encoding(data)
    for codec in ("utf-8",) if detected.startswith("utf-8") else (f"{detected[:6]}-le", f"{detected[:6]}-be"):
        mark = "\ufeff".encode(codec)
        if data in (body := old.encode(codec), mark + body):
            path.write_bytes(data.removesuffix(body) + new.encode(codec))
            return
    raise BadInput("This file changed while it was being checked, so it was not rewritten.", str(path))


def absolute(path: str | Path) -> Path:
    """An absolute path without `..`. Symbolic links stay as they are."""
    return Path(os.path.abspath(path))
