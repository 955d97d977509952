"""One pass of the controller (`operate`)."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from playground.argo import tags
from playground.argo.controller import execution_control, synchronization
from playground.argo.controller.call import TemplateCall
from playground.argo.controller.dag.template import Dag
from playground.argo.controller.errors import ParallelismReached, explain
from playground.argo.controller.execution_control import ExecutionControl
from playground.argo.controller.hooks import Hooks, exit_hook
from playground.argo.controller.pods import reasons
from playground.argo.controller.scope import workflow_variables
from playground.argo.controller.scope.boundary import Boundary, CallContext
from playground.argo.controller.state.global_scope import volatile_names
from playground.argo.controller.state.nodes import CallSite, LiveNode, Panic
from playground.argo.controller.state.run_state import RunState
from playground.argo.controller.state.worklist import WorkItem
from playground.argo.controller.steps.template import Steps
from playground.lang.go import fmt as go_format
from playground.lang.go import json as go_json
from playground.model.errors import ArgoError
from playground.model.phases import COMPLETED, FAILED_OR_ERROR, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support.work import Work

_BODY_TYPES: Mapping[str, type[Boundary]] = {"steps": Steps, "dag": Dag}
_PAST_DEADLINE = "Step exceeded its deadline"


class WorkflowEnding(NamedTuple):
    """The workflow's final phase and message."""

    phase: Phase
    message: str = ""
    reason: Reason | None = None


