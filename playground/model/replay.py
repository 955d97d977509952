"""What a replay knows about the run that it shows, and what it does not."""

from typing import Literal, NamedTuple

from playground.model.document import Json
from playground.model.phases import Phase


class MemoryBounds(NamedTuple):
    """What a recording says about the memory that one call site needs, in bytes."""

    more_than: int | None = None  # its largest OOM
    at_most: int | None = None  # the least with which it then succeeded

    def allows(self, need: int) -> bool:
        return need > (self.more_than or -1) and (self.at_most is None or need <= self.at_most)


class SiteMemory(NamedTuple):
    """The memory of one call site: what was recorded, what the user states, and what this run takes to be enough."""

    site: str
    label: str
    bounds: MemoryBounds
    stated_need: int | None = None
    assumed_enough: int | None = None  # the least with which it succeeds here, if the recording does not vouch for that
    most_given: int | None = None  # the most that its attempts get if that is not enough

    def to_dict(self) -> Json:
        return {
            "site": self.site,
            "needsMoreThan": self.bounds.more_than,
            "needsAtMost": self.bounds.at_most,
            "statedNeed": self.stated_need,
            "assumedEnough": self.assumed_enough,
            "mostGiven": self.most_given,
        }


GuessKind = Literal[
    "still-running",
    "interrupted",
    "extra-attempt",
    "never-ran",
    "renamed",
    "cleared",
    "no-limit",
    "oom-at-unknown-size",
    "disk",
]


class Guess(NamedTuple):
    """A pod whose ending is not in the recording."""

    kind: GuessKind
    node: str
    label: str


class Rerun(NamedTuple):
    """A call site that `argo retry` runs again."""

    site: str
    label: str
    memory_before: int | None  # of its last attempt
    memory: tuple[int, ...]  # of its new attempts
    is_too_little: bool  # the recording shows that the first of them runs out of memory


class RetryPreview(NamedTuple):
    """What `argo retry` would do with a failed run."""

    refusal: str = ""
    kept: tuple[str, ...] = ()  # the names of the pods' nodes
    reruns: tuple[Rerun, ...] = ()
    left_failed: tuple[str, ...] = ()  # the labels of the call sites that had failed and do not run again
    left_without_pod: tuple[str, ...] = ()  # likewise, for the steps that had failed with no pod

    def to_dict(self) -> Json:
        reruns = [{"site": one.site, "memoryBefore": one.memory_before, "memory": [*one.memory]} for one in self.reruns]
        return {
            "refusal": self.refusal or None,
            "keeps": list(self.kept),
            "runsAgain": reruns,
            "leavesFailed": [*self.left_failed, *self.left_without_pod],
        }


class ReplayReport(NamedTuple):
    """How a result relates to the run that its manifest records."""

    state: Literal["matches", "departs", "edited", "running", "unverified"]
    recorded_phase: str
    departure: str | None = None  # the first difference from the recording
    memory: tuple[SiteMemory, ...] = ()  # the sites that ran out of memory, or whose need matters here
    guesses: tuple[Guess, ...] = ()
    phase_at_most_need: Phase | None = None  # how the run ends otherwise, if each job needs all that it may
    was_retried: bool = False  # by `argo retry`
    is_memory_estimated: bool = False
    retry: RetryPreview | None = None
    has_own_failures: bool = False  # the user's failures have replaced all the recorded ones

    @property
    def is_certain(self) -> bool:
        """Whether the recording settles the run's phase."""
        return self.state != "running" and not self.guesses and self.phase_at_most_need is None

    def to_dict(self) -> Json:
        return {
            "state": self.state,
            "recordedPhase": self.recorded_phase,
            "departure": self.departure,
            "certain": self.is_certain,
            "memory": [site.to_dict() for site in self.memory],
            "memoryEstimated": self.is_memory_estimated,
            "phaseAtMostNeed": self.phase_at_most_need and str(self.phase_at_most_need),
            "guesses": [{"kind": guess.kind, "node": guess.node} for guess in self.guesses],
            "retriedByHand": self.was_retried,
            "argoRetry": self.retry and self.retry.to_dict(),
        }
