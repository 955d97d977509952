"""The part of the Timeline tab that edits `argo stop`, `terminate` and `retry`."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from playground.analysis import actions
from playground.analysis.actions import ActionStatus
from playground.app.views import fields
from playground.app.views.base import Tab, scenario_field
from playground.model.errors import ScenarioError
from playground.model.scenario import Action

_KEY = "actions."  # starts the keys in `scenario.typed`, and is followed by a position


def _parse_parameters(text: str) -> Mapping[str, str]:
    try:
        pairs = [word.partition("=") for word in shlex.split(text) if word not in ("-p", "--parameter")]
    except ValueError:
        raise ScenarioError("Close the quote.") from None
    if not all(name and equals for name, equals, _ in pairs):
        raise ScenarioError("Give pairs such as memory=4Gi, with spaces between them.")
    return {name: value for name, _, value in pairs}


_PARAMETERS = fields.FieldType(
    _parse_parameters, lambda values: " ".join(f"{name}={shlex.quote(value)}" for name, value in values.items())
)


class ActionEditor(Tab):
    """Each handler makes one step of the history."""

    def action_statuses(self) -> list[ActionStatus]:
        """Of the scenario's actions. While a new list of them is still being run, nothing is known."""
        run, current = self.store.run, self.store.scenario.actions
        if run and len(run.scenario.actions) == len(current):
            return actions.statuses(run.scenario.actions, run.result)
        return [ActionStatus(0)] * len(current)

    def on_add_action(self, do: Literal["stop", "terminate", "retry"]) -> None:
        run, current = self.store.run, self.store.scenario.actions
        if run is None or run.scenario.actions != current:
            raise ScenarioError("The last change has not been run yet.")
        position, action = actions.to_add(do, current, run.result)
        self._rearrange([*range(position), action, *range(position, len(current))])
        self.store.send_command("focus", id=f"action-{position}-time")

    def on_remove_action(self, position: int) -> None:
        self._rearrange([kept for kept in range(len(self.store.scenario.actions)) if kept != position])
        self.store.send_command("focus", id="add-stop")

    def on_action_kind(self, position: int, value: str) -> None:
        self._edit(position, do=value)

    @scenario_field(fields.DURATION, _KEY + "{position}.at")
    def on_action_at(self, position: int, value: int) -> None:
        self._edit(position, at=value)

    @scenario_field(fields.whole_number(0, 2**31 - 1), _KEY + "{position}.at")
    def on_action_slide(self, position: int, value: int) -> None:
        self._edit(position, at=value)

    @scenario_field(fields.DURATION, _KEY + "{position}.after")
    def on_action_after(self, position: int, value: int) -> None:
        self._edit(position, after=value)

    @scenario_field(_PARAMETERS, _KEY + "{position}.parameters")
    def on_action_parameters(self, position: int, value: Mapping[str, str]) -> None:
        self._edit(position, parameters=value)

    def on_action_restart(self, position: int, value: bool) -> None:
        self._edit(position, restart_successful=value)

    @scenario_field(fields.TEXT, _KEY + "{position}.nodeFieldSelector")
    def on_action_selector(self, position: int, value: str) -> None:
        self._edit(position, node_field_selector=value)

    def _edit(self, position: int, **changes: Any) -> None:
        listed = enumerate(self.store.scenario.actions)
        self.store.change(actions=tuple(replace(one, **changes) if at == position else one for at, one in listed))

    def _rearrange(self, entries: list[int | Action]) -> None:
        """Set the list to these new actions and old positions. The text typed in their fields moves with them."""
        scenario = self.store.scenario
        typed = self.store.typed_without(_KEY)
        for new, old in enumerate(entries):
            moved = ((key.removeprefix(f"{_KEY}{old}."), key) for key in scenario.typed)
            typed |= {f"{_KEY}{new}.{name}": scenario.typed[key] for name, key in moved if name != key}
        listed = tuple(scenario.actions[one] if isinstance(one, int) else one for one in entries)
        self.store.change(actions=listed, typed=typed)
