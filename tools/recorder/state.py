"""What the recorder knows of one scenario while it runs."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from tools.recorder.api import ARGO, CORE, Api
from tools.recorder.objects import ACTIVE, ARGO_PREFIX, Json, epoch
from tools.recorder.script import Outcome


@dataclass
class RunState:
    """One scenario, in a namespace of its own."""

    api: Api
    scenario: Json
    namespace: str
    instance: str  # the controller's instance ID
    workflow: Json = field(default_factory=dict)  # as last seen
    pods: dict[str, Json] = field(default_factory=dict)  # each node's first pod, by node ID
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by node ID
    started_at: float | None = None  # the workflow's first start
    changed_at: float = field(default_factory=time.time)

    @property
    def labels(self) -> Json:
        return {f"{ARGO_PREFIX}controller-instanceid": self.instance}

    @property
    def status(self) -> Json:
        return self.workflow.get("status") or {}

    @property
    def nodes(self) -> dict[str, Json]:
        return self.status.get("nodes") or {}

    @property
    def workflow_path(self) -> str:
        return self.argo_path(f"workflows/{self.workflow['metadata']['name']}")

    def argo_path(self, resource: str) -> str:
        return f"{ARGO}/namespaces/{self.namespace}/{resource}"

    def core_path(self, resource: str) -> str:
        return f"{CORE}/namespaces/{self.namespace}/{resource}"

    def on_workflow(self, workflow: Json) -> None:
        if workflow.get("status") != self.workflow.get("status"):
            self.changed_at = time.time()
        self.workflow = workflow
        if self.started_at is None and self.status.get("startedAt"):
            self.started_at = epoch(self.status["startedAt"])

    async def is_given_up_before(self, node_id: str, end: float) -> bool:
        """Waits until `end`, or until the controller has ended the node and so has signalled its pod."""
        while (left := end - time.time()) > 0:
            if self.nodes.get(node_id, {}).get("phase") not in ACTIVE:
                return True
            await asyncio.sleep(min(left, 0.2))
        return False


async def until(condition: Callable[[], object]) -> None:
    while not condition():
        await asyncio.sleep(0.05)


async def next_second() -> None:
    """Argo keeps whole seconds, so what is done just after one is recorded at a steady time."""
    await asyncio.sleep(1.02 - time.time() % 1)
