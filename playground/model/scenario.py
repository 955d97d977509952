"""A scenario: what a user saves, links to and checks in. The manifest in it is still only text."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, NamedTuple, TypeVar, get_args

from playground.model.releases import DEFAULT_RELEASE

T = TypeVar("T")

Kind = Literal[
    "success",
    "exit",
    "oom",
    "evicted",
    "preempted",
    "deleted",
    "init-error",
    "wait-error",
    "rejected",
    "lost",
    "image-pull",
]

DEFAULT_EXIT_CODES: Mapping[Kind, int | None] = {
    "success": 0,
    "exit": 1,
    "oom": 137,
    "evicted": 137,
    "preempted": 143,
    "deleted": None,
    "init-error": None,
    "wait-error": 0,
    "rejected": None,
    "lost": None,
    "image-pull": None,
}
KINDS_WITH_CONTAINER: tuple[Kind, ...] = ("exit", "oom")
KINDS_WITH_REASON: tuple[Kind, ...] = ("exit", "evicted", "preempted", "rejected")
DEFAULT_DURATION = 10
EXIT_CODES = range(256)  # of a Linux container
DEFAULT_MAX_RESTARTS = 3
DEFAULT_RUNS = 2_000
MAX_RUNS = 1_000_000
JOB_FIGURES = ("duration.median", "duration.p95", "memory.median", "memory.p95")


@dataclass(frozen=True)
class Outcome:
    """How one pod ends."""

    kind: Kind
    exit_code: int | None  # that of `container`, or else of `main`; None where Kubernetes reports none
    duration: int = DEFAULT_DURATION  # seconds
    message: str | None = None  # None for the kind's own
    result: str | None = None
    parameters: Mapping[str, str] = field(default_factory=dict)
    pending: int = 0  # seconds for which the pod first waits for a node
    container: str | None = None  # the container that ends this way; None for `main`
    reason: str | None = None  # Kubernetes' reason, of the container or the pod; None for the kind's own
    memory: str | None = None  # in a replay: the memory that the real pod had when it ended this way

    @property
    def is_main_oom(self) -> bool:
        return self.kind == "oom" and self.container in (None, "main")

    @classmethod
    def of(cls, kind: Kind, duration: int = DEFAULT_DURATION) -> "Outcome":
        return cls(kind, DEFAULT_EXIT_CODES[kind], duration)


SUCCESS = Outcome.of("success")


@dataclass(frozen=True)
class FailureRule:
    """One entry of `failures`: the outcomes of the pods that match all of its selectors."""

    template: str | None = None
    step: str | None = None
    item: int | None = None
    site: str | None = None
    sequence: tuple[Outcome, ...] = ()
    then: Outcome = SUCCESS
    needs: Mapping[str, str] = field(default_factory=dict)  # quantities for `memory` and `ephemeral-storage`
    shared: bool = False
    resume: int | None = None  # seconds
    assumed: bool = False  # `then` is a replay's guess at what was never recorded
    inherits_needs: bool = False  # a need that it does not state comes from the next rule that matches the pod


@dataclass(frozen=True)
class ReplayOrigin:
    """The `replay` block: it marks a scenario that was built from the `status` of its manifest."""

    digest: str = ""  # of the scenario as it was built, which tells whether it has been edited since
    estimated_memory: bool = False  # the manifest was not the one that ran, so each `memory` is from resourcesDuration


@dataclass(frozen=True)
class Spread(Generic[T]):
    """A log-normal distribution, or with no `p95` a single value."""

    median: T
    p95: T | None = None


class Sample(NamedTuple):
    """One measured run of a job. Where it lacks a value, the job's own applies."""

    memory: str | None = None  # a quantity
    duration: int | None = None  # seconds


@dataclass(frozen=True)
class RandomFailure:
    """One entry of a job's `failures`. It has either a `chance` or a rate."""

    outcome: Outcome
    chance: float | None = None  # from 0 to 1, for each attempt that reaches its end
    per_hour: float | None = None  # how often it strikes in an hour of running
    made_up: bool = False  # its chance or rate is a starting value that nobody has confirmed


