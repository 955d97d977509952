"""Kubernetes refuses the pod of some attempt.

## Why it matters
A request that grows with each retry can pass the pod's limit or the namespace's LimitRange. That attempt gets no pod,
and ends in Error.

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
Raise the limit with the request, as the fix does, or bound the formula with `min`.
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

from playground.lint.common import controller_errors
from playground.lint.engine.run_index import RunIndex, attempt_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.reason_codes import ReasonCode

_ADVICE = {  # by a phrase of Kubernetes' message
    "must be less than or equal to": "Give `limits` the same value or formula as `requests`, or bound it with `min`.",
    "maximum ": "Bound the size at that maximum, as in `min(FORMULA, MAXIMUM)`, or have the LimitRange raised.",
    "minimum ": "Request at least that minimum on every attempt.",
    "limit to request ratio": "Set the request as well as the limit, and let the two grow together.",
    "failed quota": "Set those fields under `resources`, for `executor` too, or give the namespace a LimitRange.",
}
_OTHERWISE = "Give the field that Kubernetes names a value that it allows, on every attempt."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for error in controller_errors.find(run, ReasonCode.POD_REFUSED):
        message = error.message
        if error.place:
            message = f"{attempt_of(error.node)} gets no pod, because Kubernetes refuses it: {error.cause.rstrip('.')}."
        yield Diagnostic(RULE, error.place, message, about=error.tag, node=error.node, advice=_advice(error.cause))


def _advice(refusal: str) -> str:
    return next((advice for phrase, advice in _ADVICE.items() if phrase in refusal), _OTHERWISE)


RULE = Rule(
    code="pod-refused",
    severity="error",
    category=Category.MEMORY,
    doc=__doc__,
    check=check,
    risk="Kubernetes refuses the pod",
)
