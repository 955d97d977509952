"""Editing a scenario's failure rules: which pods a rule selects, its title, and where a new rule is inserted."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from playground.analysis import renames
from playground.cluster.failure_script import call_path
from playground.explain import nodes
from playground.model.errors import ScenarioError
from playground.model.phases import NodeType
from playground.model.records import UnscriptedOutput
from playground.model.result import Node, Result
from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.scenario.file.format import with_alternative
from playground.scenario.outline import Outline, TemplateOutline
from playground.scenario.prepare import prepare
from playground.support import words

_MAX_QUESTIONS = 3

REPORTING_KINDS = ("success", "exit", "oom", "evicted", "preempted", "deleted", "wait-error")
"""The kinds of outcome in which `wait` lives to report the outputs."""


class PodSelector(NamedTuple):
    """The fields of a failure rule that say which pods it applies to."""

    template: str | None = None
    step: str | None = None
    item: int | None = None
    site: str | None = None

    @classmethod
    def of(cls, selected: FailureRule | Node) -> "PodSelector":
        template = selected.qualified_template if isinstance(selected, Node) else selected.template
        return cls(template, selected.step, selected.item, selected.site)

    @property
    def title(self) -> str:
        if self.site is not None:
            return self.site
        if self.step is None:
            title = self.template or "every pod"
        else:
            title = f"step {self.step}" + (f" ({self.template})" if self.template not in (None, self.step) else "")
        return title if self.item is None else f"{title}, item {self.item}"

    def covers(self, other: "PodSelector") -> bool:
        if self.template and other.template and "/" not in self.template:
            other = other._replace(template=other.template.rpartition("/")[2])
        if self.site and other.site and call_path(self.site) == call_path(other.site):
            other = other._replace(site=self.site)
        return all(mine in (None, theirs) for mine, theirs in zip(self, other, strict=True))

    def blank_rule(self) -> FailureRule:
        return FailureRule(self.template, self.step, self.item, self.site)


def scriptable(outline: Outline) -> list[TemplateOutline]:
    """The templates that a failure rule can select: all but steps and DAGs."""
    return [template for template in outline.templates if template.type not in ("steps", "dag", "")]


def find(rules: Sequence[FailureRule], target: PodSelector) -> int | None:
    return next((index for index, rule in enumerate(rules) if PodSelector.of(rule) == target), None)


def put(rules: Sequence[FailureRule], rule: FailureRule) -> tuple[FailureRule, ...]:
    """Replace the rule with the same selectors, or insert it ahead of any wider rule that would match its pods."""
    target = PodSelector.of(rule)
    if (index := find(rules, target)) is not None:
        return (*rules[:index], rule, *rules[index + 1 :])
    wider = (index for index, other in enumerate(rules) if _is_wider(PodSelector.of(other), target))
    index = next(wider, len(rules))
    return (*rules[:index], rule, *rules[index:])


def _wider_rules(rules: Sequence[FailureRule], target: PodSelector) -> list[FailureRule]:
    return [rule for rule in rules if PodSelector.of(rule) != target and PodSelector.of(rule).covers(target)]


def new_rule(rules: Sequence[FailureRule], target: PodSelector) -> FailureRule:
    """A rule with no failures. The job stays the same, so it keeps the needs and the success of a wider rule."""
    rule = target.blank_rule()
    if target.item is None and target.step is None and not _wider_rules(rules, target):
        return rule
    successes = (wider.then for wider in _wider_rules(rules, target)[:1] if wider.then.kind == "success")
    return replace(rule, then=next(successes, rule.then), inherits_needs=True)


def inherited_need(rules: Sequence[FailureRule], rule: FailureRule) -> tuple[str, PodSelector] | None:
    """The memory that the rule's pods need if it states none, and the target of the rule that does."""
    heir = rule
    for wider in _wider_rules(rules, PodSelector.of(rule)):
        if not (heir.inherits_needs or heir.assumed):
            break
        if "memory" in wider.needs:
            return wider.needs["memory"], PodSelector.of(wider)
        heir = wider
    return None


