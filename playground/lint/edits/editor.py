"""Making changes in the user's text. A draft counts only if it decodes to the old manifest with just that change."""

from dataclasses import replace
from itertools import islice
from typing import Any

from playground.lint.edits import candidates as drafts
from playground.lint.edits.changes import Change, FixProposal, Put, Rename, Splice
from playground.model.document import Document, Path, Place
from playground.model.errors import ScenarioError
from playground.model.submission import Submission
from playground.scenario.prepare import prepare
from playground.support.work import Work

MAX_MANIFEST = 100_000
"""A longer text gets no fixes: a draft is decoded in one go, and that would hold up the page."""
MAX_CHARACTERS = 400_000
"""Of all the drafts that are decoded for one manifest's fixes."""

_MOST_DRAFTS = 40  # for one change


class Editor:
    def __init__(self, submission: Submission) -> None:
        self._submission = submission
        self._characters_left = MAX_CHARACTERS if len(submission.scenario.manifest) <= MAX_MANIFEST else 0

    def apply(self, remedy: FixProposal) -> Work[Submission | None]:
        """None if the text cannot be edited safely, or the limit is reached."""
        edited: Submission | None = self._submission if remedy.changes else None
        names = [(document.kind, document.name) for document in _documents(self._submission)]
        for change in remedy.changes:
            if edited is None or not self._characters_left:
                return None
            index = names.index((change.place.document.kind, change.place.document.name))
            edited = yield from self._change(edited, index, change)
        return edited

    def _change(self, before: Submission, index: int, change: Change) -> Work[Submission | None]:
        documents = _documents(before)
        place = Place(documents[index], change.place.path)
        if place.span is None or Place(place.document, place.path[:-1]).value is None:
            return None
        if isinstance(change, Splice | Rename) and place.value is None:
            return None
        wanted = [document.data for document in documents]
        wanted[index] = _changed(wanted[index], place.path, change)
        for text in islice(drafts.of(before.scenario.manifest, change._replace(place=place)), _MOST_DRAFTS):
            if (left := self._characters_left - len(text)) < 0:
                return None
            self._characters_left = left
            yield "Trying a fix"
            try:
                after = prepare(replace(before.scenario, manifest=text), before.release.name)
            except ScenarioError:
                continue
            if [document.data for document in _documents(after)] == wanted and _remarks(after) <= _remarks(before):
                return after
        return None


def _documents(submission: Submission) -> list[Document]:
    """The controller's ConfigMap is here as the `workflowDefaults` that it holds."""
    documents = (*submission.documents, submission.workflow_defaults)
    return [document for document in documents if document and document.kind != "ConfigMap"]


def _remarks(submission: Submission) -> int:
    """A field that lands in the wrong mapping is dropped by the decoder, and shows only here."""
    return sum(finding.severity != "note" for finding in submission.findings)


def _changed(data: Any, path: Path, change: Change) -> Any:
    key, copy = path[0], data.copy()
    if len(path) > 1:
        copy[key] = _changed(data[key], path[1:], change)
    elif isinstance(change, Splice):
        copy[key] = data[key][: change.start] + change.new + data[key][change.end :]
    elif isinstance(change, Put):
        copy[key] = change.value
    elif isinstance(change, Rename):
        copy[change.key] = copy.pop(key)
    else:
        copy.pop(key, None)
    return copy
