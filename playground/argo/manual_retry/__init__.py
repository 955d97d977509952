"""`argo retry`: which nodes of a finished workflow it deletes and which it resets (`FormulateRetryWorkflow`).

The command only edits the node table. The controller then runs whatever is missing, as it would in a new workflow.
"""

from playground.argo.controller.state.table import NodeTable
from playground.argo.manual_retry import by_path, by_phase
from playground.argo.manual_retry.graph import RetryPlan
from playground.argo.manual_retry.selector import select
from playground.model.errors import ArgoError
from playground.model.phases import Phase
from playground.model.releases import Release
from playground.model.scenario import Action

__all__ = ["RetryPlan", "plan_retry"]


def plan_retry(table: NodeTable, phase: Phase, action: Action, release: Release) -> RetryPlan:
    """What `action` does to the nodes of a workflow that is in `phase`. Raises ArgoError if Argo refuses it."""
    selects = action.restart_successful and bool(action.node_field_selector)
    if phase == Phase.SUCCEEDED and not selects:
        raise ArgoError("To retry a succeeded workflow, set the options restartSuccessful and nodeFieldSelector")
    if phase not in (Phase.SUCCEEDED, Phase.FAILED, Phase.ERROR):
        raise ArgoError(f"Cannot retry a workflow in phase {phase}")
    selected = select(table, action.node_field_selector) if selects else set()
    if release.manual_retry_follows_paths:
        return by_path.plan(table, selected, release, has_parameters=bool(action.parameters))
    return by_phase.plan(table, selected)
