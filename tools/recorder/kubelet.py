"""Playing the scheduler, the kubelet and Argo's executor for one pod."""

import asyncio
import json
import re
import time
from http import HTTPStatus

from tools.recorder import executor, pod_status
from tools.recorder.objects import ARGO_PREFIX, Json, amount, epoch, main_container
from tools.recorder.script import FOR_EVER, SIGTERM_EXIT, Outcome, Script
from tools.recorder.state import RunState, until


class PodPlayer:
    """Takes a pod from its creation to the end that the script gives it. No container runs."""

    def __init__(self, run: RunState, script: Script, pod: Json) -> None:
        self._run, self._script, self._pod = run, script, pod
        self.node_id: str = pod["metadata"]["annotations"][f"{ARGO_PREFIX}node-id"]
        self._path = run.core_path(f"pods/{pod['metadata']['name']}")

    @property
    def _node(self) -> Json:
        return self._run.nodes[self.node_id]

    async def play(self) -> None:
        run = self._run
        await until(lambda: self.node_id in run.nodes)
        node = self._node
        if not await self._schedule():
            return
        created, node_start = epoch(self._pod["metadata"]["creationTimestamp"]), epoch(node["startedAt"])
        created = created if created - node_start > 1 else node_start  # later after a lock, a quota or a restart
        if self.node_id not in run.outcomes:  # a pod that is deleted during a pass is made again, with the same end
            run.outcomes[self.node_id] = self._script.next_outcome(node, self._pod, created)
        outcome = run.outcomes[self.node_id]
        start = created + outcome.pending
        if outcome.pending and not await self._wait_for_node(start):
            return
        starts = outcome.kind != "rejected" and not pod_status.failing_init_container(self._pod, outcome)
        reports = starts and outcome.exit_code is not None
        if reports:
            await self._report_start()
        if starts:
            await self._set_status((pod_status.pulling if outcome.is_pulling else pod_status.running)(self._pod, start))
        if outcome.kind == "image-pull":
            return
        end = start + outcome.duration
        can_be_stopped = run.scenario.get("actions") or outcome.duration == FOR_EVER
        if can_be_stopped and await run.is_given_up_before(self.node_id, end):
            outcome, end = Outcome("exit", SIGTERM_EXIT), int(time.time()) + 1
        await asyncio.sleep(end - time.time())
        await self._end(outcome, start, end, reports)

    async def _schedule(self) -> bool:
        """Binds the pod to the first host that its affinity allows, where the scenario counts hosts."""
        cluster = self._run.scenario.get("cluster") or {}
        request = main_container(self._pod).get("resources", {}).get("requests", {}).get("memory", 0)
        if cluster.get("nodeMemory") and amount(request) > amount(cluster["nodeMemory"]):
            await self._set_status(pod_status.unschedulable())
            return False
        if not (count := cluster.get("nodes")):
            return True
        barred = re.findall(r"node-\d+", json.dumps(self._pod["spec"].get("affinity")))
        for host in (f"node-{number}" for number in range(1, count + 1)):
            if host not in barred:
                binding = {"metadata": {"name": self._pod["metadata"]["name"]}, "target": {"name": host}}
                await self._run.api.call("POST", f"{self._path}/binding", binding)
                return True
        message = f"0/{count} nodes are available: {count} node(s) didn't match Pod's node affinity/selector."
        await self._set_status(pod_status.unschedulable(message))
        return False

    async def _wait_for_node(self, start: float) -> bool:
        await self._set_status(pod_status.unschedulable())
        if await self._run.is_given_up_before(self.node_id, start):
            return False
        await self._set_status({"conditions": []})
        return True

    async def _end(self, outcome: Outcome, start: float, end: float, reports: bool) -> None:
        if outcome.kind in ("rejected", "lost"):  # if Argo makes the node's pod again, that takes the next outcome
            del self._run.outcomes[self.node_id]
        vanishes = outcome.kind in ("deleted", "lost")
        if vanishes:  # Argo would make the pod of a Pending node again
            await until(lambda: self._node["phase"] != "Pending")
        if outcome.kind == "deleted" and outcome.exit_code:
            main_state = pod_status.terminated(outcome.exit_code, start, end)
            await self._set_status(pod_status.running(self._pod, start, main_state))
            await until(lambda: (self._node.get("outputs") or {}).get("exitCode"))
        if reports and outcome.kind != "lost" and outcome.container != "wait":
            await self._report(executor.outputs_of(self._pod, outcome))
            await asyncio.sleep(0.15)  # `wait` reports before it exits
        if vanishes:
            await self._run.api.delete_now(self._path)
        else:
            await self._set_status(pod_status.ended(self._pod, outcome, start, end))

    async def _set_status(self, status: Json) -> None:
        await self._run.api.patch(f"{self._path}/status", {"status": status})

    async def _report_start(self) -> None:
        path = self._run.argo_path("workflowtaskresults")
        reply = await self._run.api.call("POST", path, self._task_result(None), tolerate=HTTPStatus.CONFLICT)
        if reply.get("reason") == "AlreadyExists":
            await self._report(None)

    async def _report(self, outputs: Json | None) -> None:
        await self._run.api.patch(
            self._run.argo_path(f"workflowtaskresults/{self.node_id}"), self._task_result(outputs)
        )

    def _task_result(self, outputs: Json | None) -> Json:
        labels = self._run.labels | {f"{ARGO_PREFIX}workflow": self._run.workflow["metadata"]["name"]}
        return executor.task_result(self.node_id, labels, outputs)
