"""What a run says beyond Argo's own nodes: its reasons, its variables, and why it did not finish."""

import pytest

import playground
from playground.argo.controller.state import budget
from playground.argo.run import run
from playground.scenario.prepare import prepare
from tests.helpers import runs
from tests.helpers.runs import pod, steps

GROWING = 'containers: [{name: main, resources: {limits: {memory: "{{= 100 * (asInt(retries) + 1) }}Mi"}}}]'


def scenario(*templates, failures=(), argo="4.1", cluster=None, **spec):
    return runs.scenario(runs.manifest(*templates, **spec), *failures, argo=argo, cluster=cluster or {})


def simulate(*templates, **more):
    return playground.simulate(scenario(*templates, **more))


def decisions(result):
    return [(n.attempt.decision.action, n.attempt.decision.reason.rule) for n in result.nodes if n.attempt]


@pytest.mark.parametrize(
    ("strategy", "outcome", "last"),
    [
        ({"limit": 1}, 1, ("stop", "limit")),
        ({"limit": 1}, "deleted", ("stop", "policy")),
        ({"limit": 1, "expression": "lastRetry.exitCode == '2'"}, 1, ("stop", "expression")),
        ({"limit": 1, "expression": "retries < 2"}, 1, ("error", "expression-broken")),
        ({"limit": "many"}, 1, ("error", "strategy-broken")),
        ({"limit": 9, "backoff": {"duration": "1s", "maxDuration": "5s"}}, 1, ("stop", "max-duration")),
        ({"limit": 9, "backoff": {"duration": "1m", "maxDuration": "30s"}}, 1, ("stop", "backoff-exceeds-max")),
    ],
)
def test_the_last_decision_names_its_rule(strategy, outcome, last):
    assert decisions(simulate(pod(retryStrategy=strategy), failures=[{"then": outcome}]))[-1] == last


def test_a_decision_tells_its_wait_its_line_and_where_the_field_came_from():
    source = scenario(
        pod(retryStrategy={"backoff": {"duration": "20s"}}),
        templateDefaults={"retryStrategy": {"limit": 1}},
        failures=[{"then": 1}],
    )
    first, last = (node.attempt.decision for node in playground.simulate(source).nodes if node.attempt)
    assert (first.waited, last.waited) == (20, 0)
    assert last.reason.place.origin == "templateDefaults"
    assert source.manifest.splitlines()[last.reason.line - 1].strip() == "limit: 1"


def test_the_pod_and_the_expression_see_a_missing_exit_code_differently():
    result = simulate(pod(retryStrategy={"limit": 1, "retryPolicy": "Always"}), failures=[{"sequence": ["deleted"]}])
    lost, second = (node.attempt for node in result.nodes if node.attempt)
    assert lost.expression_variables["lastRetry.exitCode"] == "-1"
    assert second.body_variables["lastRetry.exitCode"] == "0"


@pytest.mark.parametrize(
    ("template", "attempts"),
    [(pod(retryStrategy={}), 10), (pod(retryStrategy={}, podSpecPatch=GROWING), 100)],
)
def test_a_retry_with_nothing_to_stop_it_is_endless(template, attempts):
    result = simulate(template, failures=[{"then": "oom"}])
    assert (result.phase, result.unfinished.reason, len(result.nodes) - 1) == ("Running", "endless", attempts)


@pytest.mark.parametrize(
    ("template", "rule", "phase", "attempts"),
    [
        (pod(retryStrategy={}), {"sequence": [1] * 150}, "Succeeded", 151),
        (pod(retryStrategy={"expression": "asInt(retries) < 149"}), {"then": 1}, "Failed", 150),
        (pod(retryStrategy={}, podSpecPatch=GROWING), {"needs": {"memory": "15000Mi"}}, "Succeeded", 150),
    ],
)
def test_a_long_retry_is_not_taken_for_an_endless_one(template, rule, phase, attempts):
    result = simulate(template, failures=[rule])
    assert (result.phase, len(result.nodes) - 1) == (phase, attempts)


