"""The scenario's title and notes, above the verdict."""

from playground.app.state.store import Store
from playground.app.views.base import View
from playground.app.views.lesson import LessonCard


class Intro(View):
    name = "brief"
    template = "intro.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.card = LessonCard(store)  # shown in place of the title and notes if the scenario has a `lesson`
