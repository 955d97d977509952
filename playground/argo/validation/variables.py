"""Validation of the names in simple tags (`resolveAllVariables`, `addItemsToScope`, `addOutputsToScope`)."""

from collections.abc import Callable, Iterator, Set

from playground.argo import tags
from playground.argo.templates import Template
from playground.argo.validation.context import ValidationContext, invalid
from playground.argo.validation.names import has_simple_tag
from playground.lang.go import json as go_json
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.support import words

_CHECKED_PREFIXES = ("item.", "steps.", "inputs.", "outputs.", "pod.", "workflow.", "tasks.")
_ALWAYS_ACCEPTED = (
    "outputs.",
    "workflow.creationTimestamp",
    "workflow.scheduledTime",
    "workflow.duration",
    "tasks.name",
    "steps.name",
)
_WITH_WILDCARD = ("item.", "workflow.outputs.parameters.", "workflow.outputs.artifacts.")
_COMMON_NODE_FIELDS = frozenset(("id", "startedAt", "finishedAt", "hostNodeName"))


class UnresolvedTag(ArgoError):
    """A tag that validation refuses.

    If it reads a field that the template of a known step or task does not have, `missing_output` is that field, such
    as `exitCode` or `outputs.result`.
    """

    def __init__(self, prefix: str, error: tags.TagError, place: Place, missing_output: str | None = None) -> None:
        cause = error.cause and f"{words.code(error.tag, 60)} cannot be replaced. {error.cause}"
        super().__init__(prefix + error.message, cause, place.locate(error.tag.partition("\n")[0]))
        self.missing_output = missing_output


class AllowedVariables:
    """The names that a template's tags may use, beside the globals. `PREFIX.*` stands for any name under it."""

    def __init__(self, context: ValidationContext, names: set[str], *, is_inline: bool) -> None:
        self.names = names
        self._is_inline = is_inline
        self._context = context
        self._nodes: dict[str, tuple[Template | None, bool]] = {}

    def add_node(self, prefix: str, template: Template | None, *, aggregated: bool) -> None:
        """Let later tags read the outputs of `steps.NAME` or `tasks.NAME`, and any that it makes global."""
        self._nodes[prefix] = template, aggregated
        if template is not None:
            exports = _exports(self._context, template)
            self.names.update(prefix + "*" for prefix in _WITH_WILDCARD if prefix + "*" in exports)

    def check(
        self,
        data: Json | str,
        prefix: str,
        place: Place,
        local: Set[str] = frozenset(),
        is_ancestor: Callable[[str], bool] | None = None,
    ) -> None:
        """Refuse the first simple tag that names nothing. A DAG gives `is_ancestor`, for `tasks.NAME.status`."""
        text = data if isinstance(data, str) else go_json.marshal(data, sort_keys=False)
        if "{{" not in text:
            return
        try:
            insides = tags.split(text)[1::2]
        except tags.TagError as error:
            raise UnresolvedTag(prefix, error, place) from None
        for inside in insides:
            name = inside.strip()
            if name.startswith(_CHECKED_PREFIXES) and not self._resolves(name, local, is_ancestor):
                message = f"failed to resolve {{{{{inside}}}}}"
                refusal = tags.TagError(message, tags.as_written(inside), self._advice(name))
                raise UnresolvedTag(prefix, refusal, place, self._missing_output(name))

    def _missing_output(self, name: str) -> str | None:
        node, field = _node_and_field(name)
        is_template_known = node in self._nodes and self._nodes[node][0] is not None
        return field if is_template_known and field != "status" else None

    def _resolves(self, name: str, local: Set[str], is_ancestor: Callable[[str], bool] | None) -> bool:
        spellings = (name, *(prefix + "*" for prefix in _WITH_WILDCARD if name.startswith(prefix)))
        if any(each in known for each in spellings for known in (self.names, local, self._context.globals)):
            return True
        if name.startswith(_ALWAYS_ACCEPTED):
            return True
        node, field = _node_and_field(name)
        if node not in self._nodes:
            return False
        template, aggregated = self._nodes[node]
        if template is None:
            return field in _COMMON_NODE_FIELDS
        if field == "status":
            return is_ancestor is not None and is_ancestor(node.partition(".")[2])
        if aggregated and field == "outputs.parameters":
            return True
        if aggregated and field in ("outputs.result", "exitCode") and "containerSet" in template.data:
            return True
        return field in _COMMON_NODE_FIELDS or field in self._context.exports[template]

    def _advice(self, name: str) -> str:
        """What the user can do about a name that is refused."""
        root = name.partition(".")[0]
        if '"' in name:
            return "It is not closed with `}}`."
        if root in ("steps", "tasks"):
            return self._advice_for_node(name)
        if root == "inputs" and self._is_inline:
            return "Declare it in the inline template's own `inputs`, and pass it in the step's `arguments`."
        if name == "workflow.failures":
            return (
                "Validation knows `workflow.failures` only if the workflow has `spec.onExit`; `hooks.exit` will not do."
            )
        if name.startswith("workflow.parameters."):
            return f"Declare `{name.split('.', 2)[2]}` under `spec.arguments.parameters`."
        if name.startswith(("workflow.labels.", "workflow.annotations.")):
            _, kind, key = name.split(".", 2)
            return f"The workflow has no `{key}` among its `{kind}`. Add it there, unless the submitter does."
        if name.startswith("inputs.parameters.") and name.count(".") > 2:
            return "A plain tag cannot read a member of a parameter. Use `jsonpath` in an expression tag."
        if name.startswith("workflow.outputs."):
            return "No step or task that validation has met by then has an output with that `globalName`."
        return {
            "inputs": f"The template does not declare `{name.rpartition('.')[2]}` among its own `inputs`.",
            "item": "No item of a loop here has that key. A template sees an item only through its arguments.",
            "pod": "Only a named template that makes a pod has a `pod.` variable, and that is `pod.name`.",
        }.get(root, f"Argo has no variable `{name}`. Check its spelling.")

    def _advice_for_node(self, name: str) -> str:
        node, field = _node_and_field(name)
        root, _, short = node.partition(".")
        if node not in self._nodes:
            what = "earlier step" if root == "steps" else "task"
            return f"This template has no {what} named `{short}`. Other templates' values come in through `inputs`."
        if self._nodes[node][0] is None:
            return f"`{short}` picks its template at run time, so validation does not know its outputs."
        if field == "status":
            return f"A task can read the status only of tasks that it waits for. Add `{short}` to its dependencies."
        if field in ("exitCode", "outputs.result"):
            return (
                f"The template of `{short}` has no `{field}`, which takes a `main` container. Use an output parameter."
            )
        if field == "outputs.parameters":
            return "Validation allows the whole list of output parameters only after `withItems` or `withParam`."
        return f"The template of `{short}` does not declare `{field}`."


