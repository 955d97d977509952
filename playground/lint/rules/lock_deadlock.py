"""A template waits for a lock that its own caller or workflow holds.

## Why it matters
Argo's locks are not reentrant. The caller keeps the lock until the step has ended, and the step cannot start without
it, so the workflow stays Running with no error.

## Example
```yaml
- name: main
  synchronization: {mutexes: [{name: db}]}
  steps:
  - - {name: migrate, template: work}
- name: work
  synchronization: {mutexes: [{name: db}]}
  container: {image: alpine, command: [run]}
```

## Instead
Take the lock at one level only, or give the inner one another name.
```yaml
- name: main
  synchronization: {mutexes: [{name: db}]}
  steps:
  - - {name: migrate, template: work}
- name: work
  container: {image: alpine, command: [run]}
```
"""

from collections.abc import Iterator

from playground.explain import nodes
from playground.lint.engine.run_index import RunIndex, name_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.result import Node, Result
from playground.model.timeline import Lock, Wait, WaitKind
from playground.support import words

_ADVICE = "Take the lock at one level only, or give the inner one another name."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    result = run.result
    locks = {lock.name: lock for lock in result.locks}
    is_stuck = result.unfinished is not None and result.unfinished.reason == "hangs"
    for node in result.nodes if locks else ():
        for wait in node.waits:
            if wait.kind != WaitKind.LOCK or not (own := _holders_above(result, node, wait)):
                continue
            lock = locks[wait.subject]
            if len(own) >= lock.limit or (is_stuck and wait.ended_at is None):
                place = wait.reason.place
                yield Diagnostic(RULE, place, _message(node, lock, own[0]), advice=_ADVICE, node=node, waits_at=place)


def _holders_above(result: Result, node: Node, wait: Wait) -> list[Node | None]:
    """Those of the node's callers that hold the lock. None stands for the workflow."""
    callers = [caller for caller in nodes.ancestors(result, node) if caller.name in wait.holders]
    return [*callers, *([None] if None in wait.holders else [])]


def _message(node: Node, lock: Lock, holder: Node | None) -> str:
    owner = f"its own caller {name_of(holder)}" if holder else "its own workflow"
    share = "" if lock.limit == 1 else f" All {lock.limit} slots are taken."
    return (
        f"{name_of(node)} waits for the {lock.kind} {words.code(lock.label)}, which {owner} holds until that step has "
        f"ended.{share} Neither can go on."
    )


RULE = Rule(
    code="lock-deadlock",
    severity="error",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    risk="A step waits for its caller's lock",
)
