"""The manifest has a field, or reads a member of `lastRetry`, that Argo does not have.

## Why it matters
A misspelt or misplaced field has no effect, also inside a `podSpecPatch`. A step's exit code is not under its
`outputs`, and a misspelt member of `lastRetry` gives nil.

## Example
```yaml
retryStrategy:
  limit: "3"
  expression: lastRetry.exitcode == '137'
```

## Instead
Use the right spelling. The fix takes the nearest one.
```yaml
retryStrategy:
  limit: "3"
  expression: lastRetry.exitCode == '137'
```
"""

import re
from collections.abc import Iterator
from functools import partial

from playground.argo.pod import patch as pod_patch
from playground.cluster import pod_spec
from playground.lint.common import absent_fields, reading, variables
from playground.lint.edits.changes import FixProposal, Splice, splice_fix
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.reading import ExitCodeUnderOutputs, UnknownField
from playground.support import words

_EXIT_HANDLER = "An exit handler is the name of one template: `onExit: NAME`."
# Fields whose real counterpart takes another value, so that a new name is not enough.
_COUNTERPARTS = {
    ("ContainerSetRetryStrategy", "limit"): (
        "A container set's own strategy has `retries`, which counts the first try too: for a limit of 2 write "
        "`retries: 3`. It reruns the command in the same pod; for a new pod, put the strategy on the template."
    ),
    ("Template", "retries"): "The number of retries is `limit`, under `retryStrategy`.",
    ("WorkflowSpec", "exitHandlers"): _EXIT_HANDLER,
    ("WorkflowSpec", "exitHandler"): _EXIT_HANDLER,
}


def check(run: RunIndex) -> Iterator[Diagnostic]:
    yield from map(_exit_code_under_outputs, reading.facts(run, ExitCodeUnderOutputs))
    yield from map(_dropped_field, reading.facts(run, UnknownField))
    yield from _last_retry_members(run)
    yield from _in_patches(run)


def _exit_code_under_outputs(fact: ExitCodeUnderOutputs) -> Diagnostic:
    right = f"{fact.step}.exitCode"
    fix = reading.replace_text(f"Change to {words.truncate(right)}", fact.range, right)
    message = f"The exit code is not under `outputs`. Did you mean `{words.truncate(right)}`?"
    return reading.report(RULE, fact, message, fix)


def _dropped_field(fact: UnknownField) -> Diagnostic:
    sentences, fix = [f"Argo has no field `{words.truncate(fact.key)}` here."], None
    if counterpart := _COUNTERPARTS.get((fact.holder, fact.key)):
        return reading.report(RULE, fact, " ".join([*sentences, counterpart, reading.consequence(fact)]))
    if fact.home:
        sentences.append(reading.where_it_belongs(fact.home))
    if fact.suggestion:
        sentences.append(f"Did you mean `{fact.suggestion}`?")
        fix = reading.replace_text(f"Rename to {fact.suggestion}", fact.key_range, fact.suggestion)
    return reading.report(RULE, fact, " ".join([*sentences, reading.consequence(fact)]), fix)


def _in_patches(run: RunIndex) -> Iterator[Diagnostic]:
    """A patch is text to Argo's decoder, so not even a strict `argo submit` notices a key that no pod has."""
    users = {(use, node.place): node for node in run.result.nodes for use in node.patches if not use.error}
    for (use, template), node in users.items():
        for holder, key, known in pod_spec.unknown_fields(pod_patch.read(use.text)):
            place = _patch_place(run, template if use.level == "template" else None)
            where = f"under {words.code(holder)}" if holder else "at the top"
            message = f"A `podSpecPatch` has no field {words.code(key)} {where}. Argo drops it, and gives no error."
            if right := words.nearest(key, known):
                message += f" Did you mean `{right}`?"
            found = _find_key(place, key)
            fixes = partial(_rename_key, place, key, right) if place and right else tuple
            yield Diagnostic(RULE, place, message, about=found[0][0] if found else key, fixes=fixes, node=node)


def _patch_place(run: RunIndex, template: Place | None) -> Place | None:
    """Where a template's patch is written, or with no template the workflow's."""
    holders = [template, *(layer.at("templateDefaults") for layer in run.layers)] if template else run.layers
    return next((patch for holder in holders if (patch := holder.at("podSpecPatch")).value), None)


def _find_key(patch: Place | None, key: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"""(?<![\w.-])({re.escape(key)})["']?\s*:""", str(patch.value))) if patch else []


def _rename_key(patch: Place, old: str, new: str) -> Iterator[FixProposal]:
    if len(found := _find_key(patch, old)) == 1:
        yield FixProposal(f"Rename to {new}", [Splice(patch, *found[0].span(1), new)])


def _last_retry_members(run: RunIndex) -> Iterator[Diagnostic]:
    known = [name.removeprefix("lastRetry.") for name in variables.retry_variables(run.release) if name != "retries"]
    for name, place, node in absent_fields.find(run):
        if name in variables.RETRY_HISTORY:
            continue
        message = f"There is no {words.code(name)}, and reading it gives nothing."
        if right := words.nearest(name.removeprefix("lastRetry."), known):
            message += f" Did you mean `lastRetry.{right}`?"
            fixes = partial(_rename_variable, place, name, f"lastRetry.{right}")
            yield Diagnostic(RULE, place, message, about=name, fixes=fixes, node=node)
        else:
            message += f" It has {words.listing([f'`{field}`' for field in known], len(known))}."
            yield Diagnostic(RULE, place, message, about=name, node=node)


def _rename_variable(place: Place, old: str, new: str) -> Iterator[FixProposal]:
    found = re.finditer(rf"{re.escape(old)}\b", str(place.value))
    yield from splice_fix(f"Rename to {new}", (Splice(place, *one.span(), new) for one in found))


RULE = Rule(
    code="unknown-field",
    severity="warning",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    fix_may_fail_runs=True,
    max_per_run=reading.MAX_PER_RUN,
)
