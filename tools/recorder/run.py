"""Running one scenario until it ends, or until nothing more happens."""

import asyncio
import json
import re
import time
from pathlib import Path

from tools.recorder import commands
from tools.recorder.kubelet import PodPlayer
from tools.recorder.objects import Json, seconds
from tools.recorder.recording import recording
from tools.recorder.script import Script
from tools.recorder.state import RunState, next_second

_PATIENCE = 35  # seconds without a change after which a run is taken to hang
_PATIENCE_AFTER_LOST_POD = 140  # Argo waits two minutes for its task result
_TIMERS = re.compile("activeDeadline|[tT]imeout:|synchronization|ResourceQuota")


class Run:
    def __init__(self, state: RunState, retrier: Path | None) -> None:
        self.state = state
        self._retrier = retrier
        self._script = Script(state.scenario.get("failures") or [])
        self._actions: list[Json] = list(state.scenario.get("actions") or [])
        self._players: dict[str, asyncio.Task[None]] = {}  # by the pod's UID

    def on_pod(self, pod: Json) -> None:
        if (uid := pod["metadata"]["uid"]) not in self._players:
            player = PodPlayer(self.state, self._script, pod)
            self.state.pods.setdefault(player.node_id, pod)
            self._players[uid] = asyncio.create_task(self._play(player))

    async def record(self, limit: int) -> Json:
        """Gives up after `limit` seconds, with the nodes as they are then."""
        await commands.submit(self.state)
        self.state.changed_at = time.time()
        give_up_at = time.time() + limit
        try:
            while time.time() < give_up_at and await self._tick():
                pass
            return recording(self.state)
        finally:
            for player in self._players.values():
                player.cancel()
            await self.state.api.call("DELETE", self.state.argo_path("workflows"))

    async def _play(self, player: PodPlayer) -> None:
        await player.play()
        self.state.changed_at = time.time()

    async def _tick(self) -> bool:
        """One second of the run. False when it is over."""
        await next_second()
        for player in self._players.values():
            if player.done():
                player.result()  # raises what the player raised
        state = self.state
        if state.status.get("phase") in ("Succeeded", "Failed", "Error"):
            self._actions = [action for action in self._actions if action["do"] == "retry"]
            return bool(self._actions) and await commands.retry(state, self._actions.pop(0), self._retrier)
        at = self._actions[0].get("at") if self._actions else None
        if at is not None and state.started_at and time.time() >= state.started_at + seconds(at):
            await commands.shut_down(state, self._actions.pop(0))
            return True
        return await self._hurry()

    async def _hurry(self) -> bool:
        """Makes the controller look now, since it oversleeps a backoff or a deadline. False if the run hangs."""
        state = self.state
        in_backoff = any(node.get("message", "").startswith("Backoff for") for node in state.nodes.values())
        idle = int(time.time() - state.changed_at)
        patience = _PATIENCE_AFTER_LOST_POD if '"lost"' in json.dumps(state.scenario.get("failures")) else _PATIENCE
        if idle > patience and not in_backoff and all(player.done() for player in self._players.values()):
            return False
        if state.workflow and idle and (in_backoff or _TIMERS.search(state.scenario["manifest"]) or idle % 10 == 0):
            await state.api.patch(state.workflow_path, {"metadata": {"annotations": {"nudge": str(time.time())}}})
        return True
