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
from dataclasses import replace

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
_WAIT_OF_A_RESOURCE = (
    "A `resource` template has a `wait` container to patch only if logs are archived, and the artifact repository's "
    "`archiveLogs` is not read here. Set `archiveLogs: true` in the workflow's `spec` to be sure of it."
)
_OTHERWISE = "Give the field that Kubernetes names a value that it allows, on every attempt."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for error in controller_errors.find(run, ReasonCode.POD_REFUSED):
        message = error.message
        if error.place:
            message = f"{attempt_of(error.node)} gets no pod, because Kubernetes refuses it: {error.cause.rstrip('.')}."
        diagnostic = Diagnostic(RULE, error.place, message, about=error.tag, node=error.node)
        if _may_get_wait(run, error):
            yield replace(diagnostic, severity_override="note", advice=_WAIT_OF_A_RESOURCE)
        else:
            yield replace(diagnostic, advice=_advice(error.cause))


def _may_get_wait(run: RunIndex, error: controller_errors.ControllerError) -> bool:
    """Whether the container with no image may be `wait`, which this pod has if the cluster archives logs."""
    is_resource = error.node.place is not None and error.node.place.at("resource").value is not None
    return is_resource and run.release.resource_logs_need_wait and "image: Required value" in error.cause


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
