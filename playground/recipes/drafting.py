"""Writing a recipe into a copy of the user's text, with all that they should see before they accept it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import NamedTuple

from playground import lint
from playground.analysis.simulation import simulate
from playground.argo.run import run
from playground.lint.edits import comments
from playground.lint.edits.changes import Change, FixProposal
from playground.lint.edits.editor import MAX_MANIFEST, Editor
from playground.lint.engine import fix_effects
from playground.model.errors import ScenarioError
from playground.model.findings import Finding, MemoryCurves
from playground.model.records import Pod
from playground.model.result import Result
from playground.model.scenario import SUCCESS, FailureRule, Scenario
from playground.model.submission import Submission
from playground.recipes import starter, target
from playground.recipes.recipe import Answers, Demonstration, Plan, Question, Recipe
from playground.recipes.target import Target
from playground.scenario.prepare import prepare
from playground.support import diff, words
from playground.support.diff import DiffLine
from playground.support.work import Work
from playground.trials.setup import all_succeeding

MAX_CHANGES = 100
"""Each change decodes its file again."""


class Request(NamedTuple):
    """What the user has chosen so far."""

    recipe: Recipe
    scenario: Scenario
    is_new: bool = False  # start a workflow, and take only the release from `scenario`
    template: str | None = None  # by default, or if there is no such template, the likeliest
    answers: Answers = MappingProxyType({})  # a question that has none gets its default
    result: Result | None = None  # of a run of the scenario, from which the defaults are taken


@dataclass(frozen=True, eq=False)
class Proposal:
    """A scenario before and after a recipe."""

    before: Scenario
    after: Scenario
    plan: Plan
    selector: FailureRule  # of the template's pods
    changes: dict[str | None, list[DiffLine]]  # by file; empty if the text has it all already
    curves: tuple[MemoryCurves, ...]  # where the memory changes
    comments: tuple[str, ...]  # those that stay on a field whose value changes, and so may no longer be true

    def failures(self, demonstration: Demonstration, present: Sequence[FailureRule] = ()) -> tuple[FailureRule, ...]:
        """Failure rules for a demonstration. The `present` ones lose their failures, and keep their outputs."""
        return _failures(self.selector, demonstration, present)


@dataclass(frozen=True, eq=False)
class Draft:
    """The form for a request, and what its answers come to: a proposal, or the reason why there is none."""

    request: Request
    templates: tuple[str, ...] = ()
    template: str = ""
    questions: tuple[Question, ...] = ()
    proposal: Proposal | None = None
    refusal: str = ""


def draft(request: Request) -> Work[Draft]:
    yield "Writing the recipe"
    recipe, made = request.recipe, Draft(request)
    try:
        submission = prepare(starter.scenario(recipe, request.scenario.argo) if request.is_new else request.scenario)
        pods = {one.name: one for one in target.all_of(submission) if one.is_pod}
        if not pods:
            raise ScenarioError("This workflow has no template that runs a pod.")
        chosen = pods.get(request.template or "") or _likeliest(recipe, list(pods.values()))
        chosen = replace(chosen, first_pod=None if request.is_new else _first_pod(chosen, request.result))
        made = replace(made, templates=tuple(pods), template=chosen.name, questions=tuple(recipe.questions(chosen)))
        plan = recipe.plan(chosen, {one.key: _answer(one, request.answers) for one in made.questions})
        return replace(made, proposal=(yield from _propose(chosen, plan, is_new=request.is_new)))
    except ScenarioError as error:
        return replace(made, refusal=str(error))


def new_warnings(proposal: Proposal) -> Work[tuple[Finding, ...] | None]:
    """The warnings and errors of the kinds that the recipe adds to, as where it meets a hook or `failFast`.

    None if there are none only because the workflow does not start, so that nothing was tried.
    """
    result = yield from simulate(proposal.after)
    after = yield from _warnings(proposal.after, result)
    before = (yield from _warnings(proposal.before, (yield from simulate(proposal.before)))) if after else []
    added = Counter(one.code for one in after) - Counter(one.code for one in before)
    known = {one.message for one in before}
    new = tuple(one for one in after if one.code in added and one.message not in known)
    return new if new or result.nodes else None


def _warnings(scenario: Scenario, result: Result) -> Work[list[Finding]]:
    report = yield from lint.examine(scenario, result, lint.LintOptions(fixes=lambda _: False))
    return [one for one in report.findings if one.severity != "note"]


def _likeliest(recipe: Recipe, pods: list[Target]) -> Target:
    """A default is shown on a template that takes it. Another recipe goes where retries were wanted before."""
    return next((one for one in pods if ("retryStrategy" in one.place.value) != recipe.is_for_workflow), pods[0])


def _first_pod(chosen: Target, result: Result | None) -> Pod | None:
    selector = chosen.selector
    pods = (node for node in (result.nodes if result else ()) if node.pod)
    own = (one for one in pods if selector in (FailureRule(one.qualified_template), FailureRule(step=one.step)))
    return next((one.pod for one in own), None)


def _answer(question: Question, answers: Answers) -> int | str:
    given: int | str = answers.get(question.key, question.default)
    return question.default if question.choices and given not in question.choices else given


def _propose(chosen: Target, plan: Plan, *, is_new: bool) -> Work[Proposal]:
    before = chosen.submission
    after = yield from _edit(before, plan.changes)
    changes = diff.by_file(before.scenario.text_of, after.scenario.texts)
    curves: tuple[MemoryCurves, ...] = ()
    if changes and not is_new and plan.demonstrations and plan.demonstrations[0].needs_memory:
        failures = _failures(chosen.selector, plan.demonstrations[0], before.scenario.failures)
        results = []
        for one in (before, after):
            results.append((yield from run(replace(one, scenario=replace(one.scenario, failures=failures)))))
        curves = tuple(fix_effects.curves(results[0], results[1], chosen.place.at("name").value or ""))[:1]
    kept = comments.left_behind(plan.changes, after.scenario)
    return Proposal(before.scenario, after.scenario, plan, chosen.selector, changes, curves, kept)


def _edit(submission: Submission, changes: Sequence[Change]) -> Work[Submission]:
    if len(changes) > MAX_CHANGES:
        raise ScenarioError(f"That takes {len(changes)} edits, and a recipe makes at most {MAX_CHANGES}.")
    for change in changes:
        edited = yield from Editor(submission).apply(FixProposal("", [change]))
        if edited is None:
            raise ScenarioError(_why_not(submission, change))
        submission = edited
    return submission


def _why_not(submission: Submission, change: Change) -> str:
    if len(submission.scenario.text_of(change.place.document.file)) > MAX_MANIFEST:
        return f"A recipe edits only files of up to {MAX_MANIFEST:,} characters."
    return (
        f"The recipe cannot write {words.code(str(change.place.path[-1]))} into this text. That happens where lines "
        "are shared through a YAML anchor, or the template is not all there. Write the recipe into a new workflow, and "
        "copy it from there."
    )


def _failures(
    selector: FailureRule, demonstration: Demonstration, present: Sequence[FailureRule]
) -> tuple[FailureRule, ...]:
    others = [replace(rule, needs={}) for rule in all_succeeding(present)]
    own = next((rule for rule in others if replace(rule, then=SUCCESS) == selector), selector)
    then = replace(SUCCESS, result=own.then.result, parameters=own.then.parameters)
    needs = {"memory": demonstration.needs_memory} if demonstration.needs_memory else {}
    rule = replace(selector, sequence=demonstration.sequence, then=then, needs=needs)
    return (rule, *all_succeeding([one for one in others if one is not own]))
