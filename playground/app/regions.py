"""One visitor's views, and the updates that the browser needs to show them. It does not use Panel."""

from collections.abc import Sequence

from playground.app.components.plot_data import PlotData
from playground.app.state.jobs import JobContext
from playground.app.state.store import Store
from playground.app.views.base import View
from playground.app.views.legend import Legend
from playground.model.document import Json


class RegionRenderer:
    """Routes actions to views, renders the regions, and remembers what the browser already has.

    A subclass chooses the views: `Renderer` for the full page, and `EmbedRenderer` for an iframe.
    """

    views: dict[str, View]  # all that take actions, by name
    _regions: Sequence[View]  # those that have an element of their own in the page's frame
    _legend: Legend

    def __init__(self, context: JobContext) -> None:
        """`context.notify` is called whenever `update` may have something new."""
        self.store = Store(context)
        self._notify = context.notify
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

    def render(self) -> dict[str, str]:
        """The HTML of every region, by the id of its element. It has no side effects."""
        return {view.name: str(view.render()) for view in self._regions}

    def update(self) -> Json | None:
        """The message that brings the browser up to date, or None if nothing has changed since the last one."""
        store = self.store
        if not store.opening:
            return None
        regions = {name: html for name, html in self.render().items() if self._is_new(name, html)}
        commands, steps = self._take_commands(), store.editor.take_messages()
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

    def _take_commands(self) -> list[tuple[str, Json]]:
        return self.store.take_commands()

    def _is_new(self, name: str, value: object) -> bool:
        """Whether `value` differs from the last one sent under this name. It then counts as sent."""
        old, self._sent[name] = self._sent.get(name), value
        return bool(old != value)
