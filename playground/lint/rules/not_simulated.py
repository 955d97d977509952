"""The manifest uses something that could change the outcome and that the playground does not model.

## Why it matters
On a cluster the run may differ from the one shown. The message says what was assumed in its place.

## Example
```yaml
- name: work
  daemon: true
  container: {image: alpine, command: [serve]}
```

## Instead
Nothing is wrong with the manifest. Check that part on a cluster.
"""

from collections.abc import Iterator

from playground.lint.common import reading
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.reading import UnsimulatedSetting
from playground.support import words

_SETTINGS = {
    "mainContainer": "The controller's `mainContainer` is not simulated: no pod gets its resources or environment.",
    "ResourceQuota": "A ResourceQuota is not simulated: every pod is taken to fit it.",
}


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for fact in reading.facts(run, UnsimulatedSetting):
        yield reading.report(RULE, fact, _SETTINGS[fact.name])
    for field in run.result.unsimulated:
        yield Diagnostic(RULE, field.place, f"`{field.path}` is not simulated: {field.instead}.")
    unfinished = run.result.unfinished
    if unfinished and unfinished.reason == "not-simulated":
        yield Diagnostic(RULE, unfinished.location, words.sentence(unfinished.message))


RULE = Rule(code="not-simulated", severity="note", category=Category.WORKFLOW, doc=__doc__, check=check)
