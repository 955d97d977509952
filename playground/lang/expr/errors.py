"""expr's errors, formatted as expr does with the source line and a caret."""

from typing import Literal

from playground.model.dialects import Dialect
from playground.model.errors import ArgoError

Stage = Literal["syntax", "compile", "run"]


class ExprError(ArgoError):
    """An expression that Argo could not compile or run. `at` is the offset in the source that the caret marks."""

    def __init__(self, message: str, stage: Stage, at: int = 0) -> None:
        super().__init__(message)
        self.stage = stage
        self.at = at


class LocatedError(Exception):
    """An error with an offset in the source, raised inside a stage and turned into ExprError by `program`.

    Operators and functions raise a plain ArgoError, to which their caller adds the offset.
    """

    def __init__(self, message: str, at: int) -> None:
        super().__init__(message)
        self.message = message
        self.at = at

    def bind(self, stage: Stage, source: str, dialect: Dialect) -> ExprError:
        """The ExprError with the line, column and source excerpt added (expr's `file.Error.Bind`)."""
        start = source.rfind("\n", 0, self.at) + 1
        line = source[start:].partition("\n")[0].replace("\t", " ")
        column = min(self.at, len(source)) - start
        if not (line if dialect.points_past_wide_characters else source):
            return ExprError(self.message, stage, self.at)
        row = source.count("\n", 0, start) + 1
        text = f"{self.message} ({row}:{column + 1})\n | {line}"
        if dialect.points_past_wide_characters or line[: column + 1].isascii():
            text += f"\n | {'.' * column}^"
        return ExprError(text, stage, self.at)
