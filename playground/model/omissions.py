"""Omissions: the parts of a workflow that a search for findings did not cover."""

from dataclasses import dataclass
from enum import StrEnum

from playground.model.location import Location


class OmissionKind(StrEnum):
    """Why something was not checked. The values are the codes that users see and can ignore."""

    SEARCH_STOPPED = "search-stopped"  # the trials ran out of budget, or a run met one of our limits
    NOT_SIMULATED = "not-simulated"
    RUN_STOPPED = "run-stopped"  # the run hangs, waits or fails before its end, and no finding says why
    MISSING_LIBRARY = "missing-library"


@dataclass(frozen=True)
class Omission:
    """One thing that was not checked."""

    kind: OmissionKind
    location: Location | None
    message: str
    has_substitute: bool = False
    """Something was assumed in its place, or a stand-in may be the cause. So it is not held against the user."""
