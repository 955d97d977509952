"""Argo's node phases and node types, spelt as in `status.nodes`."""

from enum import StrEnum


class Phase(StrEnum):
    """The phase of a node or a workflow (`NodePhase`)."""

    NONE = ""  # a node that the controller has named but not created. No result has it
    PENDING = "Pending"
    RUNNING = "Running"
    SUCCEEDED = "Succeeded"
    SKIPPED = "Skipped"
    FAILED = "Failed"
    ERROR = "Error"
    OMITTED = "Omitted"


class NodeType(StrEnum):
    """The type of a node (`NodeType`)."""

    NONE = ""  # the empty node that Argo stores when it marks one that does not exist
    POD = "Pod"
    CONTAINER = "Container"
    STEPS = "Steps"
    STEP_GROUP = "StepGroup"
    DAG = "DAG"
    TASK_GROUP = "TaskGroup"
    RETRY = "Retry"
    SKIPPED = "Skipped"
    SUSPEND = "Suspend"
    HTTP = "HTTP"
    PLUGIN = "Plugin"


FAILED_OR_ERROR = frozenset({Phase.FAILED, Phase.ERROR})
"""The phases for which Argo's `FailedOrError` is true."""

COMPLETED = FAILED_OR_ERROR | {Phase.SUCCEEDED}
"""Argo's `Completed`: the node ran and has ended."""

FULFILLED = COMPLETED | {Phase.SKIPPED, Phase.OMITTED}
"""Argo's `Fulfilled`: the node has ended, or will never run."""

ACTIVE = frozenset({Phase.PENDING, Phase.RUNNING})
