"""What Argo does with each field, the trap in it, and the lesson that shows the trap.

A key is `Struct.field`, as `schema.qualified` spells it. Within a struct, the order is the order of the suggestions.
"""

from typing import NamedTuple


class FieldHelp(NamedTuple):
    text: str
    trap: str = ""
    lesson: str = ""  # the name of a file in examples/, without its number


_RETRIES = {
    "RetryStrategy.limit": FieldHelp(
        "How many times to retry, after the first attempt.",
        "`limit: 2` is three attempts. With no limit, Argo retries for ever and waits no backoff.",
        "limit-counts-retries",
    ),
    "RetryStrategy.retryPolicy": FieldHelp(
        "Which phases are retried. The default is `OnFailure`, or `Always` if there is an `expression`.",
        "A deleted pod ends in Error, not Failed, so `OnFailure` does not retry it.",
        "failed-or-error",
    ),
    "RetryStrategy.expression": FieldHelp(
        "A condition that must be true for a retry. Argo evaluates it after each failed attempt.",
        "`retryPolicy` is asked first, and both must agree. Its variables are text: compare with `'137'`, not `137`.",
        "policy-and-expression",
    ),
    "RetryStrategy.backoff": FieldHelp(
        "The wait between attempts.",
        "Argo waits before it asks `retryPolicy` and `expression`, so a failure that is not retried waits too.",
        "backoff-grows",
    ),
    "RetryStrategy.affinity": FieldHelp("Where retries may run."),
    "RetryAffinity.nodeAntiAffinity": FieldHelp("Keeps a retry off the nodes on which earlier attempts failed."),
    "Backoff.duration": FieldHelp(
        "The first wait, such as `30s` or `2m`. A bare number is seconds.",
        "There is no unit for days, and a bad value goes unnoticed until an attempt fails.",
        "backoff-grows",
    ),
    "Backoff.factor": FieldHelp(
        "Multiplies the wait after each further failure.", "It must be a whole number.", "backoff-grows"
    ),
    "Backoff.cap": FieldHelp("The longest single wait.", "", "backoff-grows"),
    "Backoff.maxDuration": FieldHelp(
        "Ends the retries once this long has passed since the first attempt started.",
        "It is not the longest wait. The attempts' own time counts, and a retry that is still running is killed.",
        "max-duration",
    ),
    "ContainerSetTemplate.retryStrategy": FieldHelp(
        "Reruns a failed container's command inside the same pod.",
        "It is not the template's `retryStrategy`: it makes no new pod, and takes only `retries` and `duration`.",
    ),
    "ContainerSetRetryStrategy.retries": FieldHelp("Limits how often a container's command is run."),
    "ContainerSetRetryStrategy.duration": FieldHelp("The wait before a container's command is run again."),
}

