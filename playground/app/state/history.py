"""The undo history: one list of snapshots for the whole scenario."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from playground.app.state.working_copy import Origin
from playground.model.scenario import Scenario

MAX_STEPS = 200
MAX_CHARACTERS = 32_000_000  # of the texts of all steps, which the server holds for each visitor
COALESCE_SECONDS = 1.5  # a longer pause in the typing starts a new step


class Paste(NamedTuple):
    """What a paste over the whole manifest has replaced."""

    text: str
    draft: str


@dataclass(frozen=True)
class Step:
    """The scenario after one action, and where it belongs."""

    scenario: Scenario
    draft: str = ""  # the key of the browser's draft that stores it
    opening: int = 0  # which of the visit's opened scenarios it comes from, counted from 1
    linked: bool = False  # it is what the link in the address bar holds
    paste: Paste | None = None  # set until the pasted text has been read
    origin: Origin | None = None  # set if it was chosen from a folder


class History:
    """Steps, and a position among them."""

    def __init__(self, first: Step) -> None:
        self._steps = [first]
        self._position = 0
        self._typing: tuple[Hashable, float] | None = None  # the field and the time of the last keystroke

    @property
    def current(self) -> Step:
        return self._steps[self._position]

    @property
    def can_undo(self) -> bool:
        return self._position > 0

    @property
    def can_redo(self) -> bool:
        return self._position < len(self._steps) - 1

    def last_where(self, is_wanted: Callable[[Step], object]) -> Step:
        """The latest such step that has not been undone, or else the current one."""
        return next(filter(is_wanted, reversed(self._steps[: self._position + 1])), self.current)

    def record(self, step: Step, typed_in: Hashable | None = None, now: float = 0) -> None:
        """Add a step and drop those that could be redone. Quick keystrokes in the field `typed_in` share one step."""
        is_same_burst = self._typing and self._typing[0] == typed_in and now - self._typing[1] < COALESCE_SECONDS
        self._typing = None if typed_in is None else (typed_in, now)
        if is_same_burst:
            self.amend(step)
            return
        self._steps[self._position + 1 :] = [step]
        while len(self._steps) > MAX_STEPS + 1 or (len(self._steps) > 2 and self._size() > MAX_CHARACTERS):
            del self._steps[0]
        self._position = len(self._steps) - 1

    def replace_current(self, step: Step) -> None:
        self._steps[self._position] = step

    def amend(self, step: Step) -> None:
        """Replace the current step. If it then changes nothing, it is merged with the step before it."""
        self.replace_current(step)
        previous = self._steps[self._position - 1] if self.can_undo else None
        if previous and (previous.scenario, previous.draft) == (step.scenario, step.draft):
            self._position -= 1
            del self._steps[self._position]
            self._typing = None

    def move(self, by: int) -> None:
        """Undo with -1 and redo with 1. It stops at either end."""
        self._position = max(0, min(self._position + by, len(self._steps) - 1))
        self._typing = None

    def _size(self) -> int:
        """The characters held. A text that several steps share counts once."""
        return sum({id(text): len(text) for step in self._steps for text in step.scenario.texts.values()}.values())
