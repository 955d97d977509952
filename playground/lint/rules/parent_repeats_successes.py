"""A strategy on a steps or DAG template runs the steps and loop items that had succeeded again.

## Why it matters
Argo retries the template as a whole, and keeps nothing of the failed attempt. One bad item repeats all the others,
with their cost and their side effects.

## Example
```yaml
- name: main
  retryStrategy: {limit: "2"}
  steps:
  - - {name: publish, template: work, withItems: [eu, us]}
- name: work
  container: {image: alpine, command: [run]}
```

## Instead
Put the strategy on the pod's template. If the steps must be repeated together, `memoize` those that need not be.
```yaml
- name: main
  steps:
  - - {name: publish, template: work, withItems: [eu, us]}
- name: work
  retryStrategy: {limit: "2"}
  container: {image: alpine, command: [run]}
```
"""

from collections.abc import Iterator

from playground.explain import nodes
from playground.lint.engine.run_index import Retry, RunIndex, name_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.phases import Phase
from playground.model.result import Node, Result
from playground.support import words

_ADVICE = "Put the strategy on the templates of the pods, or `memoize` the steps that must not be repeated."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for retry in run.retries:
        place = retry.strategy.place()
        # `retries-multiply` reports a strategy that is inherited.
        if not retry.attempts or retry.attempts[0].type not in nodes.PARENT_TYPES or place.origin or retry.limit == 0:
            continue
        start = f"A retry of {name_of(retry.node)} starts again from the top"
        if repeated := _repeated_successes(run.result, retry):
            names = words.listing([words.code(nodes.title(run.result, pod)) for pod in repeated], 3)
            message = f"{start}: {names} had succeeded, and ran again."
            yield Diagnostic(RULE, place, message, advice=_ADVICE, node=retry.node)
        elif "expression" not in retry.strategy.data and len(_repeatable(run.result, retry.attempts[0])) > 1:
            message = f"{start}, so the steps and items that have succeeded run again."
            yield Diagnostic(RULE, place, message, advice=_ADVICE, node=retry.node, occurred=False)


def _repeated_successes(result: Result, retry: Retry) -> list[Node]:
    succeeded: set[str] = set()
    repeated: dict[str, Node] = {}
    for attempt in retry.attempts:
        pods = list(_pods_below(result, attempt))
        repeated.update((pod.site, pod) for pod in pods if pod.site in succeeded)
        succeeded.update(pod.site for pod in pods if pod.phase == Phase.SUCCEEDED)
    return list(repeated.values())


def _repeatable(result: Result, attempt: Node) -> set[str]:
    """The sites of the pods that are not memoized."""
    return {pod.site for pod in _pods_below(result, attempt) if not (pod.place and pod.place.at("memoize").value)}


def _pods_below(result: Result, attempt: Node) -> Iterator[Node]:
    pending = [attempt]
    while pending:
        node = pending.pop()
        if node.played:
            yield node
        pending += reversed([child for child in result.children.get(node.name, ()) if not child.is_hook])


RULE = Rule(code="parent-repeats-successes", severity="note", category=Category.RETRIES, doc=__doc__, check=check)