_WORKFLOWS = {
    "Workflow.apiVersion": FieldHelp("The API that this object belongs to. Argo's is `argoproj.io/v1alpha1`."),
    "Workflow.kind": FieldHelp("A Workflow runs once, a CronWorkflow on a schedule, and a WorkflowTemplate on demand."),
    "Workflow.metadata": FieldHelp("The object's name, labels and annotations."),
    "Workflow.spec": FieldHelp("What to run, and how."),
    "ObjectMeta.name": FieldHelp("The object's name, unique in its namespace."),
    "ObjectMeta.generateName": FieldHelp("A prefix, to which Kubernetes adds a random suffix to make the name."),
    "ObjectMeta.namespace": FieldHelp("The namespace that the object is created in."),
    "CronWorkflowSpec.schedules": FieldHelp("When to start a workflow, as a list of cron expressions."),
    "CronWorkflowSpec.schedule": FieldHelp("When to start a workflow, as a cron expression."),
    "CronWorkflowSpec.workflowSpec": FieldHelp("The spec of each workflow that is started."),
    "CronWorkflowSpec.concurrencyPolicy": FieldHelp("What to do if the previous workflow is still running."),
    "WorkflowSpec.entrypoint": FieldHelp("The template that the run starts with."),
    "WorkflowSpec.templates": FieldHelp("The pods, steps and DAGs that this workflow can call by name."),
    "WorkflowSpec.arguments": FieldHelp("The workflow's parameters. They are also passed to the entrypoint."),
    "WorkflowSpec.retryStrategy": FieldHelp(
        "The strategy of every template that has none of its own.",
        "That includes steps and DAG templates, so attempts multiply and finished steps run again.",
        "retries-multiply",
    ),
    "WorkflowSpec.templateDefaults": FieldHelp(
        "Fields that are merged under every template, one by one.",
        "A `retryStrategy` here also retries steps and DAG templates, whose exit code is `-1`.",
        "retry-nobody-asked-for",
    ),
    "WorkflowSpec.activeDeadlineSeconds": FieldHelp(
        "A time limit for the whole run.",
        "When it passes, running pods fail and nothing is retried.",
        "three-deadlines",
    ),
    "WorkflowSpec.podSpecPatch": FieldHelp(
        "A patch for every pod of the workflow. A template's own patch is applied after it.",
        "Its tags cannot read `retries` or `lastRetry`. Put a formula in the template's patch.",
        "broken-patch",
    ),
    "WorkflowSpec.onExit": FieldHelp("A template that runs when the entrypoint has ended, whatever its phase."),
    "WorkflowSpec.hooks": FieldHelp("Templates that run once their `expression` is true, or at the end for `exit`."),
    "WorkflowSpec.parallelism": FieldHelp("The most pods that may run at once in this workflow."),
    "WorkflowSpec.workflowTemplateRef": FieldHelp("Runs the spec of a WorkflowTemplate. Fields set here win."),
    "WorkflowSpec.synchronization": FieldHelp("The mutexes and semaphores that the workflow holds while it runs."),
    "WorkflowSpec.serviceAccountName": FieldHelp("The service account that the pods run as."),
    "WorkflowSpec.nodeSelector": FieldHelp("Labels that a node needs for the workflow's pods to run on it."),
    "WorkflowSpec.volumes": FieldHelp("Volumes that any template can mount."),
    "WorkflowSpec.podGC": FieldHelp("When Argo deletes the pods that have ended."),
    "WorkflowSpec.ttlStrategy": FieldHelp("How long the workflow is kept after it has ended."),
}

