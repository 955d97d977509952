"""The calls of pod templates in a run, with signatures that tell which of them need the same trials.

A signature names fields by file and line, so it can be compared between the workflows of one repository.
"""

import json
from collections import ChainMap
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import NamedTuple

from playground.argo import depends, templates
from playground.explain import nodes
from playground.lint.engine.run_index import RunIndex
from playground.model.document import Json, Place
from playground.model.result import Node
from playground.trials import call_groups, inspection
from playground.trials import setup as trials

_HANDLERS = frozenset(("continueOn", "hooks", "onExit"))


class PodCall(NamedTuple):
    """A pod template, as one step or task calls it."""

    pod: Node  # the first pod of the call
    signature: Hashable
    """Equal for calls that their own strategy retries in the same way. None if the template has no strategy."""
    outer_signature: Hashable
    """Likewise for the strategies of the steps and DAG templates around the call."""
    can_outer_retry: bool
    """False if all of those are switched off. One failure that reaches them then shows all that they do."""
    flow_signature: Hashable
    """Equal for calls whose failure the same steps handle. None if a failure only fails the workflow."""


def pod_calls(run: RunIndex) -> list[PodCall]:
    """One for each pair of a step or task, as written, and the pod template that it called."""
    first: dict[Hashable, Node] = {}
    for node in filter(trials.is_work, run.result.nodes):
        first.setdefault((node.place, node.call_place), node)
    signatures = _Signatures(run)
    return [signatures.of(pod) for pod in first.values()]


class _Signatures:
    def __init__(self, run: RunIndex) -> None:
        self._run = run
        self._handled: dict[Place, frozenset[str]] = {}

    def of(self, pod: Node) -> PodCall:
        call = nodes.call_of(self._run.result, pod)
        around = list(nodes.ancestors(self._run.result, call))
        own = outer = None
        if call.strategy:
            own = self._strategy(call), self._varying(pod, (pod, call)), self._limits(pod)
        if retries := [node for node in around if node.strategy]:
            inheritors = around if call.strategy else (pod, *around)
            outer = tuple(map(self._strategy, retries)), self._varying(pod, inheritors), self._surroundings
        return PodCall(pod, own, outer, any(map(call_groups.can_retry, retries)), self._flow([call, *around]))

    def _strategy(self, retry: Node) -> Hashable:
        strategy = retry.strategy
        return strategy and (tuple(map(self._position, strategy.layers)), json.dumps(strategy.data, sort_keys=True))

    def _varying(self, pod: Node, readers: Iterable[Node]) -> Hashable:
        """If tags change from one attempt to the next: the template, its resources, and all that those tags read."""
        release, tags = self._run.release, []
        for node in readers:
            scope = ChainMap(*map(dict, reversed(node.variables)))
            for use in node.tags:
                if inspection.varies(use.tag, release):
                    tags.append((use.tag, *map(scope.get, inspection.names_in(use.tag, release))))
        if not tags:
            return None
        return pod.place and self._position(pod.place), pod.pod and str((pod.pod.requests, pod.pod.limits)), *tags

    def _limits(self, pod: Node) -> Hashable:
        """What else can cut a call's retries short."""
        outcome = pod.played and pod.played.outcome
        timeouts = [pod.place.at(field) for field in ("activeDeadlineSeconds", "timeout") if pod.place]
        return (
            pod.type,
            outcome and outcome.duration,
            pod.pod and pod.pod.active_deadline,
            *(self._position(place) for place in timeouts if place.value is not None),
            self._surroundings,
        )

    @cached_property
    def _surroundings(self) -> Hashable:
        """The workflow's deadline, and the policies of its namespace."""
        deadlines = (layer.at("activeDeadlineSeconds") for layer in self._run.layers)
        documents = self._run.submission.documents
        policies = (Place(one) for one in documents if one.kind in ("LimitRange", "ResourceQuota"))
        return tuple(self._position(place) for place in (*deadlines, *policies) if place.value is not None)

    def _flow(self, chain: list[Node]) -> Hashable:
        """The steps and templates around a call, itself first, that react to its failure."""
        parts: list[Place] = [layer for layer in self._run.layers if not _HANDLERS.isdisjoint(layer.value or ())]
        call = chain[0].call_place
        for node in chain[1:]:
            if node.type in nodes.PARENT_TYPES and node.place:
                if handled := self._handled_calls(node.place):
                    # The other calls can only keep those from running, and any one of them shows that.
                    parts.append(call if call and call.at("name").value in handled else node.place)
                call = node.call_place
        return tuple(parts) or None

    def _handled_calls(self, parent: Place) -> frozenset[str]:
        """The names of a template's steps or tasks whose failure does more than fail it."""
        if parent not in self._handled:
            calls = [data for data, _ in templates.calls(parent.value or {}, parent)]
            if parent.at("failFast").value:
                names = [call.get("name", "") for call in calls]
            else:
                names = [name for call in calls for name in _handled_by(call)]
            self._handled[parent] = frozenset(names)
        return self._handled[parent]

    def _position(self, place: Place) -> Hashable:
        location, scenario = place.location, self._run.submission.scenario
        if location is None:
            return place.document.kind, place.document.name, place.path, json.dumps(place.value)
        return location._replace(file=location.file or scenario.path)


def _handled_by(call: Json) -> list[str]:
    """The steps or tasks whose failure this one reacts to, perhaps its own."""
    names = [name for name, result in depends.mentions(call) if result not in ("", "Succeeded")]
    if "continueOn" in call or any(operator in call.get("depends", "") for operator in "|!"):
        names += depends.dependencies(call)
    if not _HANDLERS.isdisjoint(call):
        names.append(call.get("name", ""))
    return names
