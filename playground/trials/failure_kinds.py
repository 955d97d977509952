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
from playground.trials import exit_codes, inspection
from playground.trials.setup import TrialSetup

MAX_MESSAGES = 3

_KINDS: tuple[Kind, ...] = ("oom", "evicted", "preempted", "deleted", "init-error", "wait-error")
_TRANSIENT = "connection reset by peer"
# The messages that the kinds of failure already produce. A phrase made of these words needs no trial of its own.
_STANDARD_MESSAGES = (
    "main: oomkilled (exit code 137) main: error (exit code 1) pod deleted artifact failed to load artifact failed to "
    "save the node was low on resource: ephemeral-storage. pod was terminated in response to imminent node shutdown. "
    "pod was active on the node longer than the specified deadline child failed"
)


class Failure(NamedTuple):
    """One way for a pod to fail, with its name for the user."""

    outcome: Outcome
    label: str  # `OOM`, `exit 3`, `evicted, with no exit code`


def worth_trying(setup: TrialSetup) -> list[Failure]:
    """The commonest first: exit 1, the kinds, and then what only this manifest can tell apart."""
    first = setup.baseline.pods[0]
    strategies = [node.strategy.data for node in nodes.ancestors(setup.baseline.result, first) if node.strategy]
    outcomes = [setup.outcome(failure) for failure in (1, *_KINDS)]
    if first.type != "Pod":
        return [Failure(outcomes[0], "failure")]
    outcomes += [setup.outcome(code) for code in exit_codes.named_in(setup.references) if code != 1]
    failures = [Failure(outcome, words.outcome(outcome)) for outcome in outcomes]
    failures.append(Failure(replace(setup.outcome("evicted"), exit_code=None), "evicted, with no exit code"))
    for message in list(dict.fromkeys(_messages(strategies, setup.submission.release)))[:MAX_MESSAGES]:
        failures.append(Failure(replace(setup.outcome(1), message=message), f"exit 1 with “{message}”"))
    if first.pod and first.pod.active_deadline:
        too_long = replace(setup.rule.then, duration=_longer_than(first.pod.active_deadline))
        failures.append(Failure(too_long, "runs too long"))
    return failures


def _messages(strategies: list[Json], release: Release) -> Iterator[str]:
    """The failure messages that the strategies test for."""
    if any(strategy.get("retryPolicy") == "OnTransientError" for strategy in strategies):
        yield _TRANSIENT
    inspected = (
        inspection.inspect(source, release) for strategy in strategies if (source := strategy.get("expression"))
    )
    for test in (test for facts in inspected for test in facts.message_tests):
        for phrase in re.sub(r"\(\?i\)|\.\*|[()^$]", "", test.pattern).split("|"):
            plain = re.fullmatch(r"[\w :/,-]{3,60}", phrase)
            if plain and not all(word in _STANDARD_MESSAGES for word in phrase.lower().split()):
                yield phrase


def _longer_than(seconds: int) -> int:
    """A round time, well past a deadline that may grow from one attempt to the next."""
    return (seconds * 100 // 3600 + 1) * 3600
