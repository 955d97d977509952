"""What Argo's `wait` container reports in a WorkflowTaskResult."""

import json

from tools.recorder.objects import ARGO_PREFIX, Json, environment
from tools.recorder.script import Outcome


def task_result(node_id: str, labels: Json, outputs: Json | None) -> Json:
    """With no `outputs`, the placeholder that `wait` creates when it starts."""
    completed = {f"{ARGO_PREFIX}report-outputs-completed": "false" if outputs is None else "true"}
    metadata = {"name": node_id, "labels": labels | completed}
    result = {"apiVersion": "argoproj.io/v1alpha1", "kind": "WorkflowTaskResult", "metadata": metadata}
    return result | {"outputs": outputs} if outputs else result


def outputs_of(pod: Json, outcome: Outcome) -> Json:
    """A `main` that failed wrote only the scripted parameters, and saving stops at the first missing file."""
    variables = environment(pod)
    declared = json.loads(variables["ARGO_TEMPLATE"]).get("outputs", {})
    exited_well = outcome.kind in ("success", "exit", "wait-error") and not outcome.exit_code
    unscripted = "" if exited_well or outcome.container not in (None, "main") else None
    for parameter in declared.get("parameters", []):
        if "path" in parameter.get("valueFrom", {}):
            value = outcome.parameters.get(parameter["name"], parameter["valueFrom"].get("default", unscripted))
            if value is None:
                break
            parameter["value"] = str(value)
    reported = {"parameters": declared["parameters"]} if declared.get("parameters") else {}
    if declared.get("artifacts") and outcome.kind in ("success", "exit", "oom"):
        reported["artifacts"] = [{"name": each["name"], "s3": {"key": "k"}} for each in declared["artifacts"]]
    if variables.get("ARGO_INCLUDE_SCRIPT_OUTPUT") == "true":
        reported["result"] = outcome.result
    return reported
