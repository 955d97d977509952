"""The failure builder. It edits one rule at a time, and only the fields that the visitor touches."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from playground.analysis import failure_rules, outcome_choices, replay
from playground.analysis.failure_rules import PodSelector
from playground.app.state.store import Store
from playground.app.views import failure_targets, fields
from playground.app.views.base import View, scenario_field
from playground.explain import replay as replay_words
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.phases import NodeType
from playground.model.pod_summary import ContainerNames
from playground.model.records import AppliedOutcome, UnscriptedOutput
from playground.model.result import Node
from playground.model.scenario import (
    DEFAULT_EXIT_CODES,
    KINDS_WITH_CONTAINER,
    KINDS_WITH_REASON,
    FailureRule,
    Kind,
    Outcome,
)
from playground.support import words

THEN = -1  # the position of the outcome that follows the sequence
_MAX_CHIPS = 100
_ITEM = fields.optional(fields.whole_number(0, 2**31 - 1))

_QUICK_KINDS: dict[Kind, str] = {"oom": "out of memory", "exit": "exit 1", "success": "success"}
_CODED_KINDS = ("exit", "oom", "evicted", "preempted", "deleted", "wait-error")
_KINDS_WITHOUT_MESSAGE = ("success", "deleted", "lost", "image-pull")


class Failures(View):
    name = "failures"
    template = "failures.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._coverage = store.derive(
            lambda run, target: outcome_choices.coverage(run.scenario, run.result, target),
            lambda: (self._target,) if self._lists_causes or self._editing is not None else None,
        )
        store.param.watch(self._follow_selection, "selected_name")

    def reset(self) -> None:
        self._picked: PodSelector | None = None
        self._editing: int | None = None  # the position of the outcome whose card is open
        self._cause: str | None = None  # the key of the cause that its card shows
        self._lists_causes = False

    # What is shown

    @property
    def _target(self) -> PodSelector:
        return failure_targets.shown_target(self.store) if self._picked is None else self._picked

    @property
    def _rule(self) -> FailureRule:
        failures, target = self.store.scenario.failures, self._target
        index = failure_rules.find(failures, target)
        return failure_rules.new_rule(failures, target) if index is None else failures[index]

    @property
    def _run_is_current(self) -> bool:
        """Whether the run used the current failure rules, so that its rule indexes refer to them."""
        return self.store.run is not None and self.store.run.scenario.failures is self.store.scenario.failures

    def _pods(self, target: PodSelector) -> list[Node]:
        return failure_rules.matching(self.store.run.result, target) if self.store.run else []

    def context(self) -> Json:
        run, failures = self.store.run, self.store.scenario.failures
        target, rule = self._target, self._rule
        index = failure_rules.find(failures, target)
        templates = failure_rules.scriptable(run.outline) if run else []
        own = [template for template in templates if target.template in (None, template.name)]
        own = [template for template in own if target.step in template.steps] or own
        pods = self._pods(target)
        played = [
            one.played for node in pods for one in node.pod_runs if index is not None and one.played.rule == index
        ]
        editing = self._editing if self._editing in range(THEN, len(rule.sequence)) else None
        coverage, bounds = self._coverage.value, replay.memory_bounds(rule)
        return {
            "target": target,
            "rule": rule,
            "scripted": index is not None,
            "groups": failure_targets.menu(self.store, target),
            "looped": target.item is not None or (target.site is None and any(pod.item is not None for pod in pods)),
            "many_sites": len({pod.site for pod in pods}) > 1,
            "only_suspends": bool(own) and all(template.type == "suspend" for template in own),
            "suspends": any(template.type == "suspend" for template in own),
            "reached": {_position(one, rule) for one in played},
            "shows_reach": index is not None and self._run_is_current,
            "notice": failure_targets.notice(run, pods, index) if run and self._run_is_current else "",
            "unmatched": self._unmatched(),
            "inherited_need": failure_rules.inherited_need(failures, rule),
            "recorded_need": replay_words.need(bounds),
            "suggested_need": replay.suggested_need(bounds),
            "has_no_limit": any(pod.pod and not pod.pod.memory_limit for pod in pods),
            "questions": run.questions if run else (),
            "editing": editing,
            "lists_causes": self._lists_causes,
            "causes": outcome_choices.CHOICES,
            "coverage": coverage if coverage and coverage.target == target else outcome_choices.CauseCoverage(target),
            "outputs": list(dict.fromkeys(name for template in own for name in template.outputs)),
            "quick": _QUICK_KINDS,
            "label": outcome_choices.label,
            "max_chips": _MAX_CHIPS,
            "then": THEN,
        } | ({} if editing is None else self._card(self._outcome(editing), pods))

    def _card(self, outcome: Outcome, pods: list[Node]) -> Json:
        cause = outcome_choices.cause_of(outcome, self._cause)
        names = next((pod.pod.summary.containers for pod in pods if pod.pod), ContainerNames())
        containers = dict.fromkeys((names.main, *names.regular, *names.init, outcome.container or names.main))
        return {
            "outcome": outcome,
            "cause": cause,
            "ending": outcome_choices.ending_of(outcome, cause),
            "containers": list(containers) if outcome.kind in KINDS_WITH_CONTAINER else [],
            "has_code": outcome.kind in _CODED_KINDS,
            "has_reason": outcome.kind in KINDS_WITH_REASON,
            "has_message": outcome.kind not in _KINDS_WITHOUT_MESSAGE,
            "has_outputs": outcome.kind in failure_rules.REPORTING_KINDS,
        }

    def _unmatched(self) -> list[tuple[int, str]]:
        run = self.store.run
        return list(run.unmatched_rules.items()) if run and self._run_is_current else []

    # Choosing

    def on_target(self, value: str) -> None:
        self._pick(PodSelector(*json.loads(value)))

    def on_item(self, value: str) -> None:
        self._pick(self._target._replace(item=_ITEM.parse(value)))

    def _pick(self, target: PodSelector) -> None:
        pods = self._pods(target) if target != PodSelector() else []
        if pods and pods[0].type != NodeType.SUSPEND:
            # The Retry node, so that the table opens no row.
            self.store.select((pods[0].attempt and pods[0].parent) or pods[0].name, show_lines=False)
        self._picked, self._editing = target, None

    def _follow_selection(self, *_: object) -> None:
        """A node that the visitor chooses in the run aims the builder."""
        if self.store.node:
            self._picked, self._editing = failure_targets.shown_target(self.store), None

    def on_edit(self, position: int) -> None:
        self._picked, self._lists_causes = self._target, False
        if position == self._editing:
            self._editing = None
        else:
            self._open(position, outcome_choices.cause_of(self._outcome(position)).key)

    def _open(self, position: int, cause: str) -> None:
        self._editing, self._cause = position, cause
        self.store.send_command("focus", id="outcome-cause")

    def on_list_causes(self) -> None:
        self._picked, self._editing, self._lists_causes = self._target, None, not self._lists_causes
        if self._lists_causes:
            self.store.send_command("focus", id="cause-1")

    def on_close(self, refocus: bool = True) -> None:
        if refocus and self._editing is not None:
            self._focus_chip(self._editing)
        elif refocus and self._lists_causes:
            self.store.send_command("focus", id="other-cause")
        self._editing, self._lists_causes = None, False

    def _focus_chip(self, position: int) -> None:
        self.store.send_command("focus", id=f"chip-{position}")

    # Changing the rule

    def field_key(self, key: str, args: Json) -> str:
        return self._key_prefix() + super().field_key(key, args)

    def _key_prefix(self) -> str:
        return f"failures[{self._target.title}]."

    def _change(self, typed: Mapping[str, str] | None = None, **changes: Any) -> None:
        self._picked, scenario = self._target, self.store.scenario
        failures = failure_rules.put(scenario.failures, replace(self._rule, **changes))
        self.store.change(failures=failures, typed=scenario.typed if typed is None else typed)

    def _reorder(self, positions: list[int]) -> None:
        """Keep the outcomes at these positions, in this order. The text typed in their fields moves with them."""
        prefix, typed = self._key_prefix(), {}
        new_positions = {f"{prefix}{old}": f"{prefix}{new}" for new, old in enumerate(positions)}
        for key, text in self.store.scenario.typed.items():
            outcome, _, name = key.rpartition(".")
            if not outcome.removeprefix(prefix).isdecimal():
                typed[key] = text
            elif outcome in new_positions:
                typed[f"{new_positions[outcome]}.{name}"] = text
        self._change(typed, sequence=tuple(self._rule.sequence[position] for position in positions))

    def on_add(self, kind: Kind) -> None:
        self._add(Outcome.of(kind))

    def on_add_cause(self, key: str) -> None:
        """Add the cause's usual ending, and show the others that it can have."""
        cause = outcome_choices.CHOICES[key]
        self._add(cause.usual.outcome)
        if len(cause.endings) > 1:
            self._open(len(self._rule.sequence) - 1, key)
        else:
            self._focus_chip(len(self._rule.sequence) - 1)

    def _add(self, outcome: Outcome) -> None:
        rule = self._rule
        outcome = replace(outcome, duration=(rule.sequence[-1] if rule.sequence else rule.then).duration)
        if outcome.kind == "success":
            outcome = replace(outcome, result=rule.then.result, parameters=rule.then.parameters)
        self._editing, self._lists_causes = None, False
        self._change(sequence=(*rule.sequence, outcome))

    def on_remove(self, position: int, length: int) -> None:
        """`length` is that of the sequence that the visitor saw. If it has shrunk since, `position` is out of date."""
        if len(self._rule.sequence) < length:
            return
        self._editing = None
        self._reorder([index for index in range(len(self._rule.sequence)) if index != position])
        self._focus_chip(position if position < len(self._rule.sequence) else THEN)

    def on_move(self, position: int, to: int) -> None:
        positions = list(range(len(self._rule.sequence)))
        if position not in positions or to not in positions:
            return
        positions.insert(to, positions.pop(position))
        self._reorder(positions)
        if self._editing is None:
            self._focus_chip(to)
        else:
            self._editing = to

    def on_clear(self) -> None:
        target, failures = self._target, self.store.scenario.failures
        self._picked, self._editing = target, None
        kept = tuple(rule for rule in failures if PodSelector.of(rule) != target)
        typed = self.store.typed_without(self._key_prefix())
        message = f"Cleared the failures of {words.shorten(target.title, 60)}."
        self.store.change_with_undo(message, failures=kept, typed=typed)
        self.store.send_command("focus", id="target")

    @scenario_field(fields.optional(fields.SIZE), "needs")
    def on_needs(self, value: str | None) -> None:
        self._picked = self._target
        self.store.change(failures=failure_rules.with_need(self.store.scenario.failures, self._rule, value))

    def on_assume_need(self, size: str) -> None:
        self._change(needs={**self._rule.needs, "memory": size})
        self.store.send_command("focus", id="needs")

    def on_shared(self, value: bool) -> None:
        self._change(shared=value)

    @scenario_field(fields.optional(fields.DURATION), "resume")
    def on_resume(self, value: int | None) -> None:
        self._change(resume=value)

    def on_retarget(self, index: int) -> None:
        """Point a rule that matches nothing at the template in the plot."""
        failures, series = self.store.scenario.failures, self.store.series
        target = PodSelector(series.template or None) if series and series.has_pods else PodSelector()
        others = failures[:index] + failures[index + 1 :]
        self._picked = target
        moved = failure_rules.put(others, replace(failures[index], **target._asdict()))
        self.store.change_with_undo(f"The failures now apply to {words.shorten(target.title, 60)}.", failures=moved)

    def on_remove_unmatched(self) -> None:
        unmatched = dict(self._unmatched())
        self._picked = None
        kept = tuple(rule for index, rule in enumerate(self.store.scenario.failures) if index not in unmatched)
        self.store.change_with_undo("Removed the failures that matched nothing.", failures=kept)

    def on_answer(self, question: list[Any], value: str) -> None:
        if (run := self.store.run) and self._run_is_current:
            output = UnscriptedOutput(*question)
            self.store.change(failures=failure_rules.with_output(run.scenario.failures, run.result, output, value))

    # Changing one outcome

    def _outcome(self, position: int) -> Outcome:
        if position >= len(self._rule.sequence):
            raise ScenarioError("That outcome is gone.")
        return self._rule.then if position == THEN else self._rule.sequence[position]

    def _set(self, position: int, **changes: Any) -> None:
        self._put(position, replace(self._outcome(position), **changes))

    def _put(self, position: int, outcome: Outcome) -> None:
        rule = self._rule
        if position != THEN:
            self._change(sequence=(*rule.sequence[:position], outcome, *rule.sequence[position + 1 :]))
        elif rule.assumed and outcome.kind != rule.then.kind:  # it is now the visitor's word, and no longer a guess
            self._change(then=outcome, assumed=False, inherits_needs=True)
        else:
            self._change(then=outcome)

    def on_cause(self, position: int, value: str) -> None:
        self.on_ending(position, value, outcome_choices.CHOICES[value].usual.label)

    def on_ending(self, position: int, cause: str, value: str) -> None:
        ending = next(one for one in outcome_choices.CHOICES[cause].endings if one.label == value)
        self._cause = cause
        self._put(position, outcome_choices.with_ending(self._outcome(position), ending))

    def on_container(self, position: int, value: str) -> None:
        self._set(position, container=value or None)

    @scenario_field(fields.optional(fields.DURATION), "{position}.pending")
    def on_pending(self, position: int, value: int | None) -> None:
        self._set(position, pending=value or 0)

    @scenario_field(fields.OPTIONAL_TEXT, "{position}.reason")
    def on_reason(self, position: int, value: str | None) -> None:
        self._set(position, reason=value)

    @scenario_field(fields.optional(fields.EXIT_CODE), "{position}.exitCode")
    def on_exit_code(self, position: int, value: int | None) -> None:
        kind = self._outcome(position).kind
        may_have_none = kind in ("evicted", "preempted")
        self._set(position, exit_code=DEFAULT_EXIT_CODES[kind] if value is None and not may_have_none else value)

    @scenario_field(fields.FAILING_EXIT_CODE, "{position}.exitCode")
    def on_failing_exit_code(self, position: int, value: int) -> None:
        self._set(position, exit_code=value)

    @scenario_field(fields.DURATION, "{position}.duration")
    def on_duration(self, position: int, value: int) -> None:
        self._set(position, duration=value)

    @scenario_field(fields.OPTIONAL_TEXT, "{position}.message")
    def on_message(self, position: int, value: str | None) -> None:
        self._set(position, message=value)

    @scenario_field(fields.OPTIONAL_TEXT, "{position}.result")
    def on_result(self, position: int, value: str | None) -> None:
        self._set(position, result=value)

    @scenario_field(fields.TEXT, "{position}.parameters.{name}")
    def on_output(self, position: int, name: str, value: str) -> None:
        parameters = {**self._outcome(position).parameters, name: value}
        self._set(position, parameters={key: text for key, text in parameters.items() if text or key != name})


def _position(played: AppliedOutcome, rule: FailureRule) -> int | None:
    """The position of the outcome that a pod got to. None if that was a recorded OOM which it passed over."""
    if played.position is not None:
        return played.position
    return None if rule.then.is_main_oom and played.outcome and played.outcome.kind == "success" else THEN