_TEMPLATES = {
    "Template.name": FieldHelp("The name that `entrypoint`, steps and tasks call this template by."),
    "Template.retryStrategy": FieldHelp(
        "Runs this template again when an attempt fails.",
        "It belongs on a template. A step or task has no such field.",
        "wrong-place",
    ),
    "Template.podSpecPatch": FieldHelp(
        "YAML or JSON that is merged into each attempt's pod once its tags are replaced, so it can grow memory.",
        "Argo's container is named `main`. A formula that fails is left as text, which breaks the pod.",
        "broken-patch",
    ),
    "Template.container": FieldHelp("Makes this template a pod that runs one container."),
    "Template.script": FieldHelp("Makes this template a pod that runs `source` with its `command`."),
    "Template.steps": FieldHelp("Makes this template a sequence of groups. The steps of one group run in parallel."),
    "Template.dag": FieldHelp("Makes this template a set of tasks, each of which starts when its dependencies allow."),
    "Template.inputs": FieldHelp("The parameters and artifacts that a caller passes to this template."),
    "Template.outputs": FieldHelp(
        "The parameters and artifacts that later steps can read.",
        "A retried step gives only its last attempt's outputs.",
        "outputs-of-retries",
    ),
    "Template.activeDeadlineSeconds": FieldHelp(
        "A time limit for the pod.",
        "It starts again with each attempt, and an attempt that passes it may be retried.",
        "three-deadlines",
    ),
    "Template.timeout": FieldHelp(
        "A time limit, such as `30m`, that includes the time spent pending.",
        "It starts again with each attempt.",
        "three-deadlines",
    ),
    "Template.pendingTimeout": FieldHelp("A time limit for the pod to leave Pending."),
    "Template.failFast": FieldHelp(
        "Starts no further steps or tasks once one has failed.",
        "It acts on the first failed attempt, even if that would have been retried.",
        "fail-fast",
    ),
    "Template.parallelism": FieldHelp("The most steps or tasks of this template that may run at once."),
    "Template.containerSet": FieldHelp("Makes this template a pod that runs several containers."),
    "Template.resource": FieldHelp("Makes this template create or change a Kubernetes object."),
    "Template.suspend": FieldHelp("Makes this template wait for a `duration`, or until someone resumes it."),
    "Template.http": FieldHelp("Makes this template send an HTTP request."),
    "Template.daemon": FieldHelp("Lets the next steps start once this pod is ready, while it keeps running."),
    "Template.memoize": FieldHelp("Skips this template if a result is cached under the same `key`."),
    "Template.synchronization": FieldHelp("The mutexes and semaphores that this template holds while it runs."),
    "Template.nodeSelector": FieldHelp("Labels that a node needs for this pod to run on it."),
    "Template.initContainers": FieldHelp("Containers that run to their end before `main` starts."),
    "Template.sidecars": FieldHelp("Containers that run beside `main`, and are stopped when it ends."),
    "Template.metadata": FieldHelp("Labels and annotations for the pod."),
    "Inputs.parameters": FieldHelp("The text values that this template takes."),
    "Inputs.artifacts": FieldHelp("The files that Argo's `init` container downloads before `main` starts."),
    "Outputs.parameters": FieldHelp("The text values that this template gives."),
    "Outputs.artifacts": FieldHelp("The files that Argo's `wait` container uploads after `main` has ended."),
    "Arguments.parameters": FieldHelp("Values for the input parameters of the same names."),
    "Arguments.artifacts": FieldHelp("Files for the input artifacts of the same names."),
    "Parameter.name": FieldHelp("The name that tags read this parameter by."),
    "Parameter.value": FieldHelp(
        "The parameter's value.",
        "It is always text, even if it looks like a number. A formula needs `asInt`.",
        "exit-code-is-text",
    ),
    "Parameter.default": FieldHelp("The value of an input that the caller does not pass."),
    "Parameter.valueFrom": FieldHelp("Where the value comes from: a file, another step, an expression or a ConfigMap."),
    "Parameter.globalName": FieldHelp("Also exports this output as `workflow.outputs.parameters.NAME`."),
    "ValueFrom.path": FieldHelp("The file in the container that holds the value."),
    "ValueFrom.parameter": FieldHelp("A tag for the output of one of this template's steps or tasks."),
    "ValueFrom.expression": FieldHelp("An expression over this template's inputs and its steps or tasks."),
    "ValueFrom.default": FieldHelp("The value if the source gives none."),
}

