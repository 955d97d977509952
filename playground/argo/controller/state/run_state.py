"""The state of one run, which every part of a pass is handed."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from playground.argo.controller.state.budget import RunBudget
from playground.argo.controller.state.events import EventQueue
from playground.argo.controller.state.global_scope import GlobalScope
from playground.argo.controller.state.live_pods import LivePods
from playground.argo.controller.state.locks import LiveLock
from playground.argo.controller.state.memo_cache import MemoCache
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.prepared_templates import TemplateCache
from playground.argo.controller.state.table import NodeTable
from playground.argo.controller.state.worklist import Limit
from playground.argo.controller.transient import is_transient
from playground.argo.pod.builder import PodBuilder
from playground.argo.templates import Library
from playground.argo.workflow import Workflow
from playground.cluster.failure_script import FailureScript
from playground.cluster.kubelet import Kubelet
from playground.cluster.quota import Quotas
from playground.model.document import Json, Place
from playground.model.records import Reason, UnscriptedOutput
from playground.model.scenario import Scenario


class RunOptions(NamedTuple):
    thorough: bool = False  # visit every node in every pass, as Argo does: slower, with the same result
    most_items: int | None = None  # cut every loop to this length
    script: FailureScript | None = None  # gives the pods' outcomes, in place of the scenario's `failures`


class WorkflowParallelism:
    """`spec.parallelism`, as a worklist sees it."""

    is_local = False

    def __init__(self, table: NodeTable, global_scope: GlobalScope) -> None:
        self._table = table
        self._globals = global_scope
        self.limit: int | None = None
        self.refusals: list[Limit] = []

    @property
    def generation(self) -> int:
        return self._globals.generation

    @property
    def is_limited(self) -> bool:
        return self.limit is not None

    @property
    def has_room(self) -> bool:
        return self.limit is None or self._table.active_pods < self.limit


class RunNotes:
    """What the passes note for the result, besides the nodes."""

    def __init__(self) -> None:
        self.stalls: dict[LiveNode, Reason] = {}  # nodes, created or not, that wait for what may never come
        self.retry_reasons: dict[tuple[tuple[Place, ...], str], Reason] = {}  # shared by the items of a loop
        self.unscripted: dict[tuple[str, str | None, str | None], UnscriptedOutput] = {}

    def add_unscripted(self, output: UnscriptedOutput) -> None:
        self.unscripted.setdefault((output.template, output.step, output.parameter), output)


@dataclass
class Round:
    """The time from the workflow's start, or from an `argo retry`, until it ends."""

    number: int = 0
    started_at: int = 0
    shutdown: Literal["", "Stop", "Terminate"] = ""
    will_shut_down: bool = False  # the scenario has an `argo stop` or `terminate` still to come
    held_since: int | None = None  # when the workflow first tried to end, and had to wait for a pod

    def stops(self, in_exit_handler: bool) -> bool:
        """Whether a shutdown forbids work here. `argo stop` lets exit handlers run (`ShouldExecute`)."""
        return self.shutdown == "Terminate" or (self.shutdown == "Stop" and not in_exit_handler)


class RunState:
    """The inputs of a run, and the parts that hold its changing state."""

    def __init__(self, scenario: Scenario, workflow: Workflow, library: Library, options: RunOptions) -> None:
        self.scenario = scenario
        self.workflow = workflow
        self.release = workflow.release
        self.library = library
        self.options = options

        self.budget = RunBudget()
        self.table = NodeTable(workflow.name, self.budget)
        self.events = EventQueue()
        self.globals = GlobalScope()
        self.parallelism = WorkflowParallelism(self.table, self.globals)
        self.notes = RunNotes()
        self.kubelet = Kubelet(scenario, options.script)
        self.pods = LivePods(Quotas(workflow.pod_settings.quotas))
        self.locks: dict[str, LiveLock] = {}
        self.memo_cache = MemoCache()
        self.round = Round()
        self.depth = 0  # of nested template calls (`currentStackDepth`)
        self.use_spec(workflow.spec)

    def use_spec(self, spec: Json) -> None:
        """Continue with this spec, in which the tags outside the templates have been replaced."""
        self.spec = spec
        self.time_limit: int | None = spec.get("activeDeadlineSeconds")
        self.deadline = None if self.time_limit is None else self.round.started_at + self.time_limit
        self.parallelism.limit = spec.get("parallelism")
        self.pod_builder = PodBuilder(self.release, spec, self.workflow.pod_settings)
        self.templates = TemplateCache(self.workflow, spec.get("templateDefaults"))

    @property
    def is_past_deadline(self) -> bool:
        """The controller's clock is always a moment past the stored second, so a deadline at `t` has passed at `t`."""
        return self.deadline is not None and self.table.now >= self.deadline

    def field_place(self, template: Place, *keys: str) -> Place:
        """Where a field of a template is written: in the template, or else in `templateDefaults`."""
        own, default = template.at(*keys), self.workflow.place("templateDefaults", *keys)
        return default if own.value is None and default.value is not None else own

    def hold_back(self, limit: Limit) -> None:
        """Note that `limit` has no room for the call being visited, so that it is visited again when there is."""
        self.parallelism.refusals.append(limit)

    def is_transient(self, message: str) -> bool:
        return is_transient(message, self.scenario.controller.transient_error_pattern, self.release)

    @property
    def progress(self) -> str:
        return f"Simulating: {len(self.table.nodes):,} nodes so far"
