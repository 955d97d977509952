"""The base classes of all views: a template that is rendered from the store, and `on_` methods for its actions."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

from markupsafe import Markup

from playground.analysis.compare import ComparisonEntry
from playground.app.state.derived import TYPING_PAUSE, DerivedJob
from playground.app.state.store import Store
from playground.app.templating import render
from playground.app.views.fields import FieldType
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.support import words
from playground.support.work import Work

T = TypeVar("T")
Handler = TypeVar("Handler", bound=Callable[..., None])


def scenario_field(field_type: FieldType[Any], key: str) -> Callable[[Handler], Handler]:
    """Mark an `on_` method as the handler of a text field that edits the scenario. Its `value` arrives parsed.

    Typing in it is coalesced into history steps. Text that is invalid, or not in the value's usual form, is kept in
    `scenario.typed` under `key`, in which `{name}` stands for an argument of the action. Saved files hold these keys.
    """

    def mark(handler: Handler) -> Handler:
        vars(handler)["scenario_field"] = (field_type, key)
        return handler

    return mark


class FieldState(NamedTuple):
    """What a text field shows."""

    text: str
    error: str = ""
    edits_scenario: bool = False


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
        store.param.watch(self._on_open, "opening")

    def _on_open(self, *_: object) -> None:
        self._rejected: tuple[str, Json, FieldState] | None = None  # the action whose handler last refused a text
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
        self._rejected = None
        handler = getattr(self, f"on_{action}")
        others = {name: value for name, value in args.items() if name != "value"}
        try:
            if field := self._scenario_field(action, others):
                self._type(*field, args["value"], lambda value: handler(**others, value=value))
            else:
                handler(**args)
        except ScenarioError as error:
            if isinstance(text := args.get("value"), str):
                self._rejected = (action, others, FieldState(text, error.message))
            else:
                self.store.toast(str(error), error=True)
        self.store.param.trigger("inputs_changed")

    def field(self, action: str, args: Json, value: Any) -> FieldState:
        """The state of the field that sends this action: the text as typed while that is invalid or means `value`."""
        if self._rejected and self._rejected[:2] == (action, args):
            return self._rejected[2]
        if not (field := self._scenario_field(action, args)):
            return FieldState("" if value is None else str(value))
        field_type, key = field
        usual = "" if value is None else field_type.format(value)
        text = self.store.scenario.typed.get(key)
        try:
            is_current = text is not None and field_type.parse(text) == value
        except ScenarioError as error:
            in_use = "the last valid text" if "\n" in usual else words.code(usual, 40)
            note = f"The run still uses {in_use}." if usual else "The run does not use this yet."
            return FieldState(text or "", f"{words.sentence(error.message)} {note}", edits_scenario=True)
        return FieldState(text if text is not None and is_current else usual, edits_scenario=True)

    def field_key(self, key: str, args: Json) -> str:
        """A field's key in `scenario.typed`."""
        return key.format(**args)

    def field_type(self, declared: FieldType[Any], action: str, args: Json) -> FieldType[Any]:
        """A field's type. A view narrows it where the valid values depend on other fields."""
        return declared

    def _scenario_field(self, action: str, args: Json) -> tuple[FieldType[Any], str] | None:
        marked = getattr(getattr(self, f"on_{action}"), "scenario_field", None)
        return (self.field_type(marked[0], action, args), self.field_key(marked[1], args)) if marked else None

    def _type(self, field_type: FieldType[T], key: str, text: str, apply: Callable[[T], None]) -> None:
        try:
            value = field_type.parse(text)
        except ScenarioError:
            with self.store.typing_in(key, text):
                self.store.change()
        else:
            with self.store.typing_in(key, None if text == field_type.format(value) else text):
                apply(value)

    def on_go_to_line(self, line: int, file: str | None = None) -> None:
        self.store.go_to_line(line, file)


class Tab(View):
    """A tab under the plot. It is rendered only while it is selected and `store.run` is set."""

    title: ClassVar[str]

    @property
    def is_selected(self) -> bool:
        return self.store.result_tab == self.name

    @property
    def chosen_part(self) -> str:
        """For a tab that has parts: the one that the visitor or a link chose, if any."""
        return str(self.store.tab_parts.get(self.name, ""))

    def on_part(self, value: str) -> None:
        self.store.tab_parts = {**self.store.tab_parts, self.name: value}

    def derive(
        self,
        work: Callable[..., Work[T]],
        inputs: Callable[[], tuple[Any, ...] | None] = lambda: (),
        pause: float = TYPING_PAUSE,
    ) -> DerivedJob[T]:
        """`Store.derive` for work that is needed only while this tab is selected."""
        return self.store.derive(work, lambda: inputs() if self.is_selected else None, pause)

    @property
    def subviews(self) -> Sequence[View]:
        """The views inside it that take actions of their own."""
        return ()

    def badge(self) -> Badge | None:
        return None

    def plotted(self) -> Sequence[ComparisonEntry] | None:
        """The runs to plot as curves while this tab is selected. None stands for the scenario's own `compare`."""
        return None
