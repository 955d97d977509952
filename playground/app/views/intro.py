"""What stands above the verdict: a newcomer's ways on, a lesson, or the scenario's title and notes."""

from playground.app import lessons
from playground.app.state.store import Store
from playground.app.views.base import View
from playground.app.views.lesson import LessonCard
from playground.model.document import Json
from playground.model.scenario import Scenario


class Intro(View):
    name = "brief"
    template = "intro.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.card = LessonCard(store)  # shown in place of the title and notes if the scenario has a `lesson`

    def context(self) -> Json:
        scenario = self.store.scenario
        return {
            "is_example": lessons.is_opening(scenario),
            "is_blank": not (scenario.manifest.strip() or scenario.title or scenario.notes),
        }

    def on_blank(self) -> None:
        """An empty editor with no failures and no settings, on the release that is chosen."""
        self.store.open(Scenario("", self.store.scenario.argo))
        self.store.send_command("focus", id="editor")

    def on_example(self) -> None:
        self.store.open(lessons.opening())
        self.store.send_command("focus", id="paste-mine")

    def on_course(self) -> None:
        """Open the first lesson that is not solved."""
        names = [example.name for example in lessons.lessons()]
        self.card.on_open(next((name for name in names if not self.card.progress.of(name).solved), names[0]))

    def on_close(self) -> None:
        self.store.change(title="", notes="")
        self.store.send_command("focus", id="editor")
