"""Suggestions for the fields of a mapping. They come from the release's schema."""

from playground.assist.context import Context
from playground.assist.field_help import FIELD_HELP
from playground.assist.outline import Entry
from playground.assist.schema import POD_SPEC, FieldType, qualified
from playground.assist.suggestion import CARET, Suggestion

_RANK = {name: rank for rank, name in enumerate(FIELD_HELP)}
_MAP_KEYS = {"map[string]Quantity": ("memory", "cpu", "ephemeral-storage"), "map[string]LifecycleHook": ("exit",)}
_TEMPLATE_TYPES = {
    "container",
    "script",
    "containerSet",
    "steps",
    "dag",
    "resource",
    "suspend",
    "data",
    "http",
    "plugin",
}
_SET_BY_THE_CLUSTER = {
    *("Workflow.status", "ObjectMeta.selfLink", "ObjectMeta.uid", "ObjectMeta.resourceVersion"),
    *("ObjectMeta.generation", "ObjectMeta.creationTimestamp", "ObjectMeta.deletionTimestamp"),
    *("ObjectMeta.deletionGracePeriodSeconds", "ObjectMeta.managedFields", "Outputs.result", "Outputs.exitCode"),
}

_WORKFLOW = Suggestion(
    "Workflow",
    f"""\
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: my-job
spec:
  entrypoint: job
  templates:
  - name: job
    container:
      image: alpine
      command: [my-job]
    {CARET}""",
    "snippet",
    "with one pod",
    "A whole workflow that runs one pod. Add a `retryStrategy` to it next.",
    continues=True,
)
_MEMORY_PATCH = Suggestion(
    "podSpecPatch: memory",
    f"podSpecPatch: |\n  containers:\n  - name: main\n    resources:\n      limits:\n        memory: {CARET}",
    "snippet",
    "a size for each attempt",
    "A patch that sets the pod's memory limit. Unlike `resources`, it can hold a formula.",
    continues=True,
)


def suggest_fields(context: Context, mapping: Entry, of_type: FieldType, name_only: bool) -> list[Suggestion]:
    """The fields that `mapping` does not have yet. With `name_only`, a suggestion is a key without its colon."""
    dashes = ""
    while (item := of_type.item) and not (name_only or context.entry.in_flow):
        of_type, dashes = item, dashes + "- "
    names = _missing_fields(context, of_type, present=set(mapping.keys))
    suggestions = [
        _suggestion(name, of_type, name if name_only else dashes + _insertion(context, of_type, name, len(dashes)))
        for name in names
    ]
    if name_only or dashes or context.entry.in_flow:
        return suggestions
    if "podSpecPatch" in names and of_type.name == "Template":
        suggestions.insert(names.index("podSpecPatch"), _MEMORY_PATCH)
    return [_WORKFLOW, *suggestions] if mapping.kind == "document" and not mapping.keys else suggestions


def _missing_fields(context: Context, of_type: FieldType, present: set[str]) -> list[str]:
    if of_type.name == "Template" and present & _TEMPLATE_TYPES:
        present |= _TEMPLATE_TYPES  # a template has only one
    names = [name for name, field in (of_type.fields or {}).items() if context.release.series in field.series]
    if of_type == POD_SPEC and not context.release.pod_spec_has_resources:
        names.remove("resources")
    return sorted(
        (
            name
            for name in (*names, *_MAP_KEYS.get(of_type.name, ()))
            if name not in present and qualified(of_type, name) not in _SET_BY_THE_CLUSTER
        ),
        key=lambda name: (_RANK.get(qualified(of_type, name), len(_RANK)), name),
    )


def _suggestion(name: str, owner: FieldType, text: str) -> Suggestion:
    known = FIELD_HELP.get(qualified(owner, name))
    help_text = f"{known.text} {known.trap}".strip() if known else ""
    return Suggestion(name, text, "field", help=help_text, continues=CARET in text)


def _insertion(context: Context, owner: FieldType, name: str, indent: int) -> str:
    """A key with the start of its value."""
    of_type, new_line = owner.of_field(name), "\n" + " " * indent
    if of_type.fields == {}:
        return f"{name}: {{}}"
    item = of_type.item
    if context.entry.in_flow and of_type != POD_SPEC:
        opening, closing = "[]" if item else "{}" if of_type.is_mapping else ("", "")
        return f"{name}: {opening}{CARET}{closing}"
    if of_type == POD_SPEC:
        return f"{name}: '{CARET}'" if context.entry.in_flow else f"{name}: |{new_line}  {CARET}"
    if of_type.is_mapping:
        return f"{name}:{new_line}  {CARET}"
    if item is None:
        return f"{name}: {CARET}"
    if item.item:
        return f"{name}:{new_line}- - name: {CARET}"
    if not item.is_mapping:
        return f"{name}: [{CARET}]"
    return f"{name}:{new_line}- {'name: ' if 'name' in (item.fields or ()) else ''}{CARET}"
