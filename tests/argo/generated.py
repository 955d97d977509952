"""Random workflows that mix everything the controller does."""

import json
from random import Random

from tests.helpers.runs import manifest

OUTCOMES = ["success", "success", "success", 1, 2, "oom", "evicted", "deleted", "init-error", "wait-error"]
RESULTS = ["Succeeded", "Failed", "Errored", "Skipped", "Omitted"]


def scenario(seed):
    """Scenario text. Template `tN` calls only those with higher numbers, and the last three are leaves."""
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
    return json.dumps({"scenario": 1, "argo": release, "manifest": manifest(*templates, **spec), "failures": failures})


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
