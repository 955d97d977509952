"""Fixes in a `retryStrategy` that several rules offer."""

from collections.abc import Iterator

from playground.lint.edits.changes import FixProposal, Put
from playground.model.document import Place
from playground.model.submission import Submission
from playground.scenario.outline import each, spec_of

_SUGGESTED_LIMIT = "3"


def add_limit(strategy: Place) -> Iterator[FixProposal]:
    yield FixProposal(f"Add limit: {_SUGGESTED_LIMIT}", [Put(strategy.at("limit"), _SUGGESTED_LIMIT)])


def all_templates(submission: Submission) -> Iterator[Place]:
    """The named templates of every document."""
    return (template for document in submission.documents for template in each(spec_of(document).at("templates")))
