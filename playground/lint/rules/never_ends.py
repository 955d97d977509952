"""The run hangs, or retries without end.

## Why it matters
The workflow stays Running until someone stops it, and Argo often gives no message. Where `lock-deadlock`,
`outgrows-hosts` or `outgrows-quota` says why, only that is reported.

## Example
```yaml
- name: main
  dag:
    tasks:
    - {name: sync, template: work, withItems: [eu, us], continueOn: {failed: true}}
    - name: revert
      template: work
      dependencies: [sync]
      when: "{{tasks.sync.exitCode}} != 0"
```

## Instead
Fix the other finding on the same line, which gives the cause. For endless retries, the fix adds a `limit`.
```yaml
- name: main
  dag:
    tasks:
    - {name: sync, template: work, withItems: [eu, us]}
    - name: revert
      template: work
      depends: sync.Failed || sync.Errored
```
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from playground.lint.edits import strategies
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule, TrialPolicy
from playground.model.phases import FAILED_OR_ERROR, NodeType
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason


def check(run: RunIndex) -> Iterator[Diagnostic]:
    unfinished = run.result.unfinished
    if unfinished is None or (cause := unfinished.cause) is None:
        return
    # For trial runs, `no-limit` and the `outgrows` rules already report these.
    is_outgrown = cause.rule in (ReasonCode.NO_ROOM, ReasonCode.NO_HOST) or cause.details.never_fits
    in_trials = cause.rule != ReasonCode.ENDLESS and not is_outgrown
    if unfinished.reason == "endless" and (place := cause.place):
        node = next((retry.node for retry in run.retries if retry.strategy.place() == place), None)
        fixes = partial(strategies.add_limit, place, run.submission.scenario)
        advice = 'Give the strategy a limit, such as `limit: "3"`.'
        yield Diagnostic(RULE, place, unfinished.message, fixes=fixes, node=node, in_trials=in_trials, advice=advice)
    for wait in run.waits:
        if wait.rule != ReasonCode.SUSPENDED and not _follows_from_placeholder(run, wait):
            message = f"The run never ends. {wait.text}"
            yield Diagnostic(RULE, wait.place, message, about=wait.details.tag or "", in_trials=in_trials)


def said_once(diagnostic: Diagnostic, reported: Sequence[Diagnostic]) -> Diagnostic | None:
    """None for a hang whose cause is reported too. That cause becomes an error, and any other stays as it is."""
    if diagnostic.rule is RULE:
        return None if any(one.waits_at and one.waits_at == diagnostic.place for one in reported) else diagnostic
    if diagnostic.waits_at and any(one.rule is RULE and one.place == diagnostic.waits_at for one in reported):
        return replace(diagnostic, severity_override="error")
    return diagnostic


def _follows_from_placeholder(run: RunIndex, wait: Reason) -> bool:
    """A made-up value can empty a list, break a `when`, feed a recursion, or skip a step that others read."""
    result = run.result
    if not run.placeholders:
        return False
    if wait.rule != ReasonCode.MISSING_VALUE:
        node = result.by_name.get((result.unfinished and result.unfinished.node) or "", result.nodes[0])
        faults = ((one, reason.place) for one, reason in run.reasons if one.phase in FAILED_OR_ERROR)
        is_too_deep = any(reason.rule == ReasonCode.TOO_DEEP for _, reason in run.reasons)
        return is_too_deep or any(run.placeholders.reach(*suspect) for suspect in ((node, wait.place), *faults))
    name = wait.details.name or ""
    step = name.partition(".")[2].partition(".")[0]
    own = [node for node in result.nodes if node.step == step]
    if name.startswith(("steps.", "tasks.")) and not own:
        return False  # no value decides that a step which has not started has no outputs
    return not name.endswith(".exitCode") or all(node.type == NodeType.SKIPPED for node in own)


RULE = Rule(
    code="never-ends",
    severity="error",
    category=Category.RETRIES,
    doc=__doc__,
    check=check,
    fix_may_fail_runs=True,
    trials=TrialPolicy(in_isolation=False, after_infrastructure_failure=False),
    risk="The run never ends",
)
