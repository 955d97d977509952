"""How the run went, in one sentence."""

from dataclasses import dataclass
from typing import Literal

from playground.insight import cause, endings, nodes
from playground.insight.summary import summarise
from playground.model import words
from playground.model.result import Node, Result, Unfinished

Tone = Literal["good", "bad", "stuck", "unknown"]

_WHY_NOT_RETRIED = {
    "limit": "and no retries were left",
    "policy": "which the retry policy does not cover",
    "expression": "and the retry expression said no",
    "expression-broken": "and the retry expression is broken",
    "strategy-broken": "and the retry strategy is broken",
    "max-duration": "and `maxDuration` had run out",
    "backoff-exceeds-max": "and the next backoff did not fit in `maxDuration`",
    "workflow-deadline": "and the workflow's deadline had passed",
    "error-passed-up": "which the retry policy does not cover",
}
_FAULTS = {
    "patch-broken": "got no pod because its `podSpecPatch` is broken",
    "pod-refused": "got no pod because Kubernetes refused it",
    "tag-broken": "could not start because of a broken tag",
    "when-broken": "has a broken `when`",
    "hook-broken": "has a broken hook",
    "deadline": "ran into the workflow's deadline",
    "timeout": "ran into its `timeout`",
}


@dataclass(frozen=True)
class Verdict:
    tone: Tone  # `stuck`: Argo would not finish; `unknown`: we did not
    headline: str
    detail: str = ""
    node: str | None = None  # the name of the node that it is about
    line: int | None = None


def verdict(result: Result) -> Verdict:
    if result.unfinished:
        return _unfinished(result, result.unfinished)
    return _success(result) if result.phase == "Succeeded" else _failure(result)


def _success(result: Result) -> Verdict:
    summary = summarise(result)
    retried = [node for node in result.nodes if node.type == "Retry" and len(nodes.attempts_of(result, node)) > 1]
    entry = _entry(result)
    attempts = nodes.attempts_of(result, entry) if entry else []
    after = f"after {words.duration(result.duration)}"
    lone = summary.pods == len(attempts) and all(attempt.type == "Pod" for attempt in attempts) and bool(attempts)
    if attempts and (lone or retried == [entry]):
        headline = f"Succeeded on {_attempt(result, attempts[-1])}, {after}."
    elif len(retried) == 1 and retried[0].phase == "Succeeded":
        last = nodes.attempts_of(result, retried[0])[-1]
        headline = f"Succeeded {after}, {_name(result, last)} on {_attempt(result, last)}."
    elif summary.retries:
        headline = f"Succeeded {after}, with {words.count(summary.retries, 'retry', 'retries')}."
    else:
        headline = f"Succeeded {after}."
    figures = [] if lone or summary.pods <= 1 else [words.count(summary.pods, "pod")]
    if summary.peak_memory:
        figures.append(f"peak {words.memory(summary.peak_memory)}")
    headline = f"{headline} {words.sentence(', '.join(figures))}".strip()

    if not (lost := _failures_lived_with(result)):
        return Verdict("good", headline)
    others = f", and {len(lost) - 1:,} more failed" if len(lost) > 1 else ""
    detail = f"{_name(result, lost[0])} {endings.deed(lost[0])}{others}, but that did not fail the run."
    return Verdict("good", headline, detail, lost[0].name)


def _failures_lived_with(result: Result) -> list[Node]:
    """The failed pods that no later attempt at the same call site made good."""
    last = {node.site: node for node in result.nodes if node.type in nodes.WORK_TYPES}
    return [node for node in last.values() if node.phase in nodes.BAD_PHASES]


