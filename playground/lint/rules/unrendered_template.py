"""A Helm, Jinja or Terraform value is still in the text.

## Why it matters
The cluster gets the rendered manifest, so the run shown here can differ from the real one. The value stays as text.
In a `retryStrategy` or a `podSpecPatch` it would decide the result, so there the manifest is not run at all.

## Example
```yaml
container:
  image: "alpine:{{ .Values.tag }}"
```

## Instead
Use the output of `helm template`, or write the value in its place.
```yaml
container:
  image: "alpine:3.20"
```
"""

from collections.abc import Iterator

from playground.lint.common import reading
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.reading import UnrenderedValue


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for fact in reading.facts(run, UnrenderedValue):
        yield reading.report(RULE, fact, f"{fact.advice} Here it stays as text.")


RULE = Rule(
    code="unrendered-template",
    severity="warning",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    max_per_run=reading.MAX_PER_RUN,
)
