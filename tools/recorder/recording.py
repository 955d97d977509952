"""One run, in the form of a recording."""

from tools.recorder.objects import Json, epoch, main_container
from tools.recorder.state import RunState

_ARGOS_VARIABLES = ("ARGO_", "TRACEPARENT", "TRACESTATE")


def recording(run: RunState) -> Json:
    nodes = [_node(run, node, run.pods.get(node_id)) for node_id, node in run.nodes.items()]
    nodes.sort(key=lambda node: (node["startedAt"] or 0, node["name"]))
    return {"phase": run.status.get("phase", "Unknown"), "message": _message(run, run.status), "nodes": nodes}


def _message(run: RunState, holder: Json) -> str:
    """Locks are named with their namespace, which the playground calls `argo`."""
    return str(holder.get("message", "")).replace(f"{run.namespace}/", "argo/")


def _node(run: RunState, node: Json, pod: Json | None) -> Json:
    zero = run.started_at or 0
    return {
        "name": node["name"],
        "type": node["type"],
        "phase": node["phase"],
        "message": _message(run, node),
        "exitCode": (node.get("outputs") or {}).get("exitCode"),
        **{key: int(epoch(node[key]) - zero) if node.get(key) else None for key in ("startedAt", "finishedAt")},
        "inputs": {each["name"]: each.get("value") for each in (node.get("inputs") or {}).get("parameters", [])},
        "pod": _pod(pod) if pod else None,
        **{key: node[key] for key in ("hostNodeName", "failedPodRestarts") if node.get(key)},
    }


def _pod(pod: Json) -> Json:
    main = main_container(pod)
    resources = main.get("resources", {})
    return {
        "requests": resources.get("requests", {}),
        "limits": resources.get("limits", {}),
        "image": main["image"],
        "args": [each for each in main.get("args", []) if not each.startswith("/argo/staging/script")],
        "env": {
            each["name"]: each.get("value", "")
            for each in main.get("env", [])
            if "valueFrom" not in each and not each["name"].startswith(_ARGOS_VARIABLES)
        },
        "nodeSelector": pod["spec"].get("nodeSelector", {}),
        "activeDeadlineSeconds": pod["spec"].get("activeDeadlineSeconds"),
    }
