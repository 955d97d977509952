"""Random workflows that mix everything the controller does."""

import json
from random import Random

from tests.helpers.runs import manifest

OUTCOMES = ["success", "success", "success", 1, 2, "oom", "evicted", "deleted", "init-error", "wait-error"]
RESULTS = ["Succeeded", "Failed", "Errored", "Skipped", "Omitted"]


def scenario(seed):
    """Scenario text. Template `tN` calls only those with higher numbers, and the last three are leaves.

    An odd seed also has locks, caches, daemons, a cluster and actions.
    """
    dice = Random(seed)
    count = dice.randint(4, 7)
    templates = [leaf(dice, n) if n >= count - 3 else composite(dice, n, count) for n in range(count)]
    spec = {}
    maybe(dice, 0.2, spec, parallelism=dice.randint(1, 3))
    maybe(dice, 0.15, spec, activeDeadlineSeconds=dice.randint(5, 60))
    maybe(dice, 0.15, spec, templateDefaults={"retryStrategy": {"limit": 1}})
    maybe(dice, 0.2, spec, onExit=f"t{count - 1}")
    maybe(dice, 0.1, spec, hooks={"go": {"expression": "workflow.status == 'Running'", "template": f"t{count - 1}"}})
    failures = [
        {"template": f"t{n}", "item": item, "sequence": [outcome(dice) for _ in range(dice.randint(0, 3))]}
        for n in range(count - 3, count)
        for item in (0, 1, None)
    ]
    failures = [{key: value for key, value in rule.items() if value is not None} for rule in failures]
    release = dice.choice(["3.5", "3.6", "3.7", "4.0", "4.1", "proposal"])
    data = {"scenario": 1, "argo": release, "failures": failures}
    documents = add_cluster(dice, data, spec, templates) if seed % 2 else []
    text = "\n---\n".join([manifest(*templates, **spec), *map(json.dumps, documents)])
    return json.dumps(data | {"manifest": text})