def test_a_retry_that_might_yet_end_stops_at_our_limit():
    result = simulate(pod(retryStrategy={"expression": "asInt(retries) < 5000"}), failures=[{"then": 1}])
    assert (result.unfinished.reason, len(result.nodes) - 1) == ("budget", 1000)


def test_a_hang_names_the_value_that_will_not_come():
    reads = {"name": "b", "arguments": {"parameters": [{"name": "x", "value": "{{steps.a.exitCode}}"}]}}
    source = scenario(steps([{"name": "a", "withItems": [1]}], [reads]), pod())
    unfinished = playground.simulate(source).unfinished
    assert (unfinished.reason, unfinished.cause.values["name"]) == ("hangs", "steps.a.exitCode")
    assert "{{steps.a.exitCode}}" in source.manifest.splitlines()[unfinished.line - 1]


def test_a_pod_that_fits_no_node_hangs():
    result = simulate(
        pod(retryStrategy={"limit": 5}, podSpecPatch=GROWING),
        failures=[{"then": "oom"}],
        cluster={"nodeMemory": "250Mi"},
    )
    assert (result.unfinished.reason, result.unfinished.cause.rule, result.unfinished.node) == (
        "hangs",
        "no-room",
        "wf(2)",
    )


def test_a_suspend_waits_until_a_rule_resumes_it():
    templates = (
        steps([{"name": "approve", "template": "gate"}], [{"name": "go"}]),
        {"name": "gate", "suspend": {}},
        pod(),
    )
    assert simulate(*templates).unfinished.reason == "suspended"
    resumed = simulate(*templates, failures=[{"template": "gate", "resume": "5m"}])
    assert (resumed.phase, resumed.duration) == ("Succeeded", 310)


def test_an_output_that_is_read_but_not_scripted_is_asked_for():
    templates = steps([{"name": "a"}], [{"name": "b", "when": "'{{steps.a.outputs.result}}' == go"}]), pod()
    assert [question[:3] for question in simulate(*templates).questions] == [("work", "a", None)]
    assert simulate(*templates, failures=[{"then": {"kind": "success", "result": "go"}}]).questions == ()


def test_a_loop_past_the_limit_is_refused_before_it_starts():
    result = simulate(steps([{"name": "a", "withSequence": {"count": 1_000_000_000}}]), pod())
    assert (result.unfinished.reason, [node.type for node in result.nodes]) == ("budget", ["Steps", "StepGroup"])


@pytest.mark.parametrize(("limit", "value"), [("MAX_NODES", 500), ("MAX_WORK", 5_000)])
def test_loops_nested_ten_deep_stop_with_the_part_that_ran(monkeypatch, limit, value):
    monkeypatch.setattr(budget, limit, value)
    levels = [
        {"name": f"l{n}", "steps": [[{"name": "a", "template": f"l{n + 1}", "withSequence": {"count": 10}}]]}
        for n in range(10)
    ]
    result = simulate(*levels, pod("l10"))
    assert result.unfinished.reason == "budget"
    assert "playground" in result.unfinished.message
    assert any(node.pod for node in result.nodes)


def test_a_string_that_doubles_at_each_step_stops_at_our_limit():
    def twice(text):
        return {"parameters": [{"name": "x", "value": text * 2}]}

    again = {"name": "again", "template": "main", "arguments": twice("{{inputs.parameters.x}}")}
    result = simulate(steps([again]) | {"inputs": {"parameters": [{"name": "x"}]}}, arguments=twice("ab"))
    assert result.unfinished.reason == "budget"


def test_a_large_run_comes_in_slices():
    source = scenario(steps([{"name": "a", "withSequence": {"count": 1000}}]), pod())
    assert sum(1 for _ in run(prepare(source))) > 10
