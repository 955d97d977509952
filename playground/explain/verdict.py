"""The verdict on a run: its outcome and root cause in a sentence or two."""

from typing import Literal, NamedTuple

from playground.explain import cause, endings, nodes, replay
from playground.explain.attempts import attempt_chains
from playground.explain.summary import summarise
from playground.model.document import Place
from playground.model.location import Location
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason, UnscriptedOutput
from playground.model.result import Node, Result, Unfinished
from playground.support import words

Tone = Literal["good", "bad", "stuck", "unknown"]

_WHY_NOT_RETRIED = {
    ReasonCode.LIMIT: "no retries were left",
    ReasonCode.POLICY: "the retry policy does not cover that",
    ReasonCode.ERROR_PASSED_UP: "the retry policy does not cover that",
    ReasonCode.EXPRESSION: "the retry expression said no",
    ReasonCode.EXPRESSION_BROKEN: "the retry expression is broken",
    ReasonCode.STRATEGY_BROKEN: "the retry strategy is broken",
    ReasonCode.MAX_DURATION: "`maxDuration` had run out",
    ReasonCode.BACKOFF_EXCEEDS_MAX: "the next backoff did not fit in `maxDuration`",
    ReasonCode.WORKFLOW_DEADLINE: "the workflow's deadline had passed",
}
_FAULT_PHRASES: dict[ReasonCode | None, tuple[str, str]] = {  # what happened, and why
    ReasonCode.PATCH_BROKEN: ("got no pod", " because a `podSpecPatch` is broken"),
    ReasonCode.POD_REFUSED: ("got no pod", " because Kubernetes refused it"),
    ReasonCode.TAG_BROKEN: ("could not start", " because of a broken tag"),
    ReasonCode.WHEN_BROKEN: ("stopped at a broken `when`", ""),
    ReasonCode.HOOK_BROKEN: ("has a broken hook", ""),
    ReasonCode.OUTPUT_BROKEN: ("could not give an output its value", ""),
    ReasonCode.TOO_DEEP: ("reached Argo's limit on nested calls", ""),
    ReasonCode.DEADLINE: ("ran into the workflow's deadline", ""),
    ReasonCode.CUT_OFF: ("was cut off", " when `maxDuration` ran out"),
    ReasonCode.TIMEOUT: ("failed on its `timeout`", ""),
}
# The faults that an unscripted output, taken to be empty, can cause
_VALUE_FAULTS = (
    ReasonCode.WHEN_BROKEN,
    ReasonCode.TAG_BROKEN,
    ReasonCode.PATCH_BROKEN,
    ReasonCode.POD_REFUSED,
    ReasonCode.HOOK_BROKEN,
    ReasonCode.ERROR,
)
_LONGEST_MESSAGE = 90  # characters; a longer message of Argo's only repeats the cause


class Verdict(NamedTuple):
    """The summary at the top of the page and of a report."""

    tone: Tone  # `stuck`: Argo would never finish the run; `unknown`: the playground cannot tell
    headline: str
    detail: str = ""
    node: str | None = None  # the name of the node that it is about
    location: Location | None = None

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None


def verdict(result: Result) -> Verdict:
    found = _of_run(result)
    if result.replay and (qualifier := replay.qualifier(result.replay)):
        return found._replace(tone="unknown", headline=f"{qualifier} {found.headline}")
    return found


def _of_run(result: Result) -> Verdict:
    if result.unfinished:
        return _unfinished(result, result.unfinished)
    return _success(result) if result.phase == Phase.SUCCEEDED else _failure(result)