def _failure(result: Result) -> Verdict:
    reason = result.reason
    if not result.nodes:
        detail = words.sentence(result.message) if reason is None else endings.explain(reason)
        if result.message.startswith("invalid spec:"):
            headline, detail = "Argo turns the manifest down, so nothing runs.", words.code(result.message, 600)
        else:
            headline = f"{_ended(result)} before anything ran."
        return Verdict("bad", headline, detail, line=reason.line if reason else None)

    opening = f"{_ended(result)} " + (f"after {words.duration(result.duration)}" if result.duration else "at once")
    tops = [node for node in result.children[None] if node.phase in nodes.BAD_PHASES]
    if not tops:
        detail = endings.explain(reason) if reason else ""
        headline = f"{opening}: {words.code(result.message)}."
        return Verdict("bad", headline, detail, line=reason.line if reason else None)

    top = next((node for node in tops if not node.is_hook), tops[-1])
    chain = cause.trace(result, top)
    culprit = chain[-1]
    deciding = endings.deciding(culprit)
    details = [endings.story(culprit), *_around(result, chain), _argos_word(result)]
    return Verdict(
        "bad",
        f"{opening}: {_what_happened(result, chain)}.",
        " ".join(dict.fromkeys(filter(None, details))),
        culprit.name,
        deciding.line if deciding else None,
    )


def _what_happened(result: Result, chain: list[Node]) -> str:
    """Which node it was, how it ended and why that was final."""
    culprit = chain[-1]
    deed = _FAULTS.get(culprit.reason.rule) if culprit.reason else None
    text = f"{_name(result, culprit)} {deed or endings.deed(culprit)}"
    if culprit.attempt:
        text += f" on {_attempt(result, culprit)}"
    if any(node.reason and node.reason.rule == "fail-fast" for node in chain):
        return f"{text}, and `failFast` ended the run"
    if culprit.attempt and culprit.attempt.decision:
        why = _WHY_NOT_RETRIED.get(culprit.attempt.decision.reason.rule)
        return f"{text}, {why}" if why else text
    if culprit.played and not any(node.type == "Retry" for node in chain):
        return f"{text} and has no `retryStrategy`"
    return text


def _around(result: Result, chain: list[Node]) -> list[str]:
    """What the templates around the cause made of it, from the inside out."""
    said = []
    for node in reversed(chain[:-1]):
        if node.attempt and node.attempt.decision:
            made = words.count(node.attempt.index + 1, "attempt")
            why = _WHY_NOT_RETRIED.get(node.attempt.decision.reason.rule)
            said.append(f"Around it, {_name(result, node)} failed after {made}{f', {why}' if why else ''}.")
        elif node.reason and node.reason.rule == "fail-fast":
            said.append(endings.explain(node.reason))
    return said[-3:]


def _argos_word(result: Result) -> str:
    return f"Argo's message is {words.code(result.message)}." if result.message else "Argo gives no message."


def _unfinished(result: Result, unfinished: Unfinished) -> Verdict:
    node = result.by_name.get(unfinished.node or "")
    name = _name(result, node) if node else "the run"
    when = f"after {words.duration(result.duration)}" if result.duration else "at the start"
    tone: Tone = "stuck"
    match unfinished.reason:
        case "hangs":
            headline = f"Never ends: {when}, {name} waits for ever."
        case "endless":
            headline = f"Never ends: Argo would retry {name} for ever."
        case "suspended":
            headline = f"Suspended {when}: {name} waits for someone to resume it."
        case "budget":
            tone, pods = "unknown", words.count(summarise(result).pods, "pod")
            headline = f"No verdict: the playground stopped at one of its own limits, after {pods}. Argo would go on."
        case "not-simulated":
            tone = "unknown"
            headline = f"No verdict: {when} the run comes to something that the playground does not simulate."
    return Verdict(tone, headline, words.sentence(unfinished.message), unfinished.node, unfinished.line)


def _entry(result: Result) -> Node | None:
    return next((node for node in result.children.get(None, ()) if not node.is_hook), None)


def _ended(result: Result) -> str:
    return "Failed" if result.phase == "Failed" else "Ended in Error"


def _name(result: Result, node: Node) -> str:
    return words.code(nodes.title(result, node), 80)


def _attempt(result: Result, node: Node) -> str:
    """`attempt 5 of 6`."""
    number = node.attempt.index + 1 if node.attempt else 1
    allowed = nodes.allowed_attempts(nodes.call_of(result, node))
    return f"attempt {number:,}" + (f" of {allowed:,}" if allowed and allowed >= number else "")
