"""How the pods of a recorded run must end for the controller to record them as it did."""

import re
from dataclasses import replace
from typing import NamedTuple

from playground.cluster import pod_status
from playground.cluster.pod_status import EXECUTOR_ERROR, SIGKILL_EXIT
from playground.lang.go import duration
from playground.model.releases import Release
from playground.model.scenario import DEFAULT_DURATION, DEFAULT_EXIT_CODES, Kind, Outcome
from playground.scenario.replay.recorded import ENDING, RecordedNode, RecordedRun
from playground.support.yaml.tree import YamlNode

_PULLING = re.compile(r"ImagePullBackOff|ErrImagePull|InvalidImageName")
_PREEMPTED = re.compile(r"shutdown|shutting down|preempt", re.IGNORECASE)
_NODE_FULL = re.compile(r"enough resource: ([\w./-]+)")
_NEVER_STARTED = "Pod failed before "
_TASK_RESULT_WAIT = 120  # seconds for which 3.5 and 3.6 hold a workflow's end after a pod is lost


class _OwnContainers(NamedTuple):
    """The first of each that a template has. Up to 3.6 a message does not say which container failed."""

    init: str | None
    sidecar: str | None


class OutcomeReader:
    """Reads the outcomes of one run's nodes. `templates` are those of its manifest, by name."""

    def __init__(self, run: RecordedRun, templates: dict[str, YamlNode], release: Release) -> None:
        self._run, self._templates, self._release = run, templates, release
        self._by_id = {node.id: node for node in run.nodes}
        self._parents = {child: node for node in run.nodes for child in node.children}
        self._last_finish = max((node.finished_at or 0 for node in run.nodes), default=0)

    def duration(self, node: RecordedNode, next_attempt: RecordedNode | None = None) -> int:
        """Where `finishedAt` is empty, the next event that waited for the node is used."""
        if (start := node.started_at) is None:
            return DEFAULT_DURATION
        if not node.is_finished:
            return self._run.duration - start
        if self._templates.get(node.template, YamlNode(None)).at("daemon").value:  # it "finishes" when it is ready
            restart = next_attempt.started_at if next_attempt else None
            return max((start + 1 if restart is None else restart) - start, 1)
        if node.finished_at is not None:
            return max(node.finished_at - start, 0)
        followers = [next_attempt, *map(self._by_id.get, node.children)]
        holders = [self._parents.get(node.id), self._by_id.get(node.boundary)]
        times = [one.started_at for one in followers if one] + [one.finished_at for one in holders if one]
        return min((time for time in times if time is not None and time > start), default=self._run.duration) - start

    def outcome(self, node: RecordedNode, seconds: int) -> Outcome | None:
        """The outcome of the node's last pod. None where Argo failed before there was one."""
        code = duration.whole_number(node.exit_code or "")
        if node.was_interrupted:
            return self._interrupted(node, code, seconds)
        if node.phase == "Succeeded" and node.message != "pod deleted":  # a daemon can succeed with that, or a code
            return _with_outputs(Outcome("exit" if code else "success", code or 0, seconds), node)
        if node.type != "Pod":
            return _with_outputs(Outcome("exit", 1, seconds, node.message or None), node)
        if ending := ENDING.fullmatch(node.message):
            return _with_outputs(self._container_ending(node, ending, code, seconds), node)
        if node.message == "pod deleted":
            kind: Kind = "lost" if code is None and self._held_the_end(node) else "deleted"
            return _with_outputs(Outcome(kind, code, seconds), node)
        if node.message.startswith(_NEVER_STARTED):  # Argo overlooks an init container that was killed
            if init := self._own_containers(node).init:
                return Outcome("exit", SIGKILL_EXIT, seconds, container=init)
            return Outcome("init-error", None, seconds, node.message)
        if node.phase == "Error" and code is None:
            return None
        if not node.message:
            return _with_outputs(Outcome("exit", code or 1, seconds), node)
        return _with_outputs(_failed_by_node(node.message, code, seconds), node)

    def _interrupted(self, node: RecordedNode, code: int | None, seconds: int) -> Outcome:
        """It is taken to succeed, but only after the real run's end, so that what stopped it stops it again."""
        beyond = self._run.duration + DEFAULT_DURATION
        if _PULLING.match(node.message):
            return Outcome.of("image-pull")
        if node.message == pod_status.DEADLINE_MESSAGE and code == SIGKILL_EXIT:
            if 2 * node.memory_usage < 3 * seconds:  # only `wait` ran
                return Outcome.of("image-pull")
            return Outcome("evicted", code, seconds, node.message, reason="DeadlineExceeded")
        is_past_deadline = node.type == "Pod" and node.is_finished and node.stopped_at is None
        if node.phase == "Pending" or (is_past_deadline and not code):  # a running pod's own deadline comes first
            return Outcome("success", 0, pending=beyond if node.is_finished else seconds)
        return _with_outputs(Outcome("success", 0, beyond if node.is_finished else seconds + DEFAULT_DURATION), node)

    def _container_ending(self, node: RecordedNode, ending: re.Match[str], code: int | None, seconds: int) -> Outcome:
        reason, own_code, message = ending[2], int(ending[3]), ending[4] or ""
        container = ending[1] or self._unnamed_container(node, code, own_code)
        if container in ("init", "wait") and own_code == EXECUTOR_ERROR:
            kind: Kind = "init-error" if container == "init" else "wait-error"
            return _plain(Outcome(kind, None if container == "init" else code or 0, seconds, message))
        outcome = Outcome(
            "oom", own_code, seconds, message or None, container=None if container == "main" else container
        )
        if reason == "OOMKilled":
            return outcome
        return replace(outcome, kind="exit", reason=None if reason in ("Error", "") else reason)

    def _unnamed_container(self, node: RecordedNode, main_code: int | None, code: int) -> str:
        """The exit code of the node tells: it is that of `main`, which never starts if an init container fails."""
        members = [one for one in self._members(node) if one.phase != "Succeeded" and f"code {code})" in one.message]
        if members and main_code != code:
            return members[0].name.rpartition(".")[2]
        own = self._own_containers(node)
        if main_code is None:
            return own.init if own.init and node.phase == "Failed" and code != EXECUTOR_ERROR else "init"
        if node.phase == "Error":
            return "wait"
        return own.sidecar if own.sidecar and main_code != code else "main"

    def _members(self, pod: RecordedNode) -> list[RecordedNode]:
        """The nodes of a container set's containers, which hang below each other by their dependencies."""
        members: dict[str, RecordedNode] = {}
        to_visit = list(pod.children)
        while to_visit:
            node = self._by_id.get(to_visit.pop(0))
            if node and node.type == "Container" and node.id not in members:
                members[node.id] = node
                to_visit += node.children
        return list(members.values())

    def _own_containers(self, node: RecordedNode) -> _OwnContainers:
        template = self._templates.get(node.template, YamlNode(None))
        lists = (template.at(field).items for field in ("initContainers", "sidecars"))
        return _OwnContainers(*(containers[0].at("name").text if containers else None for containers in lists))

    def _held_the_end(self, node: RecordedNode) -> bool:
        """The one trace of a lost pod. From 3.7 there is none, since the same node runs again."""
        if self._release.nodes_await_task_results or self._run.duration <= self._last_finish:
            return False
        return 0 <= self._run.duration - (node.finished_at or 0) - _TASK_RESULT_WAIT <= 3 * DEFAULT_DURATION


def _failed_by_node(message: str, code: int | None, seconds: int) -> Outcome:
    if code is None and message.startswith("Pod was rejected"):
        reason = f"OutOf{full[1]}" if (full := _NODE_FULL.search(message)) else None
        reason = "NodeShutdown" if _PREEMPTED.search(message) else reason
        return _plain(Outcome("rejected", DEFAULT_EXIT_CODES["rejected"], seconds, message, reason=reason))
    return _plain(Outcome("preempted" if _PREEMPTED.search(message) else "evicted", code, seconds, message))


def _plain(outcome: Outcome) -> Outcome:
    """Without its message, if that is the kind's own."""
    return replace(outcome, message=None) if outcome.message == pod_status.DEFAULT_MESSAGES[outcome.kind] else outcome


def _with_outputs(outcome: Outcome, node: RecordedNode) -> Outcome:
    return replace(outcome, result=node.result, parameters=node.outputs)