class Operator:
    """Makes the passes of one round (`wfOperationCtx`)."""

    def __init__(self, state: RunState) -> None:
        self._state = state
        self._reads_failures = _reads_failures(state)
        name = state.workflow.name
        entry = LiveNode(name, CallSite(name, place=state.workflow.place("entrypoint")), WorkItem(None))
        self._entry = state.table.claim(entry)
        context = CallContext(state, _BODY_TYPES)
        self._call = TemplateCall(context, self._entry)
        self._hooks = Hooks(context, self._entry)
        self._labels = dict(state.workflow.metadata.get("labels", {}))
        self._annotations = dict(state.workflow.metadata.get("annotations", {}))
        self._spec_text = go_json.marshal(
            {key: value for key, value in state.spec.items() if key != "templates"}, False
        )
        self._spec_read_with: object = None
        self._passes = 0
        self._execution_control = ExecutionControl(state)
        self._failures = (-1, "")

    def operate(self) -> Work[WorkflowEnding | None]:
        """Make one pass. Returns the workflow's ending if this pass reaches it, or Running if none ever will."""
        try:
            ending = yield from self._operate()
        except Panic as panic:
            text = "Argo's controller would crash on this workflow, and end it as Error."
            ending = WorkflowEnding(Phase.ERROR, str(panic), Reason(ReasonCode.ERROR, text))
            self._state.globals.outdate_all()  # if the workflow cannot end yet, the next pass panics again
        return ending and self._end(ending)

    def _end(self, ending: WorkflowEnding) -> WorkflowEnding | None:
        """`markWorkflowPhase`: a workflow does not end while a task result is incomplete or a daemon serves."""
        state, entry = self._state, self._entry
        if ending.phase not in COMPLETED:
            return ending
        if state.pods.incomplete_results or state.table.daemons:
            execution_control.stop_daemons(state, None)
            if state.round.held_since is None:
                state.round.held_since = state.table.now
            return None
        if ending.phase == Phase.ERROR and entry.phase == Phase.RUNNING:
            state.table.set_phase(entry, Phase.ERROR)
            entry.message = "Workflow operation error"
        for lock in state.locks.values():
            for holder in list(lock.holders):
                lock.release(holder, state.table.now)
        return ending

    def _operate(self) -> Work[WorkflowEnding | None]:
        state, table = self._state, self._state.table
        table.pass_number += 1
        self._passes += 1
        is_first = self._passes == 1
        state.parallelism.refusals.clear()
        if state.options.thorough:
            state.globals.outdate_all()
        if ending := self._resolve_spec(is_first):
            return ending
        if is_first and "synchronization" in state.spec and (ending := self._acquire_workflow_locks()):
            return ending
        status = "" if is_first else Phase.RUNNING.value
        state.globals.set("status", state.workflow.stand_ins.variables.get("workflow.status", status))
        state.globals.set("duration", f"{table.now - state.round.started_at:f}")
        state.globals.set("failures", state.workflow.stand_ins.variables.get("workflow.failures"))

        if is_first and state.deadline is not None:
            state.events.schedule(state.deadline, lambda: None)
        for event in state.events.take_due(table.now):
            event()
            if state.budget.step():
                yield state.progress
        if not is_first:
            self._execution_control.apply()

        try:
            holder = {"template": state.spec.get("entrypoint", ""), "arguments": state.spec.get("arguments", {})}
            returned = yield from self._call.visit(holder | ({"hooks": {}} if "hooks" in state.spec else {}))
        except ArgoError as error:
            return self._ending_for_error("error in entry template execution: ", error, self._entry)
        return (yield from self._finish(returned.phase, returned.message, returned.fulfilled))

    def _resolve_spec(self, is_first: bool) -> WorkflowEnding | None:
        """Replace the tags outside the templates. Each pass starts from what the one before left."""
        state = self._state
        if self._passes > 2 and (self._spec_read_with == state.globals.outputs or "{{" not in self._spec_text):
            return None
        try:
            variables = workflow_variables.fixed(state.workflow, state.spec, self._labels, self._annotations)
        except ArgoError as error:
            reason = explain(error, state.workflow.place("arguments"))
            return WorkflowEnding(Phase.FAILED, f"failed to set global parameters: {error.message}", reason)
        try:
            changed = self._substitute_spec(variables | state.globals.outputs)
        except ArgoError as error:
            cause = explain(error, state.workflow.place())
            text = f"{cause.text} Outside the templates, Argo only logs that, and the run never gets any further."
            state.notes.stalls[self._entry] = cause._replace(rule=ReasonCode.STUCK, text=text)
            return WorkflowEnding(Phase.RUNNING)
        try:
            if is_first and "workflowMetadata" in state.spec:
                self._labels |= workflow_variables.declared_labels(state.workflow, state.spec, variables)
                self._annotations |= state.spec["workflowMetadata"].get("annotations", {})
                variables |= {f"workflow.labels.{name}": value for name, value in self._labels.items()}
                variables |= {f"workflow.annotations.{name}": value for name, value in self._annotations.items()}
                changed |= self._substitute_spec(variables)
        except ArgoError as error:
            return WorkflowEnding(Phase.ERROR, error.message, explain(error, state.workflow.place("workflowMetadata")))
        if changed or any(state.globals.values.get(name) != value for name, value in variables.items()):
            state.globals.replace_fixed(variables)
        self._spec_read_with = None if changed else dict(state.globals.outputs)
        return None

    def _substitute_spec(self, variables: dict[str, str]) -> bool:
        state = self._state
        state.budget.spend_on(self._spec_text)
        text = tags.replace(self._spec_text, variables, state.release, now=state.table.now)
        if text == self._spec_text:
            return False
        self._spec_text = text
        state.use_spec(state.spec | json.loads(text))
        return True

    def _acquire_workflow_locks(self) -> WorkflowEnding | None:
        state, place = self._state, self._state.workflow.place("synchronization")
        try:
            taken = synchronization.try_acquire(state, None, state.spec["synchronization"], place)
        except ArgoError as error:
            message = f"Failed to acquire the synchronization lock. {error.message}"
            return WorkflowEnding(Phase.FAILED, message, explain(error, place))
        if taken is None:
            return None
        state.notes.stalls[self._entry] = synchronization.wait_reason(*taken)
        return WorkflowEnding(Phase.PENDING, taken[0].waiting_message)

    def _finish(self, phase: Phase, message: str, is_fulfilled: bool) -> Work[WorkflowEnding | None]:
        """The workflow's hooks, its exit handler and its phase. They go by the entry node as the call left it."""
        state, table, spec = self._state, self._state.table, self._state.spec
        if not is_fulfilled and "hooks" not in spec:
            return None
        handler = exit_hook(spec, spec.get("arguments", {}))
        if spec.get("hooks", {}).keys() - {"exit"} or (handler and is_fulfilled):
            state.globals.set("status", phase.value)
            if self._reads_failures:
                state.globals.set("failures", self._describe_failures())
        try:
            if not (yield from self._hooks.run(spec)):
                return None
        except ArgoError as error:
            table.mark(self._entry, Phase.ERROR, error.message, explain(error, state.workflow.place("hooks")))
        if not is_fulfilled:
            return None

        call = self._hooks.exit_call(spec)
        if handler and (call.node.phase or not state.round.stops(in_exit_handler=True)):
            try:
                node = yield from call.visit(handler)
            except ArgoError as error:
                return self._ending_for_error("error in exit template execution : ", error, call.node)
            if not node.fulfilled:
                return None
            if node.phase in FAILED_OR_ERROR and phase not in FAILED_OR_ERROR:
                text = "The work succeeded, but the exit handler did not, and the run takes its phase."
                return WorkflowEnding(
                    node.phase,
                    node.message,
                    Reason(ReasonCode.CHILD_FAILED, text, "onExit", node.call.place, Details(child=node.name)),
                )
        if phase not in FAILED_OR_ERROR:
            return WorkflowEnding(Phase.SUCCEEDED)
        if state.round.shutdown:
            reason = reasons.shutdown(state, "the workflow ended")
            return WorkflowEnding(phase, execution_control.stopped_message(state), reason)
        return WorkflowEnding(phase, message)

    def _ending_for_error(self, prefix: str, error: ArgoError, node: LiveNode) -> WorkflowEnding | None:
        if isinstance(error, ParallelismReached) or self._state.is_transient(error.message):
            return None
        return WorkflowEnding(Phase.ERROR, prefix + error.message, explain(error, node.record.place or node.call.place))

    def _describe_failures(self) -> str:
        """`workflow.failures`: JSON that is quoted once more."""
        state, table = self._state, self._state.table
        if self._failures[0] != table.changes:
            state.budget.spend(2 * len(table.failed))
            entries = [
                {
                    "displayName": node.display_name,
                    "message": node.message,
                    "templateName": node.template,
                    "phase": node.phase.value,
                    "podName": state.table.pod_name_of(node),
                    "finishedAt": None if node.finished_at is None else workflow_variables.timestamp(node.finished_at),
                }
                for node in table.failed
            ]
            self._failures = table.changes, go_format.quote(go_json.marshal(entries or None, False))
        return self._failures[1]


def _reads_failures(state: RunState) -> bool:
    """Whether any template reads `workflow.failures`, which is costly to keep up to date in a large run."""
    specs = [state.spec, *(document.data for document in state.workflow.template_documents.values())]
    return "failures" in volatile_names(str(specs))
