"""Words for what a node waited for, and for the locks that it held."""

from playground.explain import nodes
from playground.lang.go import duration
from playground.model.errors import ArgoError
from playground.model.result import Node, Result
from playground.model.timeline import Lock, Wait, WaitKind
from playground.support import words

_MOST_HOLDERS = 3


def length(result: Result, wait: Wait) -> int:
    """In seconds. A wait that never ended counts up to the end of the run."""
    return (result.duration if wait.ended_at is None else wait.ended_at) - wait.started_at


def unending(node: Node) -> Wait | None:
    """The wait that the node was still in when the run ended."""
    return node.waits[-1] if node.waits and node.waits[-1].ended_at is None else None


def lock_of(result: Result, wait: Wait) -> Lock | None:
    return next((lock for lock in result.locks if lock.name == wait.subject), None)


def lock_name(lock: Lock) -> str:
    return f"the {lock.kind} {words.code(lock.label)}"


def holder_title(result: Result, holder: str | None) -> str:
    """The name of a `LockHold.holder` for users."""
    if holder is None:
        return "the workflow"
    return nodes.title(result, result.by_name[holder]) if holder in result.by_name else holder


def subject(result: Result, wait: Wait) -> str:
    """What the wait is for, to follow "waited for"."""
    match wait.kind:
        case WaitKind.NODE:
            return "a node"
        case WaitKind.IMAGE:
            return "its image"
        case WaitKind.QUOTA:
            return f"room in the quota {words.code(wait.subject)}"
        case WaitKind.PARALLELISM:
            return f"a slot under `parallelism: {wait.reason.details.limit}`"
        case WaitKind.LOCK:
            lock = lock_of(result, wait)
            return lock_name(lock) if lock else "a lock"


def holders(result: Result, wait: Wait) -> str:
    """Those who held the lock when the wait began, as a list in words."""
    names = [
        "the workflow" if holder is None else words.code(holder_title(result, holder), 80)
        for holder in wait.holders[:_MOST_HOLDERS]
    ]
    others = len(wait.holders) - len(names)
    return words.listing([*names, f"{others:,} more"] if others else names)


def clause(result: Result, wait: Wait) -> str:
    """`waited 12 s for the mutex `db`, behind `a``."""
    how_long = "still waits" if wait.ended_at is None else f"waited {words.duration(length(result, wait))}"
    behind = f", behind {holders(result, wait)}" if wait.holders else ""
    return f"{how_long} for {subject(result, wait)}{behind}"


def backoff_of_holder(result: Result, wait: Wait) -> str:
    """A sentence on the part of a wait for a lock during which its holder only waited out a backoff."""
    end = wait.started_at + length(result, wait)
    for holder in (result.by_name[name] for name in wait.holders[:_MOST_HOLDERS] if name and name in result.by_name):
        spans = filter(None, map(nodes.backoff_after, nodes.attempts_of(result, holder)))
        if idle := sum(max(min(stop, end) - max(start, wait.started_at), 0) for start, stop in spans):
            return f"{nodes.code_title(result, holder)} kept the lock through {words.duration(idle)} of backoff."
    return ""


def ignored_timeout(result: Result, node: Node) -> str:
    """A sentence on a timeout that an attempt outlasted while it waited for a node."""
    wait = next((wait for wait in node.waits if wait.kind == WaitKind.NODE), None)
    if wait is None or node.attempt is None or node.place is None:
        return ""
    for field in ("pendingTimeout", "timeout"):
        written = node.place.at(field).value
        try:
            allowed = duration.parse(written) // duration.SECOND if isinstance(written, str) else None
        except ArgoError:
            continue
        if allowed is not None and (wait.ended_at is None or length(result, wait) > allowed):
            return (
                f"{words.code(f'{field}: {written}')} does not end that wait: under a `retryStrategy` Argo checks "
                "the Retry node, which is never Pending."
            )
    return ""


def brief_refusal(node: Node) -> str:
    """A sentence on a pod that a quota refused, if no wait shows that because Argo's next try was let in."""
    refusal = node.refusal
    if refusal is None or node.pod is None or any(wait.kind == WaitKind.QUOTA for wait in node.waits):
        return ""
    size = refusal.pod.memory_limit or refusal.pod.memory_request
    pod = f"a pod of {words.memory(size)}" if size else "its pod"
    return f"The quota {words.code(refusal.quota)} refused {pod}, and Argo tried again at once."


def forgotten_failure(result: Result, node: Node) -> str:
    """A sentence on an attempt whose pod was built late, and so read `lastRetry` from its own unfinished node."""
    attempt = node.attempt
    was_delayed = len(node.pod_runs) > 1 or (node.pod and node.refusal)
    if not (was_delayed and attempt and attempt.index and any("lastRetry" in use.tag for use in node.tags)):
        return ""
    previous = nodes.attempts_of(result, nodes.call_of(result, node))[attempt.index - 1]
    status, code = (attempt.body_variables.get(f"lastRetry.{name}") for name in ("status", "exitCode"))
    if status is None or status == previous.phase:
        return ""
    was_oom = bool(previous.played and previous.played.outcome and previous.played.outcome.kind == "oom")
    pod, size = "last pod" if len(node.pod_runs) > 1 else "pod", nodes.memory_of(node)
    forgotten, got = "OOM" if was_oom else "failure", f" and got {words.memory(size)}" if size else ""
    return (
        f"Its {pod} was built when `lastRetry` already meant this attempt, so it forgot the {forgotten} before: "
        f'it saw exit code "{code}"{got}.'
    )
