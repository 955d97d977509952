"""A folder that is open on the page: its texts, its settings, and what in it can run.

All of it is in memory. The paths in settings and scenarios are looked up among the texts, never on a disk.
"""

import posixpath
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from playground.app.state.scopes import Scope, nearest
from playground.disk import project, settings
from playground.disk.settings import Settings
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.scenario.file import format as scenario_file
from playground.scenario.files import with_source
from playground.scenario.objects import LIBRARY_KINDS
from playground.scenario.reader import read
from playground.scenario.repository import PassReason, Repository, Target

# The limits on what a visitor sends. static/js/opening.js has them from the page, and refuses before it reads.
MAX_FILES = 5_000
MAX_TOTAL_BYTES = 16_000_000
MAX_FILE_BYTES = 2_000_000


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
    repository: Repository  # for the list of what can run; a run is read with that of its scope
    scopes: Mapping[str, Scope]  # by the folder that holds the settings file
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

    @property
    def settings_paths(self) -> list[str]:
        return [scope.path for scope in self.scopes.values() if scope.path]

    def scope(self, path: str) -> Scope:
        return nearest(self.scopes, path)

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
        scope = self.scope(choice.path)
        if choice.target:
            return scope.repository.scenario(choice.target, base)
        scenario = read(self.texts[choice.path])
        path = _source(choice, scenario)
        tree = scenario_file.find(self.texts[choice.path])
        has_release = bool(tree and "argo" in tree.fields)
        scenario = with_source(scenario, self.texts[path], path)
        return scope.repository.with_files(project.with_settings(scenario, scope.settings.scenario, has_release))


def check_limits(texts: Mapping[str, str]) -> None:
    if len(texts) > MAX_FILES or sum(map(len, texts.values())) > MAX_TOTAL_BYTES:
        raise ScenarioError(f"This page takes at most {MAX_FILES:,} files, with {MAX_TOTAL_BYTES:,} bytes in all.")


def read_folder(name: str, texts: Mapping[str, str], skipped: Mapping[str, str]) -> Folder:
    """Parse the texts. A mistake in a file becomes a Problem."""
    problems = [Problem(path, message) for path, message in skipped.items()]
    scopes = {"": Scope(None, Settings(), texts)}
    for path in sorted(path for path in texts if posixpath.basename(path) == settings.FILE_NAME):
        try:
            scopes[posixpath.dirname(path)] = scope = Scope.read(path, texts)
            problems += (Problem(path, message) for message in scope.missing_paths())
        except ScenarioError as error:
            problems.append(Problem(path, f"{error.message} These settings are not applied.", error.line))
    repository = scopes[""].repository
    if len(scopes) > 1:
        repository = Repository({key: text for key, text in texts.items() if not nearest(scopes, key).excludes(key)})
    problems += (Problem(one.path, one.error.message, one.error.line) for one in repository.unreadable)
    return Folder(name, texts, skipped, repository, scopes, tuple(problems))


def next_state(folder: Folder, texts: Mapping[str, str], skipped: Mapping[str, str]) -> Folder:
    """The same folder with other contents."""
    return replace(read_folder(folder.name, texts, skipped), is_served=folder.is_served, identity=folder.identity)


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
