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
Raise the limit with the request. The fix keeps the gap between them that the first attempt has.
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

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from playground.argo import tags
from playground.cluster import quantity
from playground.lint.common import memory
from playground.lint.edits.changes import FixProposal, Splice
from playground.lint.engine.run_index import RunIndex, name_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.support import words

_OVER_LIMIT = "must be less than or equal to memory limit of "  # from the API server's refusal
# A patch is valid YAML or JSON only once its tags are replaced, so the fix finds its keys by pattern.
_MEMORY = r"""["']?\s*:[^{}]*?\{?[^{}]*?\bmemory["']?\s*:\s*(?P<quote>["']?)(?P<size>[\w.]+)"""
_SECTION = r"""(?P<key>(?P<mark>["']?)\b{}(?P=mark)\s*:)\s*(?P<brace>\{{)?"""
_FORMULA = re.compile(r"\{\{=\s*(.*?)\s*\}\}([KMGT]i?|)", re.DOTALL)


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
        yield replace(diagnostic, fixes=partial(_raise_limit, diagnostic.place, request, limit))


def _raise_limit(place: Place | None, request: int, limit: int) -> Iterator[FixProposal]:
    """Give the limit the request's formula, plus the gap between the two on the first attempt."""
    if place is None or not isinstance(written := place.value, str):
        return
    masked = written
    for tag in tags.find(written):
        masked = masked.replace(tag, "x" * len(tag))
    requested = re.search(f"requests{_MEMORY}", masked)
    size = requested and _plus_bytes(written[slice(*requested.span("size"))], limit - request)
    if not requested or not size:
        return

    quote = requested["quote"]
    limits, requests = (re.search(_SECTION.format(key), masked) for key in ("limits", "requests"))
    section = limits or requests
    if section is None:
        return
    mark, old_limit = section["mark"], re.search(f"limits{_MEMORY}", masked)
    field = f"{mark}memory{mark}: {quote}{size}{quote}"
    margin = " " * (section.start() - masked.rfind("\n", 0, section.start()) - 1)
    if old_limit and old_limit.start("size") != requested.start("size"):
        splice = Splice(place, *old_limit.span("size"), size)
    elif limits and limits["brace"]:
        splice = Splice(place, *limits.span("brace"), f"{{{field}, ")
    elif limits:
        inner = " " * (limits.end() - masked.rfind("\n", 0, limits.end()) - 1)
        splice = Splice(place, *limits.span("key"), f"{limits['key']}\n{inner}{field}")
    elif masked[: section.start()].rstrip().endswith(("{", ",")):
        splice = Splice(place, *section.span("key"), f"{mark}limits{mark}: {{{field}}}, {section['key']}")
    else:
        splice = Splice(place, *section.span("key"), f"limits:\n{margin}  {field}\n{margin}{section['key']}")
    yield FixProposal("Raise the limit with the request", [splice])


def _plus_bytes(size: str, room: int) -> str | None:
    if not room:
        return size
    if (formula := _FORMULA.fullmatch(size)) is None or "}}" in formula[1]:
        return None
    unit = quantity.parse(f"1{formula[2].replace('K', 'k').replace('ki', 'Ki')}").value
    return f"{{{{=({formula[1]}) + {-(-room // unit)}}}}}{formula[2]}"


RULE = Rule(code="limit-not-raised", severity="warning", category=Category.MEMORY, doc=__doc__, check=check)
