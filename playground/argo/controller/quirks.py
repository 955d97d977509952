"""Rare accidents of Argo's controller that belong to no feature. The main path calls each from one line.

Stray pod: a hook that has a retry strategy is flagged as retried, so its owner takes it for a running attempt.

Broken links: Argo can link a node that does not exist, or leave a node with no parent. Both are harmless until
something follows the links, and then it may panic or never find the node. Our passes skip most of that reading, so
`NodeTable.has_broken_link` turns it back on.
"""

from collections.abc import Iterable, Sequence
from functools import partial

from playground.argo.controller.errors import explain
from playground.argo.controller.pods import creation
from playground.argo.controller.retry import variables as retry_variables
from playground.argo.controller.scope import binding
from playground.argo.controller.scope.binding import BoundTemplate
from playground.argo.controller.scope.boundary import CallContext
from playground.argo.controller.state import links
from playground.argo.controller.state.nodes import CallSite, LiveNode, NodeRecord
from playground.argo.controller.state.prepared_templates import PreparedTemplate
from playground.argo.controller.state.run_state import RunState
from playground.argo.controller.state.table import NodeTable
from playground.model.errors import ArgoError
from playground.model.phases import NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason
from playground.support import words


def start_stray_pod(
    context: CallContext, retry: LiveNode, hook: LiveNode, prepared: PreparedTemplate, bound: BoundTemplate
) -> None:
    """A step that takes a hook for its running attempt finds no pod under that name, and makes one.

    That pod has no node of its own. If it ends before the hook does, the hook's node takes its ending.
    """
    state = context.state
    if not hook.call.is_hook or hook in state.pods.existing or prepared.type not in creation.MADE_IN_ANY_PHASE:
        return
    if state.round.stops(context.in_exit_handler):
        return
    stray = LiveNode(
        hook.name,
        CallSite(hook.call.site, item=retry.call.item),
        retry.work_item,
        parent=retry,
        template=retry.template,
        record=NodeRecord(place=retry.record.place),
    )
    variables = retry_variables.for_body(state, retry.links.attempts, len(retry.links.attempts) - 1)
    try:
        local = variables | {"pod.name": state.table.pod_name_of(stray)}
        _run_stray_pod(context, stray, hook, prepared, binding.substitute(state, bound.data, bound.text, local, {}))
    except ArgoError as error:
        if not state.is_transient(error.message):
            state.table.mark(hook, Phase.ERROR, error.message, explain(error, retry.record.place))


def _run_stray_pod(
    context: CallContext, stray: LiveNode, hook: LiveNode, prepared: PreparedTemplate, bound: BoundTemplate
) -> None:
    state, table = context.state, context.state.table
    if (pod := creation.build(context, stray, prepared, bound)) is None:
        return
    if not state.pods.quotas.fits(pod):
        state.hold_back(state.pods.demand(pod))
        return
    state.pods.quotas.admit(pod)
    live = creation.start(context, hook, stray, bound.data, pod, cut_off=None)
    text = (
        f"Argo took this hook for an attempt of {words.code(stray.template)}, started one more pod of that under "
        "the hook's name, and gave the hook that pod's ending."
    )
    live.is_stray, live.ending_reason = True, Reason(ReasonCode.STRAY_POD, text, "hooks", hook.call.place)
    table.active_pods += 1  # until Argo next counts the Pod nodes
    state.events.schedule(table.now, partial(_uncount, table))


def _uncount(table: NodeTable) -> None:
    table.active_pods -= 1


def link_under_all(table: NodeTable, parents: Sequence[LiveNode], node: LiveNode) -> None:
    """Link a node under the outbound nodes of what ran before it. A template that ended in an error has none."""
    table.has_broken_link |= not parents
    for parent in parents:
        table.link(parent, node)


def note_unstarted_handler(table: NodeTable, owner: LiveNode, handler: LiveNode) -> None:
    """An exit handler that `parallelism` held back is linked all the same. Under a Retry, the next pass panics."""
    if not handler.phase and owner.type == NodeType.RETRY:
        table.has_broken_link = True
        owner.wake()


def read_ancestors(state: RunState, ancestors: Iterable[LiveNode]) -> None:
    """Argo reads every ancestor of a DAG's target in every pass, and panics if one has a broken link."""
    if state.table.has_broken_link:
        for node in ancestors:
            state.budget.spend(1)
            links.reporting_node(node, state.table)
