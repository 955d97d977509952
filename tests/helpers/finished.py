"""Turning a simulated run into the Workflow that `kubectl get` would print after it."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import yaml

from playground.scenario.replay import rules


def _time(seconds):
    return None if seconds is None else datetime.fromtimestamp(1_800_000_000 + seconds, UTC).isoformat()


def _node(node, result):
    outputs = {"exitCode": node.exit_code, "result": node.result}
    outputs["parameters"] = [{"name": name, "value": value} for name, value in node.outputs.items()]
    return {
        "name": node.name,
        "type": str(node.type),
        "phase": str(node.phase),
        "message": node.message,
        "templateName": node.template,
        "startedAt": _time(node.started_at),
        "finishedAt": _time(node.finished_at),
        "outputs": {name: value for name, value in outputs.items() if value is not None},
        "children": [child.name for child in result.children.get(node.name, ())],
        "failedPodRestarts": node.pod_restarts,
    }


def finished(scenario, result):
    """The scenario's manifest, with `result` as its `status`. The other documents follow it."""
    documents = [document for document in yaml.safe_load_all(scenario.manifest) if document]
    workflow = next(document for document in documents if document["kind"] == "Workflow")
    workflow["metadata"]["name"] = result.name
    parameters, started_at = dict(scenario.parameters), 0
    for applied in (applied for applied in result.actions if not applied.refusal):
        workflow["spec"]["shutdown"] = {"stop": "Stop", "terminate": "Terminate"}.get(applied.action.do, "")
        parameters |= applied.action.parameters
        started_at = applied.at if applied.action.do == "retry" else started_at
    for parameter in workflow["spec"].get("arguments", {}).get("parameters", ()):
        if parameter["name"] in parameters:
            parameter["value"] = parameters[parameter["name"]]
    workflow["status"] = {
        "phase": str(result.phase),
        "startedAt": _time(started_at),
        "finishedAt": None if result.unfinished else _time(result.duration),
        "nodes": {node.name: _node(node, result) for node in result.nodes},
    }
    return "\n---\n".join(json.dumps(document, indent=1) for document in documents)


def replayed(scenario, result):
    """The replay of a run, given the release and those settings of the cluster that a `status` does not show."""
    cluster = replace(scenario, controller=replace(scenario.controller, failed_pod_restart=None))
    return replace(rules.as_scenario(finished(scenario, result), cluster=cluster), argo=result.argo)
