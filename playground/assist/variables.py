"""The variables that exist at a position. tests/assist/test_variables.py holds them to the simulator's scopes."""

import re
from collections.abc import Iterator

from playground.assist.context import Context
from playground.assist.outline import MISSING, Entry
from playground.model.releases import LAST_RETRY

_WORKFLOW = ("name", "namespace", "uid", "serviceAccountName", "mainEntrypoint", "creationTimestamp")
_RETRY_HISTORY = ("lastRetry.exitCodes", "lastRetry.memreqnum", "lastRetry.memrequnit")
_POD_FIELDS = ("container", "script", "containerSet", "resource", "data")
_LOOP_FIELDS = ("withItems", "withParam", "withSequence")
_TASK_NAME = re.compile(r"(?<![\w.-])[\w-]+")


def in_scope(context: Context) -> list[str]:
    """The dotted names that the tag or expression at the position can read, the most local first."""
    code = context.code
    names = list(dict.fromkeys(_in_tag(context) if code and code.is_tag else _in_expression_field(context)))
    if code and code.is_expression:  # there, a name that has names under it is a map
        parents = {name.rpartition(".")[0] for name in names}
        return [name for name in names if name not in parents]
    return names


def _in_expression_field(context: Context) -> Iterator[str]:
    field, template = context.field.field, context.template
    if field == "RetryStrategy.expression":
        yield "retries"
        yield from _last_retry(context)
    elif field == "Artifact.fromExpression":
        yield from from_steps(context)
        yield from _input_parameters(template)
        yield from _artifacts(context)
    elif field == "ValueFrom.expression":
        yield from from_steps(context)
        yield from _input_parameters(template)
    else:
        if (step := context.step) is not MISSING:  # a hook also sees the step that it belongs to
            yield f"{_prefix(context)}.{step.name}.status"
            yield from from_steps(context)
            yield from _input_parameters(template)
        yield from _workflow_variables(context)


def _in_tag(context: Context) -> Iterator[str]:
    template = context.template
    if context.field.field == "Artifact.from":
        yield from _artifacts(context)
        return
    if context.is_under("Template.inputs"):
        own = f"inputs.parameters.{context.enclosing('Parameter').name}"
        yield from (name for name in _input_parameters(template) if name != own)
        yield from _workflow_variables(context)
        return
    yield from _loop_item(context)
    # The tags of a strategy are replaced once, before there is any attempt.
    is_per_attempt = not context.is_under("Template.retryStrategy", "WorkflowSpec.retryStrategy")
    if is_per_attempt and is_retried(context):
        yield "retries"
        if context.release.binds_last_retry_in_body:
            yield from _last_retry(context)
    yield from _input_parameters(template)
    yield from _outputs_for_exit_hook(context, "parameters")
    yield from from_steps(context)
    yield from _file_paths(template)
    makes_pod = any(map(template.has, _POD_FIELDS)) and template.key != "inline"
    if is_per_attempt and (makes_pod or context.scalar.key == "podSpecPatch"):
        yield "pod.name"
    if template is not MISSING:
        yield "node.name"
        yield from _caller_names(context)
    yield from _workflow_variables(context)


# Retries


def is_retried(context: Context) -> bool:
    """Whether the position is in a template that some `retryStrategy` applies to, or in a fragment of one."""
    if context.lineage[0].type.name in ("Template", "PodSpec"):
        return True
    inherited = (spec.has("retryStrategy") or spec.has("templateDefaults", "retryStrategy") for spec in context.specs)
    return context.template is not MISSING and (context.template.has("retryStrategy") or any(inherited))


def _last_retry(context: Context) -> tuple[str, ...]:
    return (*LAST_RETRY, *(_RETRY_HISTORY if context.release.binds_retry_history else ()))


# The template and the workflow


def _input_parameters(template: Entry) -> list[str]:
    return [f"inputs.parameters.{name}" for name in template.at("inputs", "parameters").names]


def _file_paths(template: Entry) -> Iterator[str]:
    for side in ("inputs", "outputs"):
        artifacts = template.at(side, "artifacts").items
        yield from (f"{side}.artifacts.{each.name}.path" for each in artifacts if each.has("path"))
    outputs = template.at("outputs", "parameters").items
    yield from (f"outputs.parameters.{each.name}.path" for each in outputs if each.has("valueFrom", "path"))


def _caller_names(context: Context) -> Iterator[str]:
    """`steps.name` in a template that steps call, and `tasks.name` in one that tasks call."""
    for caller in context.templates.values():
        if any(call.at("template").text == context.template.name for call in calls_of(caller)):
            yield "tasks.name" if caller.has("dag") else "steps.name"