def _success(result: Result) -> Verdict:
    summary = summarise(result)
    retried = [
        node for node in result.nodes if node.type == NodeType.RETRY and len(nodes.attempts_of(result, node)) > 1
    ]
    entry = _entrypoint(result)
    attempts = nodes.attempts_of(result, entry) if entry else []
    after = f"after {words.duration(result.duration)}"
    is_single_template = (
        summary.pods == len(attempts) and all(attempt.type == NodeType.POD for attempt in attempts) and bool(attempts)
    )
    if attempts and (is_single_template or retried == [entry]):
        headline = f"Succeeded on {_attempt_phrase(result, attempts[-1])}, {after}."
    elif len(retried) == 1 and retried[0].phase == Phase.SUCCEEDED and not retried[0].reason:
        last = nodes.attempts_of(result, retried[0])[-1]
        headline = f"Succeeded {after}, once {_name(result, last)} passed on {_attempt_phrase(result, last)}."
    elif summary.retries:
        headline = f"Succeeded {after}, with {words.count(summary.retries, 'retry', 'retries')}."
    else:
        headline = f"Succeeded {after}."
    figures = [] if is_single_template or summary.pods <= 1 else [words.count(summary.pods, "pod")]
    if summary.peak_memory:
        figures.append(f"peak {words.memory(summary.peak_memory)}")
    headline = f"{headline} {words.sentence(', '.join(figures))}".strip()

    if result.questions:
        output = result.questions[0]
        detail = words.sentence(f"{endings.unscripted_clause(output)}, so this run took it to be empty")
        return Verdict("good", headline, detail, location=output.location)
    # A Retry node that succeeded has a reason only if Argo took a hook for its last attempt.
    if misjudged := next((node for node in retried if node.reason and node.phase == Phase.SUCCEEDED), None):
        return Verdict("good", headline, endings.explanation(misjudged), misjudged.name)
    if not (failed := _unrecovered_failures(result)):
        return Verdict("good", headline)
    others = f", and {len(failed) - 1:,} more failed" if len(failed) > 1 else ""
    detail = f"{_name(result, failed[0])} {endings.verb_phrase(failed[0])}{others}, but that did not fail the run."
    return Verdict("good", headline, detail, failed[0].name)


def _unrecovered_failures(result: Result) -> list[Node]:
    """The failed pods after which no attempt of the same call succeeded."""
    last = {head.site: pods[-1] for head, pods in attempt_chains(result)}
    return [node for node in last.values() if node.type in nodes.WORK_TYPES and node.phase in FAILED_OR_ERROR]


def _failure(result: Result) -> Verdict:
    reason = result.reason
    reason_sentence = words.sentence(reason.text) if reason else ""
    location = reason.location if reason else None
    # A workflow that fails validation is Failed; one that Argo cannot even assemble ends in Error.
    if reason and reason.rule == ReasonCode.INVALID_SPEC and result.phase == Phase.FAILED:
        detail = f"Argo's message is {words.code(result.message, 600)}."
        hint = reason_sentence if reason.details.cause else ""
        return Verdict(
            "bad", "Argo turns the manifest down, so nothing runs.", f"{detail} {hint}".strip(), location=location
        )
    if not result.nodes:
        return Verdict(
            "bad",
            f"{_phase_phrase(result)} before anything ran.",
            reason_sentence or words.code(result.message),
            location=location,
        )

    opening = f"{_phase_phrase(result)} " + (
        f"after {words.duration(result.duration)}" if result.duration else "at once"
    )
    failed_roots = [node for node in result.children[None] if node.phase in FAILED_OR_ERROR]
    if not failed_roots:
        return Verdict("bad", f"{opening}: {words.code(result.message)}.", reason_sentence, location=location)

    chain = cause.trace(result, next((node for node in failed_roots if not node.is_hook), failed_roots[-1]))
    culprit = chain[-1]
    deciding = endings.deciding_reason(culprit)
    if output := _unscripted_cause(result, chain):
        headline = f"No verdict yet: {endings.unscripted_clause(output)}."
        detail = f"Left empty, it ends the run: {_what_happened(result, chain)}."
        return Verdict("unknown", headline, detail, culprit.name, output.location)
    details = [
        endings.explanation(culprit),
        *_enclosing_reactions(result, chain),
        _other_failures(result, culprit),
        _argo_message(result),
    ]
    return Verdict(
        "bad",
        f"{opening}: {_what_happened(result, chain)}.",
        " ".join(dict.fromkeys(filter(None, details))),
        culprit.name,
        deciding.location if deciding else None,
    )


