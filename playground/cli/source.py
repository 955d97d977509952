"""A command's input: a file, a link or standard input."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from playground.disk import folders
from playground.disk import settings as settings_file
from playground.disk.folders import BadInput
from playground.disk.project import Project, open_project
from playground.model.errors import ScenarioError
from playground.model.location import Location
from playground.model.scenario import Scenario
from playground.scenario import reader
from playground.scenario.file import format as file
from playground.scenario.file import links
from playground.support.yaml import tree as yaml_text


@dataclass(frozen=True, eq=False, repr=False)
class SourceText:
    """The text of one input, and the mapping from its manifest's lines to its own."""

    name: str  # for messages
    text: str
    folder: Path | None = None  # None if it is no file

    def scenario(self) -> Scenario:
        """Read the scenario, without decoding its manifest. Raises BadInput."""
        try:
            return reader.read(self.text)
        except ScenarioError as error:
            raise BadInput(error.message, self.name, error.line) from None

    def followed(self, scenario: Scenario, project: Project) -> Scenario:
        """The scenario with the file that its `from` names, if it has one. Raises BadInput."""
        if scenario.source is None:
            return scenario
        if links.is_link(self.text):
            raise BadInput("A link cannot name a file with `from`.", self.name)
        try:
            found = project.following(scenario, self.folder or Path.cwd(), has_release=bool(self.line_of("argo")))
            if file.find(found.manifest):
                raise ScenarioError("The file of `from` is a scenario. Name the manifest itself.")
        except ScenarioError as error:
            raise BadInput(error.message, self.name, self.line_of("from")) from None
        return found

    @property
    def is_scenario(self) -> bool:
        """Whether it is a scenario file or a link, and not a bare manifest."""
        return self._tree is not None or links.is_link(self.text)

    def locate(self, location: Location, scenario: Scenario | None = None) -> Location:
        """A location in the scenario's texts as one in this input, or in a file that was read with it."""
        key = location.file
        if key is None and self.line_of("from"):
            return location._replace(file=scenario.path if scenario else self._field("from").text)
        if key is not None and not self.line_of("files", key):
            return location
        if self._tree is None:
            return location._replace(file=self.name)
        # Text in quotes has only the line on which it starts.
        offset = self._offset if key is None else file.manifest_line_offset(self.text, key)
        start = self.line_of("manifest") if key is None else self.line_of("files", key)
        return Location(location.line + offset if offset else start or 1, file=self.name)

    def bad_input(self, error: ScenarioError, scenario: Scenario | None = None) -> BadInput:
        """An error in the scenario's texts, at its place in this input."""
        at = error.location and self.locate(error.location, scenario)
        return BadInput(error.message, (at and at.file) or self.name, at and at.line)

    def where(self, location: Location | None) -> str | None:
        """`line 7`, or `lib.yaml:7` for another file."""
        if location is None:
            return None
        found = self.locate(location)
        return f"line {found.line}" if found.file == self.name else f"{found.file}:{found.line}"

    def line_of(self, *keys: str) -> int | None:
        """The line of a scenario file's field."""
        return self._field(*keys).line or None

    def _field(self, *keys: str) -> yaml_text.YamlNode:
        return (self._tree or yaml_text.YamlNode(None)).at(*keys)

    @cached_property
    def _tree(self) -> yaml_text.YamlNode | None:
        return file.find(self.text)

    @cached_property
    def _offset(self) -> int:
        return file.manifest_line_offset(self.text)


def read(argument: str) -> SourceText:
    """Read a SOURCE argument. Raises BadInput."""
    if links.is_link(argument) and not os.path.exists(argument):
        return SourceText("link", argument)
    if argument == "-":
        if sys.stdin is None:
            raise BadInput("Standard input is closed.")
        return SourceText("stdin", folders.read_stream(sys.stdin.buffer, "stdin"))
    if os.path.isdir(argument):
        raise BadInput("This is a folder. Give one file, or use `check` for all the files in it.", argument)
    return SourceText(argument, folders.read_text(Path(argument)), folders.absolute(argument).parent)


def load(argument: str, libraries: Sequence[str] = (), **fields: Any) -> tuple[SourceText, Scenario]:
    """A SOURCE and its scenario, with what that needs from disk. `fields` replace its own. Raises BadInput.

    A plain manifest gets the settings of its repository. If it needs other files, it gets stand-ins too.
    """
    source = read(argument)
    scenario = replace(source.scenario(), **fields)
    if source.is_scenario and scenario.source is None and not libraries:
        return source, scenario
    folder = source.folder or Path.cwd()
    settings = settings_file.load(settings_file.find(folder))
    settings = replace(settings, libraries=(*settings.libraries, *map(folders.absolute, libraries)))
    path = folder / os.path.basename(source.name)
    project = open_project({path: source.text}, settings, folder, refers_out=scenario.source is not None)
    if scenario.source is not None:
        scenario = source.followed(scenario, project)
    else:
        has_release = source.is_scenario or bool(scenario.failures)  # a finished run tells its release
        found = project.configured(replace(scenario, path=project.key(path)), has_release)
        is_alone = found.files == scenario.files
        scenario = replace(found, path=scenario.path) if is_alone else replace(found, stand_ins=True)
    return source, scenario
