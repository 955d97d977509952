"""The failures worth trying on a template: each kind, and the exit codes and messages that its manifest names."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from playground.explain import nodes
from playground.model.document import Json
from playground.model.releases import Release
from playground.model.scenario import Kind, Outcome
from playground.support import words
from playground.trials import inspection
from playground.trials.setup import TrialSetup

MAX_EXIT_CODES = 12
MAX_MESSAGES = 3

_KINDS: tuple[Kind, ...] = ("oom", "evicted", "preempted", "deleted", "init-error", "wait-error")
_TRANSIENT = "connection reset by peer"
# The words of the messages that the kinds already bring
_STOCK = (
    "main: oomkilled (exit code 137) main: error (exit code 1) pod deleted artifact failed to load artifact failed to "
    "save the node was low on resource: ephemeral-storage. pod was terminated in response to imminent node shutdown. "
    "pod was active on the node longer than the specified deadline child failed"
)

# These read JSON text, in which a double quote is escaped.
_QUOTE = r"""(?:\\"|')?"""
_OPERATOR = r"(==|!=|>=?|<=?|\bin\b|\bmatches\b|\bcontains\b)"
_VALUES = r"""(\[[^\]]{0,400}\]|\\"[^"]{0,200}"|'[^']{0,200}'|\d+(?:\s*\.\.\s*\d+)?)"""
_CODE_FIRST = re.compile(rf"exitCode[\s)}}\]\\\"']{{0,12}}(?:not\s+)?(?:{_OPERATOR}|,)\s*{_VALUES}")
_CODE_LAST = re.compile(rf"(?<![\d.])(\d{{1,3}}){_QUOTE}\s?{_OPERATOR}[\w\s.({{\\\"']{{0,60}}?exitCode")


class Failure(NamedTuple):
    outcome: Outcome
    label: str  # `OOM`, `exit 3`, `evicted, with no exit code`


def worth_trying(bench: TrialSetup) -> list[Failure]:
    """The commonest first: exit 1, the kinds, and then what only this manifest can tell apart."""
    first = bench.calm.pods[0]
    strategies = [node.strategy.data for node in nodes.ancestors(bench.calm.result, first) if node.strategy]
    outcomes = [bench.outcome(failure) for failure in (1, *_KINDS)]
    if first.type != "Pod":
        return [Failure(outcomes[0], "failure")]
    outcomes += [bench.outcome(code) for code in exit_codes(bench.text + _expressions(strategies)) if code != 1]
    failures = [Failure(outcome, words.outcome(outcome)) for outcome in outcomes]
    failures.append(Failure(replace(bench.outcome("evicted"), exit_code=None), "evicted, with no exit code"))
    for message in list(dict.fromkeys(_messages(strategies, bench.submission.release)))[:MAX_MESSAGES]:
        failures.append(Failure(replace(bench.outcome(1), message=message), f"exit 1 with “{message}”"))
    if first.pod and first.pod.active_deadline:
        too_long = replace(bench.rule.then, duration=_longer_than(first.pod.active_deadline))
        failures.append(Failure(too_long, "runs too long"))
    return failures


def exit_codes(text: str) -> list[int]:
    """Those that JSON text compares an `exitCode` with, both sides of each threshold, and one that it leaves out."""
    compared = [*_CODE_FIRST.findall(text), *((operator, value) for value, operator in _CODE_LAST.findall(text))]
    codes: dict[int, None] = {}
    for operator, values in compared:
        steps = (0, 1, -1) if operator[:1] in ("<", ">") else (0,)
        for number in re.findall(r"(?<![-\d])\d{1,3}(?!\d)", values):
            codes.update(dict.fromkeys(int(number) + step for step in steps))
    named = [code for code in codes if 0 < code < 256][:MAX_EXIT_CODES]
    if 1 in named:
        named.append(next(code for code in range(2, 256) if code not in named))
    return sorted(named)


def _expressions(strategies: list[Json]) -> str:
    """As JSON text and with their tags replaced, so a list of codes that came from a parameter is in them."""
    return " ".join(strategy.get("expression", "") for strategy in strategies).replace('"', '\\"')


def _messages(strategies: list[Json], release: Release) -> Iterator[str]:
    if any(strategy.get("retryPolicy") == "OnTransientError" for strategy in strategies):
        yield _TRANSIENT
    shapes = (inspection.shape_of(source, release) for strategy in strategies if (source := strategy.get("expression")))
    for test in (test for shape in shapes for test in shape.message_tests):
        for phrase in re.sub(r"\(\?i\)|\.\*|[()^$]", "", test.pattern).split("|"):
            plain = re.fullmatch(r"[\w :/,-]{3,60}", phrase)
            if plain and not all(word in _STOCK for word in phrase.lower().split()):
                yield phrase


def _longer_than(seconds: int) -> int:
    """A round time, well past a deadline that may grow from one attempt to the next."""
    return (seconds * 100 // 3600 + 1) * 3600
