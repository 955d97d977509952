"""A tag with one of Argo's variables reaches the pod, or the retry expression, unreplaced.

## Why it matters
Argo gives no error. The program gets the braces and the name in place of a value, or the expression compares that text.

## Example
```yaml
retryStrategy:
  limit: "3"
  expression: "'{{lastRetry.exitCode}}' == '137'"
```

## Instead
The message says why the variable has no value there. A retry expression reads the retry variables by their bare names,
and the fix drops the braces.
```yaml
retryStrategy:
  limit: "3"
  expression: lastRetry.exitCode == '137'
```
"""

from collections.abc import Iterator
from functools import partial

from playground.argo import tags
from playground.lint.common import unreplaced_tags
from playground.lint.edits import expressions
from playground.lint.engine.run_index import RunIndex, name_of
from playground.lint.rule import Category, Diagnostic, Rule, TrialPolicy
from playground.support import words
from playground.trials import inspection


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for unreplaced in unreplaced_tags.find(run):
        node, use, place = unreplaced
        if node.pod:
            why = unreplaced_tags.why(unreplaced, run.release)
            message = f"{words.code(use.tag)} reaches the pod of {name_of(node)} as text: {why}."
            fixes = partial(expressions.repair, place, inspection.source_of(use.tag), run.release)
            yield Diagnostic(RULE, place, message, about=use.tag, fixes=fixes, node=node)
    for retry in run.strategies:
        for tag in tags.find(retry.strategy.data.get("expression", "")):
            if inspection.varies(tag, run.release):
                message = (
                    f"{words.code(tag)} is never replaced: retry variables do not reach the tags of a `retryStrategy`. "
                    "The `expression` reads them by their bare names."
                )
                place = retry.strategy.place("expression")
                fixes = partial(expressions.remove_braces, place)
                advice = "Take away the braces, and any quotes around them."
                yield Diagnostic(RULE, place, message, about=tag, fixes=fixes, node=retry.node, advice=advice)


RULE = Rule(
    code="tag-left-as-text",
    severity="warning",
    category=Category.EXPRESSIONS,
    doc=__doc__,
    check=check,
    trials=TrialPolicy(in_isolation=False, after_infrastructure_failure=False),
)
