"""Random workflows with odds, most of whose calls do not meet."""

import json
from random import Random

from tests.argo import generated
from tests.argo.generated import maybe
from tests.helpers.runs import manifest

OUTCOMES = [1, 2, "oom", "evicted", "preempted", "deleted", "init-error", "wait-error", "rejected", "lost"]
RARE_OUTCOMES = [
    {"kind": "oom", "exitCode": 0},
    {"kind": "exit", "pending": "7s"},
    {"kind": "oom", "container": "wait"},
    {"kind": "deleted", "exitCode": 143},
    {"kind": "evicted", "exitCode": None},
    "image-pull",
]
SIZES = [
    "100 * (asInt(retries) + 1)",
    "100 * (asInt(retries) + 1)",
    "lastRetry.exitCode == '137' ? 300 : 100",
    "inputs.parameters.x == 'p' ? 100 + 100 * asInt(retries) : 250",
    "asFloat(lastRetry.duration) > 20 ? 300 : 120",
]


def scenario(seed):
    """Scenario text. Every fifth is one of the workflows that mix everything the controller does."""
    dice = Random(seed)
    if seed % 5 == 0:
        return json.dumps(json.loads(generated.scenario(seed)) | {"odds": {"jobs": [job(dice)]}})
    count = dice.randint(3, 6)
    templates = [leaf(dice, n) if n >= count - 3 else composite(dice, n, count) for n in range(count)]
    spec = {}
    maybe(dice, 0.25, spec, parallelism=dice.choice([1, 2, 3, 100]))
    maybe(dice, 0.15, spec, activeDeadlineSeconds=dice.randint(40, 300))
    maybe(dice, 0.1, spec, templateDefaults={"retryStrategy": {"limit": 1}})
    maybe(dice, 0.05, spec, retryStrategy={"limit": 1, "backoff": {"duration": "3s"}})
    maybe(dice, 0.1, spec, retryStrategy={"limit": 2, "retryPolicy": "OnError"})
    if dice.random() < 0.3:
        alert = {"name": "alert", "template": f"t{count - 1}", "when": "{{workflow.status}} == Failed"}
        alert = alert if dice.random() < 0.7 else {"name": "alert", "template": f"t{count - 1}"}
        templates.append({"name": "bye", "steps": [[alert], [{"name": "tidy", "template": f"t{count - 2}"}]]})
        spec["onExit"] = "bye"
    jobs = [job(dice) | {"template": f"t{n}"} for n in range(count - 3, count) if dice.random() < 0.85]
    if dice.random() < 0.2:
        jobs.insert(0, job(dice) | {"item": 1})
    data = {
        "scenario": 1,
        "argo": dice.choice(["3.5", "3.6", "3.7", "4.0", "4.1", "proposal"]),
        "manifest": manifest(*templates, **spec),
        "failures": [{"sequence": dice.choice([[], [], [], [1]]), "then": {"kind": "success", "duration": "17s"}}],
        "odds": {"seed": seed, "jobs": jobs},
    }
    maybe(dice, 0.15, data, cluster={"nodeMemory": "280Mi"})
    maybe(dice, 0.15, data, controller={"failedPodRestart": {"enabled": True, "maxRestarts": 1}})
    if dice.random() < 0.1:
        limits = {"limits": [{"type": "Container", "max": {"memory": "280Mi"}}]}
        limit_range = {"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "l"}, "spec": limits}
        data["manifest"] += "---\n" + json.dumps(limit_range)
    return json.dumps(data)


def job(dice):
    failures = [
        {"outcome": dice.choice(RARE_OUTCOMES if dice.random() < 0.15 else OUTCOMES)}
        | dice.choice([{"chance": f"{dice.randint(3, 25)}%"}, {"perHour": dice.randint(5, 40)}])
        for _ in range(dice.randint(1, 3))
    ]
    fields = {"duration": {"median": "15s", "p95": "50s"}, "failures": failures}
    maybe(dice, 0.7, fields, memory={"median": "70Mi", "p95": "200Mi"})
    maybe(dice, 0.3, fields, oomAt="40%")
    maybe(dice, 0.2, fields, samples=[{"duration": "0s"}, {"memory": "150Mi"}, {"duration": "9s"}])
    return fields


def leaf(dice, number):
    fields = {"name": f"t{number}", "inputs": {"parameters": [{"name": "x", "default": "none"}]}}
    resources = {"limits": {"memory": "200Mi", "cpu": "500m"}}
    fields["container"] = {"image": "a", "command": ["a"], "args": ["{{inputs.parameters.x}}"], "resources": resources}
    if dice.random() < 0.2:
        fields["script"] = fields.pop("container") | {"source": "pass"}
    if dice.random() < 0.8:
        backoff = {"duration": f"{dice.randint(1, 6)}s", "factor": 2}
        maybe(dice, 0.4, backoff, maxDuration=f"{dice.randint(20, 90)}s")
        strategy = fields["retryStrategy"] = {"limit": dice.randint(1, 3)}
        maybe(dice, 0.6, strategy, retryPolicy=dice.choice(["Always", "Always", "OnError"]))
        maybe(dice, 0.4, strategy, backoff=backoff)
        conditions = ["lastRetry.exitCode != '2'", "asFloat(lastRetry.duration) < 20", "inputs.parameters.x"]
        maybe(dice, 0.2, strategy, expression=dice.choice(conditions))
        patch = {"containers": [{"name": "main", "resources": {"limits": {"memory": "SIZE"}}}]}
        maybe(dice, 0.6, fields, podSpecPatch=json.dumps(patch).replace("SIZE", "{{=" + dice.choice(SIZES) + "}}Mi"))
    maybe(dice, 0.15, fields, activeDeadlineSeconds=30)
    maybe(dice, 0.1, fields, timeout="35s")
    return fields


def composite(dice, number, count):
    fields = {"name": f"t{number}", "inputs": {"parameters": [{"name": "x", "default": "none"}]}}
    maybe(dice, 0.25, fields, parallelism=dice.choice([1, 2, 2, 3, 50]))
    maybe(dice, 0.2, fields, retryStrategy=dice.choice([{"limit": 0}, {"limit": 1}, {"expression": "false"}]))
    names = list("abcd"[: dice.randint(1, 4)])
    if dice.random() < 0.5:
        groups, earlier = [], []
        while names:
            size = dice.randint(1, 2)
            now, names = names[:size], names[size:]
            groups.append([call(dice, "steps", name, earlier, number, count) for name in now])
            for step in groups[-1]:
                maybe(dice, 0.2, step, continueOn=dice.choice([{"failed": True}, {"failed": True, "error": True}]))
            earlier += now
        return fields | {"steps": groups}
    tasks, uses_depends = [], dice.random() < 0.6
    for position, name in enumerate(names):
        earlier = dice.sample(names[:position], dice.randint(0, min(position, 2)))
        task = call(dice, "tasks", name, earlier, number, count)
        if not uses_depends:
            maybe(dice, 0.25, task, continueOn={"failed": True})
            task["dependencies"] = earlier
        elif earlier:
            forms = ["{0}", "{0}", "{0}.Succeeded", "({0} || {0}.Failed)", "{0}.Failed", "({0} || {0}.Omitted)"]
            looped = {each["name"] for each in tasks if "withItems" in each}
            terms = [dice.choice(forms + ["{0}.AnySucceeded"] * 3 * (each in looped)).format(each) for each in earlier]
            task["depends"] = dice.choice([" && ", " && ", " || "]).join(terms)
        tasks.append(task)
    dag = {"tasks": tasks}
    maybe(dice, 0.2, dag, failFast=False)
    return fields | {"dag": dag}


def call(dice, prefix, name, earlier, number, count):
    step = {"name": name, "template": f"t{dice.randint(number + 1, count - 1)}"}
    value = dice.choice(["p", "{{inputs.parameters.x}}"])
    maybe(dice, 0.1, step, when="{{inputs.parameters.x}} == q")
    if earlier and dice.random() < 0.15:
        step["when"] = f"'{{{{{prefix}.{dice.choice(earlier)}.status}}}}' == Succeeded"
    elif dice.random() < 0.35:
        step["withItems"], value = list("pqrst")[: dice.choice([1, 2, 3, 3, 5])], "{{item}}"
        maybe(dice, 0.15, step, when="{{item}} != p")
    return step | {"arguments": {"parameters": [{"name": "x", "value": value}]}}
