"""Validation of a DAG template (`validateDAG`)."""

from functools import cached_property, partial

from playground.argo import depends
from playground.argo.templates import Template
from playground.argo.validation.arguments import check_holder_arguments
from playground.argo.validation.context import Checks, TemplateCall, ValidationContext, invalid
from playground.argo.validation.names import check_names, has_simple_tag, with_places
from playground.argo.validation.steps import call_with_placeholders
from playground.argo.validation.variables import AllowedVariables, inline_names, is_aggregated, loop_names
from playground.model.document import Json, Place


class _TaskGraph:
    """The tasks of a DAG in topological order. Raises ArgoError for a cycle or an unknown dependency."""

    def __init__(self, tasks: list[tuple[Json, Place]], prefix: str) -> None:
        self.tasks: dict[str, tuple[Json, Place]] = {}
        for task, place in tasks:
            if (name := task.get("name", "")) in self.tasks:
                raise invalid(f"{prefix}duplicated nodeName {name}", place, f"Two tasks are named `{name}`.")
            self.tasks[name] = task, place
        self._waits_for = {name: depends.dependencies(task) for name, (task, _) in self.tasks.items()}
        self.order = self._sort(prefix)

    def _sort(self, prefix: str) -> list[str]:
        dependants: dict[str, list[str]] = {name: [] for name in self.tasks}
        for name, needed in self._waits_for.items():
            for other in needed:
                if other not in dependants:
                    cause = f"`{name}` waits for `{other}`, which is no task of this DAG."
                    if other.lower() in ("and", "or", "not"):
                        cause = "Every word in `depends` is a task's name. Write `&&`, `||` and `!`."
                    raise invalid(f"{prefix}invalid dependency {other}", _condition_place(*self.tasks[name]), cause)
                dependants[other].append(name)
        unmet = {name: len(needed) for name, needed in self._waits_for.items()}
        order = [name for name, count in unmet.items() if not count]
        for name in order:
            for dependant in dependants[name]:
                unmet[dependant] -= 1
                if not unmet[dependant]:
                    order.append(dependant)
        if len(order) < len(unmet):
            name = self._on_cycle(unmet)
            cause = f"`{name}` waits for itself, directly or through other tasks."
            raise invalid(f"{prefix}graph with cycle", _condition_place(*self.tasks[name]), cause)
        return order

    def _on_cycle(self, unmet: dict[str, int]) -> str:
        name, seen = next(name for name, count in unmet.items() if count), set()
        while name not in seen:
            seen.add(name)
            name = next(other for other in self._waits_for[name] if unmet[other])
        return name

    @cached_property
    def _ancestry(self) -> dict[str, tuple[int, int]]:
        """Each task's position, and its ancestors as a set of bits by position."""
        ancestry: dict[str, tuple[int, int]] = {}
        for position, name in enumerate(self.order):
            ancestors = 0
            for other in self._waits_for[name]:
                ancestors |= ancestry[other][1] | 1 << ancestry[other][0]
            ancestry[name] = position, ancestors
        return ancestry

    def descends(self, name: str, ancestor: str) -> bool:
        return ancestor in self.tasks and bool(self._ancestry[name][1] >> self._ancestry[ancestor][0] & 1)


def _condition_place(task: Json, place: Place) -> Place:
    return place.at("depends" if task.get("depends") else "dependencies")


