"""One pass of the controller (`operate`)."""

import json
from typing import NamedTuple

from playground.argo import tags
from playground.argo.controller import links, workflow_variables
from playground.argo.controller.agenda import Unit
from playground.argo.controller.call import Call
from playground.argo.controller.faults import Refused, explain
from playground.argo.controller.hooks import Hooks, exit_hook
from playground.argo.controller.nodes import LiveNode, Panic
from playground.argo.controller.walk import Walk
from playground.lang.go import fmt as go_format
from playground.lang.go import json as go_json
from playground.model.errors import ArgoError
from playground.model.phases import FAILED_OR_ERROR, FULFILLED, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support import words
from playground.support.work import Work

_PAST_DEADLINE = "Step exceeded its deadline"


class Ending(NamedTuple):
    phase: Phase
    message: str = ""
    reason: Reason | None = None


class Controller:
    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        self._reads_failures = "failures" in f"{walk.scenario.manifest}{walk.scenario.controller}"
        name = walk.workflow.name
        self._entry = LiveNode(name, name, Unit(None), call_place=walk.workflow.place("entrypoint"))
        self._call = Call(walk, self._entry, None, in_exit_handler=False)
        self._hooks = Hooks(walk, self._entry, None)
        self._labels = dict(walk.workflow.metadata.get("labels", {}))
        self._annotations = dict(walk.workflow.metadata.get("annotations", {}))
        self._spec_text = go_json.marshal({key: value for key, value in walk.spec.items() if key != "templates"}, False)
        self._spec_read_with: object = None
        self._deadline_applied = False
        self._failures = (-1, "")

    def operate(self) -> Work[Ending | None]:
        """Make one pass. Gives the workflow's ending if this pass reaches it, or Running if none ever will."""
        try:
            ending = yield from self._operate()
        except Panic as panic:
            text = "Argo's controller would crash on this workflow, and end it as Error."
            ending = Ending(Phase.ERROR, str(panic), Reason(ReasonCode.ERROR, text))
        if ending and ending.phase == Phase.ERROR and self._entry.phase == Phase.RUNNING:
            self._entry.phase, self._entry.message = Phase.ERROR, "Workflow operation error"
        return ending

    def _operate(self) -> Work[Ending | None]:
        walk, table = self._walk, self._walk.table
        table.pass_number += 1
        is_first = table.pass_number == 1
        if walk.is_thorough:
            walk.globals.outdate_all()
        if ending := self._settle_spec(is_first):
            return ending
        walk.globals.set("status", "" if is_first else Phase.RUNNING.value)
        walk.globals.set("duration", f"{table.now:f}")
        walk.globals.set("failures", None)

        if is_first and walk.deadline is not None:
            walk.at(walk.deadline, lambda: None)
        for event in walk.take_due_events():
            event()
            if walk.budget.step():
                yield walk.progress
        if walk.is_past_deadline and not is_first:
            self._apply_deadline()

        try:
            holder = {"template": walk.spec.get("entrypoint", ""), "arguments": walk.spec.get("arguments", {})}
            shown = yield from self._call.visit(holder | ({"hooks": {}} if "hooks" in walk.spec else {}))
        except ArgoError as error:
            return self._raised("error in entry template execution: ", error, self._entry)
        return (yield from self._finish(shown.phase, shown.message))

    def _settle_spec(self, is_first: bool) -> Ending | None:
        """Replace the tags outside the templates. Each pass starts from what the one before left."""
        walk = self._walk
        if walk.table.pass_number > 2 and (self._spec_read_with == walk.globals.outputs or "{{" not in self._spec_text):
            return None
        try:
            variables = workflow_variables.fixed(walk.workflow, walk.spec, self._labels, self._annotations)
        except ArgoError as error:
            reason = explain(error, walk.workflow.place("arguments"))
            return Ending(Phase.FAILED, f"failed to set global parameters: {error.message}", reason)
        try:
            changed = self._substitute_spec(variables | walk.globals.outputs)
        except ArgoError as error:
            cause = explain(error, walk.workflow.place())
            text = f"{cause.text} Outside the templates, Argo only logs that, and the run never gets any further."
            walk.waits[self._entry] = cause._replace(rule=ReasonCode.STUCK, text=text)
            return Ending(Phase.RUNNING)
        try:
            if is_first and "workflowMetadata" in walk.spec:
                self._labels |= workflow_variables.declared_labels(walk.workflow, walk.spec, variables)
                self._annotations |= walk.spec["workflowMetadata"].get("annotations", {})
                variables |= {f"workflow.labels.{name}": value for name, value in self._labels.items()}
                variables |= {f"workflow.annotations.{name}": value for name, value in self._annotations.items()}
                changed |= self._substitute_spec(variables)
        except ArgoError as error:
            return Ending(Phase.ERROR, error.message, explain(error, walk.workflow.place("workflowMetadata")))
        if changed or any(walk.globals.values.get(name) != value for name, value in variables.items()):
            walk.globals.replace_fixed(variables)
        self._spec_read_with = None if changed else dict(walk.globals.outputs)
        return None

    def _substitute_spec(self, variables: dict[str, str]) -> bool:
        walk = self._walk
        walk.budget.spend_on(self._spec_text)
        text = tags.replace(self._spec_text, variables, walk.release, now=walk.table.now)
        if text == self._spec_text:
            return False
        self._spec_text = text
        walk.adopt(walk.spec | json.loads(text))
        return True

    def _apply_deadline(self) -> None:
        """Live pods, pending nodes and suspends fail. Exit handlers are exempt; other hooks are not."""
        walk, table = self._walk, self._walk.table
        if not self._deadline_applied:
            self._deadline_applied = True
            walk.globals.outdate_all()
        text = f"The workflow's `activeDeadlineSeconds`, {words.duration(walk.deadline or 0)}, had run out."
        reason = Reason(
            ReasonCode.DEADLINE, text, "activeDeadlineSeconds", walk.workflow.place("activeDeadlineSeconds")
        )
        doomed = [
            each for pod in walk.stoppable if pod.phase not in FULFILLED for each in (pod, *links.descendants(pod))
        ]
        walk.stoppable.clear()
        for node in (*doomed, *(node for node in list(table.waiting) if not _is_in_exit_handler(node))):
            if node.phase not in FULFILLED:
                table.mark(node, Phase.FAILED, _PAST_DEADLINE, reason)

    def _finish(self, phase: Phase, message: str) -> Work[Ending | None]:
        """The workflow's hooks, its exit handler and its phase. They go by the entry node as the call left it."""
        walk, table, spec = self._walk, self._walk.table, self._walk.spec
        if phase not in FULFILLED and "hooks" not in spec:
            return None
        handler = exit_hook(spec, spec.get("arguments", {}))
        if spec.get("hooks", {}).keys() - {"exit"} or (handler and phase in FULFILLED):
            walk.globals.set("status", phase.value)
            if self._reads_failures:
                walk.globals.set("failures", self._describe_failures())
        try:
            if not (yield from self._hooks.run(spec)):
                return None
        except ArgoError as error:
            table.mark(self._entry, Phase.ERROR, error.message, explain(error, walk.workflow.place("hooks")))
        if phase not in FULFILLED:
            return None

        if handler:
            call = self._hooks.exit_call(spec)
            try:
                node = yield from call.visit(handler)
            except ArgoError as error:
                return self._raised("error in exit template execution : ", error, call.node)
            if node.phase not in FULFILLED:
                return None
            if node.phase in FAILED_OR_ERROR and phase not in FAILED_OR_ERROR:
                text = "The work succeeded, but the exit handler did not, and the run takes its phase."
                return Ending(
                    node.phase,
                    node.message,
                    Reason(ReasonCode.CHILD_FAILED, text, "onExit", node.call_place, Details(child=node.name)),
                )
        return Ending(phase, message) if phase in FAILED_OR_ERROR else Ending(Phase.SUCCEEDED)

    def _raised(self, prefix: str, error: ArgoError, node: LiveNode) -> Ending | None:
        if isinstance(error, Refused) or self._walk.is_transient(error.message):
            return None
        return Ending(Phase.ERROR, prefix + error.message, explain(error, node.place or node.call_place))

    def _describe_failures(self) -> str:
        """`workflow.failures`: JSON that is quoted once more."""
        walk, table = self._walk, self._walk.table
        if self._failures[0] != table.changes:
            walk.budget.spend(2 * len(table.bad))
            entries = [
                {
                    "displayName": node.display_name,
                    "message": node.message,
                    "templateName": node.template,
                    "phase": node.phase.value,
                    "podName": walk.table.pod_name_of(node),
                    "finishedAt": None if node.finished_at is None else workflow_variables.timestamp(node.finished_at),
                }
                for node in table.bad
            ]
            self._failures = table.changes, go_format.quote(go_json.marshal(entries or None, False))
        return self._failures[1]


def _is_in_exit_handler(node: LiveNode | None) -> bool:
    while node and not node.name.endswith(".onExit"):
        node = node.boundary
    return node is not None
