"""After an OOM, a later attempt gets less memory than an earlier one.

## Why it matters
`lastRetry` holds only the latest failure. If an OOM is followed by any other failure, a formula that tests the exit
code drops back to the size that was already too small.

## Example
```yaml
- name: work
  retryStrategy: {limit: "3"}
  podSpecPatch: |
    containers:
    - name: main
      resources:
        limits: {memory: "{{=lastRetry.exitCode == '137' ? 200 : 100}}Mi"}
  container: {image: alpine, command: [run]}
```

## Instead
Grow memory with `retries`, which never goes down. The fix does that.
```yaml
- name: work
  retryStrategy: {limit: "3"}
  podSpecPatch: |
    containers:
    - name: main
      resources:
        limits: {memory: "{{=100 + 100 * asInt(retries)}}Mi"}
  container: {image: alpine, command: [run]}
```
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from playground.argo import tags
from playground.cluster import quantity
from playground.explain import nodes
from playground.lint.common import memory
from playground.lint.common.memory import MemoryHistory
from playground.lint.edits.changes import FixProposal, Splice, splice_fix
from playground.lint.engine.run_index import RunIndex, name_of, outcome_kind
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.errors import ArgoError
from playground.model.releases import Release
from playground.model.result import Node
from playground.support import words
from playground.trials import inspection

_NUMBER_AND_UNIT = re.compile(r"(\d{1,18})([KMGT]i?|)")


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for _, pods in memory.retried_pods(run):
        yield from _first_fall(run, pods)
    for pods in (*_restarted_calls(run), [node for node in run.call_pods if node.pod]):
        if pods and not memory.is_placeholder(run, pods[0]):
            yield from _first_fall(run, pods)


def _restarted_calls(run: RunIndex) -> Iterable[list[Node]]:
    """The pods of each call that a retried steps or DAG template made again. Identical calls are kept once."""
    if not any(len(retry.attempts) > 1 and retry.attempts[0].type in nodes.PARENT_TYPES for retry in run.retries):
        return ()
    sites: dict[str, list[Node]] = {}
    for node in run.result.nodes:
        if node.pod:
            sites.setdefault(node.site, []).append(node)
    again = (pods for pods in sites.values() if pods[0].parent != pods[-1].parent)
    return {(pods[0].place, *((memory.sizes(pod), outcome_kind(pod)) for pod in pods)): pods for pods in again}.values()


def _first_fall(run: RunIndex, pods: Sequence[Node]) -> Iterator[Diagnostic]:
    """The first fall of the limit or, if that never falls, of the request."""
    sizes = [memory.sizes(pod) for pod in pods]
    limits, requests = [size.limit for size in sizes], [size.request for size in sizes]
    for values, falls in ((limits, MemoryHistory.limit_falls), (requests, MemoryHistory.request_falls)):
        history = MemoryHistory()
        for index, pod in enumerate(pods):
            if falls(history, sizes[index]):
                message = _message(run, pods[index - 1], pod, values[: index + 1])
                diagnostic = memory.diagnostic(RULE, run, pod, message)
                yield replace(diagnostic, fixes=partial(_grow_with_retries, diagnostic.place, pods, run.release))
                return
            history = history.after(sizes[index], outcome_kind(pod) == "oom")


def _message(run: RunIndex, previous: Node, pod: Node, values: Sequence[int]) -> str:
    message = (
        f"{name_of(pod)} has been OOM-killed, and yet after {memory.describe_failure(previous)} its memory falls from "
        f"{words.memory(max(values))} to {words.memory(values[-1])} ({memory.describe_series(values)})."
    )
    if pod.attempt and pod.parent != previous.parent and pod.site == previous.site:
        return f"{message} A template around it was retried, and its own attempts start again from the first."
    if any(inspection.reads_last_retry(use.tag, run.release) for use in pod.tags):
        return f"{message} `lastRetry` holds only the latest failure, so the OOM is forgotten."
    return message


def _grow_with_retries(place: Place | None, pods: Sequence[Node], release: Release) -> Iterator[FixProposal]:
    """Replace each tag that reads `lastRetry` by one that adds the same first increase on every retry."""
    if place is None or not isinstance(written := place.value, str):
        return
    splices = []
    for tag in dict.fromkeys(tags.find(written)):
        values = [use.value for pod in pods for use in pod.tags if use.tag == tag and use.value]
        if inspection.reads_last_retry(tag, release) and (formula := _linear_formula(list(dict.fromkeys(values))[:2])):
            splices += [Splice(place, *found.span(), formula) for found in re.finditer(re.escape(tag), written)]
    yield from splice_fix("Grow memory with retries", splices)


def _linear_formula(values: Sequence[str]) -> str | None:
    parts = [found for value in values if (found := _NUMBER_AND_UNIT.fullmatch(value))]
    if len(parts) != 2:
        return None
    first, second, unit = int(parts[0][1]), int(parts[1][1]), parts[0][2]
    if unit != parts[1][2]:
        try:
            first, second = (quantity.parse(value).value // words.MI for value in values)
        except ArgoError:
            return None
        unit = "Mi"
    return f"{{{{={first} + {second - first} * asInt(retries)}}}}{unit}" if second > first else None


RULE = Rule(
    code="memory-falls",
    severity="warning",
    category=Category.MEMORY,
    doc=__doc__,
    check=check,
    risk="Memory falls after an OOM",
)
