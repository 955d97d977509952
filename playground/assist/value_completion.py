"""Suggestions for a field's value: its choices, typical values, and names from the manifest."""

from collections.abc import Iterable, Mapping

from playground.assist.context import Context
from playground.assist.outline import MISSING
from playground.assist.suggestion import Suggestion
from playground.assist.variables import calls_of, from_steps, is_loop, is_retried

_DURATIONS = dict.fromkeys(("30s", "2m", "10m", "1h"), "")
_LONG_DURATIONS = dict.fromkeys(("30m", "2h", "12h"), "")
_SECONDS = {"600": "10 minutes", "3600": "1 hour", "86400": "1 day"}
_TASK_RESULTS = ("Succeeded", "Failed", "Errored", "Skipped", "Omitted")
_LOOP_RESULTS = ("AnySucceeded", "AllFailed")

CHOICES: Mapping[str, Mapping[str, str]] = {
    "Workflow.apiVersion": {"argoproj.io/v1alpha1": ""},
    "Workflow.kind": dict.fromkeys(("Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate", "CronWorkflow"), ""),
    "RetryStrategy.limit": {"3": "4 attempts", "1": "2 attempts", "5": "6 attempts"},
    "RetryStrategy.retryPolicy": {
        "Always": "Failed and Error",
        "OnFailure": "only Failed, as after an exit code",
        "OnError": "only Error, as after a deleted pod",
        "OnTransientError": "only messages that Argo counts as transient",
    },
    "Backoff.duration": _DURATIONS,
    "Backoff.factor": {"2": "doubles the wait", "3": "triples the wait"},
    "Backoff.cap": _DURATIONS,
    "Backoff.maxDuration": _LONG_DURATIONS,
    "Template.timeout": _LONG_DURATIONS,
    "Template.activeDeadlineSeconds": _SECONDS,
    "WorkflowSpec.activeDeadlineSeconds": _SECONDS,
    "SuspendTemplate.duration": _DURATIONS,
    "map[string]Quantity.memory": dict.fromkeys(("512Mi", "1Gi", "2Gi", "4Gi"), ""),
    "map[string]Quantity.cpu": dict.fromkeys(("500m", "1", "2"), ""),
    "Container.imagePullPolicy": dict.fromkeys(("IfNotPresent", "Always", "Never"), ""),
    "CronWorkflowSpec.concurrencyPolicy": dict.fromkeys(("Allow", "Forbid", "Replace"), ""),
    "PodGC.strategy": dict.fromkeys(
        ("OnPodCompletion", "OnPodSuccess", "OnWorkflowCompletion", "OnWorkflowSuccess"), ""
    ),
    "ResourceTemplate.action": dict.fromkeys(("create", "apply", "patch", "replace", "delete", "get"), ""),
}
"""For each field, its values with a few words on each."""

_MEMORY_FORMULAS = (
    Suggestion(
        "Double on each retry",
        "{{=[1, 2, 4, 8][min(asInt(retries), 3)]}}Gi",
        "snippet",
        "1Gi, 2Gi, 4Gi, 8Gi",
        "Picks a size from the list by the attempt's number, and stays at the last. It grows after any failure.",
    ),
    Suggestion(
        "Add 1Gi on each retry",
        "{{=1 + asInt(retries)}}Gi",
        "snippet",
        "1Gi, 2Gi, 3Gi, …",
        "Adds the attempt's number to the first size. It grows after any failure.",
    ),
)
_TEMPLATE_NAME_FIELDS = (
    *("WorkflowSpec.entrypoint", "WorkflowSpec.onExit"),
    *("WorkflowStep.template", "WorkflowStep.onExit", "LifecycleHook.template"),
)


def suggest_values(context: Context) -> list[Suggestion]:
    field = context.field
    if field.field == "WorkflowStep.when":
        return _conditions(context)
    choices = CHOICES.get(field.field) or dict.fromkeys(_names(context), "")
    values = [Suggestion(value, value, "value", detail) for value, detail in choices.items()]
    if (
        field.field == "map[string]Quantity.memory"
        and context.is_under("Template.podSpecPatch")
        and is_retried(context)
    ):
        quote = "" if context.entry.value.startswith(("'", '"')) else '"'
        return [*(each._replace(text=quote + each.text + quote) for each in _MEMORY_FORMULAS), *values]
    return values


def _conditions(context: Context) -> list[Suggestion]:
    """A `when` for the phase of each step or task that has ended by then."""
    quote = "" if context.entry.value.startswith(("'", '"')) else '"'
    phases = (name for name in from_steps(context) if name.endswith(".status"))
    return [
        Suggestion(f"{name.split('.')[1]} {phase.lower()}", f"{quote}{{{{{name}}}}} == {phase}{quote}", "snippet")
        for name in phases
        for phase in ("Succeeded", "Failed")
    ]


def _names(context: Context) -> Iterable[str]:
    """The names, mostly from elsewhere in the manifest, that the field can hold."""
    field = context.field
    holder = field.entry.parent or MISSING
    if field.type.name == "bool":
        return ("true", "false")
    if field.field in _TEMPLATE_NAME_FIELDS:
        return context.templates
    if field.field in ("TemplateRef.name", "WorkflowTemplateRef.name"):
        return context.libraries
    if field.field == "TemplateRef.template":
        return context.library(holder.name).at("templates").names
    if field.field == "Parameter.name" and context.is_under("WorkflowStep.arguments", "LifecycleHook.arguments"):
        call = context.enclosing("LifecycleHook", "WorkflowStep", "DAGTask")
        passed = call.at("arguments", "parameters").names
        return [name for name in context.callee(call).at("inputs", "parameters").names if name not in passed]
    if field.field == "Container.name" and context.scalar.key == "podSpecPatch":
        template = context.template
        return (*(template.at("containerSet", "containers").names or ["main"]), *template.at("sidecars").names, "wait")
    others = [task for task in calls_of(context.template) if task is not context.step and task.name]
    if field.field in ("WorkflowStep.dependencies", "DAGTemplate.target"):
        return [task.name for task in others]
    if field.field == "WorkflowStep.depends":
        return [
            f"{task.name}.{result}"
            for task in others
            for result in (*_TASK_RESULTS, *(_LOOP_RESULTS if is_loop(task) else ()))
        ]
    return ()
