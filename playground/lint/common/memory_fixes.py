"""The fix that the rules about a forgotten OOM share: the memory follows `retries`, not `lastRetry`."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from playground.lint.common import memory
from playground.lint.edits import formulas
from playground.lint.edits import memory as edits
from playground.lint.edits.changes import FixProposal
from playground.lint.engine.run_index import RunIndex, outcome_kind
from playground.model.document import Place
from playground.model.result import Node
from playground.support import words
from playground.trials import inspection

_TITLE = "Grow memory with retries"

# What a tag sees from Argo 3.7, on a first attempt and after an OOM.
_FIRST = {"retries": "0", "lastRetry.exitCode": "0", "lastRetry.status": "", "lastRetry.message": ""}
_AFTER_OOM = {
    "lastRetry.exitCode": "137",
    "lastRetry.status": "Failed",
    "lastRetry.message": "OOMKilled (exit code 137)",
}


def grow_with_retries(run: RunIndex, pods: Sequence[Node]) -> Iterator[FixProposal]:
    """Test `retries` in place of `lastRetry`. Where the request would then pass a fixed limit, raise that too.

    `pods` are the attempts of one call, among them one that was OOM-killed.
    """
    killed = next((pod for pod in pods if outcome_kind(pod) == "oom"), pods[0])
    if not (pods[0].attempt and killed.attempt and (after_oom := killed.attempt.expression_variables)):
        return
    first = pods[0].attempt.body_variables
    formula_tags = [use.tag for use in killed.tags if inspection.reads_last_retry(use.tag, run.release)]
    holders = (place for tag in formula_tags for place in islice(run.fields_with(killed, tag), 1))
    places = dict.fromkeys((memory.field(run, killed), *holders))
    for place, shorten in product(filter(None, places), (True, False)):
        text = place.value if isinstance(place.value, str) else ""
        if rekeyed := edits.key_on_retries(text, first, after_oom, run.release, shorten=shorten):
            changes, edited = edits.splices(place, rekeyed), formulas.apply(text, rekeyed)
            caveat = _about_others([tag for tag in formula_tags if tag in edited or tag not in text])
            yield FixProposal(_TITLE, changes, caveat)
            if limit := edits.raise_limit(edited, first, *memory.sizes(pods[0]), run.release):
                title = f"{_TITLE}, and raise the limit with the request"
                yield FixProposal(title, [*changes, *edits.splices(place, [limit])], caveat)


def do_without_last_retry(run: RunIndex, patch: Place) -> Iterator[FixProposal]:
    """The same fix on a release whose tags have no `lastRetry`, so that no pod was made."""
    for shorten in (True, False):
        if rekeyed := edits.key_on_retries(patch.value, _FIRST, _AFTER_OOM, run.release, shorten=shorten):
            caveat = "Every retry now gets what the formula gave after an OOM, whatever the failure was."
            yield FixProposal(_TITLE, edits.splices(patch, rekeyed), caveat)


def _about_others(tags: Sequence[str]) -> str:
    """A caveat if any of the tags that still read `lastRetry` is a formula."""
    if (tag := next(filter(inspection.is_expression, tags), None)) is None:
        return ""
    return (
        f"{words.code(tag)} still follows the last failure. If it must keep step with the memory, as a heap size "
        "does, change it too."
    )
