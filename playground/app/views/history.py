"""The Undo and Redo buttons."""

from dataclasses import fields

from playground.app.views.base import View
from playground.support import words

# What a toast calls the scenario's fields. Any other field is called by its name.
_FIELD_NAMES = {
    "argo": "release",
    "controller": "cluster settings",
    "node_memory": "cluster settings",
    "node_count": "cluster settings",
    "compare": "alternatives",
    "expect": "expectations",
}


class UndoButtons(View):
    name = "history"
    template = "history.html"

    def on_undo(self) -> None:
        self._move(-1, "Undid")

    def on_redo(self) -> None:
        self._move(1, "Redid")

    def _move(self, by: int, verb: str) -> None:
        """Move in the history, and say what has changed unless the editor shows it."""
        store = self.store
        before, opening = store.scenario, store.opening
        store.move_in_history(by)
        changed = [one.name for one in fields(before) if getattr(before, one.name) != getattr(store.scenario, one.name)]
        if changed and {*changed} <= {"manifest", "files"}:
            store.source_tab = "manifest"
        elif changed and opening == store.opening:
            names = list(dict.fromkeys(_FIELD_NAMES.get(name, name) for name in changed if name != "typed"))
            store.toast(f"{verb} a change to the {words.listing(names) if names else 'text of a field'}.")
