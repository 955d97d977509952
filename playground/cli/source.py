"""A command's input: a file, a link or standard input."""

import os
import sys
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO

from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.scenario import reader
from playground.scenario.file import format as file
from playground.scenario.file import links
from playground.support.yaml import tree as yaml_text


class BadInput(Exception):
    """Input that cannot be read, with its file and line. It ends a command with status 2."""

    def __init__(self, message: str, name: str = "", line: int | None = None) -> None:
        super().__init__(f"{name}{f':{line}' if line else ''}: {message}" if name else message)
        self.message = message
        self.name = name
        self.line = line


@dataclass(frozen=True, eq=False, repr=False)
class SourceText:
    """The text of one input, and the mapping from its manifest's lines to its own."""

    name: str  # for messages
    text: str

    def scenario(self) -> Scenario:
        """Read the scenario, without decoding its manifest. Raises BadInput."""
        try:
            return reader.read(self.text)
        except ScenarioError as error:
            raise BadInput(error.message, self.name, error.line) from None

    @property
    def is_scenario(self) -> bool:
        """Whether it is a scenario file or a link, and not a bare manifest."""
        return self._tree is not None or links.is_link(self.text)

    def line(self, in_manifest: int | None) -> int | None:
        """A line of the manifest as a line of the file. A manifest in quotes has only the line on which it starts."""
        if in_manifest is None or self._tree is None:
            return in_manifest
        return in_manifest + self._offset if self._offset else self.line_of("manifest")

    def line_of(self, *keys: str) -> int | None:
        """The line of a scenario file's field."""
        return (self._tree and self._tree.at(*keys).line) or None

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
    name = "stdin" if argument == "-" else argument
    try:
        if argument == "-":
            if sys.stdin is None:
                raise BadInput("Standard input is closed.")
            return SourceText(name, _text(sys.stdin.buffer))
        with open(argument, "rb") as stream:
            return SourceText(name, _text(stream))
    except ScenarioError as error:
        raise BadInput(error.message, name) from None
    except IsADirectoryError:
        raise BadInput("This is a folder. Give one file, or use `check` for all the files in it.", name) from None
    except OSError as error:
        raise BadInput(f"{error.strerror}.", name) from None


def _text(stream: BinaryIO) -> str:
    data = stream.read(yaml_text.MAX_CHARACTERS + 1)
    if len(data) > yaml_text.MAX_CHARACTERS:
        raise ScenarioError(f"This is larger than the playground's limit of {yaml_text.MAX_CHARACTERS:,} bytes.")
    return reader.decode(data)
