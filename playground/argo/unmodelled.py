"""The manifest fields that could change a run's outcome and that we do not simulate.

A field that is not listed here is either simulated or cannot change what the controller decides: artifacts, volumes,
labels, metrics, clean-up, and whatever only picks a node for a pod.
"""

from collections.abc import Iterator
from typing import NamedTuple

from playground.argo.templates import POD_TYPES, TYPE_NAMES, Library, Template, calls, template_type
from playground.argo.workflow import Workflow
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.unsimulated import UnsimulatedField


class _KnownGap(NamedTuple):
    path: str
    instead: str  # what we do in its place
    types: tuple[str, ...] = tuple(TYPE_NAMES)  # the templates on which it acts


_LOCKS = _KnownGap("synchronization", "every lock is taken to be free, so nothing waits for one")
_POD_RESOURCES = _KnownGap("podResources", "only the requests and limits of the `main` container count", POD_TYPES)
_SPEC_FIELDS = (
    _LOCKS,
    _POD_RESOURCES,
    _KnownGap("suspend", "the run starts at once, as if someone had resumed it"),
    _KnownGap("shutdown", "the run goes on as if nobody had stopped it"),
)
_TEMPLATE_FIELDS = (
    _LOCKS,
    _POD_RESOURCES,
    _KnownGap("memoize", "the cache is taken to be empty, so the template runs every time"),
    _KnownGap("daemon", "the pod runs to its end like any other, and what follows waits for that", POD_TYPES),
    _KnownGap("sidecars", "they are taken to end with `main`, and never to fail the pod", POD_TYPES),
    _KnownGap("initContainers", "they take no time, and fail only where an `init-error` is scripted", POD_TYPES),
    _KnownGap("pendingTimeout", "a pod that cannot be scheduled goes on waiting", POD_TYPES),
    _KnownGap("containerSet.retryStrategy", "a pod's outcome is that of its containers' last try", ("containerSet",)),
    _KnownGap("http.timeoutSeconds", "the request takes as long as its scripted outcome says", ("http",)),
)
_ANTI_AFFINITY = _KnownGap(
    "retryStrategy.affinity", "every retry finds a node, though on a cluster it waits once each has been tried"
)
_ONE_NODE = "kubernetes.io/hostname"


def unsimulated_fields(workflow: Workflow, library: Library) -> tuple[UnsimulatedField, ...]:
    """Each such field of the spec and of the templates that the run can reach."""
    found = {workflow.place(field.path): field for field in _SPEC_FIELDS if workflow.spec.get(field.path)}
    defaults = [layer.at("templateDefaults") for layer in workflow.layers]
    for template in _reachable(workflow, library):
        kind, layers = template_type(template.data), [template.place, *defaults]
        for field in _TEMPLATE_FIELDS:
            if kind in field.types and (place := _strongest(layers, field.path)) and place.value:
                found[place] = field
        if kind in POD_TYPES and (place := _scarce_nodes(workflow, layers)):
            found[place] = _ANTI_AFFINITY
    return tuple(UnsimulatedField(field.path, field.instead, place) for place, field in found.items())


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
    if _strongest(strategy_layers, "retryStrategy.limit") and not (selector and _ONE_NODE in selector.value):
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
