"""All the views of one visitor, and the updates that the browser needs to show them. It does not use Panel."""

from playground.app.components.plot_data import PlotData
from playground.app.state.folder import Folder
from playground.app.state.jobs import JobContext
from playground.app.state.store import Store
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


class Renderer:
    """Routes actions to views, renders the regions, and remembers what the browser already has."""

    def __init__(self, context: JobContext, served: Scenario | Folder | None = None) -> None:
        """`context.notify` is called whenever `update` may have something new."""
        self.store = store = Store(context)
        self._notify = context.notify
        store.folder = served if isinstance(served, Folder) else None
        intro, results, workflows = Intro(store), Results(store), WorkflowList(store)
        session = Session(store, served if isinstance(served, Scenario) else None, workflows)
        self._legend = Legend(store, results)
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
        self._sent: Json = {}
        self._last_handled = 0

    @property
    def plot_data(self) -> PlotData:
        return self._legend.plot_data

    def handle(self, view: str, action: str, args: Json, number: int = 0) -> None:
        """Pass an action to its view. The browser numbers its messages, and each update acknowledges the last."""
        self._last_handled = max(self._last_handled, number)
        try:
            self.views[view].handle(action, args)
        finally:
            if (view, action) != ("session", "edit") or not self.store.busy:  # else its run will notify
                self._notify()

    def follow(self, folder: Folder) -> None:
        """Take a later state of the served folder, unless the visitor has another open, or none."""
        if self.store.folder and self.store.folder.identity is folder.identity:
            self.store.take_folder(folder)
            self._notify()

    def render(self) -> dict[str, str]:
        """The HTML of every region, by the id of its element. It has no side effects."""
        return {view.name: str(view.render()) for view in self._regions}

    def update(self) -> Json | None:
        """The message that brings the browser up to date, or None if nothing has changed since the last one."""
        store = self.store
        if not store.opening:
            return None
        regions = {name: html for name, html in self.render().items() if self._is_new(name, html)}
        commands = store.take_commands()
        for name, args in self.assistant.commands().items():
            if self._is_new(name, (store.editor.revision, store.editor.edit_count, args)):
                commands.append((name, args))
        steps, draft = store.editor.take_messages(), store.history.current.draft
        if store.run and store.simulation.fresh and self._is_new("name", (draft, store.run.result.name)):
            commands.append(("named", {"key": draft, "name": store.run.result.name}))
        state = "busy" if store.progress else "broken" if store.error else "ready"
        if not (self._is_new("state", (state, self._last_handled)) or steps or regions or commands):
            return None
        return {
            "ack": self._last_handled,
            "steps": steps,
            "regions": regions,
            "restored": self._is_new("restored", store.restore_count),
            "commands": commands,
            "state": state,
        }

    def _is_new(self, name: str, value: object) -> bool:
        """Whether `value` differs from the last one sent under this name. It then counts as sent."""
        old, self._sent[name] = self._sent.get(name), value
        return bool(old != value)
