"""A `retryStrategy` stands where Argo never reads it, or has a negative `limit`.

## Why it matters
A step or a task takes no strategy, `templateRef` leaves the defaults of a library's spec behind, and `templateDefaults`
hides the workflow's own strategy. A negative `limit` counts as 0. In each case the retries that you wrote do not
happen.

## Example
```yaml
- name: main
  steps:
  - - name: first
      template: work
      retryStrategy: {limit: "2"}
- name: work
  container: {image: alpine, command: [run]}
```

## Instead
Put the strategy on the template. The fix moves or copies it there.
```yaml
- name: main
  steps:
  - - name: first
      template: work
- name: work
  retryStrategy: {limit: "2"}
  container: {image: alpine, command: [run]}
```
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from playground.explain import nodes
from playground.lint.common import inheritance, reading
from playground.lint.edits import candidates, strategies
from playground.lint.edits.changes import Change, FixProposal, Put, Remove
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Document, Place
from playground.model.errors import ScenarioError
from playground.model.location import Location
from playground.model.reading import MisplacedSetting
from playground.model.submission import Submission
from playground.scenario.outline import calls_in, spec_of
from playground.support import words
from playground.support.yaml import tree as yaml_tree

_CALLS = {"WorkflowStep": "step", "DAGTask": "task"}
_IN_CONTAINER_SET = (
    "On the template it retries the whole pod. Under `containerSet` it reruns a container's command in place, and "
    "takes `retries`, which counts the first try too, in place of `limit`."
)
_USUAL_PLACES = {
    "retryStrategy": "It belongs on a template, or in the workflow's `spec`.",
    "templateDefaults": "It belongs in the workflow's `spec`.",
}


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for fact in reading.facts(run, MisplacedSetting):
        yield _misplaced(run.submission, fact)
    yield from _shadowed(run)
    yield from _negative_limits(run)
    if len(run.submission.documents) > 1:
        yield from _in_library_spec(run)


def _misplaced(submission: Submission, fact: MisplacedSetting) -> Diagnostic:
    consequence = reading.consequence(fact)
    if fact.key == "retryStrategy" and fact.holder in _CALLS:
        message = f"A {_CALLS[fact.holder]} takes no `retryStrategy`. Put it on the template that it calls."
        diagnostic = reading.report(RULE, fact, f"{message} {consequence}")
        if fact.location is None:
            return diagnostic
        return replace(diagnostic, fixes=partial(_move_to_template, submission, fact.location))
    advice = reading.where_it_belongs(fact.home) if fact.home else _USUAL_PLACES[fact.key]
    if fact.key == "retryStrategy" and fact.holder == "ContainerNode":
        advice = _IN_CONTAINER_SET
    return reading.report(RULE, fact, f"Argo reads no `{fact.key}` here. {advice} {consequence}")


def _shadowed(run: RunIndex) -> Iterator[Diagnostic]:
    layers = run.layers
    stronger = next((one for layer in layers if _is_set(one := layer.at("templateDefaults", "retryStrategy"))), None)
    weaker = next((one for layer in layers if _is_set(one := layer.at("retryStrategy"))), None)
    if stronger and weaker and weaker.document.kind != "workflowDefaults":
        message = (
            f"Argo never reads this `retryStrategy`: the one in {inheritance.origin(stronger)} gives every template "
            "a strategy, and the workflow's is only for templates that have none."
        )
        yield Diagnostic(RULE, weaker, message)


def _negative_limits(run: RunIndex) -> Iterator[Diagnostic]:
    for retry in run.retries:
        if retry.limit == 0 and int(limit := retry.strategy.data["limit"]) < 0:
            message = f"`limit: {limit}` does not mean “no limit”: Argo never retries. For no limit, leave it out."
            yield Diagnostic(RULE, retry.strategy.place("limit"), message, node=retry.node)


def _in_library_spec(run: RunIndex) -> Iterator[Diagnostic]:
    """`templateRef` takes a template from a library, and nothing from the library's spec."""
    running = {layer.document for layer in run.layers}
    called: dict[Document, dict[Place, None]] = {}
    for node in run.result.nodes:
        if node.type in nodes.WORK_TYPES and node.place and node.place.document not in running:
            called.setdefault(node.place.document, {})[node.place] = None
    for document, places in called.items():
        bare = [place for place in places if not _is_set(place.at("retryStrategy"))]
        for keys in (("templateDefaults", "retryStrategy"), ("retryStrategy",)):
            if bare and _is_set(setting := spec_of(document).at(*keys)):
                names = words.listing([words.code(place.at("name").value or "inline") for place in bare])
                message = (
                    f"This `retryStrategy` does not reach {names}: `templateRef` takes a template from "
                    f"{words.code(document.name)} and leaves that spec's defaults behind."
                )
                fixes = partial(_copy_to, setting, bare)
                yield Diagnostic(RULE, setting, message, fixes=fixes)
                break


def _is_set(place: Place) -> bool:
    return place.value is not None


def _copy_to(strategy: Place, templates: Sequence[Place]) -> Iterator[FixProposal]:
    changes = [Put(template.at("retryStrategy"), strategy.value) for template in templates]
    yield FixProposal("Copy the strategy to the templates", changes)


def _move_to_template(submission: Submission, at: Location) -> Iterator[FixProposal]:
    """Move a step's or task's strategy to its template. The decoder dropped it, so it is read from the text."""
    calls = (
        call
        for template in strategies.all_templates(submission)
        for call in calls_in(template)
        if call.document.file == at.file
    )
    on_line = [call for call in calls if call.span and call.span.first <= at.line <= call.span.last]
    if len(on_line) != 1 or (template := _callee(submission, on_line[0])) is None or "retryStrategy" in template.value:
        return
    for lines in candidates.field_texts(submission.scenario.text_of(at.file), "retryStrategy", at):
        try:
            fields = yaml_tree.parse_value("\n".join(lines))
        except ScenarioError:
            continue
        if isinstance(fields, dict) and isinstance(strategy := fields.get("retryStrategy"), dict):
            put = Put(template.at("retryStrategy"), strategy, lines)
            changes: list[Change] = [Remove(on_line[0].at("retryStrategy")), put]
            caveat = _other_callers(submission, template, on_line[0])
            yield FixProposal("Move the strategy to the template", changes, caveat)


def _other_callers(submission: Submission, template: Place, call: Place) -> str:
    """A sentence on who else gets the template's new strategy."""
    others = [
        words.code(other.value.get("name", ""))
        for parent in strategies.all_templates(submission)
        for other in calls_in(parent)
        if other != call and _callee(submission, other) == template
    ]
    if template.document.kind != "Workflow":
        others.append("any other workflow that calls it")
    return (
        f"It also retries {words.listing(others)}. To avoid that, give this step a copy of the template."
        if others
        else ""
    )


def _callee(submission: Submission, call: Place) -> Place | None:
    reference = call.value.get("templateRef", {})
    name = reference.get("template") or call.value.get("template")
    for template in strategies.all_templates(submission):
        is_there = template.document.name == reference.get("name") if reference else template.document is call.document
        if is_there and template.value.get("name") == name:
            return template
    return None


RULE = Rule(
    code="setting-has-no-effect",
    severity="warning",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    max_per_run=reading.MAX_PER_RUN,
)
