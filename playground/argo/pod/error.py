"""The error of a pod that could not be made."""

from typing import Literal

from playground.model.errors import ArgoError

Level = Literal["workflow", "template"]


class PodError(ArgoError):
    """`field` is the field at fault, if one can be named, and `level` says whose it is."""

    def __init__(
        self,
        message: str,
        rule: Literal["patch-broken", "pod-refused", "tag-broken", "timeout", "error"],
        cause: str,
        *,
        field: str = "",
        level: Level = "template",
        tag: str = "",
    ) -> None:
        super().__init__(message, cause)
        self.rule = rule
        self.field = field
        self.level = level
        self.tag = tag
