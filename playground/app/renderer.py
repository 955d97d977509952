"""The views of the full page."""

from playground.app.regions import RegionRenderer
from playground.app.state.folder import Folder
from playground.app.state.jobs import JobContext
from playground.app.views.editor import EditorAssistant
from playground.app.views.failures import Failures
from playground.app.views.files import FileBar
from playground.app.views.header import Header
from playground.app.views.history import UndoButtons
from playground.app.views.intro import Intro
from playground.app.views.legend import Legend
from playground.app.views.lesson import LessonShareNote
from playground.app.views.recipes import Recipes
from playground.app.views.results import Results
from playground.app.views.session import Session
from playground.app.views.source import Source
from playground.app.views.verdict import VerdictBanner
from playground.app.views.workflows import WorkflowList
from playground.model.document import Json
from playground.model.scenario import Scenario


class Renderer(RegionRenderer):
    def __init__(self, context: JobContext, served: Scenario | Folder | None = None) -> None:
        super().__init__(context)
        store = self.store
        store.folder = served if isinstance(served, Folder) else None
        intro, results, workflows = Intro(store), Results(store), WorkflowList(store)
        session = Session(store, served if isinstance(served, Scenario) else None, workflows)
        self._legend = Legend(store, lambda: results.selected.plotted())
        recipes = Recipes(store, context)
        self._regions = (
            Header(store, intro.card.progress),
            LessonShareNote(store),
            UndoButtons(store),
            Source(store),
            FileBar(store),
            workflows,
            recipes,
            recipes.demonstrations,
            Failures(store),
            intro,
            VerdictBanner(store),
            self._legend,
            results,
        )
        self.assistant = EditorAssistant(store, results.tabs["findings"], lambda: intro.card.hides_run)
        views = (self.assistant, *self._regions, *results.tabs.values(), intro.card, intro.card.form, session)
        subviews = (view for tab in results.tabs.values() for view in tab.subviews)
        self.views = {view.name: view for view in (*views, *subviews)}

    def follow(self, folder: Folder) -> None:
        """Take a later state of the served folder, unless the visitor has another open, or none."""
        if self.store.folder and self.store.folder.identity is folder.identity:
            self.store.take_folder(folder)
            self._notify()

    def _take_commands(self) -> list[tuple[str, Json]]:
        store, commands = self.store, super()._take_commands()
        for name, args in self.assistant.commands().items():
            if self._is_new(name, (store.editor.revision, store.editor.edit_count, args)):
                commands.append((name, args))
        draft = store.history.current.draft
        if store.run and store.simulation.fresh and self._is_new("name", (draft, store.run.result.name)):
            commands.append(("named", {"key": draft, "name": store.run.result.name}))
        return commands