def add_cluster(dice, data, spec, templates):
    """Add what makes nodes wait, and what a person does. Returns the further documents that this needs."""
    for fields in templates:
        maybe(dice, 0.25, fields, synchronization=locks(dice, data["argo"], fields["name"]))
        if "container" in fields or "steps" in fields or "dag" in fields:
            cache = {"key": fields["name"], "cache": {"configMap": {"name": "cache"}}}
            maybe(dice, 0.15, fields, memoize=cache | dice.choice([{}, {"maxAge": "6s"}]))
        if "container" in fields:
            maybe(dice, 0.15, fields, daemon=True)
            maybe(dice, 0.1, fields, pendingTimeout="4s")
            if "retryStrategy" in fields:
                maybe(dice, 0.3, fields["retryStrategy"], affinity={"nodeAntiAffinity": {}})
    for rule in data["failures"]:
        for ending in rule["sequence"]:
            maybe(dice, 0.2, ending, pending=f"{dice.randint(1, 8)}s")
            if "exitCode" not in ending:
                maybe(
                    dice, 0.3, ending, kind=dice.choice(["lost", "lost", "lost", "rejected", "rejected", "image-pull"])
                )
    maybe(dice, 0.3, data, cluster={"nodes": 2})
    maybe(dice, 0.3, data, controller={"failedPodRestart": {"enabled": True, "maxRestarts": 1}})
    stop = {"at": f"{dice.randint(1, 25)}s", "do": dice.choice(["stop", "terminate"])}
    data["actions"] = [stop] * (dice.random() < 0.25) + [{"do": "retry", "after": "5s"}] * dice.randint(0, 2)
    documents = [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "slots"}, "data": {"size": "2"}}]
    if dice.random() < 0.3:
        hard = {"pods": str(dice.randint(1, 3))}
        documents.append(
            {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": hard}}
        )
    return documents


def locks(dice, release, name):
    mutex, semaphore = (
        {"name": dice.choice([name, name, "shared"])},
        {"configMapKeyRef": {"name": "slots", "key": "size"}},
    )
    if release == "3.5":
        return dice.choice([{"mutex": mutex}, {"semaphore": semaphore}])
    return dice.choice(
        [{"mutexes": [mutex]}, {"semaphores": [semaphore]}, {"mutexes": [mutex], "semaphores": [semaphore]}]
    )


def maybe(dice, chance, mapping, **fields):
    if dice.random() < chance:
        mapping.update(fields)


def outcome(dice):
    kind = dice.choice(OUTCOMES)
    ending = {"kind": "exit", "exitCode": kind} if isinstance(kind, int) else {"kind": kind}
    return ending | {"duration": f"{dice.randint(1, 12)}s", "parameters": {"out": dice.choice(["1", "2", "3"])}}


def strategy(dice):
    settings = {"limit": dice.randint(0, 2)}
    maybe(dice, 0.4, settings, retryPolicy=dice.choice(["Always", "OnError", "OnFailure"]))
    maybe(dice, 0.2, settings, expression=dice.choice(["lastRetry.exitCode != '2'", "asInt(retries) < 1"]))
    backoff = {"duration": f"{dice.randint(1, 6)}s", "factor": 2}
    maybe(dice, 0.3, backoff, maxDuration=f"{dice.randint(5, 30)}s")
    maybe(dice, 0.3, settings, backoff=backoff)
    return settings


def template(dice, number):
    fields = {"name": f"t{number}", "inputs": {"parameters": [{"name": "x", "default": "none"}]}}
    maybe(dice, 0.4, fields, retryStrategy=strategy(dice))
    return fields


def leaf(dice, number):
    fields = template(dice, number)
    if dice.random() < 0.1:
        return fields | {"suspend": {"duration": f"{dice.randint(1, 9)}"}}
    output = {"name": "out", "valueFrom": {"path": "/out", "default": "2"}}
    maybe(dice, 0.3, output, globalName="shared")
    container = {"image": "alpine", "command": ["echo"], "args": ["{{inputs.parameters.x}} {{retries}}"]}
    maybe(dice, 0.08, fields, podSpecPatch=dice.choice(["{", "activeDeadlineSeconds: 4"]))
    maybe(dice, 0.05, fields, timeout="6s")
    if dice.random() < 0.1:
        return fields | {"containerSet": {"containers": [container | {"name": "main"}, container | {"name": "side"}]}}
    return fields | {"container": container, "outputs": {"parameters": [output]}}


def composite(dice, number, count):
    fields = template(dice, number)
    maybe(dice, 0.2, fields, parallelism=dice.randint(1, 2))
    maybe(dice, 0.1, fields, failFast=True)
    names = list("abcd"[: dice.randint(1, 4)])
    if dice.random() < 0.5:
        groups, earlier = [], []
        while names:
            size = dice.randint(0 if dice.random() < 0.05 else 1, 2)
            now, names = names[:size], names[size:]
            groups.append([call(dice, "steps", name, earlier, number, count) for name in now])
            for step in groups[-1]:
                maybe(dice, 0.3, step, continueOn={"failed": True})
            earlier += now
        return fields | {"steps": groups}
    tasks = []
    for position, name in enumerate(names):
        earlier = dice.sample(names[:position], dice.randint(0, min(position, 2)))
        task = call(dice, "tasks", name, earlier, number, count)
        terms = [each + dice.choice(["", "", f".{dice.choice(RESULTS)}"]) for each in earlier]
        tasks.append(task | ({"depends": dice.choice([" && ", " || "]).join(terms)} if terms else {}))
    dag = {"tasks": tasks}
    maybe(dice, 0.2, dag, failFast=False)
    return fields | {"dag": dag}


def call(dice, prefix, name, earlier, number, count):
    step = {"name": name, "template": f"t{dice.randint(number + 1, count - 1)}"}
    values = ["plain", "{{= workflow.outputs?.parameters?.shared ?? 'unset' }}", "{{lastRetry.status}}"]
    if earlier and dice.random() < 0.4:
        values = [f"{{{{{prefix}.{dice.choice(earlier)}.status}}}}"]
        maybe(dice, 0.5, step, when=f"'{values[0]}' == Succeeded")
    if dice.random() < 0.3:
        step["withItems"] = ["p", "q", "r"][: dice.randint(1, 3)]
        values = ["{{item}}"]
    step["arguments"] = {"parameters": [{"name": "x", "value": dice.choice(values)}]}
    helper = f"t{dice.randint(max(number + 1, count - 4), count - 1)}"
    maybe(dice, 0.15, step, hooks={"exit": {"template": helper}})
    condition = f"{prefix}['{name}']?.status == '{dice.choice(['Running', 'Failed', 'Succeeded'])}'"
    maybe(dice, 0.1, step, hooks={"watch": {"expression": condition, "template": helper}})
    return step
