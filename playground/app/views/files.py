"""The bar above the editor, which is there only with a folder or a scenario of several files."""

import posixpath

from playground.app.views.base import View
from playground.model.document import Json


class FileBar(View):
    name = "files"
    template = "files.html"

    def context(self) -> Json:
        copy, scenario = self.store.working_copy, self.store.scenario
        choice = copy.origin.choice if copy else None
        return {
            "runs": choice.title if choice else " › ".join(filter(None, (scenario.workflow, scenario.entrypoint))),
            "edited": copy.edits if copy else (),
            "outdated": copy.outdated if copy else (),
            "bases": copy.origin.bases if copy else (),
            "is_chosen": copy is not None,
        }

    def on_show(self, value: str) -> None:
        self.store.show_file(value or None)

    def on_download(self) -> None:
        scenario, file = self.store.scenario, self.store.editor.file
        name = posixpath.basename(file or scenario.path or "manifest.yaml")
        self.store.send_command("download", name=name, text=scenario.text_of(file))

    def on_revert(self, path: str) -> None:
        if (copy := self.store.working_copy) and path in copy.folder.texts:
            self.store.take_working_copy(copy.reverted(path))
            self.store.toast(f"Loaded {path} as it is in the folder.", undo=True)

    def on_keep(self, path: str) -> None:
        if (copy := self.store.working_copy) and path in copy.folder.texts:
            self.store.take_working_copy(copy.keeping(path))
