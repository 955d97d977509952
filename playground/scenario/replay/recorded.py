"""Reading the run that a Workflow's `status` records."""

import base64
import json
import re
import zlib
from datetime import datetime
from typing import Any, NamedTuple

from playground.lang.go import json as go_json
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.releases import RELEASES, Release
from playground.support.yaml.tree import YamlNode

MAX_NODE_BYTES = 32_000_000
"""Of `compressedNodes` once unpacked. Kubernetes stores 1.5 MB, which unpacks to about 20 MB."""
MAX_NODE_VALUES = 1_000_000
MAX_NODES = 50_000
_MOST_RESTARTS = 100

ENDING = re.compile(r"(?:([\w-]++): )?(\w*+) \(exit code (-?\d{1,9})\)(?:: ?(.*))?", re.DOTALL)
"""A node's message for a terminated container: its name (from 3.7), the reason, the code, and its own message."""

FINISHED = ("Succeeded", "Failed", "Error")
SCRIPTED = ("Pod", "HTTP", "Plugin")
"""The types of node that take an outcome."""

_RETRY_INDEX = re.compile(r"\((\d{1,9})\)")  # a loop's suffix has a colon, and no brackets in its item
_SHUT_DOWN = re.compile(r"workflow shutdown with strategy|Stopped with strategy")
_PAST_DEADLINE = re.compile(r"Pod was active on the node longer|Step exceeded its deadline|timeout$")
_SIGNALLED = re.compile(r"(?:main: )?Error \(exit code 1(?:43|37)\)")
_LONGEST_STOP = 60  # seconds between a stopped pod's end and that of its Retry node
_ASK_ARGO = (
    "Paste the output of `argo get NAME -o yaml` through the Argo Server, or delete `status` to script the failures."
)


class RecordedNode(NamedTuple):
    id: str
    name: str
    type: str
    phase: str
    message: str
    template: str
    exit_code: str | None
    started_at: int | None  # seconds from the start of the run
    finished_at: int | None
    result: str | None
    outputs: dict[str, str]
    inputs: list[Json]
    children: list[str]
    boundary: str
    restarts: int  # `failedPodRestarts`
    cpu_usage: int  # `resourcesDuration`, in seconds of one core
    memory_usage: int  # and of 100Mi
    stopped_at: int | None = None  # when `argo stop` or `terminate` ended it

    @property
    def site(self) -> str:
        return _RETRY_INDEX.sub("", self.name)

    @property
    def retry_indexes(self) -> list[int]:
        return [int(index) for index in _RETRY_INDEX.findall(self.name)]

    @property
    def is_finished(self) -> bool:
        return self.phase in FINISHED

    @property
    def was_interrupted(self) -> bool:
        """Whether the recording lacks its own ending, as it was still under way or was stopped from outside."""
        return not self.is_finished or self.stopped_at is not None or bool(_PAST_DEADLINE.match(self.message))


class RecordedRun(NamedTuple):
    phase: str
    message: str
    duration: int  # until the last recorded event
    nodes: list[RecordedNode]
    shutdown: str  # `spec.shutdown`
    was_retried: bool  # by `argo retry`, which drops the failed nodes of the earlier round

    @property
    def is_finished(self) -> bool:
        return self.phase in FINISHED or (not self.phase and all(node.is_finished for node in self.nodes))

    @property
    def releases(self) -> list[Release]:
        """The releases that word their messages as this run does, the newest first."""
        endings = [ENDING.fullmatch(node.message) for node in self.nodes if node.type == "Pod"]
        named = {ending[1] is not None for ending in endings if ending}
        releases = [release for release in RELEASES.values() if release.released][::-1]
        return [release for release in releases if not named or release.names_container_in_message in named]


def read_run(workflow: YamlNode) -> RecordedRun | None:
    """None for a Workflow that has not run. Raises ScenarioError if its nodes cannot be read."""
    status = workflow.at("status")
    if status.at("nodes").fields:
        nodes = status.at("nodes").plain()
    elif status.at("compressedNodes").text:
        nodes = _unpack(status.at("compressedNodes"))
    elif (offloaded := status.at("offloadNodeStatusVersion")).value:
        message = f"This run's nodes are offloaded to Argo's database, so it cannot be replayed from here. {_ASK_ARGO}"
        raise ScenarioError(message, offloaded.line)
    else:
        return None
    if len(nodes) > MAX_NODES:
        raise ScenarioError(f"This run has more than the playground's limit of {MAX_NODES:,} nodes.", status.line)
    written = {key: node for key, node in nodes.items() if isinstance(node, dict)}
    starts = (_time(node.get("startedAt"), 0) for node in written.values())
    start = min((time for time in starts if time is not None), default=0)
    recorded = [_node(key, node, start) for key, node in written.items()]
    times = [time for node in recorded for time in (node.started_at, node.finished_at)]
    duration = max(time or 0 for time in (*times, _time(status.at("finishedAt").value, start)))
    # `argo retry` restarts the workflow's clock, and the nodes that it keeps retain theirs.
    restarted_at = _time(status.at("startedAt").value, start) or 0
    was_retried = workflow.at("metadata", "labels", "workflows.argoproj.io/action").text == "Retry" or any(
        node.type == "Pod" and node.finished_at is not None and 0 < node.finished_at <= restarted_at
        for node in recorded
    )
    shutdown = workflow.at("spec", "shutdown").text
    recorded = _with_stops(recorded) if shutdown else recorded
    return RecordedRun(status.at("phase").text, status.at("message").text, duration, recorded, shutdown, was_retried)


