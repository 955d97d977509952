"""The result of one run. Names and values follow Argo's `status.nodes`; times are seconds from the start."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from playground.model.document import Json, Place
from playground.model.findings import Finding
from playground.model.location import Location
from playground.model.phases import NodeType, Phase
from playground.model.records import (
    AppliedOutcome,
    Attempt,
    PatchUse,
    Pod,
    Reason,
    StepResolution,
    Strategy,
    TagUse,
    UnscriptedOutput,
)
from playground.model.replay import ReplayReport
from playground.model.scenario import Action
from playground.model.timeline import Lock, PodRun, QuotaRefusal, Wait
from playground.model.unsimulated import UnsimulatedField


class Node(NamedTuple):
    """One entry of `status.nodes`, with the records that explain it."""

    name: str
    id: str
    display_name: str
    type: NodeType
    phase: Phase
    message: str
    exit_code: str | None
    started_at: int | None
    finished_at: int | None
    inputs: Mapping[str, str]
    outputs: Mapping[str, str]  # output parameters
    result: str | None
    pod: Pod | None  # the first of `pod_runs`

    parent: str | None  # the node it is drawn under; None for the entrypoint and the workflow's own hooks
    is_hook: bool  # a hook or an exit handler
    # What the selectors of a failure rule match
    template: str
    step: str | None
    item: int | None
    site: str
    # Where it is written
    place: Place | None  # its template
    call_place: Place | None  # the step, task or hook that called it

    played: AppliedOutcome | None  # of its last pod
    strategy: Strategy | None  # on a Retry node
    attempt: Attempt | None  # on each attempt under a Retry node
    reason: Reason | None  # why it was skipped, failed without a pod's fault, or still waits
    tags: tuple[TagUse, ...]  # the last substitution of each tag in its template and its call
    patches: tuple[PatchUse, ...]
    variables: tuple[Mapping[str, str | None], ...]  # the scopes that its tags saw; later ones win
    resolution: StepResolution | None = None  # on the node of a step or task, and not on its attempts
    host: str | None = None  # `hostNodeName`, only where the scenario counts its nodes
    pod_restarts: int = 0  # `failedPodRestarts`
    pod_runs: tuple[PodRun, ...] = ()
    waits: tuple[Wait, ...] = ()
    refusal: QuotaRefusal | None = None  # the first of its pods that a quota refused

    @property
    def qualified_template(self) -> str:
        """`template`, as `LIBRARY/TEMPLATE` if another document has one of that name. Group and select by this."""
        return self.place.document.qualified(self.template) if self.place else self.template

    @property
    def full_template(self) -> str:
        """`template` with its library, which is how the failure script looks it up."""
        return self.place.document.full_name(self.template) if self.place else self.template

    def has_template(self, selector: str) -> bool:
        """Whether the `template` of a failure rule, with or without its library, selects this node."""
        return selector == self.template or selector == self.full_template

    def to_dict(self) -> Json:
        data: Json = {
            "name": self.name,
            "type": str(self.type),
            "phase": str(self.phase),
            "message": self.message,
            "exitCode": self.exit_code,
            "startedAt": self.started_at,
            "finishedAt": self.finished_at,
            "inputs": dict(self.inputs),
            "pod": self.pod.to_dict() if self.pod else None,
            "template": self.template,
            "parent": self.parent,
            "reason": self.reason.to_dict() if self.reason else None,
        }
        if self.host:
            data["hostNodeName"] = self.host
        if self.pod_restarts:
            data["failedPodRestarts"] = self.pod_restarts
        if attempt := self.attempt:
            seen, decision = attempt.expression_variables, attempt.decision
            data["attempt"] = {
                "index": attempt.index,
                "variables": dict(attempt.body_variables),
                "expressionVariables": None if seen is None else dict(seen),
                "decision": decision
                and {"action": decision.action, "waited": decision.waited, **decision.reason.to_dict()},
            }
        return data


class Unfinished(NamedTuple):
    """Why a run has no final phase."""

    reason: Literal["hangs", "endless", "suspended", "budget", "not-simulated"]
    message: str
    location: Location | None = None
    node: str | None = None  # the name of the node that waits, or retries for ever
    cause: Reason | None = None

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None


class AppliedAction(NamedTuple):
    """An `argo stop`, `terminate` or `retry` that was run. One that came after the run's end is not listed."""

    action: Action
    at: int
    refusal: Reason | None = None  # why Argo refused a retry; `details.cause` is its message
    before: "Result | None" = None  # for a retry: the run as it had ended
    deleted: frozenset[str] = frozenset()  # the names of the nodes that a retry dropped
    reset: frozenset[str] = frozenset()  # and of those that it set back to Running


@dataclass(frozen=True)
class Result:
    """The final state of one run on one release."""

    argo: str
    name: str
    phase: Phase
    message: str
    duration: int  # until the run ended, or until the last thing that happened in it
    nodes: tuple[Node, ...]  # in order of creation
    unfinished: Unfinished | None = None
    reason: Reason | None = None  # for a fault of the workflow as a whole, such as `invalid-spec`
    waits: tuple[Reason, ...] = ()  # everything that an unfinished run is waiting for
    questions: tuple[UnscriptedOutput, ...] = ()
    findings: tuple[Finding, ...] = ()
    pod_runs: tuple[PodRun, ...] = ()  # every pod in order of creation, also those of nodes that `argo retry` dropped
    locks: tuple[Lock, ...] = ()
    actions: tuple[AppliedAction, ...] = ()
    held: Reason | None = None  # why the workflow ended later than its last step; `details.wait` says by how much
    unsimulated: tuple[UnsimulatedField, ...] = ()
    replay: ReplayReport | None = None  # if the manifest records a run
    cache_entry: object = field(default=None, compare=False, repr=False)  # that of its Submission

    @cached_property
    def by_name(self) -> Mapping[str, Node]:
        return {node.name: node for node in self.nodes}

    @cached_property
    def children(self) -> Mapping[str | None, list[Node]]:
        """Nodes by the name of their parent, in order of creation."""
        children: dict[str | None, list[Node]] = {}
        for node in self.nodes:
            children.setdefault(node.parent, []).append(node)
        return children

    def to_dict(self) -> Json:
        unfinished = self.unfinished
        return {
            "argo": self.argo,
            "phase": str(self.phase),
            "message": self.message,
            "duration": self.duration,
            "unfinished": unfinished and {"reason": unfinished.reason, "message": unfinished.message},
            "nodes": [node.to_dict() for node in self.nodes],
            "findings": [finding.to_dict() for finding in self.findings],
        } | ({"replay": self.replay.to_dict()} if self.replay else {})
