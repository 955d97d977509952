"""Remedies in a DAG."""

import re
from collections.abc import Iterator

from playground.lint.edits.changes import Change, FixProposal, Put, Remove
from playground.model.document import Json, Place
from playground.scenario.outline import each


def target_every_task(template: Place | None) -> Iterator[FixProposal]:
    """A target that fails unexcused fails the DAG, whatever comes after it."""
    if template and template.at("dag", "target").value is None:
        names = " ".join(task.value["name"] for task in each(template.at("dag", "tasks")))
        yield FixProposal("Make every task a target", [Put(template.at("dag", "target"), names)])


def branch_on_depends(template: Place | None, loop: str) -> Iterator[FixProposal]:
    """Tasks whose `when` holds a loop's exit code against 0 ask `depends` how the loop ended.

    Argo refuses `depends` next to `dependencies` or `continueOn`, so the whole DAG changes over.
    """
    tasks = list(each(template.at("dag", "tasks"))) if template else []
    by_name = {task.value["name"]: task.value for task in tasks}
    if any("continueOn" in task for name, task in by_name.items() if name != loop):
        return
    test = re.compile(
        rf"""\s*(["']?)\{{\{{\s*tasks\.{re.escape(loop)}\.exitCode\s*\}}\}}\1\s*([=!]=|>)\s*(["']?)0\3\s*"""
    )
    changes: list[Change] = []
    for task in tasks:
        branch = test.fullmatch(task.value.get("when", ""))
        awaited = task.value.get("dependencies") or task.value.get("depends", "").split(" && ")
        conditions = {name: _as_dependency(name, by_name.get(name, {})) for name in awaited if name}
        if branch:
            conditions[loop] = f"{loop}.Succeeded" if branch[2] == "==" else f"{loop}.Failed || {loop}.Errored"
        if branch and "depends" in task.value:
            changes.append(Remove(task.at("depends")))
        if branch or "dependencies" in task.value:
            parts = [f"({one})" if "||" in one and len(conditions) > 1 else one for one in conditions.values()]
            changes.append(Put(task.at("depends"), " && ".join(parts)))
        stale = ("dependencies", "continueOn", "when") if branch else ("dependencies", "continueOn")
        changes += [Remove(task.at(key)) for key in stale if key in task.value]
    if any(change.place.path[-1] == "when" for change in changes):
        yield FixProposal("Branch with depends", changes)


def _as_dependency(name: str, task: Json) -> str:
    excused = task.get("continueOn", {})
    results = (result for key, result in (("failed", "Failed"), ("error", "Errored")) if excused.get(key))
    return " || ".join([name, *(f"{name}.{result}" for result in results)])
