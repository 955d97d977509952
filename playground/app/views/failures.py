"""The failure builder. It edits one rule at a time, and only the fields that the visitor touches."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from playground.analysis import failure_rules
from playground.analysis.failure_rules import Target
from playground.app.views import fields
from playground.app.views.base import View, scenario_field
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.phases import NodeType
from playground.model.records import UnscriptedOutput
from playground.model.result import Node
from playground.model.scenario import DEFAULT_DURATION, DEFAULT_EXIT_CODES, FailureRule, Kind, Outcome
from playground.support import words

THEN = -1  # the position of the outcome that follows the sequence
_MAX_LISTED = 150
_MAX_CHIPS = 100
_ITEM = fields.optional(fields.whole_number(0, 2**31 - 1))

_KINDS: dict[Kind, str] = {
    "oom": "OOM: killed for lack of memory",
    "exit": "Exit with an error code",
    "evicted": "Evicted from its node",
    "preempted": "Preempted: the node shuts down",
    "deleted": "Deleted while it runs",
    "init-error": "Argo's init container fails",
    "wait-error": "Argo's wait container fails",
    "rejected": "Rejected by its node",
    "lost": "Lost: its node dies",
    "image-pull": "Its image cannot be pulled",
    "success": "Success",
}
_QUICK_KINDS: tuple[Kind, ...] = ("oom", "exit", "evicted", "preempted", "deleted", "success")
_CODED_KINDS = ("exit", "oom", "evicted", "preempted", "wait-error")


class Failures(View):
    name = "failures"
    template = "failures.html"

    def reset(self) -> None:
        self._picked: Target | None = None
        self._editing: int | None = None

    # What is shown

    @property
    def _target(self) -> Target:
        """The target that the visitor picked. By default, the rule that the plotted pods follow, or their template."""
        if self._picked is not None:
            return self._picked
        failures, series = self.store.scenario.failures, self.store.series
        shown = Target.of(series.rows[0].node) if series and series.has_pods else None
        targets = [Target.of(rule) for rule in failures]
        followed = next((target for target in targets if shown and target.covers(shown)), None)
        if followed is not None or (targets and self.store.node is None):
            return followed or targets[0]
        return Target(shown.template or None) if shown else Target()

    @property
    def _rule(self) -> FailureRule:
        failures, target = self.store.scenario.failures, self._target
        index = failure_rules.find(failures, target)
        return target.blank_rule() if index is None else failures[index]

    @property
    def _run_is_current(self) -> bool:
        """Whether the run used the current failure rules, so that its rule indexes refer to them."""
        return self.store.run is not None and self.store.run.scenario.failures is self.store.scenario.failures

    def _pods(self, target: Target) -> list[Node]:
        return failure_rules.matching(self.store.run.result, target) if self.store.run else []

    def context(self) -> Json:
        run, failures = self.store.run, self.store.scenario.failures
        target, rule = self._target, self._rule
        index = failure_rules.find(failures, target)
        templates = failure_rules.scriptable(run.outline) if run else []
        own = [template for template in templates if target.template in (None, template.name)]
        own = [template for template in own if target.step in template.steps] or own
        pods = self._pods(target)
        played = [node.played for node in pods if node.played and index is not None and node.played.rule == index]
        return {
            "target": target,
            "rule": rule,
            "scripted": index is not None,
            "groups": self._groups(target),
            "looped": target.item is not None or (target.site is None and any(pod.item is not None for pod in pods)),
            "many_sites": len({pod.site for pod in pods}) > 1,
            "only_suspends": bool(own) and all(template.type == "suspend" for template in own),
            "suspends": any(template.type == "suspend" for template in own),
            "reached": {THEN if one.position is None else one.position for one in played},
            "shows_reach": index is not None and self._run_is_current,
            "notice": self._notice(pods, index),
            "unmatched": self._unmatched(),
            "suggested_need": failure_rules.estimated_need(pods)
            if rule.assumed and "memory" not in rule.needs
            else None,
            "questions": run.questions if run else (),
            "editing": self._editing if self._editing in range(THEN, len(rule.sequence)) else None,
            "outputs": list(dict.fromkeys(name for template in own for name in template.outputs)),
            "quick": [Outcome.of(kind) for kind in _QUICK_KINDS],
            "kinds": _KINDS,
            "coded_kinds": _CODED_KINDS,
            "reporting_kinds": failure_rules.REPORTING_KINDS,
            "max_chips": _MAX_CHIPS,
            "then": THEN,
            "default_duration": DEFAULT_DURATION,
        }

    def _groups(self, current: Target) -> list[tuple[str, list[tuple[str, Target]]]]:
        """The option groups of the target menu, each option with its value."""
        run, failures = self.store.run, self.store.scenario.failures
        templates = failure_rules.scriptable(run.outline) if run else []
        # Among a replay's many rules, those with a failure in them come first.
        failing_first = sorted(
            failures, key=lambda rule: all(one.kind == "success" for one in (*rule.sequence, rule.then))
        )
        groups = {
            "Scripted": [Target.of(rule) for rule in failing_first],
            "Templates": [*(Target(template.name) for template in templates if template.name), Target()],
            "Steps and tasks": [
                Target(template.name or None, step) for template in templates for step in template.steps
            ],
            "Chosen": [current],
        }
        seen: set[Target] = set()
        listed = []
        for title, targets in groups.items():
            fresh = [target for target in dict.fromkeys(targets) if target not in seen][:_MAX_LISTED]
            seen.update(fresh)
            if fresh:
                listed.append((title, [(json.dumps(target), target) for target in fresh]))
        return listed

    def _notice(self, pods: list[Node], index: int | None) -> str:
        """A notice for when the selected pods do not follow the rule that the builder shows."""
        run = self.store.run
        if run is None or not self._run_is_current or not run.result.nodes or index in run.unmatched_rules:
            return ""
        if not pods:
            return "" if index is None else "No pod of this run is selected by this, so these failures do not happen."
        followed = {pod.played.rule for pod in pods if pod.played} - {None}
        if index in followed or not followed:
            return ""
        other = Target.of(run.scenario.failures[min(one for one in followed if one is not None)])
        more = f" and {len(followed) - 1:,} more" if len(followed) > 1 else ""
        return f"These pods now follow the failures of {words.code(other.title, 60)}{more}."

    def _unmatched(self) -> list[tuple[int, str]]:
        run = self.store.run
        return list(run.unmatched_rules.items()) if run and self._run_is_current else []

    # Choosing

    def on_target(self, value: str) -> None:
        self._pick(Target(*json.loads(value)))

    def on_item(self, value: str) -> None:
        self._pick(self._target._replace(item=_ITEM.parse(value)))

    def _pick(self, target: Target) -> None:
        self._picked, self._editing = target, None
        self._plot_target()

    def _plot_target(self) -> None:
        pods = self._pods(self._target) if self._target != Target() else []
        if pods and pods[0].type != NodeType.SUSPEND:
            # The Retry node, so that the table opens no row.
            self.store.select((pods[0].attempt and pods[0].parent) or pods[0].name, show_lines=False)

    def on_edit(self, position: int) -> None:
        self._picked = self._target
        self._editing = None if position == self._editing else position
        if self._editing is not None:
            self.store.send_command("focus", id="outcome-kind")

    def on_close(self, refocus: bool = True) -> None:
        if refocus and self._editing is not None:
            self._focus_chip(self._editing)
        self._editing = None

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
        rule = self._rule
        like = rule.sequence[-1] if rule.sequence else rule.then
        outcome = Outcome.of(kind, like.duration)
        if kind == "success":
            outcome = replace(outcome, result=rule.then.result, parameters=rule.then.parameters)
        self._editing = None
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
        kept = tuple(rule for rule in failures if Target.of(rule) != target)
        typed = {key: text for key, text in self.store.scenario.typed.items() if not key.startswith(self._key_prefix())}
        message = f"Cleared the failures of {words.shorten(target.title, 60)}."
        self.store.change_with_undo(message, failures=kept, typed=typed)
        self.store.send_command("focus", id="target")

    @scenario_field(fields.optional(fields.SIZE), "needs")
    def on_needs(self, value: str | None) -> None:
        needs = {name: size for name, size in self._rule.needs.items() if name != "memory"}
        if value and self._rule.assumed:
            self._replace_ooms_with_need(value)
        else:
            self._change(needs={**needs, "memory": value} if value else needs)

    def on_assume_need(self, size: str) -> None:
        self._replace_ooms_with_need(size)
        self.store.send_command("focus", id="needs")

    def _replace_ooms_with_need(self, size: str) -> None:
        """In a replay, let the job's need decide the OOMs in place of the recording, so that more memory can help."""
        rule = self._rule
        sequence = tuple(outcome for outcome in rule.sequence if outcome.kind != "oom")
        then = Outcome.of("success", rule.then.duration) if rule.then.kind == "oom" else rule.then
        self._change(needs={**rule.needs, "memory": size}, sequence=sequence, then=then)

    def on_shared(self, value: bool) -> None:
        self._change(shared=value)

    @scenario_field(fields.optional(fields.DURATION), "resume")
    def on_resume(self, value: int | None) -> None:
        self._change(resume=value)

    def on_retarget(self, index: int) -> None:
        """Point a rule that matches nothing at the template in the plot."""
        failures, series = self.store.scenario.failures, self.store.series
        target = Target(series.template or None) if series and series.has_pods else Target()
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
        outcome, sequence = replace(self._outcome(position), **changes), self._rule.sequence
        if position == THEN:
            self._change(then=outcome, assumed=self._rule.assumed and "kind" not in changes)
        else:
            self._change(sequence=(*sequence[:position], outcome, *sequence[position + 1 :]))

    def on_kind(self, position: int, value: Kind) -> None:
        self._set(position, kind=value, exit_code=DEFAULT_EXIT_CODES[value], message=None, container=None, reason=None)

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
