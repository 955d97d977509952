"""The record of a manifest field that the playground does not simulate."""

from typing import NamedTuple

from playground.model.document import Place


class UnsimulatedField(NamedTuple):
    """A field that is set, could change the run's outcome, and is not simulated."""

    path: str  # such as `containerSet.retryStrategy`
    instead: str  # a clause that says what the playground does in its place
    place: Place
