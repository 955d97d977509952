"""What every part of the walk shares."""

import heapq
from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING

from playground.argo.controller.budget import Budget
from playground.argo.controller.global_scope import GlobalScope
from playground.argo.controller.nodes import LiveNode, Table
from playground.argo.controller.transient import is_transient
from playground.argo.pod.builder import PodBuilder
from playground.argo.templates import Library
from playground.argo.workflow import Workflow
from playground.cluster.kubelet import Kubelet
from playground.model.document import Json, Place
from playground.model.records import Reason, UnscriptedOutput
from playground.model.scenario import Scenario

if TYPE_CHECKING:
    from playground.argo.controller.binding import Form


class Walk:
    def __init__(self, scenario: Scenario, workflow: Workflow, library: Library) -> None:
        self.scenario = scenario
        self.workflow = workflow
        self.release = workflow.release
        self.library = library
        self.budget = Budget()
        self.table = Table(workflow.name, self.budget)
        self.globals = GlobalScope()
        self.kubelet = Kubelet(scenario)
        self.is_thorough = False  # visit everything in every pass, as Argo does: slow, and the same result
        self.most_items: int | None = None  # cut every loop short, for a sketch of a wide workflow
        self.depth = 0
        self.refusals = 0
        self.scripted_pods = 0  # how many have taken their outcome from a rule's sequence
        self.waits: dict[LiveNode, Reason] = {}  # nodes, made or not, that wait for something that may never come
        self.questions: dict[tuple[str, str | None, str | None], UnscriptedOutput] = {}
        self.stoppable: dict[LiveNode, None] = {}  # live pods that the workflow's deadline applies to
        self.reasons: dict[tuple[tuple[Place, ...], str], Reason] = {}  # why to retry, by strategy and text
        self._events: list[tuple[int, int, Callable[[], None]]] = []
        self._arrival = count()
        self.adopt(workflow.spec)

    def adopt(self, spec: Json) -> None:
        """Go on with this spec, whose own tags have been replaced."""
        self.spec = spec
        self.deadline: int | None = spec.get("activeDeadlineSeconds")
        self.parallelism: int | None = spec.get("parallelism")
        self.pods = PodBuilder(self.release, spec, self.workflow.limit_ranges)
        self.forms: dict[int, Form] = {}

    @property
    def is_past_deadline(self) -> bool:
        """The controller's clock is always a moment past the stored second, so a deadline at `t` has passed at `t`."""
        return self.deadline is not None and self.table.now >= self.deadline

    @property
    def generation(self) -> int:
        return self.globals.generation

    @property
    def is_limited(self) -> bool:
        return self.parallelism is not None

    @property
    def has_room(self) -> bool:
        return self.parallelism is None or self.table.active_pods < self.parallelism

    def is_transient(self, message: str) -> bool:
        return is_transient(message, self.scenario.controller.transient_error_pattern, self.release)

    def ask(self, question: UnscriptedOutput) -> None:
        self.questions.setdefault(question[:3], question)

    def at(self, time: int, event: Callable[[], None]) -> None:
        """Let something happen before the next pass at or after `time`."""
        heapq.heappush(self._events, (time, next(self._arrival), event))

    @property
    def next_event_at(self) -> int | None:
        return self._events[0][0] if self._events else None

    def take_due_events(self) -> list[Callable[[], None]]:
        due = []
        while self._events and self._events[0][0] <= self.table.now:
            due.append(heapq.heappop(self._events)[2])
        return due

    @property
    def progress(self) -> str:
        return f"Simulating: {len(self.table.nodes):,} nodes so far"
