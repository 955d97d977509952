"""expr's errors, with the lines that point into the source."""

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


class Fault(Exception):
    """An error on its way out of a stage. Operators and functions raise ArgoError, and their caller adds the place."""

    def __init__(self, message: str, at: int) -> None:
        super().__init__(message)
        self.message = message
        self.at = at

    def bind(self, stage: Stage, source: str, dialect: Dialect) -> ExprError:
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
