"""All that happened to one node, as sentences: its waits, the pods that were made again, and how it ended."""

from collections import Counter
from collections.abc import Sequence

from playground.explain import endings, nodes, tag_faults, waits
from playground.explain.rounds import Round
from playground.model.phases import ACTIVE
from playground.model.reason_codes import ReasonCode
from playground.model.result import Node, Result
from playground.support import words

_MOST_WAITS = 3


def before_the_end(result: Result, node: Node) -> str:
    """What the node waited for, and what came of that. A wait that is its reason is left to `ending`."""
    if not node.waits and not node.refusal and len(node.pod_runs) < 2:
        return _past_the_last(result, node)
    over = [wait for wait in node.waits if wait.ended_at is not None or node.reason is None]
    sentences = [_past_the_last(result, node), waits.brief_refusal(node)]
    sentences += [words.sentence(waits.clause(result, wait)) for wait in over[:_MOST_WAITS]]
    sentences += [waits.ignored_timeout(result, node) if over else "", waits.forgotten_failure(result, node)]
    return " ".join(filter(None, sentences))


def _past_the_last(result: Result, node: Node) -> str:
    """A sentence on an attempt that Argo started although it had decided against a retry."""
    before = result.by_name.get(f"{node.parent}({node.attempt.index - 1})") if node.attempt else None
    if not (before and (decision := nodes.decision_after(before)) and decision.action == "stop"):
        return ""
    return (
        "Argo had given up, but starts one more attempt while a part of the last, such as a container or a step, is "
        "not marked as finished. How this one ends does not count."
    )


def waits_of_group(result: Result, members: Sequence[Sequence[Node]]) -> str:
    """How many of a group waited, for what and for how long. Each member is the nodes of one row."""
    lengths: dict[str, list[int]] = {}
    for member in members:
        total = Counter[str]()
        for wait in (wait for node in member for wait in node.waits):
            total[waits.subject(result, wait)] += waits.length(result, wait)
        for subject, seconds in total.items():
            lengths.setdefault(subject, []).append(seconds)
    return " ".join(
        f"{len(each):,} of them waited {'up to ' * (len(set(each)) > 1)}{words.duration(max(each))} for {subject}."
        for subject, each in list(lengths.items())[:_MOST_WAITS]
    )


def replaced_pods(node: Node) -> str:
    """Why the node had more than one pod."""
    replaced = [run for run in node.pod_runs if run.replaced]
    if not replaced or (reason := replaced[-1].replaced) is None:
        return ""
    return f"It had {words.count(len(node.pod_runs), 'pod')}. {reason.text}"


def ending(this: Round, node: Node) -> str:
    """`endings.explanation`, but for the endings that the node's own records do not tell truly or in users' terms."""
    result = this.result
    if node.attempt and node.phase in ACTIVE and this.retry and node.name in this.retry.reset:
        return "`argo retry` set it back to Running, and Argo did not finish it."
    if node.reason and node.reason.rule == ReasonCode.LOCK and (wait := waits.unending(node)) and wait.holders:
        return f"{words.sentence(waits.clause(result, wait))} No slot will come free."
    if fault := tag_faults.of(result, node):
        opening = f"A tag{endings.in_field(node)} {fault.clause}."
        return " ".join(filter(None, [opening, fault.hint, endings.decision_sentences(node)]))
    return endings.explanation(node)
