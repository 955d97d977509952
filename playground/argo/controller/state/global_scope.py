"""The `workflow.*` variables during a run, and the work items to wake when one of them changes."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from playground.argo.controller.state.nodes import NodeOutputs
from playground.argo.controller.state.worklist import WorkItem
from playground.model.document import Json

_VOLATILE = re.compile(r"workflow\W{1,4}(outputs|status|duration|failures)")
_CLOCK = re.compile(r"\bnow\W{0,2}\(")
_NONE = frozenset[str]()


def volatile_names(text: str) -> frozenset[str]:
    """The `workflow.*` variables that `text` reads and that change during a run. `now()` counts as the duration."""
    names = frozenset(_VOLATILE.findall(text)) if "workflow" in text else _NONE
    return names | {"duration"} if "now" in text and _CLOCK.search(text) else names


class GlobalsRead(NamedTuple):
    """When some text was last substituted, and which volatile variables it reads."""

    tick: int
    names: frozenset[str]


class GlobalScope:
    """The global variables, with a logical clock that tells whether an earlier substitution is still valid."""

    def __init__(self) -> None:
        self.values: dict[str, str] = {}  # replaced, never changed, so that a node can keep the one it saw
        self.outputs: dict[str, str] = {}
        self.artifacts: dict[str, Json] = {}
        self.generation = 0
        self._tick = 0
        self._changed_at: dict[str, int] = {}
        self._watchers: dict[str, set[WorkItem]] = {}

    def read(self, text: str, watcher: WorkItem | None = None, also: frozenset[str] = _NONE) -> GlobalsRead:
        """Note that `text` is being substituted now. `watcher` is woken once if the outcome could differ."""
        names = volatile_names(text) | also
        if watcher:
            for name in names:
                self._watchers.setdefault(name, set()).add(watcher)
        return GlobalsRead(self._tick, names)

    def is_stale(self, globals_read: GlobalsRead | None) -> bool:
        if globals_read is None or globals_read.tick < self.generation:
            return True
        return bool(globals_read.names) and any(
            self._changed_at.get(name, 0) > globals_read.tick for name in globals_read.names
        )

    def set(self, name: str, value: str | None) -> None:
        """Give `workflow.NAME` a value, or with None take it away."""
        key = f"workflow.{name}"
        if self.values.get(key) != value:
            self.values = self.values.copy()
            if value is None:
                del self.values[key]
            else:
                self.values[key] = value
            self._note_change(name.partition(".")[0])

    def replace_fixed(self, values: Mapping[str, str]) -> None:
        """Set the variables that come from the spec. `argo retry` can have taken parameters away."""
        kept = {name: value for name, value in self.values.items() if not name.startswith("workflow.parameters.")}
        self.values = kept | dict(values)
        self.outdate_all()

    def outdate_all(self) -> None:
        """Start a new generation: every substitution is stale, and every work item is due."""
        self._tick += 1
        self.generation = self._tick

    def publish(self, outputs: NodeOutputs | None) -> None:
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

    def _note_change(self, name: str) -> None:
        self._tick += 1
        self._changed_at[name] = self._tick
        for work_item in self._watchers.pop(name, ()):
            work_item.wake()
