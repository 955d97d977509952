"""Tests of `lastRetry.message`, held against the messages that Argo and the kubelet are known to give."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from playground.argo.pod.status import assess
from playground.cluster import pod_status
from playground.model.releases import Release
from playground.model.scenario import Kind, Outcome
from playground.trials import inspection
from playground.trials.inspection import MessageTest

PAST_DISK_LIMIT = re.compile("ephemeral (local )?storage|Usage of EmptyDir")
"""Finds the kubelet's messages for a pod that it evicts for passing its own limit."""

_KINDS: tuple[Kind, ...] = ("oom", "evicted", "preempted", "deleted", "init-error", "wait-error", "exit")
_OUTCOMES = (
    *map(Outcome.of, _KINDS),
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
_REGEX_TOKEN = re.compile(r"\\.|\[[^\]]*\]|.", re.DOTALL)
_MAX_PATTERN_LENGTH = 1_000


class NearMiss(NamedTuple):
    """A pattern that would match a known message but for its case or its anchors."""

    pattern: str  # the whole pattern, or one of its alternatives
    message: str
    outcome: Outcome
    by_case: bool
    by_anchor: bool


@lru_cache(maxsize=128)
def near_misses(source: str, release: Release) -> tuple[tuple[MessageTest, NearMiss], ...]:
    """The near misses of an expression. A message that another of its tests matches does not count.

    That is how one expression serves two releases whose messages differ.
    """
    tests = [
        test for test in inspection.inspect(source, release).message_tests if len(test.pattern) <= _MAX_PATTERN_LENGTH
    ]
    known = _known_messages(release) if tests else {}
    unmatched = [message for message in known if not any(passes(test, message) for test in tests)]
    found = []
    for test in tests:
        for pattern in _alternatives(test):
            single = test._replace(pattern=pattern)
            if pattern.lower() in _EVERYDAY_WORDS or any(passes(single, message) for message in known):
                continue
            near = (_near_miss(single, message, known[message]) for message in unmatched)
            if miss := next(filter(None, near), None):
                found.append((test, miss))
    return tuple(found)


def passes(test: MessageTest, message: str) -> bool:
    return inspection.message_matches(test.operator, test.pattern, test.transform(message))


@lru_cache(maxsize=8)
def _known_messages(release: Release) -> dict[str, Outcome]:
    """The node message for each kind of failure on this release."""
    return {assess(pod_status.final(outcome), {}, release).message: outcome for outcome in _OUTCOMES}


def _alternatives(test: MessageTest) -> list[str]:
    """The top-level alternatives of a regular expression. One that starts with flags is kept whole."""
    if test.operator != "matches" or test.pattern.startswith("(?"):
        return [test.pattern]
    alternatives, depth = [""], 0
    for token in _REGEX_TOKEN.findall(test.pattern):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            alternatives.append("")
        else:
            alternatives[-1] += token
    return alternatives


def unanchored(pattern: str) -> str:
    return "".join(token for token in _REGEX_TOKEN.findall(pattern) if token not in ("^", "$"))


def _near_miss(test: MessageTest, message: str, outcome: Outcome) -> NearMiss | None:
    operator, pattern, subject = test.operator, test.pattern, test.transform(message)
    loose = unanchored(pattern) if operator == "matches" else pattern
    if len(loose) < len("OOM"):
        return None
    for by_case, by_anchor in ((False, True), (True, False), (True, True)):
        if operator == "matches":
            found = inspection.message_matches(operator, "(?i)" * by_case + (loose if by_anchor else pattern), subject)
        else:
            sides = (pattern.lower(), subject.lower()) if by_case else (pattern, subject)
            found = inspection.message_matches("contains" if by_anchor else operator, *sides)
        if found:
            return NearMiss(pattern, message, outcome, by_case, by_anchor)
    return None
