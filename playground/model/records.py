"""Records of the core's decisions. Explanations only read these, so they cannot drift from the behaviour."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from playground.model.document import Json, Place
from playground.model.location import Location
from playground.model.phases import Phase
from playground.model.pod_summary import PodSummary
from playground.model.reason_codes import ReasonCode
from playground.model.scenario import Outcome


class TagUse(NamedTuple):
    """The result of substituting one tag."""

    tag: str  # as the user wrote it, with its braces
    value: str | None  # None if it was left as text
    problem: Literal["", "unknown", "late", "syntax", "compile", "run", "nil"] = ""
    detail: str = ""  # expr's error, or the name that was not bound


class StepResolution(NamedTuple):
    """How the tags of a step or task were replaced before it was called or skipped."""

    when: str | None  # with its tags replaced
    tags: Mapping[str, TagUse]
    variables: tuple[Mapping[str, str | None], ...]  # later ones win; of other steps, only those that this one names


class PatchUse(NamedTuple):
    """One `podSpecPatch`, as it was applied to a pod."""

    level: Literal["workflow", "template"]
    text: str  # after its tags were replaced
    error: str = ""  # the real fault, where Argo only says "Error applying PodSpecPatch"


class Pod(NamedTuple):
    """A pod's `main` container, as the API server stores it."""

    name: str
    requests: Mapping[str, str]
    limits: Mapping[str, str]
    image: str
    args: tuple[str, ...]
    env: Mapping[str, str]
    node_selector: Mapping[str, str]
    active_deadline: int | None
    memory_request: int | None  # bytes
    memory_limit: int | None
    summary: PodSummary = PodSummary()

    def to_dict(self) -> Json:
        return {
            "requests": dict(self.requests),
            "limits": dict(self.limits),
            "image": self.image,
            "args": list(self.args),
            "env": dict(self.env),
            "nodeSelector": dict(self.node_selector),
            "activeDeadlineSeconds": self.active_deadline,
        }


Override = Literal["", "no-room", "no-host", "deadline", "cut-off", "needs"]


class AppliedOutcome(NamedTuple):
    """The outcome that a pod got, and the failure rule that it came from."""

    outcome: Outcome | None  # after any override; None for a pod that is never scheduled
    override: Override = ""
    rule: int | None = None  # index into the scenario's `failures`
    position: int | None = None  # index into that rule's sequence; None once `then` applies
    assumed: bool = False
    needs_memory: int | None = None  # bytes
    tries: int = 1  # how often the command ran in this pod, under a `containerSet.retryStrategy`


class Details(NamedTuple):
    """The facts behind a `Reason`, for code to read. Those that do not apply to its rule are None."""

    child: str | None = None  # the name of the node that the failure came from
    target: str | None = None  # the name of the DAG's target task that passed that failure on
    tag: str | None = None  # the tag at fault, with its braces
    name: str | None = None  # the variable that a step waits for
    cause: str | None = None  # the underlying error, where Argo's message hides it
    level: Literal["workflow", "template"] | None = None  # whose field broke the pod
    when: str | None = None  # the condition, with its tags replaced
    needs_config_map: bool | None = None  # a ConfigMap that the scenario lacks, or that Argo cannot read
    missing_document: str | None = None  # a referenced template that the scenario lacks, as its kind and name
    policy: str | None = None
    phase: Phase | None = None  # of the attempt that the policy does not cover
    limit: int | None = None
    attempts: int | None = None
    wait: int | None = None  # seconds of backoff
    deadline: int | None = None  # seconds from the start
    variables: tuple[str, ...] | None = None  # the retry variables that `retryStrategy.expression` reads
    missing_output: str | None = None  # what a refused tag reads and its template lacks, such as `exitCode`
    never_fits: bool | None = None  # the pod alone is over the quota
    source: str | None = None  # the name of the node that saved the cache entry
    location: Location | None = None  # if there is no `place`, or the fault is at one character of it


class Reason(NamedTuple):
    """Why the controller did something, recorded where it made the decision."""

    rule: ReasonCode
    text: str  # one sentence for the user
    field: str = ""  # the field that decided, such as `retryStrategy.limit`
    place: Place | None = None
    details: Details = Details()

    @property
    def values(self) -> Mapping[str, Any]:
        """The details that apply, as a mapping. Part of the public API; our own code reads `details`."""
        values = {name: value for name, value in self.details._asdict().items() if value is not None}
        if self.rule == ReasonCode.RETRY:
            return {"limit": None} | values
        return {"line": self.line} | values if self.rule == ReasonCode.INVALID_SPEC else values

    @property
    def location(self) -> Location | None:
        return self.details.location or (self.place.locate(self.details.tag or "") if self.place else None)

    @property
    def line(self) -> int | None:
        return location.line if (location := self.location) else None

    def to_dict(self) -> Json:
        return {
            "rule": str(self.rule),
            "text": self.text,
            "field": self.field,
            "line": self.line,
            "inheritedFrom": self.place.origin if self.place else "",
        }


class Decision(NamedTuple):
    """A Retry node's decision about one finished attempt."""

    action: Literal["succeed", "retry", "wait", "stop", "error"]
    reason: Reason
    waited: int = 0  # seconds of backoff before the decision; for `wait`, the length of the backoff


@dataclass(slots=True)
class Attempt:
    """One child of a Retry node: the variables that it saw, and the decision that followed it."""

    index: int
    body_variables: Mapping[str, str]  # `retries` and `lastRetry.*` as the template's tags saw them
    expression_variables: Mapping[str, str] | None = None  # as `retryStrategy.expression` saw them, or would have
    expression_ran: bool = False
    decision: Decision | None = None


@dataclass(frozen=True)
class Strategy:
    """The `retryStrategy` that a Retry node followed."""

    data: Json  # merged, with its tags replaced
    layers: tuple[Place, ...]  # each `retryStrategy` block that went into it, strongest first

    def place(self, *keys: str) -> Place:
        """Where a field was written; for one that is not set, the strongest block."""
        return next((layer.at(*keys) for layer in self.layers if layer.at(*keys).value is not None), self.layers[0])


class UnscriptedOutput(NamedTuple):
    """An output that a later step reads, and that no failure rule gives a value."""

    template: str
    step: str | None
    parameter: str | None  # None for `result`
    location: Location | None = None  # where it is read
    stand_in: str = ""  # the value that the run took

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None
