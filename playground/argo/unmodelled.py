"""The manifest fields that could change a run's outcome and that we do not simulate.

A field that is not listed here is either simulated or cannot change what the controller decides: artifacts, volumes,
labels, metrics, clean-up, and whatever only picks a node for a pod.
"""

from collections.abc import Iterator
from typing import NamedTuple

from playground.argo.templates import POD_TYPES, Library, Template, calls, template_type
from playground.argo.workflow import Workflow
from playground.cluster.hosts import HOSTNAME_LABEL
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.submission import Submission
from playground.model.unsimulated import UnsimulatedField


class _KnownGap(NamedTuple):
    path: str
    instead: str  # what we do in its place


_SPEC_FIELDS = (_KnownGap("suspend", "the run starts at once, as if someone had resumed it"),)
_REQUEST_TIMEOUT = _KnownGap("http.timeoutSeconds", "the request takes as long as its scripted outcome says")
_IN_PLACE_RETRIES = _KnownGap(
    "containerSet.retryStrategy",
    "an outcome stands for all of a pod's tries, unless it is an exit that names a `container`",
)
_ANTI_AFFINITY = _KnownGap(
    "retryStrategy.affinity",
    "every retry finds a node until you set `cluster.nodes`, though on a cluster it waits once each has been tried",
)
_OBJECT_COUNT = _KnownGap("count/pods", "a pod that has ended no longer counts, though it does until it is deleted")


def unsimulated_fields(submission: Submission, workflow: Workflow, library: Library) -> tuple[UnsimulatedField, ...]:
    """Each such field of the spec, of the templates that the run can reach, and of the quotas."""
    scenario = submission.scenario
    found = {workflow.place(gap.path): gap for gap in _SPEC_FIELDS if workflow.spec.get(gap.path)}
    gaps_by_type = {"http": _REQUEST_TIMEOUT}
    if not any(outcome.container for rule in scenario.failures for outcome in (*rule.sequence, rule.then)):
        gaps_by_type["containerSet"] = _IN_PLACE_RETRIES
    defaults = [layer.at("templateDefaults") for layer in workflow.layers]
    for template in _reachable(workflow, library):
        kind, layers = template_type(template.data), [template.place, *defaults]
        if (gap := gaps_by_type.get(kind)) and (place := _strongest(layers, gap.path)) and place.value:
            found[place] = gap
        if kind in POD_TYPES and scenario.node_count is None and (place := _scarce_nodes(workflow, layers)):
            found[place] = _ANTI_AFFINITY
    for document in submission.documents:
        place = Place(document, ("spec", "hard", _OBJECT_COUNT.path))
        if document.kind == "ResourceQuota" and place.value:
            found[place] = _OBJECT_COUNT
    return tuple(UnsimulatedField(gap.path, gap.instead, place) for place, gap in found.items())


def _strongest(layers: list[Place], path: str) -> Place | None:
    places = (layer.at(*path.split(".")) for layer in layers)
    return next((place for place in places if place.value is not None), None)


def _scarce_nodes(workflow: Workflow, layers: list[Place]) -> Place | None:
    """Anti-affinity matters where the retries can use up the nodes: with no limit, or with only one node to pick."""
    everywhere = [*layers, *workflow.layers]
    strategy_layers = layers if _strongest(layers, "retryStrategy") else everywhere
    if not _strongest(strategy_layers, "retryStrategy.affinity.nodeAntiAffinity"):
        return None
    selector = _strongest(everywhere, "nodeSelector")
    if _strongest(strategy_layers, "retryStrategy.limit") and not (selector and HOSTNAME_LABEL in selector.value):
        return None
    return _strongest(strategy_layers, "retryStrategy.affinity")


def _reachable(workflow: Workflow, library: Library) -> list[Template]:
    """The templates that the entrypoint, the handlers and the hooks lead to, whatever their conditions say."""
    spec = workflow.spec
    pending = [
        (library.root, holder, place)
        for holder, place in _holders({**spec, "template": spec.get("entrypoint")}, workflow.place())
    ]
    found: dict[Template, None] = {}
    for scope, written, place in pending:
        for holder in _candidates(written, workflow):
            try:
                template = library.find(scope, holder, place)
            except ArgoError:
                continue
            if template not in found:
                found[template] = None
                for call in calls(template.data, template.place):
                    pending += [(template.scope, *each) for each in _holders(*call)]
    return list(found)


def _holders(caller: Json, place: Place) -> Iterator[tuple[Json, Place]]:
    yield caller, place
    if handler := caller.get("onExit"):
        yield {"template": handler}, place.at("onExit")
    for name, hook in caller.get("hooks", {}).items():
        yield hook, place.at("hooks", name)


def _candidates(holder: Json, workflow: Workflow) -> Iterator[Json]:
    """The holder itself or, if its `templateRef` has a tag, one for each template that the tag could stand for."""
    reference = holder.get("templateRef", {})
    document_name, template_name = reference.get("name", ""), reference.get("template", "")
    if "{{" not in document_name + template_name:
        yield holder
        return
    for (_, name), document in workflow.template_documents.items():
        for data in document.data.get("spec", {}).get("templates", ()):
            if all("{{" in a or a == b for a, b in ((document_name, name), (template_name, data.get("name")))):
                yield {"templateRef": {**reference, "name": name, "template": data.get("name", "")}}
