"""A rule of `failures`, or a parameter of the scenario, names something that the manifest does not have.

## Why it matters
It has no effect, so the run is not the one that you meant.

## Example
```yaml
scenario: 1
failures:
- {template: wrok, sequence: [oom]}
manifest: |
  - name: work
    container: {image: alpine, command: [run]}
```

## Instead
Use the name that the manifest has. The message suggests the nearest one.
"""

from collections.abc import Iterable, Iterator

from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule, TrialPolicy
from playground.scenario.outline import outline
from playground.support import words
from playground.trials import references

_MAX_PER_KIND = 5


def check(run: RunIndex) -> Iterator[Diagnostic]:
    scenario, ran = run.submission.scenario, run.result.nodes
    # Look in the run first: a name can come from a tag, and most runs reach all that is scripted.
    templates = {rule.template for rule in scenario.failures if rule.template} - {node.template for node in ran}
    templates = {name for name in templates if not any(node.has_template(name) for node in ran)}
    steps = {rule.step for rule in scenario.failures if rule.step} - {node.step for node in ran}
    if run.refusal or not (templates or steps or scenario.parameters):
        return
    written = outline(run.submission)
    names = [name for one in written.templates for name in (one.name, one.name.rpartition("/")[2])]
    effect = "A rule of `failures` has no effect"
    yield from _unknown(effect, "template", templates, names)
    yield from _unknown(effect, "step or task", steps, [step for one in written.templates for step in one.steps])
    declared = [parameter.name for parameter in written.parameters]
    if undeclared := scenario.parameters.keys() - declared:
        unused = undeclared - references.of_submission(run.submission).parameters
        yield from _unknown("A value has no effect", "parameter", unused, declared)


def _unknown(effect: str, what: str, names: Iterable[str], known: list[str]) -> Iterator[Diagnostic]:
    for name in sorted(set(names).difference(known))[:_MAX_PER_KIND]:
        advice = f" Did you mean {words.code(right)}?" if (right := words.nearest(name, known)) else ""
        yield Diagnostic(RULE, None, f"{effect}: there is no {what} named {words.code(name)}.{advice}", about=name)


RULE = Rule(
    code="names-nothing",
    severity="note",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    trials=TrialPolicy(in_trials=False),
)
