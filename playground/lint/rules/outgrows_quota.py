"""Some attempt can never fit the namespace's ResourceQuota.

## Why it matters
Argo takes `exceeded quota` for a passing error. It tries to make the pod again without end, and uses no retry. The
quota counts Argo's `wait` container too. It is an error if the scripted failures lead there.

## Example
```yaml
kind: Workflow
metadata: {name: demo}
spec:
  entrypoint: work
  templates:
  - name: work
    retryStrategy: {limit: "3"}
    podSpecPatch: |
      containers:
      - name: main
        resources:
          requests: {memory: "{{=100 + 100 * asInt(retries)}}Mi"}
      - name: wait
        resources: {requests: {memory: 50Mi}}
      initContainers:
      - name: init
        resources: {requests: {memory: 50Mi}}
    container: {image: alpine, command: [run]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec: {hard: {requests.memory: 350Mi}}
```

## Instead
Bound the formula, and leave room for the other containers: `{{=min(100 + 100 * asInt(retries), 300)}}Mi`.
"""

from collections.abc import Iterator
from dataclasses import replace

from playground.lint.common import memory
from playground.lint.engine.run_index import RunIndex, attempt_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.support import words


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for node in run.result.nodes:
        wait = next((wait for wait in node.waits if wait.reason.details.never_fits), None)
        if wait is None or memory.is_placeholder(run, node):
            continue
        amounts = (wait.reason.details.cause or "").partition("requested: ")[2]
        message = (
            f"{attempt_of(node)} alone is over the quota {words.code(wait.subject)} "
            f"({words.code(f'requested: {amounts}')}). Argo tries to make the pod without end, and uses no retry."
        )
        is_retry = node.attempt is not None and node.attempt.index > 0
        remedy = "Bound the formula with `min`" if is_retry else "Ask for less"
        advice = f"{remedy}, and leave room for Argo's `wait` container."
        yield replace(memory.diagnostic(RULE, run, node, message), advice=advice, waits_at=wait.reason.place)


RULE = Rule(
    code="outgrows-quota",
    severity="warning",
    category=Category.MEMORY,
    doc=__doc__,
    check=check,
    risk="The quota has no room for the pod",
)
