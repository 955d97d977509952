"""The server's half of keeping the editor and the browser's drafts in step with the history.

The browser's half is static/js/sync.js. Each text that Python puts in the editor has a revision number, and each edit
names the revision that it was made to. When a new text and an edit cross on the wire, the edit wins on both sides.
"""

from dataclasses import replace

from playground.app.state.history import Step
from playground.model.document import Json
from playground.scenario.file.format import to_data

_MAX_REPLACED = 50


class EditorSync:
    def __init__(self) -> None:
        self.revision = 0  # of the text in the editor
        self._last_revision = 0
        self.edit_count = 0
        self._replaced: dict[int, Step] = {}  # the last step of each revision that a newer one has replaced
        self._messages: list[Json] = []

    def accept_edit(self, revision: int) -> Step | None:
        """Count an edit. If its text had been replaced in the meantime, return the step that the edit was made to."""
        crossed = self._replaced.get(revision) if revision != self.revision else None
        self._replaced.clear()
        self.edit_count += 1
        self.revision = revision
        return crossed

    def show(self, step: Step, old: Step, is_in_editor: bool) -> None:
        """Queue the message for a move from `old` to `step`. `is_in_editor`: the browser already has the new text."""
        settings = replace(step.scenario, manifest="")
        is_same_draft = step.draft == old.draft
        if is_in_editor and is_same_draft and settings == replace(old.scenario, manifest=""):
            return
        message: Json = {"key": step.draft, "settings": to_data(settings), "linked": step.linked}
        if is_in_editor and old.paste and step.draft == old.paste.draft:
            message["merged"] = old.draft  # the paste was a revision, so it needs no draft of its own
        if not is_in_editor and not (is_same_draft and step.scenario.manifest == old.scenario.manifest):
            self._start_revision(old)
            message |= {"text": step.scenario.manifest, "opened": step.opening != old.opening}
        self._messages.append({**message, "revision": self.revision, "edits": self.edit_count})

    def take_messages(self) -> list[Json]:
        messages, self._messages = self._messages, []
        return messages

    def _start_revision(self, old: Step) -> None:
        self._replaced[self.revision] = old
        if len(self._replaced) > _MAX_REPLACED:
            del self._replaced[next(iter(self._replaced))]
        self.revision = self._last_revision = self._last_revision + 1
