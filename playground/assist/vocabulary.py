"""The functions that an expression can call in a release, and what each variable and common function means."""

from fnmatch import fnmatchcase

from playground.lang.expr.functions import sprig
from playground.lang.expr.functions.loops import LOOPS
from playground.lang.expr.functions.table import BUILTINS, argo_functions
from playground.lang.expr.runtime.calls import Function
from playground.model.releases import Release

_IN_RETRY_EXPRESSION = {
    "retries": "The number of the attempt that has just failed, from 0. It is text: use `asInt(retries)`.",
    "lastRetry.exitCode": "The failed attempt's exit code, as text: `'137'` after an OOM, `'-1'` if it has none.",
}

# The first pattern that matches applies.
_VARIABLES = {
    "retries": "The number of this attempt, from 0. It is text: use `asInt(retries)`.",
    "lastRetry.exitCode": "The previous attempt's exit code, as text: `'137'` after an OOM, `'0'` if there is none.",
    "lastRetry.status": "The phase of the last attempt: `Failed` or `Error`.",
    "lastRetry.duration": "How many seconds the last attempt took, as text.",
    "lastRetry.message": "The last attempt's message. Its wording differs among releases.",
    "lastRetry.exitCodes": "The exit codes of all attempts so far, with commas between. In no Argo release.",
    "lastRetry.memreqnum": "The number in the last attempt's memory request. In no Argo release.",
    "lastRetry.memrequnit": "The unit of the last attempt's memory request. In no Argo release.",
    "item": "The current item of this step's loop.",
    "item.*": "A field of the current item of this step's loop.",
    "inputs.parameters.*": "An input parameter of this template. It is always text.",
    "inputs.artifacts.*.path": "Where this input artifact is placed in the container.",
    "inputs.artifacts.*": "An input artifact of this template.",
    "outputs.*.path": "The file that this output is read from.",
    "pod.name": "The name of this attempt's pod.",
    "node.name": "The full name of this node.",
    "steps.name": "The name of the step that called this template.",
    "tasks.name": "The name of the task that called this template.",
    "workflow.parameters.*": "A parameter of the workflow. It is always text.",
    "workflow.outputs.*": "An output that a template exported with `globalName`.",
    "workflow.labels.*": "A label of the workflow.",
    "workflow.annotations.*": "An annotation of the workflow.",
    "workflow.name": "The name of the workflow.",
    "workflow.namespace": "The namespace that the workflow runs in.",
    "workflow.uid": "The unique ID of the workflow.",
    "workflow.serviceAccountName": "The workflow's `serviceAccountName`.",
    "workflow.mainEntrypoint": "The workflow's `entrypoint`.",
    "workflow.creationTimestamp": "When the workflow was created.",
    "workflow.creationTimestamp.*": "When the workflow was created: in RFC 3339, or one `strftime` field of it.",
    "workflow.priority": "The workflow's `priority`.",
    "workflow.status": "The workflow's phase. In an exit handler: `Succeeded`, `Failed` or `Error`.",
    "workflow.duration": "How many seconds the workflow has run.",
    "workflow.failures": "The failed nodes, as JSON.",
    "*.outputs.parameters.*": "An output parameter of that step. After a loop, a JSON list of them.",
    "*.outputs.parameters": "The output parameters of all items of that loop, as a JSON list.",
    "*.outputs.artifacts.*": "An output artifact of that step.",
    "*.outputs.result": "What that step printed. After a loop, a JSON list of the results.",
    "*.exitCode": "The exit code of that step's last attempt. A skipped step and a lost pod have none.",
    "*.status": "That step's phase, such as `Succeeded` or `Failed`.",
    "*.id": "The ID of that step's node.",
    "*.startedAt": "When that step started.",
    "*.finishedAt": "When that step finished.",
    "*.hostNodeName": "The Kubernetes node that its pod ran on.",
    "*.ip": "The IP address of that daemon's pod.",
}

COMMON_FUNCTIONS = {
    "asInt": "Turns text into a whole number. Every variable is text, so arithmetic needs this.",
    "asFloat": "Turns text into a decimal number.",
    "string": "Turns a value into text.",
    "int": "Turns a value into a whole number, dropping any fraction.",
    "min": "The smallest of its arguments. Use it to cap a size.",
    "max": "The largest of its arguments.",
    "ceil": "Rounds up.",
    "floor": "Rounds down.",
    "len": "The length of a text, a list or a map.",
    "split": "Cuts a text at each separator, into a list.",
    "count": "How many items of a list meet a condition, in which `#` is the item.",
    "jsonpath": "Reads a value out of JSON text, by a path such as `$.size`.",
    "toJson": "Writes a value as JSON.",
}

OPERATORS = {
    "==": "Whether two values are equal. A text never equals a number, so compare a variable with `'137'`.",
    "!=": "Whether two values differ. A text always differs from a number, so compare a variable with `'137'`.",
    "in": "Whether a list has the value, as in `in ['137', '143']`.",
    "contains": "Whether a text has another in it. Case matters.",
    "matches": "Whether a regular expression is found anywhere in a text. `|` means or. Case matters.",
    "&&": "True if both sides are. It binds more tightly than `||`.",
    "||": "True if either side is.",
}


def describe_variable(name: str, in_retry_expression: bool) -> str:
    if in_retry_expression and name in _IN_RETRY_EXPRESSION:
        return _IN_RETRY_EXPRESSION[name]
    return next((text for pattern, text in _VARIABLES.items() if fnmatchcase(name, pattern)), "")


def functions(release: Release) -> dict[str, str]:
    """Each function's name, and its parameter and result types."""
    own = {name: _signature(function) for name, function in {**BUILTINS, **argo_functions(release.expr)}.items()}
    of_sprig = {f"sprig.{name}": _signature(function) for name, function in sprig.functions(release.expr).items()}
    return own | dict.fromkeys(LOOPS, "(list, predicate)") | of_sprig


def _signature(function: Function) -> str:
    parameters, _, result = function.types.partition("|")[0].partition("->")
    return f"({', '.join(parameters.split())}) {result.strip()}".strip()
