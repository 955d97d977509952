"""The lessons menu and the release switch."""

from markupsafe import Markup

from playground.app import lessons
from playground.app.views.base import View
from playground.model.document import Json
from playground.model.releases import RELEASES


class Header(View):
    name = "header"
    template = "header.html"

    _drawn: tuple[object, Markup] = (None, Markup())

    def render(self) -> Markup:
        """Typing changes nothing here, and the menu is a fifth of the drawing that a key would cost."""
        shown = (self.store.scenario.title, self.store.scenario.argo)
        if self._drawn[0] != shown:
            self._drawn = (shown, super().render())
        return self._drawn[1]

    def context(self) -> Json:
        return {"lessons": lessons.lessons(), "releases": RELEASES.values()}

    def on_lesson(self, name: str) -> None:
        self.store.open(lessons.lesson(name))

    def on_release(self, value: str) -> None:
        self.store.change(argo=value)
