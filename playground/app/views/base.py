"""What all views share: a template that is drawn from the store, and `on_` methods for what the visitor does."""

from typing import Any, ClassVar, NamedTuple

from markupsafe import Markup

from playground.app.state.store import Store
from playground.app.templating import render
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.scenario import Alternative


class Refusal(NamedTuple):
    """A value that was typed into a field and could not be taken. It stays there, with the reason under it."""

    action: str
    args: Json
    typed: str
    reason: str


class View:
    name: ClassVar[str]  # the id of the element that holds it, and the address of its actions
    template: ClassVar[str]  # under templates/; it sees `view`, `store` and `context()`

    def __init__(self, store: Store) -> None:
        self.store = store
        self.refusal: Refusal | None = None
        self._opening = store.openings
        self.reset()

    def reset(self) -> None:
        """Set the view's own state: at first, and again whenever another scenario is opened."""

    def context(self) -> Json:
        return {}

    def render(self) -> Markup:
        if self._opening != self.store.openings:
            self._opening, self.refusal = self.store.openings, None
            self.reset()
        return render(self.template, view=self, store=self.store, **self.context())

    def handle(self, action: str, args: Json) -> None:
        self.refusal = None
        try:
            getattr(self, f"on_{action}")(**args)
        except ScenarioError as error:
            if isinstance(typed := args.get("value"), str):
                others = {name: value for name, value in args.items() if name != "value"}
                self.refusal = Refusal(action, others, typed, error.message)
            else:
                self.store.toast(str(error), error=True)

    def refused(self, action: str, args: dict[str, Any]) -> Refusal | None:
        return self.refusal if self.refusal and self.refusal[:2] == (action, args) else None

    def on_go_to_line(self, line: int) -> None:
        self.store.go_to_line(line)


class Tab(View):
    """A view under the plot. It is drawn only while it is the chosen tab and `store.run` is set."""

    title: ClassVar[str]

    def badge(self) -> tuple[str, str] | None:
        """A count or a word to show beside the title, and its tone."""
        return None

    def plotted(self) -> tuple[Alternative, ...] | None:
        """What the plot draws while this tab is chosen, in place of the scenario's own `compare`."""
        return None