def with_need(rules: Sequence[FailureRule], rule: FailureRule, memory: str | None) -> tuple[FailureRule, ...]:
    """The rules with the memory that one of them needs set or cleared. A rule that said nothing else goes with it."""
    needs = {name: size for name, size in rule.needs.items() if name != "memory"}
    changed = replace(rule, needs={**needs, "memory": memory} if memory else needs)
    if changed == new_rule(rules, PodSelector.of(rule)):
        return tuple(other for other in rules if PodSelector.of(other) != PodSelector.of(rule))
    return put(rules, changed)


def _is_wider(one: PodSelector, other: PodSelector) -> bool:
    """Compares the narrowest selector that each has: a site, then an item, then a step, then a template."""
    return [part is not None for part in reversed(one)] < [part is not None for part in reversed(other)]


def matching(result: Result, target: PodSelector) -> list[Node]:
    """The pods and suspends of a run that the selectors match, whichever rule they followed."""
    kinds = (*nodes.WORK_TYPES, NodeType.SUSPEND)
    template = target.template
    found = [node for node in result.nodes if node.type in kinds and (template is None or node.has_template(template))]
    if target.site is not None:
        found = [node for node in found if call_path(node.site) == call_path(target.site)]
    for selector, wanted in (("step", target.step), ("item", target.item)):
        found = found if wanted is None else [node for node in found if getattr(node, selector) == wanted]
    return found


def unmatched(scenario: Scenario, outline: Outline, result: Result) -> dict[int, str]:
    """The rules that name a template or step which the manifest lacks: the missing name, by the rule's index."""
    followed = {node.played.rule for node in result.nodes if node.played}
    templates = {name for one in scriptable(outline) for name in (one.name, one.name.rpartition("/")[2])}
    steps = {step for template in scriptable(outline) for step in template.steps}
    missing = {}
    for index, rule in enumerate(scenario.failures):
        if index in followed:
            continue
        for what, name, known in (("step", rule.step, steps), ("pod template", rule.template, templates)):
            if name is not None and name not in known and not _is_meant_elsewhere(name, scenario):
                missing[index] = f"{what} {words.code(name, 60)}"
    return missing


def _is_meant_elsewhere(name: str, scenario: Scenario) -> bool:
    """Whether another version has a template or step of this name, and the scenario has not just renamed it."""
    solution = scenario.lesson and scenario.lesson.solution
    if solution and name in (solution.manifest or ""):
        return True
    for other in (one for one in scenario.compare if name in (one.manifest or "")):
        try:
            carried = renames.carry_over(
                scenario.failures, prepare(with_alternative(scenario, other)), prepare(scenario)
            )
        except ScenarioError:
            return True
        if name not in carried.renamed:
            return True
    return False


def missing_outputs(result: Result) -> list[UnscriptedOutput]:
    """The first few outputs that the run needs and no rule gives, leaving out pods that were killed before the end."""

    def could_report(question: UnscriptedOutput) -> bool:
        asked = matching(result, PodSelector(question.template or None, question.step))
        return any(not (node.played and node.played.override) for node in asked)

    return list(islice(filter(could_report, result.questions), _MAX_QUESTIONS))


def _followed(rules: Sequence[FailureRule], node: Node) -> int | None:
    if node.played:
        return node.played.rule
    return next((index for index, rule in enumerate(rules) if PodSelector.of(rule).covers(PodSelector.of(node))), None)


def with_output(
    rules: Sequence[FailureRule], result: Result, question: UnscriptedOutput, value: str
) -> tuple[FailureRule, ...]:
    """The rules with a missing output set to `value`. The failures of those pods stay as they are."""

    def give(outcome: Outcome) -> Outcome:
        if outcome.kind not in REPORTING_KINDS:
            return outcome
        if question.parameter is None:
            return outcome if outcome.result is not None else replace(outcome, result=value)
        return replace(outcome, parameters={question.parameter: value, **outcome.parameters})

    asked = PodSelector(question.template or None, question.step)
    followed = {_followed(rules, node) for node in matching(result, asked)}
    answered = tuple(rules)
    for index in followed:
        rule = FailureRule() if index is None else rules[index]
        if rule.site is None and rule.step is None and rule.template is None:
            rule = replace(rule, template=asked.template, step=None if asked.template else asked.step)
        sequence = tuple(map(give, rule.sequence))
        answered = put(answered, replace(rule, sequence=sequence, then=give(rule.then)))
    return answered
