"""The manifest uses a variable or a field that the chosen release of Argo does not have.

## Why it matters
A missing variable gives nil or stays as text, with no error. A missing field is ignored, or makes a strict
`argo submit` refuse the manifest. It may work on another release and not on yours.

## Example
```yaml
retryStrategy:
  limit: "3"
  expression: lastRetry.exitCodes == '137,137'
```

## Instead
Choose the release that you run, or do without the variable. Where a memory formula reads `lastRetry` before Argo 3.7,
the fix has it follow `retries`.
```yaml
retryStrategy:
  limit: "3"
  expression: lastRetry.exitCode == '137'
```
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from playground.lint.common import absent_fields, memory_fixes, reading, unreplaced_tags, variables
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.reading import FieldOfOtherRelease
from playground.support import words
from playground.trials import inspection


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for fact in reading.facts(run, FieldOfOtherRelease):
        history = f"came with Argo {fact.series}" if fact.change == "added" else f"was last in Argo {fact.series}"
        message = f"`{fact.key}` {history}, and {run.release.series} does not have it. {reading.consequence(fact)}"
        yield reading.report(RULE, fact, message)
    release = run.release.name
    for name, place, node in absent_fields.find(run):
        if name in variables.RETRY_HISTORY:
            message = f"No release of Argo has `{name}`, so on {release} it has no value. Only `proposal` has it."
            yield Diagnostic(RULE, place, message, about=name, node=node)
    for node, use, place in unreplaced_tags.find(run):
        for name in inspection.required_names(use.tag, run.release):
            if first := variables.first_release_with(run, name):
                message = f"A tag sees {words.code(name)} only from Argo {first.name}. On {release} it stays as text."
                found = Diagnostic(RULE, place, message, about=name, node=node)
                if name.startswith("lastRetry."):
                    found = replace(found, advice="Use `retries`, which every release has.")
                    if place.path[-1] == "podSpecPatch":
                        found = replace(found, fixes=partial(memory_fixes.do_without_last_retry, run, place))
                yield found


RULE = Rule(
    code="not-in-this-release",
    severity="error",
    category=Category.EXPRESSIONS,
    doc=__doc__,
    check=check,
    max_per_run=reading.MAX_PER_RUN,
)