def _unscripted_cause(result: Result, chain: list[Node]) -> UnscriptedOutput | None:
    """An unscripted output that is read where the fault arose, in which case the manifest may be sound."""
    fault = chain[-1].reason
    if fault is None or fault.rule not in _VALUE_FAULTS:
        return None
    places = [fault.place, *(node.call_place for node in chain if node.type != NodeType.STEP_GROUP)]
    return next((one for one in result.questions if any(_contains(place, one.location) for place in places)), None)


def _contains(place: Place | None, location: Location | None) -> bool:
    if place is None or location is None or (span := place.span) is None:
        return False
    return place.document.file == location.file and span.first <= location.line <= span.last


def _what_happened(result: Result, chain: list[Node]) -> str:
    """A clause on the root cause: its node, how that ended, and why it was not retried."""
    culprit = chain[-1]
    fault = culprit.reason.rule if culprit.reason else None
    ending, because = _FAULT_PHRASES.get(fault, (endings.verb_phrase(culprit), ""))
    attempt = f" on {_attempt_phrase(result, culprit)}" if culprit.attempt else ""
    text = f"{_name(result, culprit)} {ending}{attempt}{because}"
    if any(node.reason and node.reason.rule == ReasonCode.FAIL_FAST for node in chain):
        return f"{text}, and `failFast` allowed nothing more"
    if fault in (ReasonCode.DEADLINE, ReasonCode.CUT_OFF):
        return text
    if why := _why_not_retried(culprit):
        return f"{text}, and {why}"
    if culprit.played and not culprit.attempt:
        is_wrapped = any(node.attempt for node in chain)
        return f"{text}, and has no `retryStrategy`{' of its own' * is_wrapped}"
    return text


def _why_not_retried(node: Node) -> str | None:
    decision = nodes.decision_after(node)
    return _WHY_NOT_RETRIED.get(decision.reason.rule) if decision else None


def _enclosing_reactions(result: Result, chain: list[Node]) -> list[str]:
    """Sentences on how the templates around the root cause reacted, innermost first."""
    sentences = []
    for node in reversed(chain[:-1]):
        if node.attempt and node.attempt.index:
            why = _why_not_retried(node)
            times = f"was tried {node.attempt.index + 1:,} times{f', until {why}' if why else ''}"
            sentences.append(f"Around it, the whole of {_name(result, node)} {times}.")
        elif (reason := endings.own_reason(node)) and not endings.is_in_explanation(reason, chain[-1]):
            sentences.append(words.sentence(reason.text))
    return list(dict.fromkeys(sentences))[-3:]


def _other_failures(result: Result, culprit: Node) -> str:
    others = sum(node.site != culprit.site for node in _unrecovered_failures(result))
    return f"{words.count(others, 'other step')} failed too." if others else ""


def _argo_message(result: Result) -> str:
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
            headline = f"Never ends: {when}, {_wait_clause(name, node, unfinished.cause)}."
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
    return Verdict(tone, headline, detail, unfinished.node, unfinished.location)


def _wait_clause(name: str, node: Node | None, why: Reason | None) -> str:
    if why and why.rule == ReasonCode.MISSING_VALUE and why.details.name:
        return f"Argo waits for {words.code(why.details.name, 80)}, which never comes"
    if why and why.rule == ReasonCode.NO_ROOM and node:
        return (
            f"{name} waits{f' on attempt {node.attempt.index + 1}' if node.attempt else ''} for a node with room for it"
        )
    return f"{name} is stuck"


def _entrypoint(result: Result) -> Node | None:
    return next((node for node in result.children.get(None, ()) if not node.is_hook), None)


def _phase_phrase(result: Result) -> str:
    return "Failed" if result.phase == Phase.FAILED else "Ended in Error"


def _name(result: Result, node: Node) -> str:
    return words.code(nodes.title(result, node), 80)


def _attempt_phrase(result: Result, node: Node) -> str:
    """`attempt 5 of 6`."""
    number = node.attempt.index + 1 if node.attempt else 1
    allowed = nodes.allowed_attempts(nodes.call_of(result, node))
    return f"attempt {number:,}" + (f" of {allowed:,}" if allowed and allowed >= number else "")
