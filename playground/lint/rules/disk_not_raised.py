"""A pod is evicted for the disk space that it uses, and no later attempt gets more.

## Why it matters
A pod that passes its own limit is evicted on any node. One that passes its request, which is 0 if none is set, is the
first to go when its node runs short. Both end with exit code 137 like an OOM, but more memory does not help.

## Example
```yaml
scenario: 1
manifest: |
  - name: work
    retryStrategy: {limit: "2"}
    container: {image: alpine, command: [run], resources: {limits: {ephemeral-storage: 1Gi}}}
failures:
- needs: {ephemeral-storage: 2Gi}
```

## Instead
Raise `ephemeral-storage`, or the `sizeLimit` of the `emptyDir`, or write to a volume. A `podSpecPatch` can grow it
with `retries`, as it does memory.
"""

import re
from collections.abc import Iterator

from playground.lint.common.message_patterns import PAST_DISK_LIMIT
from playground.lint.engine.run_index import RunIndex, name_of, outcome_kind
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.result import Node
from playground.support import words

_DISK = "ephemeral-storage"
_OVER_REQUEST = re.compile(rf"low on resource: {_DISK}\..* Container (\S+) was using")


def check(run: RunIndex) -> Iterator[Diagnostic]:
    evicted = {node.site: node for node in reversed(run.result.nodes) if _is_evicted_for_own_use(node)}
    last = {node.site: node for node in run.result.nodes if node.pod and node.site in evicted} if evicted else {}
    for site, pod in evicted.items():
        if not pod.place or _disk(last[site]) != _disk(pod):
            continue
        message = f"{name_of(pod)} is evicted for the disk space that it uses: {words.code(pod.message.strip())}"
        if (blamed := _OVER_REQUEST.search(pod.message)) and blamed[1] != "main":
            message += (
                f" The node was short of disk, and evicts first the pods that use more than they request. "
                f"{words.code(blamed[1])} is named for being over its request, and need not be what filled the disk."
            )
        if last[site] is not pod:
            message += " Its retries get no more."
        if "EmptyDir" in pod.message:
            advice = "Raise the volume's `sizeLimit`."
        else:
            section = "limits" if PAST_DISK_LIMIT.search(pod.message) else "requests"
            advice = f"Raise `resources.{section}.{_DISK}`, or grow it with `retries` in a `podSpecPatch`."
        place = pod.place.at("script" if pod.place.at("script").value else "container", "resources")
        yield Diagnostic(RULE, place, message, advice=f"{advice} More memory does not help.", node=pod)


def _is_evicted_for_own_use(node: Node) -> bool:
    if not node.pod or not node.played or outcome_kind(node) != "evicted":
        return False
    if node.played.override == "needs" and _DISK in node.message:
        return True
    return bool(PAST_DISK_LIMIT.search(node.message) or _OVER_REQUEST.search(node.message))


def _disk(node: Node) -> tuple[str | None, str | None]:
    return (node.pod.requests.get(_DISK), node.pod.limits.get(_DISK)) if node.pod else (None, None)


RULE = Rule(code="disk-not-raised", severity="note", category=Category.MEMORY, doc=__doc__, check=check)