@dataclass(frozen=True)
class Job:
    """One entry of `odds.jobs`: what is known about the pods that match all of its selectors."""

    template: str | None = None
    step: str | None = None
    item: int | None = None
    site: str | None = None
    duration: Spread[int] | None = None  # seconds; None for DEFAULT_DURATION
    memory: Spread[str] | None = None  # what the job needs, as quantities
    samples: tuple[Sample, ...] = ()
    oom_at: float = 1.0  # the share of its duration after which a pod with too little memory dies
    failures: tuple[RandomFailure, ...] = ()
    made_up: tuple[str, ...] = ()  # those of JOB_FIGURES that are starting values which nobody has confirmed
    notes: str = ""  # what the figures rest on

    @property
    def has_made_up_values(self) -> bool:
        return bool(self.made_up) or any(failure.made_up for failure in self.failures)


@dataclass(frozen=True)
class Prices:
    """What an hour of requested resources costs, in any currency."""

    gib_hour: float = 0.0
    cpu_hour: float = 0.0


@dataclass(frozen=True)
class Odds:
    """The `odds` block: what random runs are drawn from."""

    jobs: tuple[Job, ...] = ()
    runs: int = DEFAULT_RUNS
    seed: int = 1
    prices: Prices | None = None


@dataclass(frozen=True)
class FailedPodRestart:
    """The controller's `failedPodRestart`: it recreates a pod that failed before `main` started."""

    enabled: bool = False
    max_restarts: int = DEFAULT_MAX_RESTARTS


@dataclass(frozen=True)
class ControllerSettings:
    """The settings of the workflow controller."""

    workflow_defaults: Mapping[str, Any] | None = None
    transient_error_pattern: str = ""
    failed_pod_restart: FailedPodRestart | None = None
    main_container: Mapping[str, Any] | None = None  # defaults for every main container
    executor: Mapping[str, Any] | None = None  # settings of Argo's `init` and `wait` containers


@dataclass(frozen=True)
class Action:
    """One entry of `actions`: an `argo stop`, `argo terminate` or `argo retry` that a person runs."""

    do: Literal["stop", "terminate", "retry"]
    at: int = 0  # for `stop` and `terminate`: seconds from the first start
    after: int = 0  # for `retry`: seconds from the run's end
    parameters: Mapping[str, str] = field(default_factory=dict)
    restart_successful: bool = False
    node_field_selector: str = ""


@dataclass(frozen=True)
class Alternative:
    """One entry of `compare`. A field that is None is inherited."""

    title: str = ""
    argo: str | None = None
    manifest: str | None = None
    parameters: Mapping[str, str] | None = None
    controller: ControllerSettings | None = None
    files: Mapping[str, str] | None = None
    workflow: str | None = None


@dataclass(frozen=True)
class Bounds:
    """An inclusive range, in the words of the file (`8`, `10m`, `4Gi`). A single value is both ends."""

    min: str | None = None
    max: str | None = None


@dataclass(frozen=True)
class ShareBounds:
    """An inclusive range of shares, each from 0 to 1."""

    min: float | None = None
    max: float | None = None


@dataclass(frozen=True)
class StepExpect:
    """One entry of `expect.steps`: conditions on the pods that match all of its selectors."""

    title: str = ""  # what to call those pods
    template: str | None = None
    step: str | None = None
    item: int | None = None
    under: str | None = None  # a step or task around them, at any depth
    pods: Bounds | None = None
    succeeded: Bounds | None = None  # how many of them
    at_once: Bounds | None = None  # the most that are on a node at one time
    waits: tuple[int, ...] | None = None  # seconds between the pods of one call
    duration: Bounds | None = None  # of each pod
    finished_at: Bounds | None = None  # of the last to finish
    memory: tuple[str, ...] | None = None  # each pod's request
    last_request: Bounds | None = None  # of memory, by the last pod of each call
    last_limit: Bounds | None = None
    inputs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # each pod's value, by parameter


