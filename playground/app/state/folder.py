"""A folder that is open on the page: its texts, its settings, and what in it can run.

All of it is in memory. The paths in settings and scenarios are looked up among the texts, never on a disk.
"""

import posixpath
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from playground.disk import folders, project, settings
from playground.disk.settings import Settings
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.scenario.file import format as scenario_file
from playground.scenario.files import with_source
from playground.scenario.objects import LIBRARY_KINDS
from playground.scenario.reader import read
from playground.scenario.repository import PassReason, Repository, Target
from playground.support import words

# The limits on what a visitor sends. static/js/opening.js has them from the page, and refuses before it reads.
MAX_FILES = 5_000
MAX_TOTAL_BYTES = 16_000_000
MAX_FILE_BYTES = 2_000_000

_ROOT = folders.absolute("/opened")  # stands for the folder in the settings' paths


class Problem(NamedTuple):
    """A file that could not be used, or not in full."""

    path: str
    message: str
    line: int | None = None


class Group(StrEnum):
    """The headings in the list of what can run, in order."""

    WORKFLOWS = "Workflows"
    SCENARIOS = "Scenario files"
    EMBEDDED = "In Sensors and other objects"
    LIBRARIES = "Libraries that others call"
    TEMPLATES = "Single templates"


class Choice(NamedTuple):
    """An entry in the list of what can run."""

    path: str
    title: str
    group: Group
    target: Target | None = None  # None for a scenario file


@dataclass(frozen=True, eq=False)
class Folder:
    """One state of some files. Make it with `read_folder`."""

    name: str
    texts: Mapping[str, str]  # by path, with `/` between folders
    skipped: Mapping[str, str]  # why each of the other files has no text
    repository: Repository
    settings: Scenario  # the release, cluster and parameters of the settings file
    settings_path: str | None  # if one was applied
    problems: tuple[Problem, ...]
    is_served: bool = False  # it is the one given to `serve`, which follows the disk
    identity: object = field(default_factory=object)  # shared by the later states of the same folder

    @cached_property
    def choices(self) -> list[Choice]:
        """By group, and then by path."""
        repository = self.repository
        in_file = Counter(target.path for target in repository.targets)
        found = [_choice(one, repository.called_libraries, in_file[one.path] == 1) for one in repository.targets]
        found += (Choice(path, posixpath.basename(path), Group.SCENARIOS) for path in repository.scenario_files)
        return [one for group in Group for one in found if one.group is group]

    @cached_property
    def unrendered_count(self) -> int:
        return sum(one.reason is PassReason.UNRENDERED for one in self.repository.passed_over)

    def search(self, query: str) -> list[Choice]:
        """The choices that have each word of `query` in their title, path or kind. An exact name comes first."""
        wanted = query.lower().split()

        def matches(one: Choice) -> bool:
            names = (one.target.name, one.target.container or one.target.kind) if one.target else ()
            text = " ".join((one.title, one.path, *names)).lower()
            return all(word in text for word in wanted)

        def is_named(one: Choice) -> bool:
            return one.group is not Group.TEMPLATES and wanted in ([one.title.lower()], [_stem(one.path).lower()])

        return sorted(filter(matches, self.choices), key=lambda one: not is_named(one))

    def self_contained(self, choice: Choice) -> Scenario | None:
        """A scenario file's own scenario, unless its `from` names one of the texts. Raises ScenarioError."""
        scenario = None if choice.target else read(self.texts[choice.path])
        return scenario if scenario and _source(choice, scenario) not in self.texts else None

    def scenario(self, choice: Choice, base: Scenario) -> Scenario:
        """The scenario of any other choice, with the files that it needs. A workflow gets the settings of `base`."""
        if choice.target:
            return self.repository.scenario(choice.target, base)
        scenario = read(self.texts[choice.path])
        path = _source(choice, scenario)
        tree = scenario_file.find(self.texts[choice.path])
        has_release = bool(tree and "argo" in tree.fields)
        scenario = project.with_settings(with_source(scenario, self.texts[path], path), self.settings, has_release)
        return self.repository.with_files(scenario)


def check_limits(texts: Mapping[str, str]) -> None:
    if len(texts) > MAX_FILES or sum(map(len, texts.values())) > MAX_TOTAL_BYTES:
        raise ScenarioError(f"This page takes at most {MAX_FILES:,} files, with {MAX_TOTAL_BYTES:,} bytes in all.")


def read_folder(name: str, texts: Mapping[str, str], skipped: Mapping[str, str]) -> Folder:
    """Parse the texts, under the topmost settings file among them. A mistake in a file becomes a Problem."""
    problems = [Problem(path, message) for path, message in skipped.items()]
    candidates = (path for path in texts if posixpath.basename(path) == settings.FILE_NAME)
    path, given = min(candidates, key=lambda path: (path.count("/"), path), default=None), Settings()
    if path:
        try:
            given = settings.read(texts[path], folders.absolute(_ROOT / path).parent)
            problems += (Problem(path, message) for message in _missing_paths(given, texts))
        except ScenarioError as error:
            problems.append(Problem(path, f"{error.message} These settings are not applied.", error.line))
            path = None
    repository = Repository(_to_use(texts, given))
    problems += (Problem(one.path, one.error.message, one.error.line) for one in repository.unreadable)
    return Folder(name, texts, skipped, repository, given.scenario, path, tuple(problems))


def next_state(folder: Folder, texts: Mapping[str, str], skipped: Mapping[str, str]) -> Folder:
    """The same folder with other contents."""
    return replace(read_folder(folder.name, texts, skipped), is_served=folder.is_served, identity=folder.identity)


def _to_use(texts: Mapping[str, str], given: Settings) -> dict[str, str]:
    """The texts without those that the settings exclude, or replace by naming the controller's ConfigMap."""
    controller = _key(given.controller_file) if given.controller_file else None
    return {
        path: text
        for path, text in texts.items()
        if path == controller
        or not (given.excludes(_ROOT / path) or (controller in texts and project.has_only_settings(text)))
    }


def _missing_paths(given: Settings, texts: Mapping[str, str]) -> Iterator[str]:
    if given.controller_file and _key(given.controller_file) not in texts:
        name = words.code(given.controller_file.name, 60)
        yield f"Its `controller`, {name}, is not among these files, so it is not read."
    for library in given.libraries:
        if not any((_ROOT / path).is_relative_to(library) for path in texts):
            yield f"{words.code(library.name, 60)}, of its `libraries`, is not among these files, so it is not read."


def _key(path: Path) -> str | None:
    return path.relative_to(_ROOT).as_posix() if path.is_relative_to(_ROOT) else None


def _source(choice: Choice, scenario: Scenario) -> str:
    """The path that a scenario file's `from` names, or an empty one."""
    folder = posixpath.dirname(choice.path)
    return posixpath.normpath(posixpath.join(folder, scenario.source)) if scenario.source else ""


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _choice(target: Target, called: Container[str], is_alone: bool) -> Choice:
    if target.template:
        return Choice(target.path, f"{target.name} › {target.template}", Group.TEMPLATES, target)
    if target.container:  # its own name is often left to the event
        title = _stem(target.path) if is_alone else f"{_stem(target.path)} › {target.name}"
        return Choice(target.path, title, Group.EMBEDDED, target)
    is_library = target.kind in LIBRARY_KINDS and target.name in called
    return Choice(target.path, target.name, Group.LIBRARIES if is_library else Group.WORKFLOWS, target)
