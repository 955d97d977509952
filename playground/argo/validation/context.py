"""What the checks of one validation share."""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import NamedTuple

from playground.argo.templates import Library, Scope, Template
from playground.model.document import Json, Place
from playground.model.errors import ArgoError, OverBudget
from playground.model.releases import Release

MAX_WORK = 4_000_000
"""A unit of work is an input that is bound, a step of an expression, or twenty characters put through substitution."""


class Call(NamedTuple):
    """A request to check the template that `holder` names."""

    scope: Scope
    holder: Json
    place: Place
    arguments: Json | None  # None gives every input a stand-in
    prefix: str = ""  # goes before the message of any fault


Checks = Generator[Call, Template | None, Template | None]
"""Is sent the template that each call came to, or None where that is known only at run time."""


@dataclass(eq=False, repr=False)
class Context:
    release: Release
    library: Library
    globals: dict[str, str] = field(default_factory=dict)
    met: set[Template] = field(default_factory=set)
    bodies: set[tuple[Scope, str]] = field(default_factory=set)  # those checked already, by name
    exports: dict[Template, frozenset[str]] = field(default_factory=dict)
    stand_ins: int = 0
    work: int = 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise OverBudget("Validating this workflow takes more work than the playground allows.")

    def stand_in(self) -> str:
        """A new value for something that is known only at run time."""
        self.stand_ins += 1
        return f"{self.release.placeholder_prefix}{self.stand_ins}"

    def is_stand_in(self, text: str) -> bool:
        return text.startswith(self.release.placeholder_prefix)


def fault(message: str, place: Place, cause: str = "") -> ArgoError:
    return ArgoError(message, cause, place.location)
