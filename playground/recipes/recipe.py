"""The types that a recipe is written with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from playground.lint.edits.changes import Change
from playground.model.causes import Cause, Ending
from playground.model.scenario import Outcome
from playground.recipes.target import Target

Answers = Mapping[str, Any]
"""A value for each question, by its key: an int for a `count` or a `duration` (seconds), and otherwise a string."""


class Question(NamedTuple):
    """A value that a recipe asks for."""

    key: str
    label: str
    kind: Literal["count", "size", "duration", "choice"]
    default: int | str
    choices: tuple[str, ...] = ()


class Caveat(NamedTuple):
    """Something that a recipe cannot do. `endings` are those for which its promise does not hold."""

    text: str
    endings: tuple[tuple[Cause, Ending], ...] = ()


class Demonstration(NamedTuple):
    """Failures of one template that show a recipe at work."""

    title: str
    sequence: tuple[Outcome, ...] = ()
    needs_memory: str | None = None


class Plan(NamedTuple):
    """What a recipe would write into one template, for one release."""

    changes: Sequence[Change]
    effects: Sequence[str]  # sentences on what the template then does
    caveats: Sequence[Caveat]
    demonstrations: Sequence[Demonstration]


@dataclass(frozen=True, kw_only=True, eq=False)
class Recipe:
    """A retry setup that can be written into a manifest."""

    key: str
    title: str
    promise: str
    questions: Callable[[Target], Sequence[Question]]
    plan: Callable[[Target, Answers], Plan]
    """Raises ScenarioError, with the reason, if the recipe cannot be written there."""

    is_for_workflow: bool = False
    """True if it writes to the whole workflow. Its target is then only the template that shows it at work."""


def endings(cause: Cause, *labels: str) -> tuple[tuple[Cause, Ending], ...]:
    """Some endings of a cause, or with no labels all of them."""
    by_label = {ending.label: ending for ending in cause.endings}
    return tuple((cause, by_label[label]) for label in labels or by_label)
