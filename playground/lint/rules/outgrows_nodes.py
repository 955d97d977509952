"""Some attempt asks for more memory than any node has.

## Why it matters
The pod stays Pending, and the run waits for it. The size of the largest node is the scenario's `cluster.nodeMemory`.

## Example
```yaml
scenario: 1
cluster: {nodeMemory: 350Mi}
manifest: |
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
Bound the formula: `{{=min(100 + 100 * asInt(retries), 350)}}Mi`.
"""

from collections.abc import Iterator

from playground.lint.common import memory
from playground.lint.engine.run_index import RunIndex, attempt_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.support import words


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for node in run.unscheduled:
        if not memory.is_placeholder(run, node):
            message = (
                f"{attempt_of(node)} asks for {words.memory(memory.sizes(node).request)}, and no node can give more "
                f"than {run.submission.scenario.node_memory}. It stays Pending, and the run waits for it."
            )
            yield memory.diagnostic(RULE, run, node, message)


RULE = Rule(
    code="outgrows-nodes",
    severity="warning",
    category=Category.MEMORY,
    doc=__doc__,
    check=check,
    risk="No node has room for the pod",
)
