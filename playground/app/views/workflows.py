"""Opening a folder or several files, and the searchable list of what can run in them."""

from collections.abc import Mapping
from functools import lru_cache

from markupsafe import Markup

from playground.app.state.folder import Choice, Folder, Group, check_limits, next_state, read_folder
from playground.app.state.working_copy import WorkingCopy
from playground.app.templating import render
from playground.app.views.base import View
from playground.model.errors import ScenarioError
from playground.support import words
from playground.support.work import Work

_MAX_LISTED = 100


class WorkflowList(View):
    name = "workflows"

    def reset(self) -> None:
        self._query = ""
        self._render = lru_cache(maxsize=1)(_render)  # typing in the editor changes nothing here

    def render(self) -> Markup:
        folder, copy = self.store.folder, self.store.working_copy
        return self._render(folder, self._query, copy and copy.origin.choice) if folder else Markup()

    def show(self) -> None:
        """Let the visitor choose, unless there is only one thing to run. A served folder starts on its first."""
        if (folder := self.store.folder) is None:
            return
        whole = [one for one in folder.choices if one.group not in (Group.LIBRARIES, Group.TEMPLATES)]
        is_obvious = len(whole or folder.choices) == 1
        if is_obvious or (folder.is_served and folder.choices):
            self._open(folder, folder.choices[0])
        if folder.problems or not is_obvious:
            self.store.send_command("popover", id=self.name)

    def on_open(self, name: str, texts: Mapping[str, str], skipped: Mapping[str, str], add: bool = False) -> None:
        """Take the files that the browser has read. With `add` they join those of the open folder."""
        store, job = self.store, self.store.reading_folder
        old = store.folder if add and store.folder and not store.folder.is_served else None
        if old:
            skipped = {path: why for path, why in {**old.skipped, **skipped}.items() if path not in texts}
            texts = {**old.texts, **texts}
        check_limits(texts)

        def work() -> Work[Folder]:
            yield f"Reading {words.count(len(texts), 'file')}"
            return next_state(old, texts, skipped) if old else read_folder(name, texts, skipped)

        def on_done() -> None:
            folder, job.value = job.value, None
            if job.error or folder is None:
                store.toast(f"{name} was not opened. {job.error}", error=True)
                return
            self._query = ""
            store.take_folder(folder)
            if old:
                store.send_command("popover", id=self.name)
            else:
                self.show()

        job.start(work(), on_done=on_done)

    def on_search(self, value: str) -> None:
        self._query = value

    def on_choose_first(self, value: str) -> None:
        if (folder := self.store.folder) and (found := folder.search(value)):
            self.store.send_command("popover", id=self.name, open=False)
            self._open(folder, found[0])

    def on_choose(self, path: str, title: str) -> None:
        folder = self.store.folder
        choice = folder and next((one for one in folder.choices if (one.path, one.title) == (path, title)), None)
        if not (folder and choice):
            raise ScenarioError("That workflow is no longer in the folder.")
        self._open(folder, choice)

    def on_close(self) -> None:
        self.store.folder = None

    def _open(self, folder: Folder, choice: Choice) -> None:
        store = self.store
        try:
            if scenario := folder.self_contained(choice):
                store.open(scenario)
            else:
                copy = WorkingCopy.chosen(folder, choice, store.last_working_copy)
                store.open(copy.scenario, origin=copy.origin)
        except ScenarioError as error:
            store.toast(f"{choice.path} was not opened. {words.plain(str(error))}", error=True)


def _render(folder: Folder, query: str, chosen: Choice | None) -> Markup:
    found = folder.search(query)
    listed, left_out = found[:_MAX_LISTED], len(found[_MAX_LISTED:])
    return render("workflows.html", folder=folder, query=query, listed=listed, left_out=left_out, chosen=chosen)
