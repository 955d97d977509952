"""A step keeps its lock while it waits out a backoff, and others wait for that lock.

## Why it matters
The Retry node takes the mutex or semaphore, and holds it from the first attempt to the last. Nothing runs during a
backoff, and nothing else can.

## Example
```yaml
- name: main
  steps:
  - - {name: fetch, template: work, withItems: [north, south]}
- name: work
  synchronization: {mutexes: [{name: api}]}
  retryStrategy: {limit: "2", backoff: {duration: 5m}}
  container: {image: alpine, command: [run]}
```

## Instead
Move the strategy to a steps template around the locked one. Each attempt then takes the lock for itself.
```yaml
- name: main
  steps:
  - - {name: fetch, template: retried, withItems: [north, south]}
- name: retried
  retryStrategy: {limit: "2", backoff: {duration: 5m}}
  steps:
  - - {name: attempt, template: work}
- name: work
  synchronization: {mutexes: [{name: api}]}
  container: {image: alpine, command: [run]}
```
"""

from collections.abc import Iterator
from math import inf

from playground.explain import nodes
from playground.lint.engine.run_index import RunIndex, name_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.result import Node, Result
from playground.model.timeline import Lock, WaitKind
from playground.support import words

_ADVICE = "To free it between attempts, move the `retryStrategy` to a steps template that calls the locked one."

Interval = tuple[float, float]


def check(run: RunIndex) -> Iterator[Diagnostic]:
    result = run.result
    for lock in result.locks:
        queued = _times_with_a_queue(result, lock)
        longest: dict[object, tuple[int, Node]] = {}
        for hold in lock.holds if queued else ():
            if (holder := result.by_name.get(hold.holder or "")) and holder.strategy:
                idle = sum(_overlap(backoff, one) for backoff in _backoffs(result, holder) for one in queued)
                if idle > longest.get(holder.place, (0,))[0]:
                    longest[holder.place] = idle, holder
        for idle, holder in longest.values():
            message = (
                f"{name_of(holder)} keeps the {lock.kind} {words.code(lock.label)} through its backoff: others wait "
                f"{words.duration(idle)} for it while that step runs no pod."
            )
            place = holder.place and holder.place.at("synchronization")
            yield Diagnostic(RULE, place, message, advice=_ADVICE, node=holder)


def _times_with_a_queue(result: Result, lock: Lock) -> list[Interval]:
    """The times at which some node waits for the lock, merged so that none overlap."""
    waits = (wait for node in result.nodes for wait in node.waits if wait.kind == WaitKind.LOCK)
    own = (
        (wait.started_at, inf if wait.ended_at is None else wait.ended_at)
        for wait in waits
        if wait.subject == lock.name
    )
    merged: list[Interval] = []
    for start, end in sorted(own):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _backoffs(result: Result, retry: Node) -> Iterator[Interval]:
    for attempt in nodes.attempts_of(result, retry):
        if (decision := nodes.decision_after(attempt)) and attempt.finished_at is not None:
            yield attempt.finished_at, attempt.finished_at + decision.waited


def _overlap(one: Interval, other: Interval) -> int:
    return int(max(min(one[1], other[1]) - max(one[0], other[0]), 0))


RULE = Rule(code="lock-held-through-backoff", severity="note", category=Category.RETRIES, doc=__doc__, check=check)
