"""Workflows of a given size, as scenario text."""

import json
from typing import Literal

_WORK = {
    "name": "work",
    "inputs": {"parameters": [{"name": "shard"}]},
    "retryStrategy": {"limit": 3},
    "podSpecPatch": (
        'containers: [{name: main, resources: {limits: {memory: "{{= 100 * (asInt(retries) + 1) }}Mi"}}}]'
    ),
    "container": {"image": "scanner", "command": ["scan"], "args": ["{{inputs.parameters.shard}}"]},
}
_THREE_ATTEMPTS = {"sequence": ["oom", 1]}


def _call(name: str, shard: str, **more: object) -> dict[str, object]:
    return {"name": name, "template": "work", "arguments": {"parameters": [{"name": "shard", "value": shard}]}, **more}


def _workflow(templates: object, **spec: object) -> dict[str, object]:
    return {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Workflow",
        "metadata": {"name": "scan"},
        "spec": {"entrypoint": "main", "templates": templates, **spec},
    }


def _scenario(main: dict[str, object], failures: list[dict[str, object]], **spec: object) -> str:
    manifest = _workflow([{"name": "main", **main}, _WORK], **spec)
    return json.dumps({"scenario": 1, "manifest": json.dumps(manifest), "failures": failures})


def fan_out(
    items: int, *, parallelism: int | None = None, unequal: bool = False, dag: bool = False, retried: bool = True
) -> str:
    """Each item takes three attempts, or one. With `unequal`, hardly any two pods end at the same time."""
    loop = _call("each", "{{item}}", withSequence={"count": items})
    failures: list[dict[str, object]] = [dict(_THREE_ATTEMPTS)] if retried else []
    if unequal:
        failures = [
            {"item": item, "sequence": [{"kind": "oom", "duration": f"{1 + item * 7919 % items}s"}, 1]}
            for item in range(items)
        ]
    main: dict[str, object] = {"dag": {"tasks": [loop]}} if dag else {"steps": [[loop]]}
    return _scenario(main, failures, **({"parallelism": parallelism} if parallelism else {}))


def queued(items: int, *, behind: Literal["semaphore", "quota"]) -> str:
    """A fan-out of three attempts each, of which ten run at a time."""
    main = {"name": "main", "steps": [[_call("each", "{{item}}", withSequence={"count": items})]]}
    work, metadata = dict(_WORK), {"name": "slots"}
    limit: dict[str, object] = {"kind": "ResourceQuota", "spec": {"hard": {"pods": "10"}}}
    if behind == "semaphore":
        work["synchronization"] = {"semaphores": [{"configMapKeyRef": metadata | {"key": "scan"}}]}
        limit = {"kind": "ConfigMap", "data": {"scan": "10"}}
    documents = [_workflow([main, work]), {"apiVersion": "v1", "metadata": metadata, **limit}]
    manifest = "\n---\n".join(map(json.dumps, documents))
    return json.dumps({"scenario": 1, "manifest": manifest, "failures": [_THREE_ATTEMPTS]})


def chain(steps: int) -> str:
    """Each step reads the exit code of the one before."""
    groups = [[_call(f"s{step}", f"{{{{steps.s{step - 1}.exitCode}}}}" if step else "0")] for step in range(steps)]
    return _scenario({"steps": groups}, [])


def wide_dag(tasks: int) -> str:
    """One task, and all the others after it, ten at a time."""
    after = [_call(f"t{task}", str(task), depends="first") for task in range(tasks - 1)]
    return _scenario({"parallelism": 10, "dag": {"tasks": [_call("first", "0"), *after]}}, [])
