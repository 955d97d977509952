"""Tags that were left as text, and variables that are not there to be read."""

import re
from collections.abc import Iterator
from functools import partial

from playground.argo import tags
from playground.argo.controller.errors import first_line
from playground.argo.controller.scope.expansion import is_loop
from playground.lint.edits import expressions
from playground.lint.engine.diagnostic import Diagnostic
from playground.lint.engine.run_index import Retry, RunIndex, is_read, name_of
from playground.model.document import Place
from playground.model.records import TagUse
from playground.model.releases import LAST_RETRY, RELEASES, Release
from playground.model.result import Node
from playground.support import words
from playground.support.words import nearest
from playground.trials import inspection

_ARGO_NAMES = ("retries", "item", "pod.name", "node.name")
_ARGO_PREFIXES = ("lastRetry.", "inputs.", "workflow.", "steps.", "tasks.", "item.")
# Argo fills these in at other times and with other variables, or they never reach the pod.
_ELSEWHERE = frozenset(
    ("metrics", "outputs", "hooks", "memoize", "synchronization", "retryStrategy", "resource", "from", "fromExpression")
)
_FRACTION_REFUSED = re.compile(r"""[("]\d+\.\d+[)"]""")
_HISTORY = ("lastRetry.exitCodes", "lastRetry.memreqnum", "lastRetry.memrequnit")


def check(evidence: RunIndex) -> Iterator[Diagnostic]:
    for node, use in evidence.tags:
        if use.value is None:
            yield from _left(evidence, node, use)
        elif "lastRetry" in use.tag and (place := next(evidence.locate(node, use.tag), None)):
            yield from _absent_fields(evidence.release, use.tag, place, node)
    for retry in evidence.strategies:
        if source := retry.strategy.data.get("expression"):
            place = retry.strategy.place("expression")
            yield from _absent_fields(evidence.release, f"{{{{={source}}}}}", place, retry.node)
            yield from _in_expression(retry, source, place)


def retry_names(release: Release) -> tuple[str, ...]:
    """What a retry expression can read."""
    return ("retries", *LAST_RETRY, *(_HISTORY if release.binds_retry_history else ()))


def reads_step(tag: str, release: Release) -> bool:
    return any(name.startswith(("steps.", "tasks.")) for name in inspection.needs(tag, release))


def _left(evidence: RunIndex, node: Node, use: TagUse) -> Iterator[Diagnostic]:
    release, tag = evidence.release, use.tag
    names = inspection.needs(tag, release)
    if tag[2] != "=" and names[0] not in _ARGO_NAMES and not names[0].startswith(_ARGO_PREFIXES):
        return  # Jinja's, or some other program's
    place = next((one for one in evidence.locate(node, tag) if _ELSEWHERE.isdisjoint(one.path[2:])), None)
    if place is None or not is_read(node, place) or evidence.guesses.reach(node, place):
        return
    if evidence.guesses and reads_step(tag, release):
        return

    near = node.place and node.place.line
    absent = list(_absent_fields(release, tag, place, node))
    for name in names:
        if first := _first_with(evidence, name):
            message = f"A tag sees {words.code(name)} only from Argo {first.name}. On {release.name} it stays as text."
            absent.append(Diagnostic("not-in-this-release", place, message, name, near=near))
    yield from absent

    why = why_left(release, node, use, place)
    remedies = partial(expressions.repair, place, tag[3:-2], inspection.shape_of(tag[3:-2], release).casts)
    if use.problem in ("syntax", "compile", "run", "nil") and not absent and not reads_step(tag, release):
        message = f"{words.code(tag)} cannot be evaluated: {why}. Argo leaves it as text, with no error of its own."
        message += explain(tag[3:-2], use.detail, release)
        yield Diagnostic("expression-broken", place, message, tag, remedies, near=near)
    if node.pod:
        message = f"{words.code(tag)} reaches the pod of {name_of(node)} as text: {why}."
        yield Diagnostic("tag-left-as-text", place, message, tag, remedies, near=near)


def _first_with(evidence: RunIndex, name: str) -> Release | None:
    """The release that brought a variable to tags, if the run's own came before it."""
    if name in LAST_RETRY and not evidence.release.binds_last_retry_in_body:
        return next(one for one in RELEASES.values() if one.binds_last_retry_in_body)
    step, _, field = name.partition(".")[2].partition(".")
    is_of_loop = field in ("status", "id") and any(
        step == one.data.get("name") and is_loop(one.data) for one in evidence.calls
    )
    if is_of_loop and not evidence.release.loops_have_status:
        return next(one for one in RELEASES.values() if one.loops_have_status)
    return None


def explain(source: str, error: str, release: Release) -> str:
    """What to add to expr's own words for an error, if it is one of the usual ones."""
    if "lastRetry.duration" in source and _FRACTION_REFUSED.search(error):
        return " The duration of a deleted pod has a fraction."
    if '\\"' in source and "U+005C" in error:
        return " The backslashes before the quotes reach the expression. Write its strings in single quotes."
    return " Every variable is text." if inspection.shape_of(source, release).casts else ""


def why_left(release: Release, node: Node, use: TagUse, place: Place) -> str:
    """Why a tag was not replaced, as part of a sentence."""
    if any(name.partition(".")[0] in ("retries", "lastRetry") for name in inspection.needs(use.tag, release)):
        if not node.attempt:
            return "the template has no `retryStrategy`, and so no retry variables"
        if place.path[-1] == "podSpecPatch" and place.origin.endswith(("spec", "(spec)")):
            return "the workflow's own `podSpecPatch` never sees the retry variables; a template's does"
    if use.problem in ("unknown", "late"):
        return f"{words.code(use.detail)} has no value there"
    return "it gives nil" if use.problem == "nil" else words.shorten(first_line(use.detail))


def _absent_fields(release: Release, tag: str, place: Place, node: Node) -> Iterator[Diagnostic]:
    """Reading a field that `lastRetry` lacks gives nil, with no error."""
    known, near = retry_names(release), node.place and node.place.line
    for name in inspection.needs(tag, release):
        if not name.startswith("lastRetry.") or name in known:
            continue
        if name in _HISTORY:
            message = f"No release of Argo has `{name}`, so on {release.name} it has no value. Only `proposal` has it."
            yield Diagnostic("not-in-this-release", place, message, name, near=near)
        elif name.count(".") == 1:
            right = nearest(name.partition(".")[2], [one.partition(".")[2] for one in known[1:]])
            advice = f"Did you mean `lastRetry.{right}`?" if right else f"It has {_fields(known[1:])}."
            message = f"There is no {words.code(name)}, and reading it gives nothing. {advice}"
            lead = Diagnostic("unknown-field", place, message, name, near=near)
            yield (
                lead._replace(remedies=partial(expressions.rename, place, name, f"lastRetry.{right}"))
                if right
                else lead
            )


def _fields(names: tuple[str, ...]) -> str:
    return words.listing([f"`{name.partition('.')[2]}`" for name in names], len(names))


def _in_expression(retry: Retry, source: str, place: Place) -> Iterator[Diagnostic]:
    for tag in tags.find(source):
        if inspection.varies(tag):
            message = (
                f"{words.code(tag)} is never replaced: retry variables do not reach the tags of a `retryStrategy`. "
                "The `expression` reads them by their bare names."
            )
            yield Diagnostic(
                "tag-left-as-text", place, message, tag, partial(expressions.untag, place), near=retry.line
            )
