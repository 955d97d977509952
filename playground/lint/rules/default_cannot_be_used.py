"""A WorkflowTemplate is valid, but cannot be submitted with the default of one of its parameters.

## Why it matters
Argo validates a WorkflowTemplate with placeholders for the inputs of its entrypoint, so `argo lint` passes. A
submission is validated with the real values. `pod.name` exists only in a template that makes a pod, so steps or a DAG
cannot pass it on, and the submission fails unless it sets the parameter.

## Example
```yaml
scenario: 1
standIns: true
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: WorkflowTemplate
  metadata: {name: demo}
  spec:
    entrypoint: main
    arguments:
      parameters: [{name: out, value: "s3://scratch/{{pod.name}}"}]
    templates:
    - name: main
      inputs: {parameters: [{name: out}]}
      steps:
      - - name: write
          template: write
          arguments:
            parameters: [{name: out, value: "{{inputs.parameters.out}}"}]
    - name: write
      inputs: {parameters: [{name: out}]}
      container: {image: alpine, command: [write, "{{inputs.parameters.out}}"]}
```

## Instead
Use `{{workflow.uid}}` in the default, or add `{{pod.name}}` in the template that makes the pod.
"""

from collections.abc import Iterator

from playground.lint.common import controller_errors, reading
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule, TrialPolicy
from playground.model.reading import StandIn, StandInKind
from playground.model.reason_codes import ReasonCode
from playground.support.words import code, sentence


def check(run: RunIndex) -> Iterator[Diagnostic]:
    if (reason := run.refusal) and reason.rule == ReasonCode.INVALID_SPEC and run.is_valid_library:
        why = sentence(controller_errors.shorten(reason.text))
        message = f"This library is valid, but does not start with the defaults of its parameters. {why}"
        yield Diagnostic(RULE, reason.location, message, in_trials=False)
    for fact in reading.facts(run, StandIn):
        if fact.kind is StandInKind.DEFAULT:
            message = (
                f"Whoever submits this template has to set {code(fact.name)}: its default has {code(fact.of)}, which "
                f"only a template that makes a pod can replace. It is run here with {code(fact.value)}."
            )
            yield reading.report(RULE, fact, message)


RULE = Rule(
    code="default-cannot-be-used",
    severity="warning",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    trials=TrialPolicy(in_isolation=False),
    max_per_run=reading.MAX_PER_RUN,
)
