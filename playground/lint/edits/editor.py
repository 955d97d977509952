"""The editor, which applies a fix to the user's text."""

from itertools import islice
from typing import Any

from playground.lint.edits import candidates
from playground.lint.edits.changes import Change, FixProposal, Put, Rename, Splice, TextFix
from playground.lint.edits.manifest_text import ManifestText
from playground.model.document import Document, Json, Path, Place
from playground.model.errors import ScenarioError
from playground.model.findings import Fix
from playground.model.reading import DroppedField, DuplicateKey
from playground.model.submission import Submission
from playground.scenario.prepare import prepare
from playground.support.work import Work

MAX_MANIFEST = 100_000
"""A longer text gets no fixes: each candidate is decoded without a pause, which would hold up the page."""
MAX_CHARACTERS = 400_000
"""The total length of the candidates that are decoded for one manifest's fixes."""
MAX_TEXT_FIX_CHARACTERS = 4_000_000
"""The total length of one manifest's text fixes. Each is a copy of the text, so a long text gets fewer."""

_MAX_CANDIDATES = 40  # for one change
_EMPTY_TEMPLATE: Json = {"inputs": {}, "outputs": {}, "metadata": {}}  # as it is decoded


class Editor:
    """Applies fixes to one scenario's manifest and files, each to the original text, within a budget."""

    def __init__(self, submission: Submission) -> None:
        self._submission = submission
        self._characters_left = MAX_CHARACTERS
        self._text_fix_characters_left = MAX_TEXT_FIX_CHARACTERS
        self._texts: dict[str | None, ManifestText] = {}

    def apply_text_fix(self, fix: TextFix) -> Fix | None:
        """None once the budget is spent."""
        if self._text_fix_characters_left <= 0:
            return None
        scenario, file = self._submission.scenario, fix.start.file
        if file not in self._texts:
            self._texts[file] = ManifestText(scenario.text_of(file))
        text = self._texts[file]
        self._text_fix_characters_left -= len(text.text)
        edited = text.splice(text.offset(fix.start), text.offset(fix.end), fix.new.replace("\n", text.line_end))
        return Fix.between(fix.title, scenario, scenario.with_text(file, edited))

    @property
    def is_spent(self) -> bool:
        """Whether the budget no longer lasts for decoding the manifest once."""
        length = len(self._submission.scenario.manifest)
        return length > min(self._characters_left, MAX_MANIFEST)

    def apply(self, proposal: FixProposal | TextFix, base: Submission | None = None) -> Work[Submission | None]:
        """The edited manifest, decoded. None if no edit of the text has just the wanted effect, or over budget.

        `base` is the result of an earlier proposal, to which this one is added.
        """
        if isinstance(proposal, TextFix):
            return (yield from self._replace_text(proposal))
        edited: Submission | None = (base or self._submission) if proposal.changes else None
        names = [(document.kind, document.name) for document in _documents(self._submission)]
        for change in proposal.changes:
            if edited is None or not self._characters_left:
                return None
            index = names.index((change.place.document.kind, change.place.document.name))
            edited = yield from self._change(edited, index, change)
        return edited

    def _replace_text(self, text_fix: TextFix) -> Work[Submission | None]:
        if self.is_spent or (fix := self.apply_text_fix(text_fix)) is None:
            return None
        self._characters_left -= len(fix.manifest)
        yield "Trying a fix"
        try:
            return prepare(fix.apply(self._submission.scenario), self._submission.release.name)
        except ScenarioError:
            return None

    def _change(self, before: Submission, index: int, change: Change) -> Work[Submission | None]:
        documents = _documents(before)
        place = Place(documents[index], change.place.path)
        file = place.document.file
        original = before.scenario.text_of(file)
        if len(original) > MAX_MANIFEST or place.span is None or Place(place.document, place.path[:-1]).value is None:
            return None
        if isinstance(change, Splice | Rename) and place.value is None:
            return None
        wanted = [document.data for document in documents]
        wanted[index] = _changed(wanted[index], place.path, change)
        for text in islice(candidates.for_change(original, change._replace(place=place)), _MAX_CANDIDATES):
            if (left := self._characters_left - len(text)) < 0:
                return None
            self._characters_left = left
            yield "Trying a fix"
            try:
                after = prepare(before.scenario.with_text(file, text), before.release.name)
            except ScenarioError:
                continue
            if [document.data for document in _documents(after)] == wanted and _count_problems(
                after
            ) <= _count_problems(before):
                return after
        return None


def _documents(submission: Submission) -> list[Document]:
    """The controller's ConfigMap is here as the `workflowDefaults` that it holds."""
    documents = (*submission.documents, submission.workflow_defaults)
    return [document for document in documents if document and document.kind != "ConfigMap"]


def _count_problems(submission: Submission) -> int:
    """The fields that are not read. One put in the wrong mapping is dropped by the decoder, and shows only here."""
    return sum(isinstance(fact, DroppedField | DuplicateKey) for fact in submission.facts)


def _changed(data: Any, path: Path, change: Change) -> Any:
    key, copy = path[0], data.copy()
    if len(path) > 1:
        copy[key] = _changed(data[key], path[1:], change)
    elif isinstance(change, Splice):
        copy[key] = data[key][: change.start] + change.new + data[key][change.end :]
    elif isinstance(change, Put):
        copy[key] = _EMPTY_TEMPLATE | change.value if key == "templateDefaults" else change.value
    elif isinstance(change, Rename):
        copy[change.key] = copy.pop(key)
    else:
        copy.pop(key, None)
    return copy
