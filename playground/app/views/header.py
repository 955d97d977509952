"""The lessons menu and the release switch."""

from functools import lru_cache

from markupsafe import Markup

from playground.app import lessons
from playground.app.templating import render
from playground.app.views.base import View
from playground.model.releases import RELEASES


class Header(View):
    name = "header"

    def render(self) -> Markup:
        return _render(self.store.scenario.title, self.store.scenario.argo)

    def on_lesson(self, name: str) -> None:
        self.store.open(lessons.lesson(name))

    def on_release(self, value: str) -> None:
        self.store.change(argo=value)


@lru_cache(maxsize=64)
def _render(title: str, argo: str) -> Markup:
    """Cached, because typing changes nothing here and the menu would be a fifth of each key's rendering."""
    return render("header.html", lessons=lessons.lessons(), releases=RELEASES.values(), title=title, argo=argo)
