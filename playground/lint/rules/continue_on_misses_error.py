"""`continueOn` has `failed` but not `error`, so a deleted pod still ends the run.

## Why it matters
A pod that is deleted, as when its node is drained, ends in Error and not in Failed. So does one whose artifacts cannot
be saved. A step that was meant to be optional then fails the workflow.

## Example
```yaml
- name: measure
  template: work
  continueOn: {failed: true}
```

## Instead
Add `error: true`. The fix does that.
```yaml
- name: measure
  template: work
  continueOn: {failed: true, error: true}
```
"""

from collections.abc import Iterator
from functools import partial

from playground.lint.common import coverage
from playground.lint.edits.changes import FixProposal, Put
from playground.lint.engine.placeholders import is_written
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.phases import Phase
from playground.model.result import Node
from playground.model.scenario import Outcome
from playground.support import words


def check(run: RunIndex) -> Iterator[Diagnostic]:
    calls = {call.place: call.data for call in run.calls if _excuses_only_failures(call.place.at("continueOn"))}
    made: dict[Place, list[Node]] = {}
    for node in run.result.nodes if calls else ():
        if node.call_place in calls and not node.attempt and not node.is_hook:
            made.setdefault(node.call_place, []).append(node)
    for place, own in made.items():
        occurred = any(node.phase == Phase.ERROR for node in own)
        if occurred or not _retries_deleted_pods(run, own):
            message = (
                f"`continueOn` excuses {words.code(calls[place]['name'])} when it is Failed, but not when it ends in "
                "Error. A drained node, which deletes the pod, still fails the run."
            )
            setting = place.at("continueOn")
            fixes = partial(_add_error, setting)
            yield Diagnostic(RULE, setting, message, fixes=fixes, occurred=occurred, advice="Add `error: true`.")


def _excuses_only_failures(setting: Place) -> bool:
    """An `error: false` that is written out is taken as a choice."""
    return bool(setting.at("failed").value) and not setting.at("error").value and not is_written(setting.at("error"))


def _retries_deleted_pods(run: RunIndex, own: list[Node]) -> bool:
    strategy = next((node.strategy for node in own if node.strategy), None)
    return strategy is not None and coverage.runs_again(strategy.data, Outcome.of("deleted"), run.submission)


def _add_error(setting: Place) -> Iterator[FixProposal]:
    yield FixProposal("Add error: true", [Put(setting.at("error"), True)])


RULE = Rule(code="continue-on-misses-error", severity="note", category=Category.WORKFLOW, doc=__doc__, check=check)