def check_dag(context: ValidationContext, template: Template, variables: AllowedVariables) -> Checks:
    """Every task may name the outputs of every other; only its status and whole-value arguments need a dependency."""
    dag, dag_place, path = template.data["dag"], template.place.at("dag"), f"templates.{template.name}"
    if not dag.get("tasks"):
        raise invalid(f"{path} must have at least one task", dag_place)
    graph = _TaskGraph(with_places(dag, "tasks", dag_place), f"{path} sorting failed: ")
    tasks = [graph.tasks[name] for name in graph.order]
    check_names(tasks, f"{path}.tasks")

    uses_depends = any(task.get("depends") for task, _ in tasks)
    for task, place in tasks:
        _check_dependency_syntax(task, uses_depends, path, place)
        callee = yield call_with_placeholders(context, template, task, place, f"{path}.tasks.{task['name']} ")
        variables.add_node(f"tasks.{task['name']}", callee, aggregated=is_aggregated(task))
        if task.get("depends"):
            _check_results(task, graph, path, place.at("depends"))

    if target := dag.get("target"):
        variables.check(target, f"{path}.targets ", dag_place.at("target"))
        for name in target.split(" "):
            if name not in graph.tasks and not has_simple_tag(name):
                raise invalid(f"{path}.targets: target '{name}' is not defined", dag_place.at("target"))

    for task, place in tasks:
        name = task["name"]
        prefix = f"{path}.tasks.{name} "
        if task.get("hooks"):
            variables.names.add(f"tasks.{name}.status")
        local = inline_names(task) | loop_names(task, prefix, place)
        variables.check(task, prefix, place, local, partial(graph.descends, name))
        check_holder_arguments(task, f"{path}.tasks.{name}", place)
        _check_argument_dependencies(task, graph, prefix, place.at("arguments"))
        yield TemplateCall(template.scope, task, place, task.get("arguments", {}), prefix)
    return None


def _check_dependency_syntax(task: Json, uses_depends: bool, path: str, place: Place) -> None:
    if (uses_depends or task.get("dependencies")) and task["name"][0].isdigit():
        rule = "name cannot begin with a digit when using either 'depends' or 'dependencies'"
        raise invalid(f"{path}.tasks.{task['name']} {rule}", place.at("name"))
    if uses_depends and task.get("dependencies"):
        rule = "cannot use both 'depends' and 'dependencies' in the same DAG template"
        cause = "A DAG cannot mix `depends` with `dependencies`. Write `dependencies: [a, b]` as `depends: a && b`."
        raise invalid(f"{path} {rule}", place.at("dependencies"), cause)
    if uses_depends and "continueOn" in task:
        rule = "cannot use 'continueOn' when using 'depends'. Instead use 'dep-task.Failed'/'dep-task.Errored'"
        raise invalid(f"{path} {rule}", place.at("continueOn"))


def _check_results(task: Json, graph: _TaskGraph, path: str, place: Place) -> None:
    asks_about_items: dict[str, bool] = {}
    for name, result in depends.mentions(task):
        if result and result not in depends.RESULTS:
            cause = f"A task's result is one of {', '.join(f'`{each}`' for each in depends.RESULTS)}."
            raise invalid(
                f"{path}.tasks.{task['name']} task result '{result}' for task '{name}' is invalid", place, cause
            )
        if not result or result in depends.ITEM_RESULTS:  # a bare name makes Argo forget the earlier mentions
            asks_about_items[name] = bool(result)
    for name, asks in asks_about_items.items():
        other, _ = graph.tasks[name]
        if asks and not is_aggregated(other) and "withSequence" not in other:
            raise invalid(
                f"{path}.tasks.{name} dependency '{name}' uses an items-based condition such as .AnySucceeded or "
                ".AllFailed but does not contain any items",
                place,
                f"`{task['name']}` asks about the items of `{name}`, which is no loop. Use `.Succeeded` or `.Failed`.",
            )


def _check_argument_dependencies(task: Json, graph: _TaskGraph, prefix: str, place: Place) -> None:
    for kind, field in (("parameter", "value"), ("artifact", "from")):
        for argument, at in with_places(task.get("arguments", {}), f"{kind}s", place):
            if (text := argument.get(field, "")).startswith("{{tasks."):
                source = text.split(".")[1]
                if not graph.descends(task["name"], source):
                    cause = f"`{task['name']}` reads from `{source}` but does not wait for it."
                    raise invalid(f"{prefix}missing dependency '{source}' for {kind} '{argument['name']}'", at, cause)
