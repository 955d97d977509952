"""What a pod's `resourcesDuration` adds to its node: the time for which it waited, and a check on its memory.

Argo sums, over the containers, the seconds for which each ran times its request (or limit, or 100m and 100Mi).
The executor's own resources are not recorded, so a conclusion needs a wide margin.
"""

from playground.cluster import quantity
from playground.model.records import Pod
from playground.scenario.replay.recorded import RecordedNode
from playground.support.words import MI

_MEMORY_UNIT = 100 * MI
_DEFAULT_CORES = 0.1
_SHORTEST = 60  # seconds; below this, rounding and a pod's start outweigh the evidence
_TOLERANCE = 0.2
_CLEARLY_OTHER = 1.4  # a ratio of two sizes
_MOST_EXECUTOR_UNITS = 10


def waited(node: RecordedNode, pod: Pod, seconds: int) -> int:
    """For how many of its `seconds` the pod was not running. 0 unless its CPU and its memory agree on that."""
    ran = node.memory_usage / _memory_units(pod)
    if not ran or seconds - ran < max(_SHORTEST, _TOLERANCE * seconds) or not _cpu_agrees(node, pod, ran):
        return 0
    return seconds - round(ran)


def had_other_memory(node: RecordedNode, pod: Pod, seconds: int) -> bool:
    """Whether the real pod clearly did not have the memory that the manifest gives it."""
    if not (node.memory_usage and seconds and pod.memory_request):
        return False
    if _MOST_EXECUTOR_UNITS * seconds < node.memory_usage < pod.memory_request // _MEMORY_UNIT:
        return True  # `main` ran, and yet used less than it would in one second
    ratio = node.memory_usage / (_memory_units(pod) * seconds)
    is_clear = seconds >= _SHORTEST and abs(_estimated_request(node, pod, seconds) - pod.memory_request) > 512 * MI
    return is_clear and _cpu_agrees(node, pod, seconds) and max(ratio, 1 / ratio) > _CLEARLY_OTHER


def estimated_memory(node: RecordedNode, pod: Pod, seconds: int) -> int | None:
    """The bytes that the real pod had, to the nearest 64Mi. None if its limit is not its request."""
    if not (node.memory_usage and seconds) or pod.memory_limit not in (None, pod.memory_request):
        return None
    return max(round(_estimated_request(node, pod, seconds) / (64 * MI)), 1) * 64 * MI


def _estimated_request(node: RecordedNode, pod: Pod, seconds: int) -> float:
    return (node.memory_usage / seconds - _other_containers(pod)) * _MEMORY_UNIT


def _cpu_agrees(node: RecordedNode, pod: Pod, seconds: float) -> bool:
    own = quantity.stored(pod.requests["cpu"]).nanos / 1e9 if "cpu" in pod.requests else _DEFAULT_CORES
    expected = seconds * (own + _DEFAULT_CORES * _other_containers(pod))
    return abs(node.cpu_usage - expected) <= _TOLERANCE * expected + 2  # each container's share is rounded down


def _memory_units(pod: Pod) -> float:
    return (pod.memory_request or _MEMORY_UNIT) / _MEMORY_UNIT + _other_containers(pod)


def _other_containers(pod: Pod) -> int:
    return len(pod.summary.containers.regular) - 1
