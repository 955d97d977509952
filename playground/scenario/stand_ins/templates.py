"""Pod templates and libraries that stand in for missing ones."""

import json
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from playground.model.document import Json
from playground.scenario.objects import ObjectKey
from playground.scenario.references import CallGraph, MissingTemplate, calls, library_of

STAND_IN_LIST = '["a", "b"]'
_OUTPUT = re.compile(
    r"""\b(?:steps|tasks)(?:\.|\[\\?["'])([\w-]++)[\\"'\]]*+\.outputs\.(parameters|artifacts)"""
    r"""(?:\.|\[\\?["'])([\w-]++)"""
)


def stand_in_container() -> Json:
    return {"image": "alpine", "command": ["echo"]}


class Stubs:
    """Makes stand-in templates that declare every output which the rest of a workflow reads from them."""

    def __init__(self, graph: CallGraph) -> None:
        self._graph = graph

    def outputs(self, callers: Iterable[str]) -> Json:
        """The `outputs` that a pod must declare for all that is read from those steps or tasks."""
        read = {key: is_list for caller in callers for key, is_list in self._read_outputs.get(caller, {}).items()}
        outputs: dict[str, list[Any]] = {}
        for (kind, name), is_list in read.items():
            source = {"path": f"/tmp/{name}", **({"default": STAND_IN_LIST} if is_list else {})}
            declaration = {"valueFrom": source} if kind == "parameters" else source
            outputs.setdefault(kind, []).append({"name": name, **declaration})
        return outputs

    def template(self, missing: MissingTemplate) -> Json:
        outputs = self.outputs(missing.callers)
        return {"name": missing.name, "container": stand_in_container(), **({"outputs": outputs} if outputs else {})}

    def library(self, key: ObjectKey, templates: list[MissingTemplate]) -> Json:
        is_whole_workflow = key == library_of(self._graph.main.spec.at("workflowTemplateRef"))
        entrypoint = {"entrypoint": templates[0].name} if is_whole_workflow else {}
        return {
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": key.kind,
            "metadata": {"name": key.name},
            "spec": {**entrypoint, "templates": [self.template(missing) for missing in templates]},
        }

    @cached_property
    def _read_outputs(self) -> dict[str, dict[tuple[str, str], bool]]:
        """By step or task, the kind and name of each output that is read, and whether a loop runs over it."""
        read: dict[str, dict[tuple[str, str], bool]] = {}
        for template in self._graph.templates:
            loops = {found for call in calls(template) for found in _OUTPUT.findall(call.at("withParam").text)}
            for found in _OUTPUT.findall(json.dumps(template.plain())):
                read.setdefault(found[0], {})[found[1:]] = found in loops
        return read
