"""Corners of the controller that no recording reaches. Each expectation was checked against Argo's own `operate`."""

import pytest

from tests.argo.test_run import simulate
from tests.helpers.runs import pod, steps

BOTH_ENDS = pytest.mark.parametrize("argo", ["3.5", "4.1"])


def phases(result):
    return {node.name: node.phase for node in result.nodes}


def lasting(seconds, kind="success"):
    return {"kind": kind, "duration": f"{seconds}s"}


def dag(*tasks, name="main", **fields):
    return {"name": name, "dag": {"tasks": [{"template": "work"} | task for task in tasks]}, **fields}


@BOTH_ENDS
def test_tasks_still_follow_a_steps_template_whose_outputs_raised(argo):
    inner = steps([{"name": "s"}]) | {"name": "inner", "outputs": {"parameters": [{"name": "o", "value": "literal"}]}}
    main = dag({"name": "a", "template": "inner"}, {"name": "b", "depends": "a.Errored"})
    result = simulate(main, inner, pod(), argo=argo)
    assert (result.phase, phases(result)["wf.a"]) == ("Succeeded", "Error")


@BOTH_ENDS
def test_fail_fast_ends_an_attempt_once_its_last_pod_has(argo):
    main = dag(
        {"name": "bad"},
        {"name": "slow"},
        {"name": "next", "depends": "bad.Failed"},
        failFast=True,
        retryStrategy={"limit": 0},
    )
    failures = [{"step": "bad", "then": lasting(2, "exit")}, {"step": "slow", "then": lasting(9)}]
    result = simulate(main, pod(), failures=failures, argo=argo)
    assert (result.phase, result.duration) == ("Failed", 9)
    assert "wf(0).next" not in phases(result)


def test_a_dag_can_end_before_the_exit_handler_of_a_task_that_failed_fast_starts():
    inner = dag({"name": "x", "withItems": [1, 2]}, name="inner", failFast=True)
    main = dag({"name": "a", "template": "inner", "onExit": "work"})
    result = simulate(main, inner, pod(), failures=[{"step": "x", "then": 1}])
    assert result.phase == "Failed"
    assert "wf.a.onExit" not in phases(result)


@BOTH_ENDS
def test_a_retried_hook_that_is_taken_for_an_attempt_runs_the_steps_under_its_own_name(argo):
    hooks = {"tell": {"expression": "workflow.status == 'Running'", "template": "work"}}
    result = simulate(steps([{"name": "a"}]), pod(), retryStrategy={"limit": 1}, hooks=hooks, argo=argo)
    assert "wf.hooks.tell[0]" in phases(result)


@BOTH_ENDS
def test_an_expression_tag_in_an_output_parameter_cannot_read_a_step(argo):
    source = {"parameter": "{{=steps.s.status}}", "default": "unread"}
    main = steps([{"name": "s"}]) | {"outputs": {"parameters": [{"name": "o", "valueFrom": source}]}}
    assert simulate(main, pod(), argo=argo).nodes[0].outputs == {"o": "unread"}


@BOTH_ENDS
def test_a_container_set_with_no_time_left_has_its_nodes_but_no_pod(argo):
    template = {"name": "set", "containerSet": {"containers": [pod()["container"] | {"name": "main"}]}}
    result = simulate(template, activeDeadlineSeconds=1, argo=argo)
    assert phases(result) == {"wf": "Failed", "wf.main": "Failed"}
    assert result.nodes[0].pod is None


@BOTH_ENDS
def test_the_workflows_patch_sees_the_paths_of_a_templates_outputs(argo):
    template = pod(outputs={"parameters": [{"name": "o", "valueFrom": {"path": "/out"}}]})
    patch = "containers: [{name: main, args: ['{{ outputs.parameters.o.path }}']}]"
    assert simulate(template, podSpecPatch=patch, argo=argo).nodes[0].pod.args == ("/out",)


@BOTH_ENDS
def test_a_broken_patch_is_met_before_a_broken_timeout(argo):
    result = simulate(pod(podSpecPatch="{", timeout="soon"), argo=argo)
    assert result.nodes[0].message == "Error applying PodSpecPatch"


@BOTH_ENDS
def test_a_backoff_field_whose_tag_comes_out_empty_is_not_set(argo):
    backoff = {"duration": "5s", "cap": "{{workflow.parameters.most}}", "maxDuration": "{{workflow.parameters.most}}"}
    result = simulate(
        pod(retryStrategy={"limit": 1, "backoff": backoff}),
        arguments={"parameters": [{"name": "most", "value": ""}]},
        failures=[{"sequence": [1]}],
        argo=argo,
    )
    assert (result.phase, result.duration) == ("Succeeded", 25)


def test_a_tag_that_does_not_parse_outside_the_templates_keeps_the_run_from_starting():
    result = simulate(pod(), podSpecPatch="activeDeadlineSeconds: {{= 1 + }}")
    assert (result.phase, result.unfinished.reason, result.nodes) == ("Running", "hangs", ())
    assert "{{= 1 + }}" in result.unfinished.message


@BOTH_ENDS
def test_linking_under_an_exit_handler_that_was_turned_away_ends_the_run(argo):
    inner = steps([{"name": "a", "template": "retried", "onExit": "work"}, {"name": "b"}]) | {"name": "inner"}
    main = steps([{"name": "s", "template": "inner", "continueOn": {"failed": True}}], [{"name": "next"}])
    result = simulate(main, inner, pod(), pod(name="retried", retryStrategy={"limit": 1}), parallelism=1, argo=argo)
    assert (result.phase, phases(result)["wf[1]"]) == ("Error", "Running")


def hooked_and_retried(hook_lasts, **spec):
    main = steps([{"name": "a", "hooks": {"w": {"template": "ping", "expression": "true"}}}])
    templates = main, pod(retryStrategy={"limit": 0}), pod(name="ping", retryStrategy={"limit": 0})
    failures = [{"template": "ping", "then": lasting(hook_lasts)}, {"template": "work", "then": lasting(10, "exit")}]
    return simulate(*templates, failures=failures, **spec)


@BOTH_ENDS
@pytest.mark.parametrize(("hook_lasts", "phase", "ends_at"), [(5, "Succeeded", 5), (30, "Failed", 10)])
def test_a_hook_that_is_taken_for_an_attempt_ends_with_a_stray_pod_unless_it_is_quicker(
    argo, hook_lasts, phase, ends_at
):
    hook = hooked_and_retried(hook_lasts, argo=argo).by_name["wf[0].a.hooks.w"]
    assert (hook.phase, hook.finished_at) == (phase, ends_at)


def test_a_stray_pod_takes_a_slot_in_the_pass_that_makes_it():
    assert hooked_and_retried(30, parallelism=3).message == "Max parallelism reached"


@BOTH_ENDS
def test_a_volume_closes_a_stray_tag_in_a_script(argo):
    script = {"name": "main", "script": pod()["container"] | {"source": "echo {{ x"}, "serviceAccountName": "runner"}
    assert "Cannot find end tag" in simulate(script, argo=argo).message
    assert simulate(script | {"volumes": [{"emptyDir": {}, "name": "v"}]}, argo=argo).phase == "Succeeded"
