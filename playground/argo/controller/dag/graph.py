"""The shape of a DAG: what depends on what, and the order in which Argo visits the tasks."""

from collections.abc import Iterator
from functools import cached_property

from playground.argo import depends
from playground.argo.controller.state.nodes import Panic
from playground.model.document import Json


class TaskGraph:
    """The dependency graph. A task is identified by its index in the template."""

    def __init__(self, dag: Json) -> None:
        tasks = dag.get("tasks") or []
        self.names = [task["name"] for task in tasks]
        self.index = {name: index for index, name in enumerate(self.names)}
        self.dependencies = [[self._find(name) for name in depends.dependencies(task)] for task in tasks]
        if dag.get("target"):
            self.targets = [self._find(name) for name in dag["target"].split(" ")]
        else:
            inner = {index for indexes in self.dependencies for index in indexes}
            self.targets = [self.index[name] for name in sorted(self.names) if self.index[name] not in inner]

        self.order = list(self._visits())
        """Each task that a target needs, after its dependencies; and with True, the second visit that a target gets."""
        self.dependants: list[list[int]] = [[] for _ in tasks]
        for task, again in self.order:
            for dependency in () if again else self.dependencies[task]:
                self.dependants[dependency].append(task)

    def _find(self, name: str) -> int:
        if name not in self.index:
            raise Panic(f"target {name} does not exist")
        return self.index[name]

    def _visits(self) -> Iterator[tuple[int, bool]]:
        seen = set()
        for target in self.targets:
            stack = [] if target in seen else [(target, iter(self.dependencies[target]))]
            seen.add(target)
            while stack:
                task, rest = stack[-1]
                dependency = next((index for index in rest if index not in seen), None)
                if dependency is None:
                    stack.pop()
                    yield task, False
                else:
                    seen.add(dependency)
                    stack.append((dependency, iter(self.dependencies[dependency])))
            yield target, True

    def is_ancestor(self, ancestor: int, task: int) -> bool:
        return ancestor in self.dependencies[task] or bool(self._ancestry[task] >> ancestor & 1)

    def ancestors(self, task: int) -> Iterator[int]:
        """Nearest first."""
        queue, seen = [task], {task}
        for current in queue:
            for dependency in self.dependencies[current]:
                if dependency not in seen:
                    seen.add(dependency)
                    queue.append(dependency)
                    yield dependency

    @cached_property
    def _ancestry(self) -> list[int]:
        """A bit for each ancestor."""
        masks = [0] * len(self.names)
        for task, again in self.order:
            for dependency in () if again else self.dependencies[task]:
                masks[task] |= masks[dependency] | 1 << dependency
        return masks
