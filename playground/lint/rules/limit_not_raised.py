"""The memory request grows with each retry while the limit stays the same.

## Why it matters
It is the limit that gets a pod OOM-killed, so the retries gain nothing. Once the request passes the limit, Kubernetes
refuses the pod.

## Example
```yaml
- name: work
  retryStrategy: {limit: "3"}
  podSpecPatch: |
    containers:
    - name: main
      resources:
        requests: {memory: "{{=100 + 100 * asInt(retries)}}Mi"}
  container: {image: alpine, command: [run], resources: {limits: {memory: 250Mi}}}
```

## Instead
Raise the limit with the request. The fix leaves the first attempt its limit, and adds what the request gains.
```yaml
- name: work
  retryStrategy: {limit: "3"}
  podSpecPatch: |
    containers:
    - name: main
      resources:
        requests: {memory: "{{=100 + 100 * asInt(retries)}}Mi"}
        limits: {memory: "{{=100 + 100 * asInt(retries)}}Mi"}
  container: {image: alpine, command: [run]}
```
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from playground.lint.common import memory
from playground.lint.edits import memory as edits
from playground.lint.edits.changes import FixProposal
from playground.lint.engine.run_index import RunIndex, name_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.releases import Release
from playground.model.result import Node
from playground.support import words

_OVER_LIMIT = "must be less than or equal to memory limit of "  # from the API server's refusal
_ADVICE = "In the `podSpecPatch`, give `limits.memory` a formula of `retries` too, which is never below the request's."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for retry, pods in memory.retried_pods(run):
        first, last = pods[0], pods[-1]
        request, limit = memory.sizes(first)
        if not first.pod or not limit or any(memory.sizes(pod).limit != limit for pod in pods):
            continue
        requests = [memory.sizes(pod).request for pod in pods]
        refusal = _OVER_LIMIT + first.pod.limits["memory"]
        if max(requests) > request:
            grows = f"grows ({memory.describe_series(requests)})"
        elif any(not attempt.pod and refusal in attempt.message for attempt in retry.attempts):
            grows = f"grows from {words.memory(request)}"
        else:
            continue
        message = (
            f"The memory request of {name_of(last)} {grows} while its limit stays at {words.memory(limit)}. "
            "It is the limit that kills the pod, and a request above it is refused."
        )
        diagnostic = memory.diagnostic(RULE, run, last, message)
        yield replace(diagnostic, fixes=partial(_raise_limit, diagnostic.place, first, run.release), advice=_ADVICE)


def _raise_limit(place: Place | None, first: Node, release: Release) -> Iterator[FixProposal]:
    if not (place and isinstance(place.value, str) and first.attempt):
        return
    if edit := edits.raise_limit(place.value, first.attempt.body_variables, *memory.sizes(first), release):
        yield FixProposal("Raise the limit with the request", edits.splices(place, [edit]))


RULE = Rule(code="limit-not-raised", severity="warning", category=Category.MEMORY, doc=__doc__, check=check)
