"""Some attempt asks for more memory than any node has, or its job needs more.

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
Bound the formula, as the fix does: `{{=min(100 + 100 * asInt(retries), 350)}}Mi`.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from playground.cluster import quantity
from playground.lint.common import memory
from playground.lint.edits import memory as edits
from playground.lint.edits.changes import FixProposal
from playground.lint.engine.run_index import RunIndex, attempt_of, name_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.phases import Phase
from playground.support import words


def check(run: RunIndex) -> Iterator[Diagnostic]:
    largest = run.submission.scenario.node_memory
    for node in run.unscheduled:
        if largest and not memory.is_placeholder(run, node):
            message = (
                f"{attempt_of(node)} asks for {words.memory(memory.sizes(node).request)}, and no node can give more "
                f"than {largest}. It stays Pending, and the run waits for it."
            )
            found = memory.diagnostic(RULE, run, node, message)
            is_retry = node.attempt is not None and node.attempt.index > 0
            advice = "Bound the formula with `min`, or lower `limit`." if is_retry else "Ask for less."
            found = replace(found, advice=advice)
            yield replace(found, fixes=partial(_cap, found.place, largest)) if is_retry else found
    if largest:
        yield from _needs_more(run, largest)


def _needs_more(run: RunIndex, largest: str) -> Iterator[Diagnostic]:
    """The run holds a need against the pod's own memory, so it lets a job pass that no node has room for."""
    room = quantity.stored(largest).value
    for node in run.result.nodes:
        if node.phase == Phase.SUCCEEDED and node.played and (need := node.played.needs_memory or 0) > room:
            message = (
                f"The job of {name_of(node)} needs {words.memory(need)}, and no node can give more than {largest}. "
                "It passes here, but on a real node it would be OOM-killed or evicted."
            )
            yield Diagnostic(RULE, node.place, message, node=node, in_trials=False)


def _cap(place: Place | None, largest: str) -> Iterator[FixProposal]:
    if (
        place
        and isinstance(place.value, str)
        and (capped := edits.cap_request(place.value, quantity.parse(largest).value))
    ):
        yield FixProposal(f"Stop growing at {largest}", edits.splices(place, capped))


RULE = Rule(
    code="outgrows-nodes",
    severity="warning",
    category=Category.MEMORY,
    doc=__doc__,
    check=check,
    risk="No node has room for the pod",
)