def _workflow_variables(context: Context) -> Iterator[str]:
    parameters = [name for spec in context.specs for name in spec.at("arguments", "parameters").names]
    yield from (f"workflow.parameters.{name}" for name in (*parameters, *context.scenario.parameters))
    yield from (f"workflow.{name}" for name in _WORKFLOW)
    main = context.specs[0]
    if main.has("priority"):
        yield "workflow.priority"
    for kind in ("labels", "annotations"):
        own = main.lineage[0].at("metadata", kind).keys if main.lineage[0].at("kind").text == "Workflow" else []
        yield from (f"workflow.{kind}.{key}" for key in (*own, *main.at("workflowMetadata", kind).keys))
    if context.field.field != "LabelValueFrom.expression":  # labels are set before the run starts
        yield from ("workflow.status", "workflow.duration")
    yield from (f"workflow.creationTimestamp.{layout}" for layout in ("RFC3339", *"YmdHMSs"))
    if _is_in_exit_handler(context):
        yield "workflow.failures"
        for template in context.templates.values():
            yield from _global_outputs(template)


def _is_in_exit_handler(context: Context) -> bool:
    """Whether the template is `spec.onExit`, or one that it calls."""
    pending = [context.templates.get(spec.at("onExit").text, MISSING) for spec in context.specs]
    reached = {MISSING}
    while pending:
        if (template := pending.pop()) not in reached:
            reached.add(template)
            pending += map(context.callee, calls_of(template))
    return context.template in reached - {MISSING}


def _global_outputs(template: Entry) -> list[str]:
    outputs = template.at("outputs", "parameters").items
    return [f"workflow.outputs.parameters.{name}" for each in outputs if (name := each.at("globalName").text)]


# Steps and tasks


def calls_of(template: Entry) -> list[Entry]:
    """A template's steps or tasks."""
    steps = [step for group in template.at("steps").items for step in group.items]
    return steps or template.at("dag", "tasks").items


def is_loop(call: Entry) -> bool:
    return any(map(call.has, _LOOP_FIELDS))


def _prefix(context: Context) -> str:
    return "tasks" if context.template.has("dag") or context.enclosing("DAGTask") is not MISSING else "steps"


def _finished_calls(context: Context) -> list[Entry]:
    """The steps or tasks that have ended when the position's tags are replaced."""
    step = context.step
    if step.parent is None:
        return calls_of(context.template) if context.is_under("Template.outputs") else []
    if _prefix(context) == "steps":
        groups = (step.parent.parent or MISSING).items
        return [earlier for group in groups if group.start < step.parent.start for earlier in group.items]
    tasks = {task.name: task for task in step.parent.items}
    ancestors: dict[str, Entry] = {}
    pending = [step]
    while pending:
        task = pending.pop()
        names = [each.text for each in task.at("dependencies").items] + _TASK_NAME.findall(task.at("depends").value)
        new = {name: tasks[name] for name in names if name in tasks and name not in ancestors}
        ancestors |= new
        pending += new.values()
    return list(ancestors.values())


def from_steps(context: Context) -> Iterator[str]:
    prefix = _prefix(context)
    for call in _finished_calls(context):
        template = context.callee(call)
        if name := call.name:
            yield from (f"{prefix}.{name}.{field}" for field in _exported_fields(context, call, template))
        yield from _global_outputs(template)


def _exported_fields(context: Context, call: Entry, template: Entry) -> Iterator[str]:
    yield from (f"outputs.parameters.{name}" for name in template.at("outputs", "parameters").names)
    has_main = template.has("container") or template.has("script")
    has_main |= "main" in template.at("containerSet", "containers").names
    if has_main:
        yield "outputs.result"
    if is_loop(call):
        if not call.has("withSequence"):
            yield "outputs.parameters"
        if context.release.loops_have_status:
            yield "status"
        return
    if has_main:
        yield "exitCode"
    yield from ("status", "id", "startedAt", "finishedAt")
    if any(map(template.has, _POD_FIELDS)):
        yield "hostNodeName"
    if template.at("daemon").text == "true":
        yield "ip"


def _outputs_for_exit_hook(context: Context, kind: str) -> list[str]:
    """The arguments of a step's exit hook can read that step's own outputs."""
    step = context.step
    if context.enclosing("LifecycleHook").key != "exit" or step is MISSING:
        return []
    names = context.callee(step).at("outputs", kind).names
    return [f"{_prefix(context)}.{step.name}.outputs.{kind}.{name}" for name in names]


def _artifacts(context: Context) -> Iterator[str]:
    yield from _outputs_for_exit_hook(context, "artifacts")
    for call in _finished_calls(context):
        names = context.callee(call).at("outputs", "artifacts").names
        yield from (f"{_prefix(context)}.{call.name}.outputs.artifacts.{name}" for name in names)
    yield from (f"inputs.artifacts.{name}" for name in context.template.at("inputs", "artifacts").names)


def _loop_item(context: Context) -> Iterator[str]:
    step = context.step
    if is_loop(step) and not context.is_under(*(f"WorkflowStep.{each}" for each in _LOOP_FIELDS)):
        yield "item"
        if items := step.at("withItems").items:  # only the keys that every item has
            yield from (f"item.{key}" for key in items[0].keys if all(item.has(key) for item in items))