def loop_names(holder: Json, prefix: str, place: Place) -> set[str]:
    """The `item.` names that a step's or task's loop provides."""
    loops = [field for field in ("withItems", "withParam") if holder.get(field)]
    if "withSequence" in holder:
        loops.append("withSequence")
    if len(loops) > 1:
        raise invalid(f"{prefix}only one of withItems, withParam, withSequence can be specified", place.at(loops[1]))
    if {"count", "end"} <= holder.get("withSequence", {}).keys():
        raise invalid(f"{prefix}only one of count or end can be defined in withSequence", place.at("withSequence"))
    names = {"item.*"} if holder.get("withParam") else set()
    for item in holder.get("withItems", ()):
        if isinstance(item, dict):
            names.update(f"item.{key}" for key in item)
        elif isinstance(item, list):
            names.update(f"item.[{index}]" for index in range(len(item)))
    return names


def inline_names(holder: Json) -> set[str]:
    """The inputs of an inline template, whose tags are met once more as part of the step that holds it."""
    parameters = holder.get("inline", {}).get("inputs", {}).get("parameters", ())
    return {f"inputs.parameters.{parameter.get('name', '')}" for parameter in parameters}


def is_aggregated(holder: Json) -> bool:
    """Argo forgets `withSequence` here."""
    return bool(holder.get("withItems") or holder.get("withParam"))


def _node_and_field(name: str) -> tuple[str, str]:
    parts = name.split(".", 2)
    return ".".join(parts[:2]), "".join(parts[2:])


def _exports(context: ValidationContext, template: Template) -> frozenset[str]:
    if template not in context.exports:
        context.exports[template] = frozenset(_exported_names(context, template.data))
    return context.exports[template]


def _exported_names(context: ValidationContext, data: Json) -> Iterator[str]:
    """Yield the fields that tags may read from a node of this template, and add its global outputs to the globals."""
    if data.get("daemon"):
        yield "ip"
    if has_main_in_set(data) or not data.keys().isdisjoint(("container", "script", "data", "http", "plugin")):
        yield from ("outputs.result", "exitCode")
    for kind in ("parameters", "artifacts"):
        for output in data.get("outputs", {}).get(kind, ()):
            yield f"outputs.{kind}.{output.get('name', '')}"
            if has_simple_tag(global_name := output.get("globalName", "")):
                yield f"workflow.outputs.{kind}.*"
            elif global_name:
                context.globals[f"workflow.outputs.{kind}.{global_name}"] = context.placeholder()


def has_main_in_set(data: Json) -> bool:
    return any(each.get("name") == "main" for each in data.get("containerSet", {}).get("containers") or ())
