"""Runs that do not end, and runs that end otherwise than their pods did."""

from collections.abc import Iterator
from functools import partial

from playground.argo import depends
from playground.argo.controller.child_call import is_excused
from playground.explain import nodes
from playground.lint.edits import dags, strategies
from playground.lint.engine.diagnostic import Diagnostic
from playground.lint.engine.run_index import RunIndex, name_of
from playground.model.document import Place
from playground.model.records import Reason
from playground.model.result import Node, Result
from playground.scenario.outline import each
from playground.support import words


def check(evidence: RunIndex) -> Iterator[Diagnostic]:
    yield from _unfinished(evidence)
    if evidence.result.phase == "Succeeded":
        yield from _hidden_failures(evidence)
        yield from _covered_by_exit_hooks(evidence)
    for node, reason in evidence.reasons:
        if reason.rule == "hook-taken-for-attempt":
            message = f"{reason.text} So the hook's result stands for that of {name_of(node)}, even if that fails."
            yield Diagnostic("hook-taken-for-attempt", reason.place, message)
        elif reason.rule == "fail-fast":
            yield from _fail_fast(evidence, reason)


def _unfinished(evidence: RunIndex) -> Iterator[Diagnostic]:
    unfinished = evidence.result.unfinished
    if unfinished and unfinished.reason == "not-simulated":
        yield Diagnostic("not-simulated", None, words.sentence(unfinished.message), near=unfinished.line)
    elif unfinished and unfinished.reason == "budget":
        message = f"{unfinished.message} The run stops there, so there may be more to find."
        yield Diagnostic("search-stopped", None, message, near=unfinished.line)
    elif unfinished and unfinished.reason == "endless" and unfinished.cause and (place := unfinished.cause.place):
        near = next((retry.line for retry in evidence.retries if retry.strategy.place() == place), None)
        yield Diagnostic("never-ends", place, unfinished.message, "", partial(strategies.add_limit, place), near=near)

    for wait in {(wait.place, wait.values.get("tag")): wait for wait in reversed(evidence.result.waits)}.values():
        if wait.rule == "suspended":
            yield Diagnostic("waits-for-a-person", wait.place, wait.text)
        elif not _follows_from_guess(evidence, wait):
            yield Diagnostic("never-ends", wait.place, f"The run never ends. {wait.text}", wait.values.get("tag", ""))


def _follows_from_guess(evidence: RunIndex, wait: Reason) -> bool:
    """A made-up value can empty a list, break a `when`, feed a recursion, or skip a step that others read."""
    result = evidence.result
    if not evidence.guesses:
        return False
    if wait.rule != "missing-value":
        node = result.by_name.get((result.unfinished and result.unfinished.node) or "", result.nodes[0])
        faults = ((one, reason.place) for one, reason in evidence.reasons if one.phase in nodes.BAD_PHASES)
        is_too_deep = any(reason.rule == "too-deep" for _, reason in evidence.reasons)
        return is_too_deep or any(evidence.guesses.reach(*suspect) for suspect in ((node, wait.place), *faults))
    step = wait.values["name"].partition(".")[2].partition(".")[0]
    own = [node for node in result.nodes if node.step == step]
    return not wait.values["name"].endswith(".exitCode") or all(node.type == "Skipped" for node in own)


def _hidden_failures(evidence: RunIndex) -> Iterator[Diagnostic]:
    """A DAG asks only its targets how they ended, and passes over one that has `continueOn`."""
    excusing = {call.holder.place for call in evidence.calls if "continueOn" in call.data}
    result = evidence.result
    for dag in result.nodes if excusing else ():
        if dag.type != "DAG" or dag.phase != "Succeeded" or not dag.place or dag.place not in excusing:
            continue
        for task in result.children.get(dag.name, ()):
            written = task.call_place and task.call_place.value
            if task.phase in nodes.BAD_PHASES and not task.is_hook and written and not is_excused(written, task.phase):
                place = _excuse_below(dag.place, written["name"]) or task.call_place
                message = (
                    f"{words.code(written['name'])} fails with nothing to excuse it, and the run still succeeds. A DAG "
                    "takes its phase from its last tasks, and `continueOn` on one of those also covers what failed "
                    "before it."
                )
                remedies = partial(dags.target_every_task, dag.place)
                yield Diagnostic("continue-on-hides-failure", place, message, "", remedies)
                break


def _excuse_below(template: Place, name: str) -> Place | None:
    """The `continueOn` of the last task that waits for the named one, directly or not."""
    tasks = list(each(template.at("dag", "tasks")))
    dependants: dict[str, list[str]] = {}
    for task in tasks:
        for dependency in task.value.get("dependencies", ()):
            dependants.setdefault(dependency, []).append(task.value["name"])
    below, pending = set(), [name]
    while pending:
        found = dependants.pop(pending.pop(), [])
        below.update(found)
        pending += found
    excusing = (task for task in reversed(tasks) if task.value["name"] in below and "continueOn" in task.value)
    return next((task.at("continueOn") for task in excusing), None)


def _covered_by_exit_hooks(evidence: RunIndex) -> Iterator[Diagnostic]:
    """A DAG follows a Retry node to its last child, and that can be the exit hook."""
    result = evidence.result
    for task in (retry.node for retry in evidence.retries if retry.node.phase in nodes.BAD_PHASES):
        call, last = task.call_place, result.children.get(task.name, (task,))[-1]
        if not (call and last.is_hook and last.phase == "Succeeded") or is_excused(call.value, task.phase):
            continue
        dag = result.by_name.get(task.parent or "")
        if dag and (dag.type, dag.phase) == ("DAG", "Succeeded") and not _is_handled(result, dag, call.value["name"]):
            message = (
                f"{words.code(call.value['name'])} fails for good, and the run still succeeds. For a task with a "
                "`retryStrategy`, the DAG takes the result of its exit hook for the task's."
            )
            yield Diagnostic(
                "hook-taken-for-attempt", call.at("onExit" if "onExit" in call.value else "hooks"), message
            )


def _is_handled(result: Result, dag: Node, name: str) -> bool:
    """Whether a task ran that waits for the named one, which failed."""
    ran = (task.call_place for task in result.children[dag.name] if task.phase != "Omitted")
    return any(name in depends.dependencies(place.value) for place in ran if place)


def _fail_fast(evidence: RunIndex, reason: Reason) -> Iterator[Diagnostic]:
    result = evidence.result
    child = result.by_name[reason.values["child"]]
    if child.attempt and child.attempt.index + 1 != nodes.allowed_attempts(nodes.call_of(result, child)):
        message = (
            f"`failFast` counts a failed attempt as a failed step, so it ends the template before {name_of(child)} "
            "has had its retries."
        )
        yield Diagnostic(
            "fail-fast-cuts-retries", reason.place, message, "", partial(strategies.drop_fail_fast, reason.place)
        )
