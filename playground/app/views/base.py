"""The base classes of all views: a template that is rendered from the store, and `on_` methods for its actions."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

from markupsafe import Markup

from playground.analysis.compare import ComparisonEntry
from playground.app.state.derived import TYPING_PAUSE, DerivedJob
from playground.app.state.store import Store
from playground.app.templating import render
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.support.work import Work

T = TypeVar("T")


class FieldError(NamedTuple):
    """An invalid value in a text field. It stays in the field, with the reason under it."""

    action: str
    args: Json
    typed: str
    reason: str


class Badge(NamedTuple):
    """A count or a word beside a tab's title."""

    text: str
    tone: str  # a CSS class, such as `error` or `note`


class View:
    """A part of the page. `render` and `context` only read; state changes in `reset`, `on_` methods and watchers."""

    name: ClassVar[str]  # the id of its element, and the address of its actions
    template: ClassVar[str]  # under templates/; it gets `view`, `store` and the items of `context()`

    def __init__(self, store: Store) -> None:
        self.store = store
        self._on_open()
        store.param.watch(self._on_open, "open_count")

    def _on_open(self, *_: object) -> None:
        self._field_error: FieldError | None = None
        self.reset()

    def reset(self) -> None:
        """Set the view's own state. Called at first, and again whenever another scenario is opened."""

    def context(self) -> Json:
        """The template's variables."""
        return {}

    def render(self) -> Markup:
        return render(self.template, view=self, store=self.store, **self.context())

    def handle(self, action: str, args: Json) -> None:
        """Call `on_ACTION(**args)`. A ScenarioError shows under the field that sent a `value`, or else in a toast."""
        self._field_error = None
        try:
            getattr(self, f"on_{action}")(**args)
        except ScenarioError as error:
            if isinstance(typed := args.get("value"), str):
                others = {name: value for name, value in args.items() if name != "value"}
                self._field_error = FieldError(action, others, typed, error.message)
            else:
                self.store.toast(str(error), error=True)
        self.store.param.trigger("inputs_changed")

    def field_error(self, action: str, args: Json) -> FieldError | None:
        """The error of the field that sends this action, if it has one."""
        error = self._field_error
        return error if error and (error.action, error.args) == (action, args) else None

    def on_go_to_line(self, line: int) -> None:
        self.store.go_to_line(line)


class Tab(View):
    """A tab under the plot. It is rendered only while it is selected and `store.run` is set."""

    title: ClassVar[str]

    @property
    def is_selected(self) -> bool:
        return self.store.result_tab == self.name

    def derive(
        self,
        work: Callable[..., Work[T]],
        inputs: Callable[[], tuple[Any, ...] | None] = lambda: (),
        pause: float = TYPING_PAUSE,
    ) -> DerivedJob[T]:
        """`Store.derive` for work that is needed only while this tab is selected."""
        return self.store.derive(work, lambda: inputs() if self.is_selected else None, pause)

    def badge(self) -> Badge | None:
        return None

    def plotted(self) -> Sequence[ComparisonEntry] | None:
        """The runs to plot as curves while this tab is selected. None stands for the scenario's own `compare`."""
        return None
