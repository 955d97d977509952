"""The lessons menu and the release switch."""

from collections.abc import Hashable
from functools import lru_cache

from markupsafe import Markup

from playground.app import lessons
from playground.app.state.progress import Progress
from playground.app.state.store import Store
from playground.app.templating import render
from playground.app.views.base import View
from playground.model.releases import RELEASES


class Header(View):
    name = "header"

    def __init__(self, store: Store, progress: Progress) -> None:
        super().__init__(store)
        self._progress = progress

    def render(self) -> Markup:
        scenario, progress = self.store.scenario, self._progress
        return _render(
            title=scenario.title,
            argo=scenario.argo,
            has_lesson=scenario.lesson is not None,
            records=tuple(progress.of(example.name) for example in lessons.lessons()),
            storage="refused" if progress.is_refused else "kept" if progress.is_kept else "",
        )

    def on_lesson(self, name: str) -> None:
        self.store.open(lessons.lesson(name))

    def on_release(self, value: str) -> None:
        self.store.change(argo=value)


@lru_cache(maxsize=64)
def _render(**context: Hashable) -> Markup:
    """Cached, because typing changes nothing here and the menu would be a fifth of each key's rendering."""
    return render("header.html", lessons=lessons.lessons(), releases=RELEASES.values(), **context)
