"""Wording for the rules about inherited strategies."""

from playground.model.document import Place


def origin(place: Place) -> str:
    """The block that a default is written in, to follow the word "in"."""
    return "the controller's `workflowDefaults`" if place.document.kind == "workflowDefaults" else f"`{place.origin}`"
