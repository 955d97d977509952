"""The error raised when a pod cannot be created."""

from typing import Literal

from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode

Level = Literal["workflow", "template"]


class PodError(ArgoError):
    """A pod that cannot be created. `field` is the field at fault, if known, and `level` says where it is set."""

    def __init__(
        self,
        message: str,
        rule: ReasonCode,
        cause: str,
        *,
        field: str = "",
        level: Level = "template",
        tag: str = "",
        text: str = "",
    ) -> None:
        super().__init__(message, cause)
        self.rule = rule
        self.field = field
        self.level = level
        self.tag = tag
        self.text = text  # the field with its tags replaced, which `offset` counts in
