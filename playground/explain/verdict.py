"""How the run went, in one sentence."""

from typing import Literal, NamedTuple

from playground.explain import cause, endings, nodes
from playground.explain.attempts import chains
from playground.explain.summary import summarise
from playground.model.records import Reason, UnscriptedOutput
from playground.model.result import Node, Result, Unfinished
from playground.support import words

Tone = Literal["good", "bad", "stuck", "unknown"]

_WHY_NOT_RETRIED = {
    "limit": "no retries were left",
    "policy": "the retry policy does not cover that",
    "error-passed-up": "the retry policy does not cover that",
    "expression": "the retry expression said no",
    "expression-broken": "the retry expression is broken",
    "strategy-broken": "the retry strategy is broken",
    "max-duration": "`maxDuration` had run out",
    "backoff-exceeds-max": "the next backoff did not fit in `maxDuration`",
    "workflow-deadline": "the workflow's deadline had passed",
}
_FAULTS = {  # what happened, and why
    "patch-broken": ("got no pod", " because a `podSpecPatch` is broken"),
    "pod-refused": ("got no pod", " because Kubernetes refused it"),
    "tag-broken": ("could not start", " because of a broken tag"),
    "when-broken": ("stopped at a broken `when`", ""),
    "hook-broken": ("has a broken hook", ""),
    "output-broken": ("could not give an output its value", ""),
    "too-deep": ("reached Argo's limit on nested calls", ""),
    "deadline": ("ran into the workflow's deadline", ""),
    "cut-off": ("was cut off", " when `maxDuration` ran out"),
    "timeout": ("failed on its `timeout`", ""),
}
_FAULTS_OF_VALUES = ("when-broken", "tag-broken", "patch-broken", "pod-refused", "hook-broken", "error")
_LONGEST_MESSAGE = 90  # a longer one only repeats the cause, which we have just told


class Verdict(NamedTuple):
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
    elif len(retried) == 1 and retried[0].phase == "Succeeded" and not retried[0].reason:
        last = nodes.attempts_of(result, retried[0])[-1]
        headline = f"Succeeded {after}, once {_name(result, last)} passed on {_attempt(result, last)}."
    elif summary.retries:
        headline = f"Succeeded {after}, with {words.count(summary.retries, 'retry', 'retries')}."
    else:
        headline = f"Succeeded {after}."
    figures = [] if lone or summary.pods <= 1 else [words.count(summary.pods, "pod")]
    if summary.peak_memory:
        figures.append(f"peak {words.memory(summary.peak_memory)}")
    headline = f"{headline} {words.sentence(', '.join(figures))}".strip()

    if result.questions:
        question = result.questions[0]
        detail = words.sentence(f"{endings.unscripted(question)}, so this run took it to be empty")
        return Verdict("good", headline, detail, line=question.line)
    if misread := next((node for node in retried if node.reason and node.phase == "Succeeded"), None):
        return Verdict("good", headline, endings.story(misread), misread.name)
    if not (lost := _failed_for_good(result)):
        return Verdict("good", headline)
    others = f", and {len(lost) - 1:,} more failed" if len(lost) > 1 else ""
    detail = f"{_name(result, lost[0])} {endings.deed(lost[0])}{others}, but that did not fail the run."
    return Verdict("good", headline, detail, lost[0].name)


def _failed_for_good(result: Result) -> list[Node]:
    """The failed pods that no later attempt made good."""
    last = {head.site: pods[-1] for head, pods in chains(result)}
    return [node for node in last.values() if node.type in nodes.WORK_TYPES and node.phase in nodes.BAD_PHASES]


def _failure(result: Result) -> Verdict:
    reason = result.reason
    said = words.sentence(reason.text) if reason else ""
    line = (reason.line or reason.values.get("line")) if reason else None
    if result.message.startswith("invalid spec:"):
        detail = f"Argo's message is {words.code(result.message, 600)}."
        hint = said if reason and reason.text not in result.message else ""
        return Verdict("bad", "Argo turns the manifest down, so nothing runs.", f"{detail} {hint}".strip(), line=line)
    if not result.nodes:
        return Verdict("bad", f"{_ended(result)} before anything ran.", said or words.code(result.message), line=line)

    opening = f"{_ended(result)} " + (f"after {words.duration(result.duration)}" if result.duration else "at once")
    tops = [node for node in result.children[None] if node.phase in nodes.BAD_PHASES]
    if not tops:
        return Verdict("bad", f"{opening}: {words.code(result.message)}.", said, line=line)

    chain = cause.trace(result, next((node for node in tops if not node.is_hook), tops[-1]))
    culprit = chain[-1]
    deciding = endings.deciding(culprit)
    if question := _unanswered(result, chain):
        headline = f"No verdict yet: {endings.unscripted(question)}."
        detail = f"Left empty, it ends the run: {_what_happened(result, chain)}."
        return Verdict("unknown", headline, detail, culprit.name, question.line)
    story = endings.story(culprit)
    details = [story, *_around(result, chain, story), _others(result, culprit), _argos_word(result)]
    return Verdict(
        "bad",
        f"{opening}: {_what_happened(result, chain)}.",
        " ".join(dict.fromkeys(filter(None, details))),
        culprit.name,
        deciding.line if deciding else None,
    )


