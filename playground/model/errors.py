"""The ways in which things go wrong, kept apart by whose fault they are."""


class ScenarioError(ValueError):
    """Input that we cannot read. `line` counts from 1 in the text as it was given, or is None."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message if line is None else f"line {line}: {message}")
        self.message = message
        self.line = line


class ArgoError(Exception):
    """An error that Argo itself would report, and so part of a normal result.

    `message` is Argo's wording. `cause` is the real fault, where Argo hides it or gives none.
    """

    def __init__(self, message: str, cause: str = "", line: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.cause = cause
        self.line = line


class NotSimulated(Exception):
    """Argo would do something here that we do not model."""


class OverBudget(Exception):
    """One of our own limits was passed. It says nothing about Argo."""
