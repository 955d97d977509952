"""A DAG task's dependencies: `depends`, or the older `dependencies` (`workflow/common/ancestry.go`)."""

import re
from collections.abc import Mapping

from playground.model.document import Json

RESULTS = ("Succeeded", "Failed", "Errored", "Skipped", "Omitted", "Daemoned", "AnySucceeded", "AllFailed")
ITEM_RESULTS = ("AnySucceeded", "AllFailed")

# Every word is a task's name, `or` and `and` too.
_TASK_REFERENCE = re.compile(r"([a-zA-Z0-9][-a-zA-Z0-9]*)(?:\.([A-Z][a-zA-Z]+))?")


def mentions(task: Json) -> list[tuple[str, str]]:
    """Each task that the condition names, with the result that it asks about; empty for a bare name."""
    return _TASK_REFERENCE.findall(task.get("depends") or logic(task, {}))


def dependencies(task: Json) -> list[str]:
    """The names of the tasks that it waits for, each once, in written order."""
    return list(dict.fromkeys(name for name, _ in mentions(task)))


def logic(task: Json, tasks_by_name: Mapping[str, Json]) -> str:
    """The condition with every bare name expanded, as Argo quotes it in messages. Empty if it waits for nothing."""

    def expand(mention: re.Match[str]) -> str:
        return mention[0] if mention[2] else _default_condition(mention[1], tasks_by_name)

    if task.get("depends"):
        return _TASK_REFERENCE.sub(expand, task["depends"])
    return " && ".join(_default_condition(name, tasks_by_name) for name in task.get("dependencies", ()))


def _default_condition(name: str, tasks_by_name: Mapping[str, Json]) -> str:
    continue_on = tasks_by_name.get(name, {}).get("continueOn", {})
    results = ["Succeeded", "Skipped", "Daemoned"]
    if continue_on.get("error"):
        results.append("Errored")
    if continue_on.get("failed"):
        results.append("Failed")
    return "(" + " || ".join(f"{name}.{result}" for result in results) + ")"
