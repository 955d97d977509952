"""Sentences on what shaped a run besides its outcome: retries by hand, pods made again, reruns and waits."""

from collections import Counter

from playground.explain import cause, nodes, root_cause, rounds, waits
from playground.model.phases import Phase
from playground.model.reason_codes import ReasonCode
from playground.model.result import Result
from playground.model.timeline import WaitKind
from playground.support import words

_NOTABLE_WAIT = 0.2  # of the run's duration


def of(result: Result) -> list[str]:
    """The most surprising come first. Those that do not apply are empty."""
    last = rounds.of(result)[-1]
    return [
        f"In round {last.number + 1}, {rounds.account(last)}" if last.number > 1 else rounds.account(last),
        next((applied.refusal.text for applied in result.actions if applied.refusal), ""),
        _pods_made_again(result),
        _forgotten_failure(result),
        _repeated_successes(result) or _repeated_failure(result),
        _overlooked_oom(result),
        _longest_wait(result),
        result.held.text if result.held else "",
    ]


def _pods_made_again(result: Result) -> str:
    replaced = [run for run in result.pod_runs if run.replaced and run.node in result.by_name]
    if not replaced or (reason := replaced[0].replaced) is None:
        return ""
    alike = [run for run in replaced if run.replaced and run.replaced.rule == reason.rule]
    steps = {node.site: node for node in (result.by_name[run.node] for run in alike)}
    titles = nodes.code_titles(result, list(steps.values()))
    pods, were = words.count(len(alike), "pod"), "was" if len(alike) == 1 else "were"
    if reason.rule == ReasonCode.POD_LOST:
        return f"{pods} of {titles} {were} lost with a node, and Argo ran the work again outside any limit or policy."
    return (
        f"{pods} of {titles} failed before `main` started, and {were} made again by `failedPodRestart`, using no retry."
    )


def _forgotten_failure(result: Result) -> str:
    for node in result.nodes:
        if (node.waits or len(node.pod_runs) > 1) and (sentence := waits.forgotten_failure(result, node)):
            why = "ran again" if len(node.pod_runs) > 1 else "found the quota full"
            return f"A retry of {nodes.code_title(result, node)} {why}. {sentence}"
    return ""


def _repeated_successes(result: Result) -> str:
    """Steps that had succeeded, and ran again because a template around them was retried."""
    worked = [node for node in result.nodes if node.type in nodes.WORK_TYPES and node.played and not node.is_hook]
    successes = Counter[str]()
    repeated = {}
    for node in worked:
        if successes[node.site] and node.site not in repeated and (outer := cause.retried_parent(result, node)):
            repeated[node.site] = (node, outer)
        successes[node.site] += node.phase == Phase.SUCCEEDED
    if not repeated:
        return ""
    (_, outer), *_ = repeated.values()
    names = nodes.code_titles(result, [node for node, _ in repeated.values()])
    return f"{names} had succeeded, and ran again because {nodes.code_title(result, outer)} was retried."


def _repeated_failure(result: Result) -> str:
    """The step that a retried parent ran most often. A failed run's headline tells this already."""
    if result.phase != Phase.SUCCEEDED:
        return ""
    within = [
        (node, outer)
        for node in result.nodes
        if node.played and node.phase != Phase.SUCCEEDED and (outer := cause.retried_parent(result, node))
    ]
    if not within:
        return ""
    runs = Counter(node.site for node, _ in within)
    node, outer = max(within, key=lambda pair: runs[pair[0].site])
    clause = root_cause.rerun_clause(result, node, outer)
    return f"{nodes.code_title(result, node)} {clause}." if clause else ""


def _overlooked_oom(result: Result) -> str:
    for node in result.nodes:
        outcome = node.played.outcome if node.played and node.phase == Phase.SUCCEEDED else None
        if outcome and outcome.kind == "oom" and node.exit_code == "0":
            victim = f"The {words.code(outcome.container)} container" if outcome.container else "A process"
            return f"{victim} of {nodes.code_title(result, node)} was OOM-killed, and Argo still counts a success."
    return ""


def _longest_wait(result: Result) -> str:
    """A wait that took much of the run, unless it is the queue that `parallelism` asks for."""
    ended = [
        (node, wait)
        for node in result.nodes
        for wait in node.waits
        if wait.ended_at is not None and wait.kind != WaitKind.PARALLELISM
    ]
    if not ended:
        return ""
    node, wait = max(ended, key=lambda pair: waits.length(result, pair[1]))
    if waits.length(result, wait) < _NOTABLE_WAIT * result.duration:
        return ""
    sentence = f"{nodes.code_title(result, node)} {waits.clause(result, wait)}."
    return " ".join(
        filter(None, [sentence, waits.backoff_of_holder(result, wait), waits.ignored_timeout(result, node)])
    )
