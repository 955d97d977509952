"""The `workflow.*` variables during a run, and who has to hear when one of them moves."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from playground.argo.controller.agenda import Unit
from playground.argo.controller.nodes import Outputs
from playground.model.document import Json

_MOVING = re.compile(r"workflow\W{1,4}(outputs|status|duration|failures)")
_CLOCK = re.compile(r"\bnow\W{0,2}\(")
_NONE = frozenset[str]()


def moving_names(text: str) -> frozenset[str]:
    names = frozenset(_MOVING.findall(text)) if "workflow" in text else _NONE
    return names | {"duration"} if "now" in text and _CLOCK.search(text) else names


class Reading(NamedTuple):
    """When some text was last substituted, and which of the moving variables it names."""

    tick: int
    names: frozenset[str]


class GlobalScope:
    def __init__(self) -> None:
        self.values: dict[str, str] = {}  # replaced, never changed, so that a node can keep the one it saw
        self.outputs: dict[str, str] = {}
        self.artifacts: dict[str, Json] = {}
        self.generation = 0
        self._tick = 0
        self._moved_at: dict[str, int] = {}
        self._watchers: dict[str, set[Unit]] = {}

    def read(self, text: str, watcher: Unit | None = None, also: frozenset[str] = _NONE) -> Reading:
        """Note that `text` is being substituted now. `watcher` is woken once if the outcome could differ."""
        names = moving_names(text) | also
        if watcher:
            for name in names:
                self._watchers.setdefault(name, set()).add(watcher)
        return Reading(self._tick, names)

    def is_stale(self, reading: Reading | None) -> bool:
        if reading is None or reading.tick < self.generation:
            return True
        return bool(reading.names) and any(self._moved_at.get(name, 0) > reading.tick for name in reading.names)

    def set(self, name: str, value: str | None) -> None:
        """Give `workflow.NAME` a value, or with None take it away."""
        key = f"workflow.{name}"
        if self.values.get(key) != value:
            self.values = self.values.copy()
            if value is None:
                del self.values[key]
            else:
                self.values[key] = value
            self._move(name.partition(".")[0])

    def replace_fixed(self, values: Mapping[str, str]) -> None:
        self.values = self.values | dict(values)
        self.outdate_all()

    def outdate_all(self) -> None:
        self._tick += 1
        self.generation = self._tick

    def publish(self, outputs: Outputs | None) -> None:
        """`addOutputsToGlobalScope`. The last write wins."""
        if outputs is None:
            return
        for value, global_name in outputs.parameters.values():
            if global_name and value is not None:
                self.outputs[f"workflow.outputs.parameters.{global_name}"] = value
                self.set(f"outputs.parameters.{global_name}", value)
        for artifact in outputs.artifacts.values():
            if "globalName" in artifact:
                self.artifacts[f"workflow.outputs.artifacts.{artifact['globalName']}"] = artifact

    def _move(self, name: str) -> None:
        self._tick += 1
        self._moved_at[name] = self._tick
        for unit in self._watchers.pop(name, ()):
            unit.wake()