_STEPS = {
    "WorkflowStep.name": FieldHelp("The name that tags and dependencies refer to this call by."),
    "WorkflowStep.template": FieldHelp("The template to call."),
    "WorkflowStep.arguments": FieldHelp("Values for the called template's inputs."),
    "WorkflowStep.depends": FieldHelp(
        "A condition on other tasks, such as `a.Succeeded || a.Failed`. This task waits for all that it names.",
        "Argo refuses it in a DAG that also uses `dependencies` or `continueOn`.",
        "continue-on",
    ),
    "WorkflowStep.dependencies": FieldHelp("The tasks that this one waits for."),
    "WorkflowStep.when": FieldHelp(
        "Skips the call unless this condition is true. Tags are replaced as text first.",
        "A loop, a skipped step and a lost pod have no `exitCode` for it to read.",
        "exit-code-that-is-not-there",
    ),
    "WorkflowStep.continueOn": FieldHelp(
        "Lets the run go on after this call has failed or errored for good.",
        "On a DAG's last task it can hide an earlier failure.",
        "continue-on",
    ),
    "WorkflowStep.withItems": FieldHelp("Calls the template once for each item of this list, in parallel."),
    "WorkflowStep.withParam": FieldHelp("Calls the template once for each item of a JSON list, in parallel."),
    "WorkflowStep.withSequence": FieldHelp("Calls the template once for each number of a range, in parallel."),
    "WorkflowStep.templateRef": FieldHelp(
        "Calls a template of a WorkflowTemplate.",
        "The library's `spec` is left behind, with its `retryStrategy` and `templateDefaults`.",
        "wrong-place",
    ),
    "WorkflowStep.inline": FieldHelp("A template that is written in place."),
    "WorkflowStep.hooks": FieldHelp(
        "Templates that run once their `expression` is true, or at the end for `exit`.",
        "A hook that has a strategy can be taken for an attempt of its step.",
        "hook-taken-for-attempt",
    ),
    "WorkflowStep.onExit": FieldHelp("A template that runs when this call has ended, whatever its phase."),
    "ContinueOn.failed": FieldHelp("Go on after the phase Failed.", "It does not cover Error.", "continue-on"),
    "ContinueOn.error": FieldHelp("Go on after the phase Error.", "It does not cover Failed.", "continue-on"),
    "DAGTemplate.tasks": FieldHelp("The DAG's tasks. Those with no dependencies start at once."),
    "DAGTemplate.failFast": FieldHelp(
        "True by default. With `false`, other branches run to their end after a failure."
    ),
    "DAGTemplate.target": FieldHelp("Runs only these tasks and what they depend on."),
    "LifecycleHook.template": FieldHelp("The template that the hook runs."),
    "LifecycleHook.expression": FieldHelp("The hook runs once, when this is first true."),
}

_PODS = {
    "PodSpec.containers": FieldHelp(
        "Changes to the pod's containers, matched by `name`. The template's own is `main`."
    ),
    "PodSpec.nodeSelector": FieldHelp("Labels that a node needs for this pod to run on it."),
    "Container.name": FieldHelp("The container's name. Argo calls a template's own container `main`."),
    "Container.image": FieldHelp("The image to run."),
    "Container.command": FieldHelp("The program to run. Its exit code decides whether the attempt has failed."),
    "Container.args": FieldHelp("The program's arguments."),
    "Container.source": FieldHelp("The script. Argo reads every `{{` in it as the start of a tag."),
    "Container.resources": FieldHelp(
        "The memory and CPU that the container reserves and may use.",
        "A tag can stand here only inside a `podSpecPatch`.",
        "variable-in-resources",
    ),
    "Container.env": FieldHelp("Environment variables."),
    "ResourceRequirements.limits": FieldHelp(
        "The most that the container may use. Past its memory limit it is OOM-killed, with exit code 137.",
        "A pod whose request is above its limit is refused, so raise both together.",
        "request-and-limit",
    ),
    "ResourceRequirements.requests": FieldHelp(
        "What the scheduler reserves on a node. With no request, it is the limit.",
        "It is the limit that kills the pod, so a higher request alone does not stop an OOM.",
        "request-and-limit",
    ),
    "map[string]Quantity.memory": FieldHelp(
        "A size, such as `512Mi` or `2Gi`.",
        "A size that depends on `lastRetry.exitCode` forgets an OOM as soon as another failure follows it.",
        "memory-that-forgets",
    ),
    "map[string]Quantity.cpu": FieldHelp("A number of cores, such as `2` or `500m`."),
    "map[string]Quantity.ephemeral-storage": FieldHelp("Local disk space. A pod that passes its limit is evicted."),
}

FIELD_HELP = _RETRIES | _WORKFLOWS | _TEMPLATES | _STEPS | _PODS
