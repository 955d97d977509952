"""The codes of the reasons that the controller records. They are public, as `rule` in a result's JSON."""

from enum import StrEnum


class ReasonCode(StrEnum):
    # The decision after an attempt
    SUCCEEDED = "succeeded"
    RETRY = "retry"
    BACKOFF = "backoff"
    WORKFLOW_DEADLINE = "workflow-deadline"
    MAX_DURATION = "max-duration"
    BACKOFF_EXCEEDS_MAX = "backoff-exceeds-max"
    POLICY = "policy"
    LIMIT = "limit"
    EXPRESSION = "expression"
    EXPRESSION_BROKEN = "expression-broken"
    SHUTDOWN = "shutdown"  # `argo stop` or `terminate`; also on the nodes that they fail
    STRATEGY_BROKEN = "strategy-broken"
    ERROR_PASSED_UP = "error-passed-up"

    # Why a node was skipped, or failed through no fault of a pod
    WHEN_FALSE = "when-false"
    WHEN_BROKEN = "when-broken"
    OMITTED = "omitted"
    EMPTY_LOOP = "empty-loop"
    CHILD_FAILED = "child-failed"
    FAIL_FAST = "fail-fast"
    DEADLINE = "deadline"
    CUT_OFF = "cut-off"
    POD_DEADLINE = "pod-deadline"
    TIMEOUT = "timeout"
    PATCH_BROKEN = "patch-broken"
    POD_REFUSED = "pod-refused"
    TAG_BROKEN = "tag-broken"
    OUTPUT_BROKEN = "output-broken"
    TOO_DEEP = "too-deep"
    ERROR = "error"
    HOOK_BROKEN = "hook-broken"
    HOOK_TAKEN_FOR_ATTEMPT = "hook-taken-for-attempt"
    STRAY_POD = "stray-pod"
    LOCK_BROKEN = "lock-broken"
    MEMOIZE_BROKEN = "memoize-broken"

    # What else Argo did with a node, a pod or the workflow
    CACHE_HIT = "cache-hit"
    DAEMON_STOPPED = "daemon-stopped"
    DAEMON_ENDED = "daemon-ended"
    POD_LOST = "pod-lost"
    POD_RESTARTED = "pod-restarted"
    RETRY_REFUSED = "retry-refused"
    TASK_RESULTS = "task-results"

    # Why a node waits, or waited
    UNSCHEDULABLE = "unschedulable"
    NO_HOST = "no-host"
    IMAGE_PULL = "image-pull"
    QUOTA = "quota"
    LOCK = "lock"
    PARALLELISM = "parallelism"
    MISSING_VALUE = "missing-value"
    NO_ROOM = "no-room"
    SUSPENDED = "suspended"
    STUCK = "stuck"
    ENDLESS = "endless"

    # Why the workflow never started
    INVALID_SPEC = "invalid-spec"
