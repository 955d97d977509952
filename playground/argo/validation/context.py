"""The state that the checks of one validation share."""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import NamedTuple

from playground.argo.templates import Library, Template, TemplateScope
from playground.model.document import Json, Place
from playground.model.errors import ArgoError, OverBudget
from playground.model.releases import Release

MAX_WORK = 4_000_000
"""A unit of work is an input that is bound, a step of an expression, or twenty characters put through substitution."""


class TemplateCall(NamedTuple):
    """A request to check the template that `holder` names."""

    scope: TemplateScope
    holder: Json
    place: Place
    arguments: Json | None  # None gives every input a placeholder
    prefix: str = ""  # goes before the message of any error


Checks = Generator[TemplateCall, Template | None, Template | None]
"""A generator that yields template calls and is sent each call's template, or None if only the run can resolve it."""


@dataclass(eq=False, repr=False)
class ValidationContext:
    """The global variables known so far, the templates already checked, and the work done."""

    release: Release
    library: Library
    globals: dict[str, str] = field(default_factory=dict)
    visited: set[Template] = field(default_factory=set)
    checked_bodies: set[tuple[TemplateScope, str]] = field(default_factory=set)  # those checked already, by name
    exports: dict[Template, frozenset[str]] = field(default_factory=dict)
    placeholders: int = 0
    work: int = 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise OverBudget("Validating this workflow takes more work than the playground allows.")

    def placeholder(self) -> str:
        """A new placeholder for a value that is known only at run time."""
        self.placeholders += 1
        return f"{self.release.placeholder_prefix}{self.placeholders}"

    def is_placeholder(self, text: str) -> bool:
        return text.startswith(self.release.placeholder_prefix)


def invalid(message: str, place: Place, cause: str = "") -> ArgoError:
    """A validation error at `place`."""
    return ArgoError(message, cause, place.location)
