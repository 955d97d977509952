"""The server's half of keeping the editor and the browser's drafts in step with the history.

The browser's half is static/js/sync.js. Each text that Python puts in the editor has a revision number, and each edit
names the revision that it was made to, and so its file. When a new text and an edit cross on the wire, the edit wins on
both sides.
"""

from playground.app.state.history import Step
from playground.model.document import Json
from playground.scenario.file.format import to_data

_MAX_REPLACED = 50


class EditorSync:
    def __init__(self) -> None:
        self.file: str | None = None  # the one in the editor: a key of the scenario's `files`, or None for the manifest
        self.revision = 0  # of the text in the editor
        self._last_revision = 0
        self.edit_count = 0
        # The last step and the file of each revision that a newer one has replaced.
        self._replaced: dict[int, tuple[Step, str | None]] = {}
        self._messages: list[Json] = []

    def accept_edit(self, revision: int) -> Step | None:
        """Count an edit. If its text had been replaced in the meantime, return the step that the edit was made to."""
        crossed = None
        if revision != self.revision and revision in self._replaced:
            crossed, self.file = self._replaced[revision]
        self._replaced.clear()
        self.edit_count += 1
        self.revision = revision
        return crossed

    def show(self, step: Step, old: Step, file: str | None, is_in_editor: bool) -> None:
        """Queue the message for a move from `old` to `file` of `step`. `is_in_editor`: the browser has that text."""
        settings, text = step.scenario.with_text(file, ""), step.scenario.text_of(file)
        is_same_document = step.draft == old.draft and file == self.file
        if is_in_editor and is_same_document and settings == old.scenario.with_text(file, ""):
            return
        message: Json = {"key": step.draft, "settings": to_data(settings), "file": file, "linked": step.linked}
        if is_in_editor and old.paste and step.draft == old.paste.draft:
            message["merged"] = old.draft  # the paste was a revision, so it needs no draft of its own
        if not is_in_editor and not (is_same_document and text == old.scenario.text_of(file)):
            self._start_revision(old)
            message |= {"text": text, "opened": step.opening != old.opening}
        self.file = file
        self._messages.append({**message, "revision": self.revision, "edits": self.edit_count})

    def take_messages(self) -> list[Json]:
        messages, self._messages = self._messages, []
        return messages

    def _start_revision(self, old: Step) -> None:
        self._replaced[self.revision] = (old, self.file)
        if len(self._replaced) > _MAX_REPLACED:
            del self._replaced[next(iter(self._replaced))]
        self.revision = self._last_revision = self._last_revision + 1
