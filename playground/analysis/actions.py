"""Editing a scenario's `actions`, and what became of each in a run."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from playground.explain import rounds
from playground.model.result import Result
from playground.model.scenario import Action
from playground.support import words


class ActionStatus(NamedTuple):
    """What became of one action."""

    round: int  # the one that it falls in or, for a retry, follows
    problem: str = ""  # a sentence on why it had no effect, or another than asked for


def statuses(actions: Sequence[Action], result: Result) -> list[ActionStatus]:
    """A status for each of the actions that `result` was run with."""
    every_round, applied = rounds.of(result), list(result.actions)
    found, number, is_refused = [], 0, False
    for action in actions:
        done = applied.pop(0) if applied and applied[0].action == action else None
        this = every_round[number]
        if done is None:
            problem = "Not run: Argo refused the retry before it." if is_refused else _why_dropped(action, this)
        elif done.refusal:
            problem, is_refused = done.refusal.text, True
        elif action.do != "retry" and done.at != action.at:
            problem = f"It ran at {words.duration(done.at)}, after the action before it."
        elif action.do == "retry" and action.restart_successful != bool(action.node_field_selector):
            problem = "`--restart-successful` and `--node-field-selector` only have an effect together."
        else:
            problem = ""
        found.append(ActionStatus(number, problem))
        number += bool(done and done.before)
    return found


def _why_dropped(action: Action, this: rounds.Round) -> str:
    if action.do == "retry":
        return "Not run: Argo retries only a workflow that has ended. Stop or terminate it first."
    if action.at < this.started_at:
        return f"Not run: its time is before the `argo retry` above it, at {words.duration(this.started_at)}."
    return f"Not run: the workflow was over at {words.duration(this.result.duration)}."


def to_add(do: Literal["stop", "terminate", "retry"], actions: Sequence[Action], result: Result) -> tuple[int, Action]:
    """A new action and its position. A stop goes halfway through the last round, or just after a run has stalled."""
    if do == "retry":
        return len(actions), Action(do)
    last = rounds.of(result)[-1]
    at = result.duration + 1 if result.unfinished else (last.started_at + result.duration) // 2
    retries = [position for position, action in enumerate(actions) if action.do == "retry"]
    first = retries[last.number - 1] + 1 if last.number else 0
    end = retries[last.number] if last.number < len(retries) else len(actions)
    return next((position for position in range(first, end) if actions[position].at > at), end), Action(do, at=at)
