"""The lessons menu and the release switch."""

from playground.app import lessons
from playground.app.view import View
from playground.model.document import Json
from playground.model.releases import RELEASES


class Header(View):
    name = "header"
    template = "header.html"

    def context(self) -> Json:
        return {"lessons": lessons.lessons(), "releases": RELEASES.values()}

    def on_lesson(self, name: str) -> None:
        self.store.open(lessons.lesson(name))

    def on_release(self, value: str) -> None:
        self.store.change(argo=value)
