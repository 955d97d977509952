from dataclasses import replace

import pytest

import playground
from playground.model.scenario import FailureRule
from playground.support.work import run_to_end
from playground.trials import setup as trials
from tests.helpers.runs import growing, manifest, pod, recorded, scenario, shards, steps


def set_up(given, template="work", slices=1000):
    return run_to_end(trials.set_up(given, playground.simulate(given), template, trials.TrialBudget(slices)))


def phases(trial):
    return [node.phase for node in trial.pods]


def test_the_failures_of_a_trial_give_its_run_when_loaded():
    given = scenario(manifest(growing()), [1, 1, 1, 1])
    ready = set_up(given)
    trial = run_to_end(ready.run([ready.outcome("oom"), ready.outcome(3)]))
    assert [node.exit_code for node in trial.pods] == ["137", "3", "0"]
    assert (
        playground.simulate(replace(given, failures=trial.failures)).to_dict()["nodes"]
        == trial.result.to_dict()["nodes"]
    )


def test_other_pods_stop_failing_but_keep_their_outputs_and_durations():
    loop = {"name": "each", "template": "work", "withParam": "{{steps.list.outputs.result}}"}
    text = manifest(steps([{"name": "list", "template": "list"}], [loop]), pod("list"), growing())
    listing = {"template": "list", "sequence": [1], "then": {"kind": "success", "duration": "7m", "result": "[1,2,3]"}}
    ready = set_up(scenario(text, listing))
    assert (ready.calls, ready.baseline.pods[0].started_at, ready.baseline.result.phase) == (3, 420, "Succeeded")


def test_a_template_that_only_a_failure_reaches_keeps_that_failure():
    first = {"name": "first", "template": "first", "continueOn": {"failed": True}}
    undo = {"name": "undo", "template": "work", "when": "{{steps.first.status}} == Failed"}
    text = manifest(steps([first], [undo]), pod("first"), growing())
    ready = set_up(scenario(text, {"template": "first", "then": 1}))
    assert phases(run_to_end(ready.run([ready.outcome(1)]))) == ["Failed", "Succeeded"]
    assert set_up(scenario(text)) is None


def test_only_the_first_call_of_a_loop_fails_unless_all_are_asked_to():
    ready = set_up(scenario(manifest(shards(5), growing())))
    one, every = (run_to_end(ready.run([ready.outcome(1)], every_call=every)) for every in (False, True))
    assert [sum(node.pod is not None for node in trial.result.nodes) for trial in (one, every)] == [6, 10]
    assert phases(one) == ["Failed", "Succeeded"]


def test_nested_loops_are_told_apart_by_their_call_site():
    outer = steps([{"name": "outer", "template": "main", "withItems": ["a", "b"]}], name="top")
    ready = set_up(scenario(manifest(outer, shards(2), growing())))
    assert ready.rule == FailureRule("work", site="wf[0].outer(0:a)[0].shard(0:0)")
    assert sum(node.type == "Pod" for node in run_to_end(ready.run([ready.outcome(1)])).result.nodes) == 5


def test_a_sequence_follows_recursion_down():
    ready = set_up(recorded("flow/history-today-by-recursion"))
    trial = run_to_end(ready.run([ready.outcome(failure) for failure in ("oom", 1, "oom")]))
    assert [node.pod.limits["memory"] for node in trial.pods] == ["100Mi", "200Mi", "200Mi", "300Mi"]


def test_what_the_job_needs_and_its_duration_are_kept():
    rule = {"needs": {"memory": "9Gi"}, "then": {"kind": "success", "duration": "5m"}}
    ready = set_up(scenario(manifest(growing()), rule))
    assert (phases(ready.baseline), ready.outcome("oom").duration) == (["Failed"] * 4, 300)
    assert phases(run_to_end(ready.with_a_start()).baseline) == ["Succeeded"]


def test_a_failure_comes_before_the_deadline_that_the_scripted_pod_would_meet():
    ready = set_up(scenario(manifest(pod(activeDeadlineSeconds=60)), {"then": {"kind": "exit", "duration": "3h"}}))
    assert run_to_end(ready.run([ready.outcome("oom")])).pods[0].exit_code == "137"


def test_a_run_stops_where_the_budget_ends():
    ready = set_up(scenario(manifest(shards(300), growing())), slices=3)
    assert run_to_end(ready.run([ready.outcome(1)])) is None
    assert ready.budget.left == 0


def test_loops_are_cut_short():
    shortened = run_to_end(set_up(scenario(manifest(shards(50), growing()))).with_short_loops())
    assert (shortened.calls, sum(node.type == "Pod" for node in shortened.baseline.result.nodes)) == (50, 2)


@pytest.mark.parametrize(
    ("step", "spec"),
    [({"when": "{{item}} > 3"}, {}), ({}, {"parallelism": 1, "activeDeadlineSeconds": 600})],
    ids=["the call is cut off", "the queue counts against a deadline"],
)
def test_loops_stay_whole_where_the_other_items_matter(step, spec):
    loop = steps([{"name": "shard", "template": "work", "withSequence": {"count": "6"}, **step}])
    ready = set_up(scenario(manifest(loop, growing(), **spec)))
    assert run_to_end(ready.with_short_loops()) is ready


def test_even_the_smallest_trial_pauses():
    ready = set_up(scenario(manifest(pod())))
    assert list(ready.run([ready.outcome(1)])) == ["Trying other failures"]
