"""Tests of `lastRetry.message` that just miss a message which Argo or the kubelet is known to give."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from playground.argo.pod import status as pod_status
from playground.cluster.kubelet import Kubelet
from playground.lang.go import regex
from playground.lint.edits import expressions
from playground.lint.engine.diagnostic import Diagnostic
from playground.lint.engine.run_index import RunIndex
from playground.model.document import Place
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.model.releases import Release
from playground.model.scenario import DEFAULT_EXIT_CODES, FailureRule, Outcome, Scenario
from playground.support import words
from playground.trials import inspection
from playground.trials.inspection import Edit, MessageTest

_OUTCOMES = (
    *(Outcome.of(kind) for kind in sorted(DEFAULT_EXIT_CODES, key=lambda kind: kind == "exit") if kind != "success"),
    *(
        replace(Outcome.of("evicted"), message=message)
        for message in (
            "The node was low on resource: memory.",
            "Pod was rejected: The node had condition: [DiskPressure].",
            "Pod was active on the node longer than the specified deadline",
        )
    ),
)
_EVERYDAY_WORDS = ("error", "failed", "exit", "pod", "node")  # more likely meant for a program's own message
_PIECE = re.compile(r"\\.|\[[^\]]*\]|.", re.DOTALL)
_LONGEST_PATTERN = 1_000


class Miss(NamedTuple):
    pattern: str  # the whole pattern, or one of its alternatives
    message: str
    outcome: Outcome
    by_case: bool
    by_anchor: bool


def check(evidence: RunIndex, source: str, place: Place, near: int | None) -> Iterator[Diagnostic]:
    for test, miss in misses(source, evidence.release):
        met = {node.message for retry in evidence.retries for node in retry.attempts}
        if any(passes(test._replace(pattern=miss.pattern), message) for message in met):
            continue
        by_case = "its case differs" if test.seen is str else "the expression changes the message's case first"
        faults = [by_case] * miss.by_case + ["it is held to the message's start or end"] * miss.by_anchor
        message = (
            f"{words.code(miss.pattern)} never matches {words.code(miss.message)}, the message on Argo "
            f"{evidence.release.name}, because {words.listing(faults)}."
        )
        remedies = partial(expressions.edit, "Match the real message", place, source, _edits(source, test, miss))
        shown = miss.message in met
        yield Diagnostic("message-never-matches", place, message, miss.pattern, remedies, shown, near=near)


@lru_cache(maxsize=128)
def misses(source: str, release: Release) -> tuple[tuple[MessageTest, Miss], ...]:
    """A message that another test in the expression does match is not missed: that is how two releases are served."""
    tests = [
        test for test in inspection.shape_of(source, release).message_tests if len(test.pattern) <= _LONGEST_PATTERN
    ]
    known = _known(release) if tests else {}
    unmatched = [message for message in known if not any(passes(test, message) for test in tests)]
    found = []
    for test in tests:
        for pattern in _alternatives(test):
            alone = test._replace(pattern=pattern)
            if pattern.lower() in _EVERYDAY_WORDS or any(passes(alone, message) for message in known):
                continue
            near = (_miss(alone, message, known[message]) for message in unmatched)
            if miss := next(filter(None, near), None):
                found.append((test, miss))
    return tuple(found)


def passes(test: MessageTest, message: str) -> bool:
    return _holds(test.operator, test.pattern, test.seen(message))


def _holds(operator: str, pattern: str, message: str) -> bool:
    match operator:
        case "matches":
            try:
                return regex.search(pattern, message)
            except (ArgoError, NotSimulated, OverBudget):
                return False
        case "startsWith":
            return message.startswith(pattern)
        case "endsWith":
            return message.endswith(pattern)
    return pattern in message if operator == "contains" else pattern == message


@lru_cache(maxsize=8)
def _known(release: Release) -> dict[str, Outcome]:
    kubelet = Kubelet(Scenario("", failures=(FailureRule(sequence=_OUTCOMES),)))
    fates = (kubelet.start(None, template="", step=None, item=None, site="", now=0, cut_off=None) for _ in _OUTCOMES)
    return {pod_status.assess(fate, {}, release).message: one for fate, one in zip(fates, _OUTCOMES, strict=True)}


def _alternatives(test: MessageTest) -> list[str]:
    """A regular expression, cut at each `|` that is in no group. Flags in front hold for all, so those stay whole."""
    if test.operator != "matches" or test.pattern.startswith("(?"):
        return [test.pattern]
    alternatives, depth = [""], 0
    for piece in _PIECE.findall(test.pattern):
        depth += (piece == "(") - (piece == ")")
        if piece == "|" and not depth:
            alternatives.append("")
        else:
            alternatives[-1] += piece
    return alternatives


def _unanchored(pattern: str) -> str:
    return "".join(piece for piece in _PIECE.findall(pattern) if piece not in ("^", "$"))


def _miss(test: MessageTest, message: str, outcome: Outcome) -> Miss | None:
    operator, pattern, seen = test.operator, test.pattern, test.seen(message)
    loose = _unanchored(pattern) if operator == "matches" else pattern
    if len(loose) < len("OOM"):
        return None
    for by_case, by_anchor in ((False, True), (True, False), (True, True)):
        if operator == "matches":
            found = _holds(operator, "(?i)" * by_case + (loose if by_anchor else pattern), seen)
        else:
            sides = (pattern.lower(), seen.lower()) if by_case else (pattern, seen)
            found = _holds("contains" if by_anchor else operator, *sides)
        if found:
            return Miss(pattern, message, outcome, by_case, by_anchor)
    return None


def _edits(source: str, test: MessageTest, miss: Miss) -> list[Edit]:
    start, end, _ = test.literal
    written = source[start + 1 : end - 1]
    if test.operator == "matches":
        pattern = _unanchored(written) if miss.by_anchor else written
        if miss.by_case:
            phrase = _unanchored(miss.pattern)
            real = _as_cased(phrase, test.seen(miss.message))
            pattern = pattern.replace(phrase, real) if real else f"(?i){pattern}"
        return [Edit(start + 1, end - 1, pattern)]
    edits = []
    if miss.by_anchor and test.operator_at is not None:
        operator = " contains " if test.operator == "==" and source[test.operator_at - 1] != " " else "contains"
        edits.append(Edit(test.operator_at, test.operator_at + len(test.operator), operator))
    if miss.by_case:
        edits.append(Edit(start + 1, end - 1, _as_cased(miss.pattern, test.seen(miss.message))))
    return edits


def _as_cased(phrase: str, message: str) -> str:
    """The phrase as the message spells it, or nothing if it is not in there."""
    at = message.lower().find(phrase.lower())
    return message[at : at + len(phrase)] if at >= 0 else ""
