"""What a result records of `argo stop`, `terminate` and `retry`."""

from tests.argo.controller.cases import run
from tests.helpers.runs import growing, pod, steps

RETRY = {"do": "retry", "after": "1m"}


def test_a_stop_is_the_reason_of_the_pod_and_of_the_decision():
    result = run(growing(), actions=[{"at": "4s", "do": "stop"}])
    attempt = result.by_name["wf(0)"]
    assert [(each.action.do, each.at) for each in result.actions] == [("stop", 4)]
    assert (attempt.pod_runs[0].stopped.rule, attempt.pod_runs[0].finished_at) == ("shutdown", 5)
    assert attempt.attempt.decision.reason.rule == "shutdown"


def test_a_stop_after_the_end_does_not_happen():
    result = run(pod(), actions=[{"at": "1m", "do": "stop"}])
    assert (result.phase, result.duration, result.actions) == ("Succeeded", 10, ())


def test_a_stop_ends_a_suspend_and_a_terminate_then_ends_the_exit_handler():
    actions = [{"at": "5s", "do": "stop"}, {"at": "8s", "do": "terminate"}]
    result = run({"name": "main", "suspend": {}}, pod(), spec={"onExit": "work"}, actions=actions, argo="3.6")
    assert [(node.phase, node.finished_at) for node in result.nodes] == [("Failed", 5), ("Failed", 8)]


def test_a_retry_keeps_the_first_round_and_all_the_pods():
    result = run(steps(["a"], ["b"]), growing(1), failures=[{"step": "b", "sequence": ["oom", "oom"]}], actions=[RETRY])
    (retry,) = result.actions
    assert (retry.at, retry.before.phase, retry.before.duration, result.phase) == (90, "Failed", 30, "Succeeded")
    assert {"wf[1].b(0)", "wf[1].b(1)"} <= retry.deleted
    assert "wf" in retry.reset
    assert [(each.round, each.pod.limits["memory"]) for each in result.pod_runs] == [
        (0, "100Mi"),
        (0, "100Mi"),
        (0, "200Mi"),
        (1, "100Mi"),
    ]


def test_a_retry_restarts_the_deadline_and_can_be_stopped():
    actions = [RETRY, {"at": "75s", "do": "stop"}]
    result = run(steps(["a"]), pod(), failures=[[1]], spec={"activeDeadlineSeconds": 20}, actions=actions)
    assert (result.message, result.pod_runs[1].pod.active_deadline) == ("Stopped with strategy 'Stop'", 19)


def test_a_refused_retry_leaves_the_run_as_it_was():
    result = run(pod(), actions=[RETRY])
    assert (result.phase, result.duration, result.actions[0].refusal.rule) == ("Succeeded", 10, "retry-refused")
