"""The pods that exist during a run, and their task results."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from playground.argo.controller.state.nodes import LiveNode
from playground.cluster.kubelet import PodEvent, PodPlan
from playground.cluster.quota import Quotas
from playground.model.document import Json
from playground.model.records import Pod, Reason


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class LivePod:
    """A pod, or a request that Argo's agent runs. It follows its timeline until Argo cuts that short."""

    node: LiveNode
    template: Json
    plan: PodPlan
    spec: Pod | None  # None for a request
    round: int
    created_at: int
    in_exit_handler: bool
    keeps_result: bool = False  # whether `wait` reports `outputs.result`
    ending_reason: Reason | None = None  # why it will end, if its outcome does not say
    containers: Mapping[str, LiveNode] = field(default_factory=dict)  # the nodes of a container set
    upcoming: tuple[PodEvent, ...] = ()
    scheduled_at: int | None = None
    finished_at: int | None = None
    is_stray: bool = False  # see `quirks`
    updates_ended_node: bool = False  # Argo stops watching a pod once its node has ended, unless that was unsynced
    stopped: Reason | None = None  # see `PodRun`
    replaced: Reason | None = None

    @property
    def is_over(self) -> bool:
        """Whether the controller has seen it end or go."""
        return self.finished_at is not None

    def end_time(self, now: int) -> int | None:
        """When it ended, if it has by `now`. The controller sees that later if the workflow was over meanwhile."""
        if self.finished_at is not None:
            return self.finished_at
        last = self.upcoming[-1] if self.upcoming else None
        return last.at if last and last.at <= now and last.status.phase not in ("Pending", "Running") else None


class QuotaDemand:
    """A `Limit` for all the pods that ask the same of the quotas."""

    is_local = False

    def __init__(self, quotas: Quotas, pod: Pod) -> None:
        self._quotas = quotas
        self._pod = pod

    @property
    def has_room(self) -> bool:
        return self._quotas.fits(self._pod)


class LivePods:
    """The pods of a run, indexed for the questions that each pass asks."""

    def __init__(self, quotas: Quotas) -> None:
        self.quotas = quotas
        self.history: list[LivePod] = []
        self.existing: dict[LiveNode, LivePod] = {}  # a pod that has ended exists until it is deleted
        self.unchecked: dict[LivePod, None] = {}  # not yet checked against a passed deadline or a shutdown
        self.incomplete_results: set[LiveNode] = set()  # while there are any, the workflow cannot end
        self.scripted = 0  # how many have taken their outcome from a rule's sequence
        self._demands: dict[Hashable, QuotaDemand] = {}

    def add(self, pod: LivePod) -> None:
        self.history.append(pod)
        self.existing[pod.node] = pod
        self.unchecked[pod] = None
        self.scripted += pod.plan.played.position is not None

    def demand(self, pod: Pod) -> QuotaDemand:
        return self._demands.setdefault(self.quotas.key(pod), QuotaDemand(self.quotas, pod))
