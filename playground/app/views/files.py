"""The bar above the editor, which is there only for a scenario of several files."""

import posixpath

from playground.app.views.base import View
from playground.model.document import Json


class FileBar(View):
    name = "files"
    template = "files.html"

    def context(self) -> Json:
        return {}

    def on_show(self, value: str) -> None:
        self.store.show_file(value or None)

    def on_download(self) -> None:
        scenario, file = self.store.scenario, self.store.editor.file
        name = posixpath.basename(file or scenario.path or "manifest.yaml")
        self.store.send_command("download", name=name, text=scenario.text_of(file))
