"""The failures worth trying on a template: each kind, and the exit codes and messages that its manifest names."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from playground.argo import workflow
from playground.argo.pod.status import assess
from playground.cluster import pod_status
from playground.explain import nodes
from playground.model.causes import CAUSES, CODE_FAILS, Cause, Ending, causes_of
from playground.model.pod_summary import ContainerNames
from playground.model.scenario import Kind, Outcome
from playground.support import words
from playground.trials import exit_codes, inspection
from playground.trials.setup import TrialSetup

MAX_MESSAGES = 3
TOO_LONG = "runs-too-long"
"""The key of a further cause, which only a pod with a deadline has."""

_KINDS: tuple[Kind, ...] = ("oom", "evicted", "preempted", "deleted", "init-error", "wait-error")
_MESSAGE_VARIABLE = re.compile(r"lastRetry\W+message")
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
    outcomes = [setup.outcome(failure) for failure in (1, *_KINDS)]
    if first.type != "Pod":
        return [Failure(outcomes[0], "failure")]
    outcomes += [setup.outcome(code) for code in exit_codes.named_in(setup.references) if code != 1]
    failures = [Failure(outcome, words.outcome(outcome)) for outcome in outcomes]
    failures.append(Failure(replace(setup.outcome("evicted"), exit_code=None), "evicted, with no exit code"))
    for message in list(dict.fromkeys(_messages(setup)))[:MAX_MESSAGES]:
        failures.append(Failure(replace(setup.outcome(1), message=message), f"exit 1 with “{message}”"))
    if first.pod and first.pod.active_deadline:
        too_long = replace(setup.rule.then, duration=_longer_than(first.pod.active_deadline))
        failures.append(Failure(too_long, "runs too long"))
    return failures


def by_cause(setup: TrialSetup) -> list[Cause]:
    """The causes with the endings that this pod can have, and with the failures that its manifest singles out."""
    first, tried = setup.baseline.pods[0], worth_trying(setup)
    if first.type != "Pod":
        ending = Ending(tried[0].label, tried[0].outcome, "A request has no pod, so it can only succeed or fail.")
        return [Cause("request-fails", "the request fails", ending.condition, (ending,))]
    named = [
        Ending(label, outcome, "The manifest tells this apart from other failures.")
        for outcome, label in tried
        if outcome.kind == "exit" and not causes_of(outcome)
    ]
    found = []
    for cause in CAUSES.values():
        possible = cause.endings_for(has_memory_limit=bool(first.pod and first.pod.memory_limit))
        timed = [one._replace(outcome=replace(one.outcome, duration=setup.duration)) for one in possible]
        found.append(cause._replace(endings=(*timed, *(named if cause is CODE_FAILS else ()))))
    for outcome, label in tried:
        if outcome.kind == "success":
            ending = Ending("deadline", outcome, "The kubelet ends the pod at its `activeDeadlineSeconds`.")
            found.append(Cause(TOO_LONG, label, "The job outlasts the pod's deadline.", (ending,)))
    return found


def appearance(setup: TrialSetup) -> Callable[[Outcome], Hashable]:
    """A key function that is equal for the outcomes which neither Argo nor this manifest can tell apart."""
    first, references = setup.baseline.pods[0], setup.references
    names = first.pod.summary.containers if first.pod else ContainerNames()
    template = first.place.value if first.place else {}
    reads_code = references.reads("lastRetry.exitCode", "lastRetry.exitCodes") or any(
        name.endswith("exitCode") for name in references.variables
    )
    message_key = _message_appearance(setup)
    reads_time = setup.depends_on_time or "backoff" in references.fields
    reads_more = (
        references.reads("lastRetry.duration")
        or not references.fields.isdisjoint(("nodeAntiAffinity", "daemon", "containerSet"))
        or any(".outputs" in name for name in references.variables)
    )

    restarts = workflow.submit(setup.submission).max_pod_restarts

    def key(outcome: Outcome) -> Hashable:
        seen = assess(pod_status.final(outcome, names), template, setup.submission.release)
        return (
            (seen.phase, reads_time and seen.has_finish_time, outcome.duration, outcome.pending),
            restarts and seen.restart_message is None,
            (reads_more or outcome.kind in ("oom", "lost")) and outcome.kind,
            (reads_code or reads_more) and (outcome.exit_code, seen.exit_code),
            message_key(seen.message),
        )

    return key


def _message_appearance(setup: TrialSetup) -> Callable[[str], Hashable]:
    """A key function for messages: the results of the manifest's tests, if that is all it does with them."""
    references, release = setup.references, setup.submission.release
    if _retries_transient_errors(setup) or references.reads("workflow.failures") or "lastRetry" in references.variables:
        return str
    if not references.reads("lastRetry.message"):
        return lambda _: None
    tests = [test for source in references.expressions for test in inspection.inspect(source, release).message_tests]
    if not tests or len(tests) != sum(len(_MESSAGE_VARIABLE.findall(source)) for source in references.expressions):
        return str
    return lambda message: tuple(
        inspection.message_matches(test.operator, test.pattern, test.transform(message)) for test in tests
    )


def _retries_transient_errors(setup: TrialSetup) -> bool:
    around = nodes.ancestors(setup.baseline.result, setup.baseline.pods[0])
    return any(node.strategy and node.strategy.data.get("retryPolicy") == "OnTransientError" for node in around)


def _messages(setup: TrialSetup) -> Iterator[str]:
    """The failure messages that the strategies around the call, or the tags in its template, test for."""
    if _retries_transient_errors(setup):
        yield _TRANSIENT
    first = setup.baseline.pods[0]
    around = nodes.ancestors(setup.baseline.result, first)
    sources = [node.strategy.data.get("expression", "") for node in around if node.strategy]
    sources += (inspection.source_of(use.tag) for use in first.tags)
    inspected = (inspection.inspect(source, setup.submission.release) for source in filter(None, sources))
    for test in (test for facts in inspected for test in facts.message_tests):
        for phrase in re.sub(r"\(\?i\)|\.\*|[()^$]", "", test.pattern).split("|"):
            plain = re.fullmatch(r"[\w :/,-]{3,60}", phrase)
            if plain and not all(word in _STANDARD_MESSAGES for word in phrase.lower().split()):
                yield phrase


def _longer_than(seconds: int) -> int:
    """A round time, well past a deadline that may grow from one attempt to the next."""
    return (seconds * 100 // 3600 + 1) * 3600
