"""Failure rules as the builder sees them: what can be scripted, what a rule is called, and where a new one goes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from playground.explain import nodes
from playground.model.records import UnscriptedOutput
from playground.model.result import Node, Result
from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.scenario.outline import Outline, Template
from playground.support import words

_MOST_QUESTIONS = 3

REPORTING_KINDS = ("success", "exit", "oom")  # the outcomes that report outputs


class Target(NamedTuple):
    """The selectors of a rule."""

    template: str | None = None
    step: str | None = None
    item: int | None = None
    site: str | None = None

    @classmethod
    def of(cls, selected: FailureRule | Node) -> "Target":
        return cls(selected.template, selected.step, selected.item, selected.site)

    @property
    def title(self) -> str:
        if self.site is not None:
            return self.site
        if self.step is None:
            title = self.template or "every pod"
        else:
            title = f"step {self.step}" + (f" ({self.template})" if self.template not in (None, self.step) else "")
        return title if self.item is None else f"{title}, item {self.item}"

    def covers(self, other: "Target") -> bool:
        return all(mine in (None, theirs) for mine, theirs in zip(self, other, strict=True))

    def blank_rule(self) -> FailureRule:
        return FailureRule(self.template, self.step, self.item, self.site)


def scriptable(outline: Outline) -> list[Template]:
    return [template for template in outline.templates if template.type not in ("steps", "dag", "")]


def find(rules: Sequence[FailureRule], target: Target) -> int | None:
    return next((index for index, rule in enumerate(rules) if Target.of(rule) == target), None)


def put(rules: Sequence[FailureRule], rule: FailureRule) -> tuple[FailureRule, ...]:
    """Replace the rule with the same selectors. A new one goes ahead of any that would take its pods first."""
    target = Target.of(rule)
    if (index := find(rules, target)) is not None:
        return (*rules[:index], rule, *rules[index + 1 :])
    wider = (index for index, other in enumerate(rules) if _is_wider(Target.of(other), target))
    index = next(wider, len(rules))
    return (*rules[:index], rule, *rules[index:])


def _is_wider(one: Target, other: Target) -> bool:
    """By the narrowest selector that each has: a site, then an item, then a step, then a template."""
    return [part is not None for part in reversed(one)] < [part is not None for part in reversed(other)]


def matching(result: Result, target: Target) -> list[Node]:
    """The pods and suspends of a run that the selectors match, whichever rule they followed."""
    kinds = (*nodes.WORK_TYPES, "Suspend")
    found = [node for node in result.nodes if node.type in kinds]
    for selector, wanted in target._asdict().items():
        found = found if wanted is None else [node for node in found if getattr(node, selector) == wanted]
    return found


def strays(scenario: Scenario, outline: Outline, result: Result) -> dict[int, str]:
    """By index, each rule that no pod followed because it names something that is not there; and what that is."""
    followed = {node.played.rule for node in result.nodes if node.played}
    templates = {template.name for template in scriptable(outline)}
    steps = {step for template in scriptable(outline) for step in template.steps}
    alternatives = (*scenario.compare, scenario.lesson and scenario.lesson.solution)
    elsewhere = "\n".join(one.manifest or "" for one in alternatives if one)  # a rule may be meant for one of these
    missing = {}
    for index, rule in enumerate(scenario.failures):
        if index in followed:
            continue
        if rule.template is not None and rule.template not in templates and rule.template not in elsewhere:
            missing[index] = f"pod template {words.code(rule.template, 60)}"
        elif rule.step is not None and rule.step not in steps and rule.step not in elsewhere:
            missing[index] = f"step {words.code(rule.step, 60)}"
    return missing


def answerable(result: Result) -> list[UnscriptedOutput]:
    """The run's first few questions, but for those about pods that were killed before they could give an answer."""

    def has_a_say(question: UnscriptedOutput) -> bool:
        asked = matching(result, Target(question.template or None, question.step))
        return any(not (node.played and node.played.override) for node in asked)

    return list(islice(filter(has_a_say, result.questions), _MOST_QUESTIONS))


def _followed(rules: Sequence[FailureRule], node: Node) -> int | None:
    if node.played:
        return node.played.rule
    return next((index for index, rule in enumerate(rules) if Target.of(rule).covers(Target.of(node))), None)


def answer(
    rules: Sequence[FailureRule], result: Result, question: UnscriptedOutput, value: str
) -> tuple[FailureRule, ...]:
    """Give the output to the pods that the question is about, and leave their failures as they are."""

    def give(outcome: Outcome) -> Outcome:
        if outcome.kind not in REPORTING_KINDS:
            return outcome
        if question.parameter is None:
            return outcome if outcome.result is not None else replace(outcome, result=value)
        return replace(outcome, parameters={question.parameter: value, **outcome.parameters})

    asked = Target(question.template or None, question.step)
    followed = {_followed(rules, node) for node in matching(result, asked)}
    answered = tuple(rules)
    for index in followed:
        rule = FailureRule() if index is None else rules[index]
        if rule.site is None and rule.step is None and rule.template is None:
            rule = replace(rule, template=asked.template, step=None if asked.template else asked.step)
        sequence = tuple(map(give, rule.sequence))
        answered = put(answered, replace(rule, sequence=sequence, then=give(rule.then)))
    return answered
