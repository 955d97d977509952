"""Taking and releasing the locks of a `synchronization` block (`TryAcquire` and `Release`)."""

from collections.abc import Iterator, Mapping
from itertools import combinations, islice
from typing import Literal, NamedTuple

from playground.argo.controller.errors import ExplainedError
from playground.argo.controller.state.locks import LiveLock
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.lang.go import duration
from playground.lang.go import fmt as go_format
from playground.model.document import Json, Place
from playground.model.errors import NotSimulated
from playground.model.phases import ACTIVE
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.model.timeline import Lock, Wait, WaitKind
from playground.support import words

_KINDS: Mapping[str, Literal["semaphore", "mutex"]] = {
    "semaphore": "semaphore",
    "mutex": "mutex",
    "semaphores": "semaphore",
    "mutexes": "mutex",
}
"""The fields in Argo's order. Decoding has dropped those that the release does not have."""


class LockEntry(NamedTuple):
    """One lock that a `synchronization` block names."""

    kind: Literal["semaphore", "mutex"]
    data: Json
    path: tuple[str | int, ...]


def try_acquire(state: RunState, holder: str | None, block: Json, place: Place) -> tuple[LiveLock, Place] | None:
    """Take all of the locks or none. Returns the first that is not free, with its entry. Raises `ArgoError`."""
    entries = list(_entries(block))
    if not entries and not state.release.has_lock_lists:
        raise _invalid(
            "cannot get LockName for a Sync of Unknown type",
            "This release reads only `mutex` and `semaphore`, and the block has neither.",
            place,
        )
    if any((one.kind, one.data) == (other.kind, other.data) for one, other in combinations(entries, 2)):
        raise _invalid("duplicate synchronization item found", "The block names one lock twice.", place)
    locks = [(_lock(state, entry, at := place.at(*entry.path)), at) for entry in entries]
    for lock, at in locks:
        if holder not in lock.holders and not lock.has_room:
            return lock, at
    for lock, _ in locks:
        lock.acquire(holder, state.table.now)
    return None


def release(state: RunState, node: LiveNode, template: Json) -> None:
    for entry in _entries(template["synchronization"]) if "synchronization" in template else ():
        if (lock := state.locks.get(_name(state, entry))) and lock.release(node.name, state.table.now):
            state.table.changes += 1


def wait(state: RunState, node: LiveNode, lock: LiveLock, place: Place) -> None:
    """Leave the node waiting for `lock` (`markNodeWaitingForLock`)."""
    current = node.current_wait
    if state.release.rewrites_lock_message or not current:
        node.message = lock.waiting_message
    if not current or current.subject != lock.description.name:
        reason = state.notes.stalls[node] = wait_reason(lock, place)
        node.begin_wait(
            Wait(WaitKind.LOCK, reason, state.table.now, subject=lock.description.name, holders=tuple(lock.holders))
        )
    state.hold_back(lock)


def stop_waiting(state: RunState, node: LiveNode) -> None:
    """Argo clears the message of a node that holds its locks, in every pass and whatever the message was."""
    if node.phase in ACTIVE:
        node.message = ""
    if node.current_wait and node.current_wait.kind == WaitKind.LOCK:
        node.end_wait(state.table.now)
        state.notes.stalls.pop(node, None)


def wait_reason(lock: LiveLock, place: Place) -> Reason:
    description = lock.description
    name = f"the {description.kind} {words.code(description.label)}"
    holders = ["the workflow" if each is None else words.code(each) for each in islice(lock.holders, 3)]
    if (others := len(lock.holders) - len(holders)) > 0:
        holders.append(f"{others} more")
    status = f"is held by {words.listing(holders)}" if holders else f"has a limit of {description.limit}"
    return Reason(ReasonCode.LOCK, f"It waits for {name}, which {status}.", "synchronization", place)


def _entries(block: Json) -> Iterator[LockEntry]:
    for name, kind in _KINDS.items():
        if isinstance(written := block.get(name), list):
            yield from (LockEntry(kind, data, (name, index)) for index, data in enumerate(written))
        elif written is not None:
            yield LockEntry(kind, written, (name,))


def _name(state: RunState, entry: LockEntry) -> str:
    """The lock's full name. Empty for a semaphore that names no ConfigMap."""
    namespace = entry.data.get("namespace") or state.workflow.namespace
    if entry.kind == "mutex":
        return f"{namespace}/{'Database' if entry.data.get('database') else 'Mutex'}/{entry.data.get('name', '')}"
    if (reference := entry.data.get("configMapKeyRef")) is None:
        return ""
    return f"{namespace}/ConfigMap/{reference.get('name', '')}/{reference.get('key', '')}"


def _lock(state: RunState, entry: LockEntry, place: Place) -> LiveLock:
    name = _name(state, entry)
    if name in state.locks:
        return state.locks[name]
    if entry.kind == "mutex":
        label, limit = entry.data.get("name", ""), 1
    elif name:
        label, limit = name.split("/", 2)[2], _semaphore_limit(state, name, entry.data["configMapKeyRef"], place)
    elif "database" in entry.data:
        raise NotSimulated("A semaphore whose limit is in a database is not simulated. Give it a `configMapKeyRef`.")
    else:
        message = "cannot get LockName for a Semaphore without a ConfigMapRef"
        raise _invalid(
            message + " or Database" * state.release.hides_semaphore_error,
            "The semaphore has no `configMapKeyRef`.",
            place,
        )
    lock = state.locks[name] = LiveLock(Lock(name, label, entry.kind, limit, place))
    return lock


def _semaphore_limit(state: RunState, name: str, reference: Json, place: Place) -> int:
    """The controller's `getSyncLimit`."""
    map_name, key = reference.get("name", ""), reference.get("key", "")
    config_map = state.workflow.config_maps.get(map_name)
    value = (config_map or {}).get("data", {}).get(key)
    limit = None if value is None else duration.whole_number(str(value))
    if limit or (limit == 0 and not state.release.hides_semaphore_error):
        return limit
    if config_map is None:
        message = f'configmaps "{map_name}" not found'
        text = f"The semaphore's limit is in the ConfigMap {words.code(map_name)}. Paste it below the workflow."
    elif value is None:
        message = f"Sync configuration key '{key}' not found in ConfigMap"
        text = f"The semaphore's ConfigMap {words.code(map_name)} has no key {words.code(key)}."
    else:
        message = f"strconv.Atoi: parsing {go_format.quote(str(value))}: invalid syntax"
        text = f"The semaphore's limit is {words.code(str(value))}, and must be a whole number above 0."
    if state.release.hides_semaphore_error:
        message = f"failed to initialize semaphore {name} with limit"
    details = Details(needs_config_map=config_map is None or None)
    raise ExplainedError(message, Reason(ReasonCode.LOCK_BROKEN, text, "synchronization", place, details))


def _invalid(message: str, text: str, place: Place) -> ExplainedError:
    reason = Reason(ReasonCode.LOCK_BROKEN, text, "synchronization", place)
    return ExplainedError(f"requested configuration is invalid: {message}", reason)
