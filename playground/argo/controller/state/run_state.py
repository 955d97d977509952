"""The state of one run, which every part of a pass is handed."""

from typing import NamedTuple

from playground.argo.controller.state.budget import RunBudget
from playground.argo.controller.state.events import EventQueue
from playground.argo.controller.state.global_scope import GlobalScope
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.prepared_templates import TemplateCache
from playground.argo.controller.state.table import NodeTable
from playground.argo.controller.transient import is_transient
from playground.argo.pod.builder import PodBuilder
from playground.argo.templates import Library
from playground.argo.workflow import Workflow
from playground.cluster.kubelet import Kubelet
from playground.model.document import Json
from playground.model.records import Reason, UnscriptedOutput
from playground.model.scenario import Scenario


class RunOptions(NamedTuple):
    thorough: bool = False  # visit every node in every pass, as Argo does: slower, with the same result
    most_items: int | None = None  # cut every loop to this length


class WorkflowParallelism:
    """`spec.parallelism`, as a worklist sees it."""

    def __init__(self, table: NodeTable, global_scope: GlobalScope) -> None:
        self._table = table
        self._globals = global_scope
        self.limit: int | None = None
        self.refusals = 0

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
        self.unscripted: dict[tuple[str, str | None, str | None], UnscriptedOutput] = {}

    def add_unscripted(self, output: UnscriptedOutput) -> None:
        self.unscripted.setdefault((output.template, output.step, output.parameter), output)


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
        self.kubelet = Kubelet(scenario)
        self.depth = 0  # of nested template calls (`currentStackDepth`)
        self.scripted_pods = 0  # how many have taken their outcome from a rule's sequence
        self.stoppable: dict[LiveNode, None] = {}  # live pods that the workflow's deadline applies to
        self.use_spec(workflow.spec)

    def use_spec(self, spec: Json) -> None:
        """Continue with this spec, in which the tags outside the templates have been replaced."""
        self.spec = spec
        self.deadline: int | None = spec.get("activeDeadlineSeconds")
        self.parallelism.limit = spec.get("parallelism")
        self.pod_builder = PodBuilder(self.release, spec, self.workflow.pod_settings)
        self.templates = TemplateCache(self.workflow, spec.get("templateDefaults"))

    @property
    def is_past_deadline(self) -> bool:
        """The controller's clock is always a moment past the stored second, so a deadline at `t` has passed at `t`."""
        return self.deadline is not None and self.table.now >= self.deadline

    def is_transient(self, message: str) -> bool:
        return is_transient(message, self.scenario.controller.transient_error_pattern, self.release)

    @property
    def progress(self) -> str:
        return f"Simulating: {len(self.table.nodes):,} nodes so far"