def _with_stops(nodes: list[RecordedNode]) -> list[RecordedNode]:
    """Mark the nodes that a shutdown ended. From 4.0 a pod shows only the signal, and that nothing began after it."""
    work = [node for node in nodes if node.type in SCRIPTED and ".onExit" not in node.name]
    last_start = max((node.started_at or 0 for node in work), default=0)
    retry_ends = {child: node.finished_at for node in nodes if node.type == "Retry" for child in node.children}

    def stopped_at(node: RecordedNode) -> int | None:
        end = node.finished_at
        if _SHUT_DOWN.match(node.message):
            return end
        if end is None or end <= last_start or ".onExit" in node.name or not _SIGNALLED.match(node.message):
            return None
        return end - 1 if node.type == "Pod" and (retry_ends.get(node.id) or end) - end <= _LONGEST_STOP else None

    return [node._replace(stopped_at=stopped_at(node)) for node in nodes]


def _unpack(field: YamlNode) -> Json:
    unpacker = zlib.decompressobj(16 + zlib.MAX_WBITS)  # gzip
    try:
        packed = unpacker.decompress(base64.b64decode(field.value), MAX_NODE_BYTES + 1)
        too_large = len(packed) > MAX_NODE_BYTES or sum(map(packed.count, b",[{")) > MAX_NODE_VALUES
        nodes = None if too_large or go_json.is_too_deep(unpacked := packed.decode()) else json.loads(unpacked)
    except (ValueError, RecursionError, zlib.error):
        too_large, nodes = False, None
    if too_large:
        limits = f"{MAX_NODE_BYTES:,} bytes or {MAX_NODE_VALUES:,} values"
        raise ScenarioError(f"`compressedNodes` unpacks to more than the playground's limit of {limits}.", field.line)
    if not isinstance(nodes, dict):
        raise ScenarioError(
            f"`compressedNodes` is cut off, damaged, or packed with other than gzip. {_ASK_ARGO}", field.line
        )
    return nodes


def _get(holder: Any, key: str, kind: type) -> Any:
    """A field if it has that type, else the type's empty value. A status is a record, and is not held to a schema."""
    value = holder.get(key) if isinstance(holder, dict) else None
    if kind is str and isinstance(value, str | int | float):
        return (value if isinstance(value, str) else json.dumps(value)).encode(errors="replace").decode()
    return value if isinstance(value, kind) else kind()


def _time(written: Any, start: int) -> int | None:
    try:
        return int(datetime.fromisoformat(written).timestamp()) - start
    except (TypeError, ValueError, OverflowError):
        return None


def _node(key: str, node: Json, start: int) -> RecordedNode:
    outputs = _get(node, "outputs", dict)
    parameters = [one for one in _get(outputs, "parameters", list) if isinstance(one, dict) and "value" in one]
    return RecordedNode(
        id=key,
        name=_get(node, "name", str),
        type=_get(node, "type", str),
        phase=_get(node, "phase", str),
        message=_get(node, "message", str),
        template=_get(node, "templateName", str) or _get(node.get("templateRef"), "template", str),
        exit_code=_get(outputs, "exitCode", str) or None,
        started_at=_time(node.get("startedAt"), start),
        finished_at=_time(node.get("finishedAt"), start),
        result=_get(outputs, "result", str) if "result" in outputs else None,
        outputs={_get(one, "name", str): _get(one, "value", str) for one in parameters},
        inputs=[one for one in _get(node.get("inputs"), "parameters", list) if isinstance(one, dict)],
        children=[child for child in _get(node, "children", list) if isinstance(child, str)],
        boundary=_get(node, "boundaryID", str),
        restarts=min(_get(node, "failedPodRestarts", int), _MOST_RESTARTS),
        cpu_usage=_get(node.get("resourcesDuration"), "cpu", int),
        memory_usage=_get(node.get("resourcesDuration"), "memory", int),
    )
