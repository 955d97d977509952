"""The `podSpecPatch` of some attempt cannot be applied.

## Why it matters
The attempt gets no pod, and Argo says only "Error applying PodSpecPatch". A patch with tags in it can work for the
first attempt and break on a later one.

## Example
```yaml
- name: work
  retryStrategy: {limit: "3"}
  podSpecPatch: |
    containers:
    - name: main
      resources:
        limits: {memory: 512MB}
  container: {image: alpine, command: [run]}
```

## Instead
The message gives the real cause. There are fixes for a container that is not named `main`, for units such as `MB`, and
for a variable that needs `asInt`.
```yaml
- name: work
  retryStrategy: {limit: "3"}
  podSpecPatch: |
    containers:
    - name: main
      resources:
        limits: {memory: 512Mi}
  container: {image: alpine, command: [run]}
```
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from playground.argo.pod import patch as pod_patch
from playground.lint.common import controller_errors, unreplaced_tags
from playground.lint.common.unreplaced_tags import UnreplacedTag
from playground.lint.edits.changes import FixProposal, Splice, splice_fix
from playground.lint.engine.run_index import RunIndex, attempt_of
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.document import Place
from playground.model.errors import ArgoError
from playground.model.reason_codes import ReasonCode
from playground.model.records import PatchUse
from playground.support import words

_BYTES_SUFFIX = re.compile(r"(?<=[\d}])(?:[KMGT]i?B|[kmgt]i?[bB]|[kmgt]i)\b")
_FORM = '`containers: [{name: main, resources: {limits: {memory: "SIZE"}}}]`'
_ADVICE = f"A patch has the form of a pod's spec, such as {_FORM}, where a size is a number with `Mi` or `Gi`."
_ADVICE_ON_TAG = "Write a tag that has a value on every attempt, such as `{{=512 * (asInt(retries) + 1)}}Mi`."


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for error in controller_errors.find(run, ReasonCode.PATCH_BROKEN):
        node, place = error.node, error.place
        if place is None:
            yield Diagnostic(RULE, None, error.message, about=error.tag, node=node)
            continue
        message = f"{attempt_of(node)} gets no pod, because its `podSpecPatch` cannot be applied. {error.cause}"
        if use := next((use for use in node.tags if use.tag == error.tag and use.value is None), None):
            message += f" {words.sentence(unreplaced_tags.why(UnreplacedTag(node, use, place), run.release))}"
        advice = _ADVICE_ON_TAG if use else _ADVICE
        fixes, exact = partial(_fixes, place, node.patches), error.reason.details.location
        yield Diagnostic(RULE, place, message, about=error.tag, fixes=fixes, node=node, exact=exact, advice=advice)


def _fixes(place: Place, uses: Sequence[PatchUse]) -> Iterator[FixProposal]:
    written = str(place.value)
    for use in uses:
        try:
            names = [container.get("name") for container in pod_patch.read(use.text).get("containers", ())]
        except ArgoError:
            continue
        unknown = [name for name in names if name and name not in ("main", "wait")]
        if len(unknown) == 1 and "main" not in names:
            found = re.search(rf"""\bname["']?\s*:\s*["']?({re.escape(unknown[0])})(?![\w-])""", written)
            if found:
                yield FixProposal("Name the container main", [Splice(place, *found.span(1), "main")])
    units = _BYTES_SUFFIX.finditer(written)
    yield from splice_fix(
        "Use Kubernetes' units", (Splice(place, *one.span(), f"{one[0][0].upper()}i") for one in units)
    )


RULE = Rule(
    code="patch-broken",
    severity="error",
    category=Category.MEMORY,
    doc=__doc__,
    check=check,
    risk="The patch cannot be applied",
)
