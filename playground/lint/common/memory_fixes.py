"""The fix that the rules about a forgotten OOM share."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from playground.lint.common import memory
from playground.lint.edits import formulas
from playground.lint.edits import memory as edits
from playground.lint.edits.changes import FixProposal
from playground.lint.engine.run_index import RunIndex, outcome_kind
from playground.model.result import Node
from playground.trials import inspection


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
            changes = edits.splices(place, rekeyed)
            yield FixProposal("Grow memory with retries", changes)
            if limit := edits.raise_limit(formulas.apply(text, rekeyed), first, *memory.sizes(pods[0]), run.release):
                title = "Grow memory with retries, and raise the limit with the request"
                yield FixProposal(title, [*changes, *edits.splices(place, [limit])])
