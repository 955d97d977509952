"""What a person does to a workflow: `argo submit`, `stop`, `terminate` and `retry`."""

import asyncio
import json
import subprocess
import time
from pathlib import Path

from tools.recorder.api import ARGO, CORE
from tools.recorder.objects import ACTIVE, Json, documents, epoch, seconds
from tools.recorder.state import RunState, next_second

_TEMPLATE_KINDS = ("CronWorkflow", "WorkflowTemplate", "ClusterWorkflowTemplate")


async def submit(run: RunState) -> None:
    """Creates the namespace, the manifest's other objects, and then the Workflow."""
    await run.api.call("POST", f"{CORE}/namespaces", {"metadata": {"name": run.namespace}})
    paths = {
        "WorkflowTemplate": run.argo_path("workflowtemplates"),
        "ClusterWorkflowTemplate": f"{ARGO}/clusterworkflowtemplates",
        "ConfigMap": run.core_path("configmaps"),
        "LimitRange": run.core_path("limitranges"),
        "ResourceQuota": run.core_path("resourcequotas"),
    }
    objects = documents(run.scenario["manifest"])
    for each in objects:
        each["metadata"].pop("namespace", None)
        each["metadata"]["labels"] = (each["metadata"].get("labels") or {}) | run.labels
        if each["kind"] in paths:
            await run.api.call("POST", paths[each["kind"]], each)
    await asyncio.sleep(2)  # the controller's caches must see the templates first
    await next_second()
    await run.api.call("POST", run.argo_path("workflows"), workflow_of(objects, run.scenario.get("parameters") or {}))


def workflow_of(objects: list[Json], parameters: Json) -> Json:
    """The first Workflow, or else one made from the first template that can run."""
    workflow = next((each for each in objects if each["kind"] == "Workflow"), None) or _from_template(objects)
    metadata = workflow["metadata"]
    metadata["name"] = metadata.get("name") or metadata.pop("generateName") + "xxxxx"
    for name, value in parameters.items():
        given = workflow["spec"].setdefault("arguments", {}).setdefault("parameters", [])
        given[:] = [*(each for each in given if each["name"] != name), {"name": name, "value": str(value)}]
    return workflow


def _from_template(objects: list[Json]) -> Json:
    for each in objects:
        if each["kind"] in _TEMPLATE_KINDS and ("workflowSpec" in each["spec"] or each["spec"].get("entrypoint")):
            reference = {"name": each["metadata"]["name"], "clusterScope": each["kind"].startswith("Cluster")}
            spec = each["spec"].get("workflowSpec") or {"workflowTemplateRef": reference}
            return {
                "apiVersion": "argoproj.io/v1alpha1",
                "kind": "Workflow",
                "metadata": each["metadata"],
                "spec": spec,
            }
    raise ValueError("the manifest has nothing to run")


async def shut_down(run: RunState, action: Json) -> None:
    await run.api.call("PATCH", run.workflow_path, {"spec": {"shutdown": action["do"].title()}})


async def retry(run: RunState, action: Json, retrier: Path | None) -> bool:
    """False if Argo refuses it."""
    if retrier is None:
        raise ValueError("a scenario with `do: retry` needs --retrier")
    await asyncio.sleep(epoch(run.status["finishedAt"]) + seconds(action.get("after", 0)) + 0.02 - time.time())
    request = action | {
        "workflow": await run.api.call("GET", run.workflow_path),
        "parameters": [f"{name}={value}" for name, value in (action.get("parameters") or {}).items()],
    }
    process = await asyncio.create_subprocess_exec(
        retrier, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    output, _ = await process.communicate(json.dumps(request).encode())
    answer = json.loads(output)
    if answer["error"]:
        return False
    for name in answer["pods"] or []:
        await run.api.delete_now(run.core_path(f"pods/{name}"))
    nodes = answer["workflow"]["status"].get("nodes") or {}
    kept = {node_id for node_id, node in nodes.items() if node["phase"] not in ACTIVE}
    run.pods = {node_id: pod for node_id, pod in run.pods.items() if node_id in kept}
    run.outcomes = {node_id: outcome for node_id, outcome in run.outcomes.items() if node_id in kept}
    await asyncio.sleep(0.2)  # the controller's cache must see the pods go
    run.workflow = answer["workflow"]
    await run.api.call("PUT", run.workflow_path, answer["workflow"])
    return True
