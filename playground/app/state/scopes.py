"""The settings files of an opened folder. As for `check`, each file goes with the nearest one above it."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from playground.disk import folders, project, settings
from playground.disk.settings import Settings
from playground.scenario.repository import Repository
from playground.support import words

_ROOT = folders.absolute("/opened")  # stands for the folder in the settings' paths


@dataclass(frozen=True, eq=False)
class Scope:
    """One settings file, or none, among all the texts of a folder."""

    path: str | None
    settings: Settings
    texts: Mapping[str, str]

    @classmethod
    def read(cls, path: str, texts: Mapping[str, str]) -> "Scope":
        """Raises ScenarioError."""
        return cls(path, settings.read(texts[path], folders.absolute(_ROOT / path).parent), texts)

    @cached_property
    def repository(self) -> Repository:
        """The files that its workflows are read with: its folder, its `libraries` and its `controller`."""
        controller = self._controller
        prefixes = _prefixes(self.settings.folder or _ROOT, *self.settings.libraries)
        texts = {
            path: text
            for path, text in self.texts.items()
            if path.startswith(prefixes)
            and not (self.excludes(path) or (controller and project.has_only_settings(text)))
        }
        return Repository({**texts, controller: self.texts[controller]} if controller else texts)

    def excludes(self, path: str) -> bool:
        return self.settings.excludes(_ROOT / path)

    def missing_paths(self) -> Iterator[str]:
        """A sentence for each path in the settings that is not among the texts."""
        if self.settings.controller_file and not self._controller:
            name = words.code(self.settings.controller_file.name, 60)
            yield f"Its `controller`, {name}, is not among these files, so it is not read."
        for library in self.settings.libraries:
            prefixes = _prefixes(library)
            if not any(path.startswith(prefixes) for path in self.texts):
                name = words.code(library.name, 60)
                yield f"{name}, of its `libraries`, is not among these files, so it is not read."

    @property
    def _controller(self) -> str | None:
        key = _key(self.settings.controller_file) if self.settings.controller_file else None
        return key if key in self.texts else None


def nearest(scopes: Mapping[str, Scope], path: str) -> Scope:
    """The scope of a file. `scopes` are by folder, and have one for the top, whose name is empty."""
    folder = posixpath.dirname(path)
    while folder not in scopes:
        folder = folder.rpartition("/")[0]
    return scopes[folder]


def _prefixes(*places: Path) -> tuple[str, ...]:
    """How the paths of the texts in these folders start. A folder outside the opened one has none."""
    return tuple(f"{key}/".removeprefix("./") for key in map(_key, places) if key)


def _key(path: Path) -> str | None:
    return path.relative_to(_ROOT).as_posix() if path.is_relative_to(_ROOT) else None
