"""Random failures on generated workflows never beat a figure that the worst case marks as a bound."""

import random
from dataclasses import replace

import pytest

import playground
from playground.analysis import worst_case
from playground.argo.run import run
from playground.model.causes import CAUSES
from playground.model.scenario import ControllerSettings, FailedPodRestart, FailureRule, Outcome, Scenario
from playground.scenario.prepare import prepare
from playground.support.work import run_to_end
from tests.helpers.runs import manifest, pod

ENDINGS = [
    ending.outcome
    for cause in CAUSES.values()
    for ending in cause.endings
    if ending.outcome.kind not in ("lost", "image-pull")
]
LONGEST_POD, WAIT_FOR_A_LOST_POD = 30, 120
FORMULAS = [
    "100 * (asInt(retries) + 1)",
    "lastRetry.exitCode == '137' ? 300 : 100",
    "100 * asInt(inputs.parameters.size) + 50 * asInt(retries)",
]
EXPRESSIONS = ["lastRetry.exitCode != '1'", "asInt(retries) < 1", "lastRetry.message matches 'deleted|OOM'", "false"]


def strategy(chance, limit):
    fields = {"limit": limit, "retryPolicy": chance.choice(["Always", "Always", "OnFailure", "OnError"])}
    if chance.random() < 0.3:
        fields["expression"] = chance.choice(EXPRESSIONS)
    if chance.random() < 0.4:
        fields["backoff"] = {"duration": f"{chance.choice([5, 40])}s", "factor": 2}
        fields["backoff"] |= {"maxDuration": "20s"} if chance.random() < 0.3 else {}
    return fields


def pod_template(chance, name):
    template = pod(name, "100Mi", inputs={"parameters": [{"name": "size"}]})
    if chance.random() < 0.85:
        template["retryStrategy"] = strategy(chance, chance.choice([1, 2, "{{inputs.parameters.size}}"]))
        size = f'"{{{{={chance.choice(FORMULAS)}}}}}Mi"'
        resources = f"{{requests: {{memory: {size}}}, limits: {{memory: {chance.choice([size, size, '300Mi'])}}}}}"
        template["podSpecPatch"] = f"containers: [{{name: main, resources: {resources}}}]"
    if chance.random() < 0.15:
        template["activeDeadlineSeconds"] = 45
    return template


def parent_template(chance, name, callees):
    calls = []
    for index in range(chance.randint(1, 3)):
        arguments = {"parameters": [{"name": "size", "value": str(chance.randint(1, 2))}]}
        calls.append({"name": f"s{index}", "template": chance.choice(callees), "arguments": arguments})
        if chance.random() < 0.15:
            calls[-1]["withItems"] = ["a", "b"]
        if chance.random() < 0.1:
            calls[-1]["continueOn"] = {"failed": True}
    if chance.random() < 0.5:
        template = {"name": name, "steps": [[call] for call in calls] if chance.random() < 0.7 else [calls]}
    else:
        for index, call in enumerate(calls[1:]):
            call["dependencies"] = [f"s{chance.randint(0, index)}"] * (chance.random() < 0.7)
        template = {"name": name, "dag": {"tasks": calls}}
    if chance.random() < 0.5:
        template["retryStrategy"] = strategy(chance, 1)
    return template


def generated(chance):
    templates = [parent_template(chance, "main", ["a", "b", "inner"]), parent_template(chance, "inner", ["a", "b"])]
    templates += [pod_template(chance, "a"), pod_template(chance, "b")]
    settings = chance.choice([{}] * 6 + [{"parallelism": 2}, {"activeDeadlineSeconds": 150}])
    rules = [
        FailureRule("a", sequence=(Outcome("exit", 1, chance.choice([10, 30])),)),
        FailureRule("b", needs=chance.choice([{}, {}, {"memory": "150Mi"}])),
    ]
    controller = ControllerSettings(failed_pod_restart=FailedPodRestart(chance.random() < 0.15))
    argo = chance.choice(["3.5", "3.7", "4.1"])
    return Scenario(manifest(*templates, **settings), argo, controller=controller, failures=tuple(rules))


def random_failures(chance, scenario, sites):
    """Rules for each call site, with the scripted needs, and the scripted durations or one second."""
    rules, success_share = [], chance.choice([0.1, 0.3, 0.5])
    endings = chance.sample(ENDINGS, chance.choice([1, 2, 8])) + [Outcome.of("lost")] * (chance.random() < 0.3)
    for site, template in sites.items():
        scripted = next(rule for rule in scenario.failures if rule.template == template)
        durations = [outcome.duration for outcome in (*scripted.sequence, scripted.then)]
        outcomes = (scripted.then if chance.random() < success_share else chance.choice(endings) for _ in range(14))
        sequence = tuple(replace(outcome, duration=chance.choice([*durations, 1])) for outcome in outcomes)
        rules.append(FailureRule(site=site, sequence=sequence, needs=scripted.needs))
    return tuple(rules)


def measure(scenario, failures):
    """A run's figures, less what the worst case says that lost pods add."""
    result = run_to_end(run(prepare(replace(scenario, failures=failures))))
    peak = max((one.pod.memory_request for one in result.pod_runs), default=0)
    lost = sum(1 for one in result.pod_runs if one.played.outcome and one.played.outcome.kind == "lost")
    pods, seconds = (0, WAIT_FOR_A_LOST_POD * bool(lost)) if scenario.argo == "3.5" else (lost, lost * LONGEST_POD)
    return {"pods": len(result.pod_runs) - pods, "duration": result.duration - seconds, "memory": peak}


def check(seed, tries=10):
    """Returns how many of the figures are bounds."""
    chance = random.Random(seed)
    scenario = generated(chance)
    extremes = run_to_end(worst_case.search(scenario, playground.simulate(scenario))).extremes
    for name, extreme in extremes.items():
        assert measure(scenario, extreme.witness.failures)[name] == extreme.value
    bounds = {name: extreme.value for name, extreme in extremes.items() if extreme.is_bound}
    sites = {node.site: node.template for node in playground.simulate(replace(scenario, failures=())).nodes if node.pod}
    for _ in range(tries if bounds else 0):
        failures = random_failures(chance, scenario, sites)
        measured = measure(scenario, failures)
        assert all(measured[name] <= bound for name, bound in bounds.items()), (measured, bounds, scenario.manifest)
    return len(bounds)


@pytest.mark.parametrize("first_seed", [0, 6])
def test_no_failures_beat_a_bound(first_seed):
    assert sum(check(seed) for seed in range(first_seed, first_seed + 6)) >= 8
