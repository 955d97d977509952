"""`pendingTimeout` never fires on a template that has a strategy.

## Why it matters
Argo checks the timeout against the Retry node, which is Running, and not against the attempt that is Pending. A pod
that waits for a node or an image waits without end. Nor does `timeout` end a wait for a node.

## Example
```yaml
- name: work
  pendingTimeout: 5m
  retryStrategy: {limit: "2"}
  container: {image: alpine, command: [run]}
```

## Instead
Move the strategy to a steps template around this one, or bound the run with the workflow's `activeDeadlineSeconds`.
```yaml
- name: retried
  retryStrategy: {limit: "2"}
  steps:
  - - {name: attempt, template: work}
- name: work
  pendingTimeout: 5m
  container: {image: alpine, command: [run]}
```
"""

from collections.abc import Iterator

from playground.lang.go import duration
from playground.lint.engine.run_index import Retry, RunIndex, name_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.errors import ArgoError
from playground.model.timeline import WaitKind

_ADVICE = (
    "Move the `retryStrategy` to a steps template that calls this one, or bound the run with the workflow's "
    "`activeDeadlineSeconds`."
)


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for retry in run.retries:
        template = retry.node.place
        if not template or not retry.attempts or not retry.attempts[0].pod:
            continue
        if template.at("synchronization").value or template.at("memoize").value:
            continue  # Argo leaves such a Retry node Pending, so the check does see it
        holders = (template, *(layer.at("templateDefaults") for layer in run.layers))
        for name in ("pendingTimeout", "timeout"):
            place = next((holder.at(name) for holder in holders if holder.at(name).value), None)
            # `timeout` still ends a pod that runs, so it is reported only once a wait has outlasted it.
            if place and ((occurred := _waits_longer(retry, place)) or name == "pendingTimeout"):
                message = (
                    f"`{name}: {place.value}` does not end an attempt of {name_of(retry.node)} that waits for a "
                    "node. Under a strategy Argo checks the Retry node, which is Running."
                )
                yield Diagnostic(RULE, place, message, advice=_ADVICE, node=retry.node, occurred=occurred)


def _waits_longer(retry: Retry, timeout: Place) -> bool:
    try:
        seconds = duration.parse(timeout.value) / duration.SECOND
    except ArgoError:
        return False
    waits = (wait for node in retry.attempts for wait in node.waits if wait.kind == WaitKind.NODE)
    return any(wait.ended_at is None or wait.ended_at - wait.started_at > seconds for wait in waits)


RULE = Rule(code="pending-never-times-out", severity="warning", category=Category.RETRIES, doc=__doc__, check=check)
