"""Memory also grows after failures that more memory cannot cure.

## Why it matters
A bug or an eviction makes the next pod larger too, which costs money and makes it harder to schedule.

## Example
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

## Instead
Accept the cost, or retry only OOMs with `expression: lastRetry.message contains 'OOMKilled'`. Exit code 137 takes in
evictions and node shutdowns too.
"""

from collections.abc import Iterator
from itertools import pairwise

from playground.lint.common import memory
from playground.lint.engine.run_index import RunIndex, name_of, outcome_kind
from playground.lint.rule import Category, Diagnostic, Rule


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for _, pods in memory.retried_pods(run):
        for previous, pod in pairwise(pods):
            if outcome_kind(previous) == "oom" or "memory" in previous.message.lower():
                continue  # the kubelet's message names memory when it evicts a pod for want of it
            old, new = memory.sizes(previous), memory.sizes(pod)
            before, after = (old.request, new.request) if new.request > old.request else (old.limit, new.limit)
            if after > before:
                message = (
                    f"The memory of {name_of(pod)} also grows after {memory.describe_failure(previous)} "
                    f"({memory.describe_series((before, after))}), which more memory cannot cure."
                )
                yield memory.diagnostic(RULE, run, pod, message)
                break


RULE = Rule(code="memory-grows-without-oom", severity="note", category=Category.MEMORY, doc=__doc__, check=check)