def _unanswered(result: Result, chain: list[Node]) -> UnscriptedOutput | None:
    """An output that nobody has scripted, read where the fault arose. The manifest is not to blame for that."""
    fault = chain[-1].reason
    if fault is None or fault.rule not in _FAULTS_OF_VALUES:
        return None
    places = [fault.place, *(node.call_place for node in chain if node.type != "StepGroup")]
    spans = [span for place in places if place and (span := place.span)]
    return next((one for one in result.questions for span in spans if span.first <= (one.line or 0) <= span.last), None)


def _what_happened(result: Result, chain: list[Node]) -> str:
    """Which node it was, how it ended and why that was final."""
    culprit = chain[-1]
    fault = culprit.reason.rule if culprit.reason else ""
    deed, because = _FAULTS.get(fault, (endings.deed(culprit), ""))
    attempt = f" on {_attempt(result, culprit)}" if culprit.attempt else ""
    text = f"{_name(result, culprit)} {deed}{attempt}{because}"
    if any(node.reason and node.reason.rule == "fail-fast" for node in chain):
        return f"{text}, and `failFast` allowed nothing more"
    if fault in ("deadline", "cut-off"):
        return text
    if why := _why_not_retried(culprit):
        return f"{text}, and {why}"
    if culprit.played and not culprit.attempt:
        is_wrapped = any(node.attempt for node in chain)
        return f"{text}, and has no `retryStrategy`{' of its own' * is_wrapped}"
    return text


def _why_not_retried(node: Node) -> str | None:
    decision = node.attempt.decision if node.attempt else None
    return _WHY_NOT_RETRIED.get(decision.reason.rule) if decision else None


def _around(result: Result, chain: list[Node], story: str) -> list[str]:
    """What the templates around the cause made of it, from the inside out."""
    said = []
    for node in reversed(chain[:-1]):
        if node.attempt and node.attempt.index:
            why = _why_not_retried(node)
            times = f"was tried {node.attempt.index + 1:,} times{f', until {why}' if why else ''}"
            said.append(f"Around it, the whole of {_name(result, node)} {times}.")
        elif node.reason and node.reason.rule != "child-failed" and not endings.is_told(node.reason, story):
            said.append(words.sentence(node.reason.text))
    return list(dict.fromkeys(said))[-3:]


def _others(result: Result, culprit: Node) -> str:
    others = sum(node.site != culprit.site for node in _failed_for_good(result))
    return f"{words.count(others, 'other step')} failed too." if others else ""


def _argos_word(result: Result) -> str:
    if not result.message:
        return "Argo gives the workflow no message."
    if len(result.message) > _LONGEST_MESSAGE or "\n" in result.message:
        return ""
    return f"Argo's message is {words.code(result.message.removesuffix('.'))}."


def _unfinished(result: Result, unfinished: Unfinished) -> Verdict:
    node = result.by_name.get(unfinished.node or "")
    name = _name(result, node) if node else "the run"
    when = f"after {words.duration(result.duration)}" if result.duration else "from the start"
    tone: Tone = "stuck"
    match unfinished.reason:
        case "hangs":
            headline = f"Never ends: {when}, {_waiting(name, node, unfinished.cause)}."
        case "endless":
            headline = f"Never ends: {name} keeps failing, and nothing stops its retries."
        case "suspended":
            headline = f"Suspended: {when}, {name} waits for someone to resume it."
        case "budget":
            tone, pods = "unknown", words.count(summarise(result).pods, "pod")
            headline = f"No verdict: the playground stopped after {pods}, at a limit that is its own and not Argo's."
        case "not-simulated":
            tone = "unknown"
            headline = "No verdict: the run comes to something that the playground does not simulate."
    detail = words.sentence(unfinished.message)
    if unfinished.reason == "suspended":
        detail = "To see what follows, give its template a rule with `resume`."
    return Verdict(tone, headline, detail, unfinished.node, unfinished.line)


def _waiting(name: str, node: Node | None, why: Reason | None) -> str:
    if why and why.rule == "missing-value":
        return f"Argo waits for {words.code(why.values['name'], 80)}, which never comes"
    if why and why.rule == "no-room" and node:
        return (
            f"{name} waits{f' on attempt {node.attempt.index + 1}' if node.attempt else ''} for a node with room for it"
        )
    return f"{name} is stuck"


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
