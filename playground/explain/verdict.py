"""The verdict on a run: its outcome and root cause in a sentence or two."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from playground.explain import cause, chains, endings, nodes, remarks, remedies, replay, root_cause, rounds, waits
from playground.explain.root_cause import attempt_phrase
from playground.explain.summary import summarise
from playground.model.document import Place
from playground.model.findings import SEVERITY_RANK, Finding
from playground.model.location import Location
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Reason, UnscriptedOutput
from playground.model.result import Node, Result, Unfinished
from playground.support import words

Tone = Literal["good", "bad", "stuck", "unknown"]

# The faults that an unscripted output, taken to be empty, can cause
_VALUE_FAULTS = (
    ReasonCode.WHEN_BROKEN,
    ReasonCode.TAG_BROKEN,
    ReasonCode.PATCH_BROKEN,
    ReasonCode.POD_REFUSED,
    ReasonCode.HOOK_BROKEN,
    ReasonCode.ERROR,
)
# The findings that say why a strategy or a formula did not do what was written, which the run alone does not show.
# The likeliest cause of a failure comes first.
_SILENT_MISTAKES = (
    "setting-has-no-effect",
    "string-vs-number",
    "message-never-matches",
    "limit-not-raised",
    "quota-wait-forgets-oom",
    "unknown-field",
    "duplicate-key",
)
_LONGEST_MESSAGE = 90  # characters; a longer message of Argo's only repeats the cause
_LONGEST_REFUSAL = 240  # characters of a validation error in the headline
_DETAIL_LENGTH = 200  # characters, after which no further sentence is begun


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


def caveat(found: Verdict, findings: Iterable[Finding]) -> Finding | None:
    """The finding to show under a verdict: so that a success does not read as all being well, or as a failure's cause.

    One that has `failures` is about another run than this one.
    """
    serious = [one for one in findings if one.severity != "note"]
    if found.tone == "bad" and found.node:
        serious = [one for one in serious if one.code in _SILENT_MISTAKES and not one.failures]
        serious.sort(key=lambda one: _SILENT_MISTAKES.index(one.code))
    elif found.tone != "good" or found.node or found.location:
        return None
    return min(serious, key=lambda one: SEVERITY_RANK[one.severity], default=None)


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
    if by_hand := len(rounds.of(result)) - 1:
        headline = f"Succeeded {after}, once `argo retry` had been run{f' {by_hand} times' * (by_hand > 1)}."
    elif attempts and (is_single_template or retried == [entry]):
        headline = f"Succeeded on {attempt_phrase(result, attempts[-1])}, {after}."
    elif len(retried) == 1 and retried[0].phase == Phase.SUCCEEDED and not retried[0].reason:
        last = nodes.attempts_of(result, retried[0])[-1]
        headline = f"Succeeded {after}, once {nodes.code_title(result, last)} passed on {attempt_phrase(result, last)}."
    elif summary.retries:
        headline = f"Succeeded {after}, with {words.count(summary.retries, 'retry', 'retries')}."
    else:
        headline = f"Succeeded {after}."
    figures = [] if is_single_template or summary.pods <= 1 else [words.count(summary.pods, "pod")]
    if summary.peak_memory:
        may_use_more = any((run.pod.memory_limit or 0) > summary.peak_memory for run in result.pod_runs)
        figures.append(f"peak{' request' * may_use_more} {words.memory(summary.peak_memory)}")
    headline = f"{headline} {words.sentence(', '.join(figures))}".strip()

    notes = remarks.of(result)
    if result.questions:
        output = result.questions[0]
        value = words.code(output.stand_in, 60) if output.stand_in else "empty"
        detail = words.sentence(f"{endings.unscripted_clause(output)}, so this run took it to be {value}")
        return Verdict("good", headline, _detail(detail, *notes), location=output.location)
    # A Retry node that succeeded has a reason only if Argo took a hook for its last attempt.
    if misjudged := next((node for node in retried if node.reason and node.phase == Phase.SUCCEEDED), None):
        return Verdict("good", headline, _detail(endings.explanation(misjudged), *notes), misjudged.name)
    if not (failed := _unrecovered_failures(result)):
        return Verdict("good", headline, _detail(*notes))
    others = f", and {len(failed) - 1:,} more failed" if len(failed) > 1 else ""
    name = nodes.code_title(result, failed[0])
    detail = f"{name} {endings.verb_phrase(failed[0])}{others}, but that did not fail the run."
    return Verdict("good", headline, _detail(detail, *notes), failed[0].name)


def _detail(*sentences: str) -> str:
    """The first of these sentences, which are in order of importance. None is cut."""
    text = ""
    for sentence in dict.fromkeys(filter(None, sentences)):
        if len(text) < _DETAIL_LENGTH:
            text = f"{text} {sentence}".lstrip()
    return text


def _unrecovered_failures(result: Result) -> list[Node]:
    """The failed pods after which no attempt of the same call succeeded."""
    last = {head.site: pods[-1] for head, pods in chains.of(result).values()}
    return [node for node in last.values() if node.type in nodes.WORK_TYPES and node.phase in FAILED_OR_ERROR]


def _failure(result: Result) -> Verdict:
    reason = result.reason
    if not result.nodes:
        return _lacking(reason) or _never_started(result)

    last_round = rounds.of(result)[-1]
    again = ", in the round that `argo retry` began" if last_round.retry else ""
    when = f"after {words.duration(result.duration)}" if result.duration else "at once"
    opening = f"{_phase_phrase(result)} {when}{again}"
    failed_roots = [node for node in result.children[None] if node.phase in FAILED_OR_ERROR]
    if not failed_roots:
        detail = _detail(words.sentence(reason.text) if reason else "", *remarks.of(result))
        headline = f"{opening}: {words.code(result.message, 600)}."
        return _lacking(reason) or Verdict("bad", headline, detail, location=reason.location if reason else None)

    chain = cause.trace(result, next((node for node in failed_roots if not node.is_hook), failed_roots[-1]))
    culprit, happened = chain[-1], root_cause.what_happened(result, chain)
    if lacking := _lacking(culprit.reason):
        return lacking._replace(node=culprit.name)
    if output := _unscripted_cause(result, chain):
        headline = f"No verdict yet: {endings.unscripted_clause(output)}."
        taken = f"Taken to be {words.code(output.stand_in, 60)}" if output.stand_in else "Left empty"
        return Verdict("unknown", headline, f"{taken}, it ends the run: {happened}.", culprit.name, output.location)
    if last_round.kept(culprit):
        opening = f"{_phase_phrase(result)} {when}, as it had before `argo retry`"
    own, around = [_explanation(result, chain), *remedies.of(result, chain)], _enclosing_reactions(result, chain)
    was_overruled = root_cause.was_overruled(result, culprit)
    detail = _detail(
        *(around + own if was_overruled else own + around),
        *remarks.of(result),
        _other_failures(result, culprit),
        _argo_message(result),
    )
    deciding = endings.deciding_reason(culprit)
    return Verdict("bad", f"{opening}: {happened}.", detail, culprit.name, deciding.location if deciding else None)


def _lacking(reason: Reason | None) -> Verdict | None:
    """The verdict if the run failed for want of something that a real cluster may well have."""
    if reason is None or not (reason.details.missing_document or reason.details.needs_config_map):
        return None
    name = reason.details.missing_document
    headline = (
        f"No verdict yet: the run needs {f'the {name}, which' if name else 'a ConfigMap value that'} is not here."
    )
    return Verdict("unknown", headline, words.sentence(reason.text), location=reason.location)


def _never_started(result: Result) -> Verdict:
    reason = result.reason
    location = reason.location if reason else None
    # A workflow that fails validation is Failed; one that Argo cannot even assemble ends in Error.
    if reason is None or reason.rule != ReasonCode.INVALID_SPEC or result.phase != Phase.FAILED:
        detail = words.sentence(reason.text) if reason else words.code(result.message, 2000)
        return Verdict("bad", f"{_phase_phrase(result)} before anything ran.", detail, location=location)
    message = result.message.removeprefix("invalid spec: ")
    hint = words.sentence(reason.text) if reason.details.cause else ""
    if len(message) <= _LONGEST_REFUSAL:
        return Verdict("bad", f"Argo turns the manifest down: {words.code(message, 2000)}.", hint, location=location)
    headline = f"Argo turns the manifest down: {hint}" if hint else "Argo turns the manifest down, so nothing runs."
    return Verdict("bad", headline, f"Argo's message is {words.code(result.message, 2000)}.", location=location)


def _explanation(result: Result, chain: list[Node]) -> str:
    """The recorded reasons for the root cause, unless the headline has said it all."""
    culprit = chain[-1]
    if root_cause.is_told_in_full(result, culprit) or root_cause.is_shutdown(culprit):
        return ""
    if stop := root_cause.max_duration_named(result, chain):
        was_cut_off = culprit.reason is not None and culprit.reason.rule == ReasonCode.CUT_OFF
        own = endings.explanation(culprit, with_reason=not was_cut_off, with_decision=False)
        return f"{own} {_time_allowed(nodes.call_of(result, culprit), stop)}".strip()
    reason = decision.reason if (decision := nodes.decision_after(culprit)) else None
    is_own_limit = reason and reason.rule == ReasonCode.LIMIT and not (reason.place and reason.place.origin)
    return endings.explanation(culprit, with_decision=not is_own_limit)


def _time_allowed(retry: Node, stop: Reason) -> str:
    """The figures behind a stop at `maxDuration`, which the headline has named."""
    allowed = words.code(str(retry.strategy.data["backoff"]["maxDuration"])) if retry.strategy else "time"
    inherited = f", inherited from {endings.inherited_from(stop.place)}," if stop.place and stop.place.origin else ""
    backoff = f"That backoff is {words.duration(stop.details.wait)}. " if stop.details.wait else ""
    return f"{backoff}The {allowed} allowed{inherited} counts from the first attempt's start."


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


def _enclosing_reactions(result: Result, chain: list[Node]) -> list[str]:
    """Sentences on how the templates around the root cause reacted, innermost first."""
    sentences = []
    for node in reversed(chain[:-1]):
        if node.attempt and node.attempt.index:
            sentences.append(_retried_parent(result, node))
        elif (reason := endings.own_reason(node)) and not endings.is_in_explanation(reason, chain[-1]):
            sentences.append(words.sentence(reason.text))
    return list(dict.fromkeys(sentences))[-3:]


def _retried_parent(result: Result, last: Node) -> str:
    """How often a steps or DAG template was tried, and where it got a strategy that nobody wrote on it."""
    retry, why = nodes.call_of(result, last), root_cause.why_not_retried(last)
    text = f"The whole of {nodes.code_title(result, last)} was tried {len(nodes.attempts_of(result, retry)):,} times"
    place = retry.strategy.layers[0] if retry.strategy else None
    inherited = f", under the strategy of {endings.inherited_from(place)}" if place and place.origin else ""
    saw_none = endings.exit_code_read(nodes.attempts_of(result, retry)[0]) == "-1"
    trap = " Its retry expression saw exit code -1, as steps and DAGs have none of their own." * saw_none
    return f"{text}{inherited}{f', until {why}' if why else ''}.{trap}"


def _other_failures(result: Result, culprit: Node) -> str:
    others = [
        node for node in _unrecovered_failures(result) if node.site != culprit.site and not root_cause.is_shutdown(node)
    ]
    return f"{nodes.code_titles(result, others)} failed too." if others else ""


def _argo_message(result: Result) -> str:
    if not result.message:
        return "Argo gives the workflow no message."
    if len(result.message) > _LONGEST_MESSAGE or "\n" in result.message:
        return ""
    return f"Argo's message is {words.code(result.message.removesuffix('.'))}."


def _unfinished(result: Result, unfinished: Unfinished) -> Verdict:
    node = result.by_name.get(unfinished.node or "")
    name = nodes.code_title(result, node) if node else "the run"
    when = f"after {words.duration(result.duration)}" if result.duration else "from the start"
    tone: Tone = "stuck"
    match unfinished.reason:
        case "hangs":
            headline = f"Never ends: {when}, {root_cause.stuck_on(result, node, unfinished.cause)}."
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
    elif unfinished.cause and unfinished.cause.rule == ReasonCode.IMAGE_PULL:
        detail = "To make it fail and be retried, give the template an `activeDeadlineSeconds`."
    elif node and (wait := waits.unending(node)) and wait.holders:
        is_own = root_cause.waits_for_its_caller(result, node, wait)
        detail = "No slot will come free." + " Take the lock in the caller or in the step, and not in both." * is_own
    elif unfinished.cause and unfinished.cause.rule == ReasonCode.MISSING_VALUE:
        source = (unfinished.cause.details.name or "").split(".")[1:2]
        if failed := next((one for one in _unrecovered_failures(result) if [one.step] == source), None):
            detail = f"{nodes.code_title(result, failed)} {endings.verb_phrase(failed)}. {detail}"
    if tone == "stuck":
        detail = _detail(detail, waits.ignored_timeout(result, node) if node else "", *remarks.of(result))
    return Verdict(tone, headline, detail, unfinished.node, unfinished.location)


def _entrypoint(result: Result) -> Node | None:
    return next((node for node in result.children.get(None, ()) if not node.is_hook), None)


def _phase_phrase(result: Result) -> str:
    return "Failed" if result.phase == Phase.FAILED else "Ended in Error"
