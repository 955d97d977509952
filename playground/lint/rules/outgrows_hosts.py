"""`nodeAntiAffinity` allows more attempts than the cluster has nodes.

## Why it matters
Each retry must avoid every node on which an earlier attempt failed. Once none is left, the pod stays Pending and the
run waits for it. The number of nodes is the scenario's `cluster.nodes`. It is an error if the scripted failures
lead there.

## Example
```yaml
scenario: 1
cluster: {nodes: 2}
manifest: |
  retryStrategy:
    limit: "3"
    affinity: {nodeAntiAffinity: {}}
```

## Instead
Keep `limit` below the number of nodes, as the fix does, or remove `affinity`.
```yaml
scenario: 1
cluster: {nodes: 2}
manifest: |
  retryStrategy:
    limit: "1"
    affinity: {nodeAntiAffinity: {}}
```
"""

from collections.abc import Iterator
from functools import partial

from playground.lint.edits.changes import FixProposal, Put
from playground.lint.engine.run_index import RunIndex, attempt_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.support import words

_ADVICE = "Keep `limit` below the number of nodes that can take the pod, or remove `affinity`."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    count = run.submission.scenario.node_count
    for node in run.result.nodes if count else ():
        for wait in node.waits:
            if wait.reason.field == "retryStrategy.affinity" and (place := wait.reason.place):
                message = (
                    f"{attempt_of(node)} has no node left: `nodeAntiAffinity` rules out each one on which a pod has "
                    f"failed, and the cluster has {words.count(count or 0, 'node')}. It stays Pending for ever."
                )
                fixes = partial(
                    _lower_limit, Place(place.document, place.path[:-1]), node.attempt.index if node.attempt else 0
                )
                yield Diagnostic(RULE, place, message, fixes=fixes, advice=_ADVICE, node=node, waits_at=place)


def _lower_limit(strategy: Place, attempts_placed: int) -> Iterator[FixProposal]:
    written = strategy.at("limit").value
    if attempts_placed > 1 and "{{" not in str(written):
        limit = attempts_placed - 1
        yield FixProposal(
            f"Set limit: {limit}", [Put(strategy.at("limit"), limit if isinstance(written, int) else str(limit))]
        )


RULE = Rule(
    code="outgrows-hosts",
    severity="warning",
    category=Category.RETRIES,
    doc=__doc__,
    check=check,
    risk="No node is left for a retry",
)
