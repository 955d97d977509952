"""Argo's node phases and node types, spelt as in `status.nodes`."""

from enum import StrEnum


class Phase(StrEnum):
    """The phase of a node or a workflow (`NodePhase`)."""

    PENDING = "Pending"
    RUNNING = "Running"
    SUCCEEDED = "Succeeded"
    SKIPPED = "Skipped"
    FAILED = "Failed"
    ERROR = "Error"
    OMITTED = "Omitted"


class NodeType(StrEnum):
    """The type of a node (`NodeType`)."""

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
