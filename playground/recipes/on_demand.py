"""The recipe that runs a template on spot nodes, and its last attempt on on-demand nodes."""

from typing import NamedTuple

from playground.lint.edits.changes import Splice
from playground.lint.edits.strategies import CLUSTER_FAILURES
from playground.model import causes
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.scenario import Outcome
from playground.recipes import cluster_failures, strategy
from playground.recipes.recipe import Answers, Caveat, Demonstration, Plan, Question, Recipe
from playground.recipes.target import Target
from playground.support import words


class _NodeLabel(NamedTuple):
    key: str
    spot: str
    on_demand: str


_LABELS = {
    "Karpenter": _NodeLabel("karpenter.sh/capacity-type", "spot", "on-demand"),
    "EKS node groups": _NodeLabel("eks.amazonaws.com/capacityType", "SPOT", "ON_DEMAND"),
    "GKE": _NodeLabel("cloud.google.com/gke-provisioning", "spot", "standard"),
}
_NODE_GOES = [
    ending.outcome
    for cause in (causes.SPOT_RECLAIMED, causes.NODE_DRAINED, causes.NODE_DIES)
    for ending in cause.endings
]


def _questions(target: Target) -> list[Question]:
    used = target.data.get("nodeSelector") or target.workflow.spec.get("nodeSelector", {})
    nodes = next((name for name, label in _LABELS.items() if label.key in used), "Karpenter")
    retries = strategy.retries_question(target.strategy)._replace(label="Attempts on spot")
    return [retries, Question("nodes", "Nodes from", "choice", nodes, tuple(_LABELS))]


def _inherited_selector(target: Target) -> Json:
    """What the template's pods have now from outside it. A `nodeSelector` of its own replaces that whole."""
    if target.data.get("nodeSelector"):
        return {}
    callers = target.callers() if target.release.inherits_boundary_node_selector else []
    of_workflow: Json = target.workflow.spec.get("nodeSelector", {})
    first, *others = [one.at("nodeSelector").value or of_workflow for one in callers] or [of_workflow]
    if any(other != first for other in others):
        raise ScenarioError(
            "The templates that call this one give it different `nodeSelector`s, and one of its own would replace "
            "them all. Give it the one that it should have first."
        )
    return first


def _plan(target: Target, answers: Answers) -> Plan:
    limit, label = answers["retries"], _LABELS[answers["nodes"]]
    if any(label.key in holder.get("podSpecPatch", "") for holder in (target.data, target.workflow.spec)):
        raise ScenarioError(f"A `podSpecPatch` names `{label.key}`, and would overrule the recipe. Take it out first.")
    inherited = _inherited_selector(target)
    selector = inherited | {label.key: strategy.last_attempt_tag(limit, label.spot, label.on_demand)}
    widened = strategy.also(target, _NODE_GOES, CLUSTER_FAILURES)
    place = target.place.at("nodeSelector")
    of_strategy = [
        change
        for change in strategy.write(target, {"limit": str(limit), **widened})
        if not (isinstance(change, Splice) and change.place == place.at(label.key))  # that tag is written anew
    ]

    spot_attempts = "The first attempt asks" if limit == 1 else f"Attempts 1 to {limit} ask"
    effects = [f"{spot_attempts} for `{label.key}: {label.spot}`, and attempt {limit + 1} for `{label.on_demand}`."]
    if widened:
        effects.append("A pod whose node is reclaimed or drained is now retried.")
    if inherited.keys() - {label.key}:
        effects.append("The inherited `nodeSelector` is copied, because the template's own replaces it.")
    caveats = [
        Caveat(
            "Every retry counts, whatever failed. A pod that finds no spot node waits for one, and does not move on."
        ),
        Caveat("The playground has no node pools. Check that your nodes have this label, and tolerate their taints."),
    ]
    if target.release.nodes_await_task_results:
        stays = f"{cluster_failures.lost_pod(target.release)} It stays on spot."
        caveats.insert(0, Caveat(stays, cluster_failures.LOST))
    reclaimed = Demonstration(f"Spot is reclaimed {words.count(limit, 'time')}", (Outcome.of("preempted"),) * limit)
    return Plan([*strategy.put(place, selector), *of_strategy], effects, caveats, [reclaimed])


RECIPE = Recipe(
    key="on-demand",
    title="Last attempt on on-demand nodes",
    promise="Spot nodes first, and a node that is not reclaimed for the last try.",
    questions=_questions,
    plan=_plan,
)
