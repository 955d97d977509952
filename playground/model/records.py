"""What the core writes down as it decides. Explanations only read these, so they cannot drift from the behaviour."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from playground.model.document import Json, Place
from playground.model.location import Location
from playground.model.scenario import Outcome


class TagUse(NamedTuple):
    """What became of one tag."""

    tag: str  # as the user wrote it, with its braces
    value: str | None  # None if it was left as text
    problem: Literal["", "unknown", "late", "syntax", "compile", "run", "nil"] = ""
    detail: str = ""  # expr's error, or the name that was not bound


class PatchUse(NamedTuple):
    """One `podSpecPatch` as a pod met it."""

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


Override = Literal["", "no-room", "deadline", "cut-off", "needs"]


class AppliedOutcome(NamedTuple):
    """What the cluster did to a pod."""

    outcome: Outcome | None  # after any override; None for a pod that is never scheduled
    override: Override = ""
    rule: int | None = None  # index into the scenario's `failures`
    position: int | None = None  # index into that rule's sequence; None once `then` applies
    assumed: bool = False
    needs_memory: int | None = None  # bytes


class Reason(NamedTuple):
    """Why the controller did something.

    The rules of a retry decision: `succeeded`, `retry`, `backoff`, `workflow-deadline`, `max-duration`,
    `backoff-exceeds-max`, `policy`, `limit`, `expression`, `expression-broken`, `strategy-broken`, `error-passed-up`.
    Those of a node: `when-false`, `when-broken`, `omitted`, `empty-loop`, `child-failed`, `fail-fast`, `deadline`,
    `cut-off`, `pod-deadline`, `timeout`, `patch-broken`, `pod-refused`, `tag-broken`, `error`, `hook-broken`,
    `hook-taken-for-attempt`, `stray-pod`;
    and of a wait: `missing-value`, `no-room`, `suspended`, `stuck`.
    """

    rule: str
    text: str  # one sentence for the user
    field: str = ""  # the field that decided, such as `retryStrategy.limit`
    place: Place | None = None
    values: Mapping[str, Any] = {}  # what the rule saw

    @property
    def location(self) -> Location | None:
        if self.place is None:
            return Location(line) if (line := self.values.get("line")) else None
        return self.place.locate(self.values.get("tag", ""))

    @property
    def line(self) -> int | None:
        return location.line if (location := self.location) else None

    def to_dict(self) -> Json:
        origin = self.place.origin if self.place else ""
        return {"rule": self.rule, "text": self.text, "field": self.field, "line": self.line, "inheritedFrom": origin}


class Decision(NamedTuple):
    """What a Retry node made of one finished attempt."""

    action: Literal["succeed", "retry", "wait", "stop", "error"]
    reason: Reason
    waited: int = 0  # seconds of backoff sat out before the decision, or still to sit out for `wait`


@dataclass(slots=True)
class Attempt:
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
    """An output that a later step reads and nobody has scripted."""

    template: str
    step: str | None
    parameter: str | None  # None for `result`
    line: int | None  # where it is read
