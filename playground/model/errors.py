"""The exceptions of the core: unreadable input, an error that Argo would report, and our own limits."""

from typing import Self

from playground.model.location import Location


class ScenarioError(ValueError):
    """Input that cannot be read.

    `line` is a line number, counted from 1 in the text as it was given, or a whole `Location`.
    """

    def __init__(self, message: str, line: int | Location | None = None) -> None:
        self.message = message
        self.location = Location(line) if isinstance(line, int) else line
        file = f"{self.location.file}, " if self.location and self.location.file else ""
        super().__init__(message if self.location is None else f"{file}line {self.location.line}: {message}")

    def in_file(self, file: str | None) -> "ScenarioError":
        """The same error in one of a scenario's `files`. One that has no position gets the file's first line."""
        if file is None:
            return self
        return ScenarioError(self.message, (self.location or Location(1))._replace(file=file))

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None


class ArgoError(Exception):
    """An error that Argo itself would report, and so part of a normal result.

    `message` is Argo's wording. `cause` is our explanation, for when Argo's message hides the real fault.
    """

    offset: int | None = None
    """Where the fault is in the text that was being read, such as an expression or a patch."""

    missing_document: str | None = None
    """The kind and name of a referenced document that the scenario lacks, and a real cluster may have."""

    def reworded(self, message: str, kind: "type[ArgoError] | None" = None) -> "ArgoError":
        """The same fault with another message of Argo's."""
        error = (kind or ArgoError)(message, self.cause, self.location)
        error.missing_document = self.missing_document
        return error

    def at_offset(self, offset: int | None) -> Self:
        self.offset = offset
        return self

    def __init__(self, message: str, cause: str = "", location: Location | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.cause = cause
        self.location = location


class NotSimulated(Exception):
    """Argo would do something here that the playground does not simulate."""


class OverBudget(Exception):
    """One of the playground's own limits was exceeded. It says nothing about what Argo would do."""