@dataclass(frozen=True)
class Expect:
    """The `expect` block: conditions that the run must meet."""

    phase: str | None = None
    pods: Bounds | None = None
    duration: Bounds | None = None
    peak_memory: Bounds | None = None
    gib_hours: Bounds | None = None
    memory: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    findings: tuple[str, ...] | None = None
    succeeds: ShareBounds | None = None  # the chance of success under the scenario's `odds`

    steps: tuple[StepExpect, ...] = ()
    cases: tuple["Case", ...] = ()


@dataclass(frozen=True)
class Case:
    """One entry of `expect.cases`: a further run of the same manifest. A field that is None is inherited."""

    title: str
    expect: Expect
    argo: str | None = None
    failures: tuple[FailureRule, ...] | None = None
    actions: tuple[Action, ...] | None = None

    def applied_to(self, scenario: "Scenario") -> "Scenario":
        return replace(
            scenario,
            argo=self.argo or scenario.argo,
            failures=scenario.failures if self.failures is None else self.failures,
            actions=scenario.actions if self.actions is None else self.actions,
        )


Kept = Literal["steps", "items", "entrypoint", "release", "parameters", "controller", "cluster", "failures"]
KEPT: tuple[Kept, ...] = get_args(Kept)


@dataclass(frozen=True)
class Lesson:
    """The `lesson` block: a question and a task, in Markdown. The scenario's `expect` is the task's goal."""

    question: str = ""
    choices: tuple[str, ...] = ()
    answer: int | None = None  # the right choice, counted from 1
    why: str = ""
    task: str = ""
    hint: str = ""
    solution: Alternative | None = None  # its title says what changed
    keep: tuple[Kept, ...] | None = None  # what an answer may not change; see `analysis.lesson.parts_to_keep`
    start: "Scenario | None" = None  # the state that the teacher set, if the scenario may have left it


@dataclass(frozen=True)
class PageView:
    """The `view` block: how the page shows the scenario. No run reads it."""

    tab: str = ""  # the tab under the plot that it opens with
    part: str = ""  # of that tab
    version: str = ""  # the name of the manifest in the editor, among those of `compare`


@dataclass(frozen=True)
class Scenario:
    """A manifest with the failures, settings and release to run it under."""

    manifest: str
    argo: str = DEFAULT_RELEASE
    title: str = ""
    notes: str = ""
    parameters: Mapping[str, str] = field(default_factory=dict)
    controller: ControllerSettings = ControllerSettings()
    node_memory: str | None = None  # `cluster.nodeMemory`
    failures: tuple[FailureRule, ...] = ()
    compare: tuple[Alternative, ...] = ()
    expect: Expect | None = None
    lesson: Lesson | None = None
    files: Mapping[str, str] = field(default_factory=dict)  # further texts by path, which serve references
    path: str | None = None  # the manifest's own path among them, which decides what is nearest
    source: str | None = None  # `from`: a path that only commands follow. Until one does, `manifest` is empty
    workflow: str | None = None  # which of several runnable documents runs
    entrypoint: str | None = None  # as `argo submit --entrypoint`
    stand_ins: bool = False  # make up what a submitter, a caller or the cluster would supply

    @property
    def texts(self) -> dict[str | None, str]:
        """The manifest and the files, by the `file` that a location in each has."""
        return {None: self.manifest} | dict(self.files)

    def text_of(self, file: str | None) -> str:
        """The text that the `file` of a location refers to."""
        return self.manifest if file is None else self.files[file]

    def with_text(self, file: str | None, text: str) -> "Scenario":
        return replace(self, manifest=text) if file is None else replace(self, files={**self.files, file: text})

    node_count: int | None = None  # `cluster.nodes`; None for as many as the pods need
    actions: tuple[Action, ...] = ()
    odds: Odds | None = None
    replay: ReplayOrigin | None = None
    view: PageView = PageView()
    typed: Mapping[str, str] = field(default_factory=dict)  # the page's fields as typed, valid or not; no run reads it
