"""A project: some files on disk, with the settings and the other files that they are read with."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePath

from playground.disk import folders
from playground.disk.folders import BadInput
from playground.disk.settings import Settings
from playground.model.errors import ScenarioError
from playground.model.scenario import ControllerSettings, Scenario
from playground.scenario import files as scenario_files
from playground.scenario.objects import CONTROLLER_SETTINGS, DEFAULTS
from playground.scenario.parsing import parse_file
from playground.scenario.repository import Repository
from playground.support import words

_LIBRARY = re.compile(r"""kind["']?: *+["']?(?:Cluster)?WorkflowTemplate\b""")
_WORKFLOW = re.compile(r"""kind["']?: *+["']?\w*Workflow""")


@dataclass(frozen=True, eq=False)
class Project:
    """`texts` has every file by its key, which is its path from `root` with `/` between folders."""

    root: Path
    settings: Settings
    texts: Mapping[str, str]

    @cached_property
    def repository(self) -> Repository:
        return Repository(self.texts)

    def key(self, path: Path) -> str:
        return PurePath(os.path.relpath(path, self.root)).as_posix()

    def path(self, key: str) -> Path:
        return folders.absolute(self.root / key)

    def configured(self, scenario: Scenario, has_release: bool) -> Scenario:
        """The scenario with the repository's settings wherever it has none of its own, and with the files it needs."""
        return self.repository.with_files(with_settings(scenario, self.settings.scenario, has_release))

    def following(self, scenario: Scenario, folder: Path, has_release: bool) -> Scenario:
        """A scenario from a file in `folder`, with the manifest that its `from` names. Raises ScenarioError."""
        path = source_path(scenario.source or "", folder, self.settings)
        try:
            text = self.texts.get(self.key(path)) or folders.read_text(path)
        except BadInput as error:
            raise ScenarioError(f"The file of `from` cannot be read. {error.message}") from None
        return self.configured(scenario_files.with_source(scenario, text, self.key(path)), has_release)


def with_settings(scenario: Scenario, base: Scenario, has_release: bool) -> Scenario:
    """The scenario with the release, parameters and cluster of `base` wherever it has none of its own."""
    return replace(
        scenario,
        argo=scenario.argo if has_release else base.argo,
        parameters={**base.parameters, **scenario.parameters},
        controller=base.controller if scenario.controller == ControllerSettings() else scenario.controller,
        node_memory=scenario.node_memory or base.node_memory,
        node_count=scenario.node_count or base.node_count,
    )


def open_project(given: Mapping[Path, str], settings: Settings, near: Path, refers_out: bool = False) -> Project:
    """The project of some files that were read already, all of them in or below the folder `near`. Raises BadInput.

    A settings file brings in its whole folder. Without one, only libraries are taken from around the files, so that
    an unrelated ConfigMap does not change their runs. `refers_out` looks for those even if no file seems to need any.
    """
    root = settings.folder or _git_root(near) or _working_folder(near)
    paths = [path for folder in (settings.folder, *settings.libraries) if folder for path in _list(folder, settings)]
    texts = folders.read_all(path for path in dict.fromkeys(paths) if path not in given).texts
    if settings.folder is None and (refers_out or any("emplateRef" in text for text in given.values())):
        texts = {**dict(_libraries_in(root, skipped={*given, *texts})), **texts}
    if controller := settings.controller_file:
        texts = {path: text for path, text in {**texts, **given}.items() if not has_only_settings(text)}
        texts[controller] = _controller_text(controller)
        given = {path: texts.get(path, "") for path in given}
    project = Project(root, settings, {})
    return replace(project, texts={project.key(path): text for path, text in {**texts, **given}.items()})


def source_path(source: str, folder: Path, settings: Settings) -> Path:
    """The file that a scenario's `from` names. Raises ScenarioError unless it is a manifest in the same repository."""
    name, path = words.code(source, 100), folders.absolute(folder / source)
    if PurePath(source).is_absolute() or "\0" in source or not source.lower().endswith(folders.SUFFIXES):
        raise ScenarioError(f"`from` takes the path of a YAML or JSON file, counted from the scenario, not {name}.")
    if root := _git_root(folder) or settings.folder:
        target = Path(os.path.realpath(path))
        if not any(target.is_relative_to(os.path.realpath(one)) for one in (root, *settings.libraries)):
            raise ScenarioError(f"`from` leads outside the repository and its `libraries`: {name}.")
    if not path.is_file():
        raise ScenarioError(f"There is no file {name}, counted from the scenario's folder.")
    return path


def _list(folder: Path, settings: Settings) -> list[Path]:
    if not folder.is_dir():
        return [folder]
    if folder == settings.folder:
        return folders.list_folder(folder, is_excluded=settings.excludes).files
    return folders.list_folder(folder).files


def _git_root(folder: Path) -> Path | None:
    return next((one for one in (folder, *folder.parents) if (one / ".git").exists()), None)


def _working_folder(near: Path) -> Path:
    """The current folder if the files are in it, and it is not one that holds all kinds of projects."""
    current = Path.cwd()
    return current if near.is_relative_to(current) and not _is_too_wide(current) else near


def _is_too_wide(folder: Path) -> bool:
    return len(folder.parts) <= 2 or Path.home().is_relative_to(folder)


def _libraries_in(root: Path, skipped: set[Path]) -> Iterator[tuple[Path, str]]:
    """The files that define a library. A folder that cannot be listed gives none, which are then missed."""
    is_shallow = _is_too_wide(root) and not (root / ".git").exists()
    try:
        listing = folders.list_folder(root, is_excluded=lambda _, is_folder: is_folder and is_shallow)
        texts = folders.read_all(path for path in listing.files if path not in skipped).texts
    except BadInput:
        return
    for path, text in texts.items():
        if _LIBRARY.search(text) or path.stem == "kustomization":
            yield path, text


def has_only_settings(text: str) -> bool:
    return "workflowDefaults" in text and not _WORKFLOW.search(text)


def _controller_text(path: Path) -> str:
    text = folders.read_text(path)
    try:
        objects = parse_file(text).objects
    except ScenarioError as error:
        raise BadInput(error.message, str(path), error.line) from None
    if not any(one.kind in (DEFAULTS, CONTROLLER_SETTINGS, "ConfigMap") for one in objects):
        raise BadInput("The settings name this as `controller`, but it has no ConfigMap of the controller.", str(path))
    return text
