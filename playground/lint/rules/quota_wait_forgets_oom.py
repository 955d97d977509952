"""A retry that has to wait for a ResourceQuota no longer sees the OOM before it.

## Why it matters
When Argo tries again to make the pod, `lastRetry` describes the waiting attempt itself, with exit code 0. A formula
that tests for an OOM falls back to the size that was too small. This is a note if no attempt had to wait in this run,
because other workflows can fill the quota.

## Example
```yaml
scenario: 1
manifest: |
  kind: Workflow
  metadata: {name: demo}
  spec:
    entrypoint: main
    templates:
    - name: main
      steps:
      - - {name: shard, template: work, withItems: [a, b]}
    - name: work
      retryStrategy: {limit: "3", expression: lastRetry.exitCode == '137'}
      podSpecPatch: |
        containers:
        - name: main
          resources:
            limits: {memory: "{{=lastRetry.exitCode == '137' ? 300 : 100}}Mi"}
      container: {image: alpine, command: [run]}
  ---
  apiVersion: v1
  kind: ResourceQuota
  metadata: {name: team}
  spec: {hard: {limits.memory: 400Mi}}
controller: {executor: {resources: {limits: {memory: 50Mi}}}}
failures:
- {item: 0, sequence: [oom]}
- then: {kind: success, duration: 1m}
```

## Instead
Test `retries` in place of `lastRetry`: `{{=asInt(retries) > 0 ? 300 : 100}}Mi`. The fix does that.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from playground.explain import nodes
from playground.lint.common import memory, memory_fixes
from playground.lint.engine.run_index import RunIndex, attempt_of, name_of, outcome_kind
from playground.lint.rule import Category, Diagnostic, Rule
from playground.support import words
from playground.trials import inspection

_ADVICE = "Compute the memory from `retries`, which a wait does not change."
_WHY = "When Argo tries again to make the pod, `lastRetry` describes the waiting attempt itself."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    if not any(document.kind == "ResourceQuota" for document in run.submission.documents):
        return
    for retry in run.result.nodes:
        pods = [pod for pod in nodes.attempts_of(run.result, retry) if pod.pod] if retry.strategy else []
        for previous, pod in pairwise(pods):
            if outcome_kind(previous) != "oom" or memory.is_placeholder(run, pod):
                continue
            found = memory.diagnostic(RULE, run, pod, "")
            if not inspection.reads_last_retry(found.about, run.release):
                break
            found = replace(found, fixes=partial(memory_fixes.grow_with_retries, run, pods), advice=_ADVICE)
            if memory.saw_itself(pod):
                size = words.memory(max(memory.sizes(pod)))
                yield replace(
                    found, message=f"{attempt_of(pod)} finds the quota full, forgets the OOM and gets {size}. {_WHY}"
                )
            else:
                message = f"If a retry of {name_of(pod)} finds the quota full, it forgets the OOM. {_WHY}"
                yield replace(found, message=message, occurred=False, severity_override="note")


RULE = Rule(code="quota-wait-forgets-oom", severity="warning", category=Category.MEMORY, doc=__doc__, check=check)
