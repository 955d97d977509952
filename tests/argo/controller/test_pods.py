"""Pods that wait, are lost or are made again, daemons, and what holds the workflow's end."""

import pytest

from tests.argo.controller.cases import quota, run, times
from tests.helpers.runs import pod, shards, steps

SCRIPT = {"name": "work", "script": {"image": "job", "command": ["sh"], "source": "job"}}
RETRY = {"limit": 2}


def test_a_pod_holds_its_requests_only_once_it_has_a_node():
    (node,) = run(pod(), failures=[[{"kind": "success", "pending": "1m"}]]).nodes
    assert [(wait.kind, wait.started_at, wait.ended_at) for wait in node.waits] == [("node", 0, 60)]
    assert [(each.created_at, each.scheduled_at, each.finished_at) for each in node.pod_runs] == [(0, 60, 70)]


def test_a_pod_that_cannot_pull_its_image_hangs():
    result = run(pod(retryStrategy=RETRY), failures=[["image-pull"]])
    assert (result.unfinished.cause.rule, times(result.by_name["wf(0)"].waits)) == ("image-pull", [(0, None)])


def test_a_lost_pod_runs_again_as_the_same_attempt():
    result = run(pod(retryStrategy={"limit": 0}), failures=[["lost", "lost"]])
    assert result.phase == "Succeeded"
    assert [(each.node, each.finished_at, each.replaced and each.replaced.rule) for each in result.pod_runs] == [
        ("wf(0)", 10, "pod-lost"),
        ("wf(0)", 20, "pod-lost"),
        ("wf(0)", 30, None),
    ]


@pytest.mark.parametrize(("argo", "finished_at"), [("3.7", None), ("4.1", 10)])
def test_a_lost_script_is_not_made_again(argo, finished_at):
    result = run(SCRIPT, failures=[["lost"]], argo=argo)
    assert (result.phase, result.nodes[0].finished_at) == ("Error", finished_at)
    assert [each.replaced for each in result.pod_runs] == [None]


def test_a_lost_pod_holds_an_older_release_for_two_minutes():
    result = run(pod(), failures=[["lost"]], argo="3.6")
    assert (result.duration, result.held.details.wait) == (130, 120)


def test_a_pod_that_is_always_lost_runs_for_ever_unless_something_stops_it():
    failures = [{"then": "lost"}]
    assert run(pod(), failures=failures).unfinished.reason == "endless"
    assert run(pod(), failures=failures, actions=[{"at": "5m5s", "do": "terminate"}]).phase == "Failed"


def test_a_restarted_pod_is_counted_and_uses_no_retry():
    controller = {"failedPodRestart": {"enabled": True, "maxRestarts": 1}}
    result = run(pod(retryStrategy=RETRY), failures=[["rejected", "rejected"]], controller=controller)
    assert [(each.node, bool(each.replaced)) for each in result.pod_runs] == [
        ("wf(0)", True),
        ("wf(0)", False),
        ("wf(1)", False),
    ]


def test_pods_queue_behind_a_quota():
    result = run(shards(3), pod(), documents=[quota({"pods": "2"})])
    (wait,) = result.by_name["wf[0].shard(2:2)"].waits
    assert (wait.kind, wait.subject, wait.ended_at, wait.reason.details.never_fits) == ("quota", "team", 10, False)


def test_an_attempt_that_waited_for_a_quota_shows_the_variables_that_its_pod_saw():
    work = pod(retryStrategy=RETRY)
    work["container"]["args"] = ["{{lastRetry.exitCode}}"]
    main = steps([{"name": "other", "template": "late"}, "a"])
    late = steps([{"name": "wait", "template": "pause"}], ["b"], name="late")
    templates = main, late, work, {"name": "pause", "suspend": {"duration": "5"}}
    result = run(*templates, failures=[{"step": "a", "sequence": ["oom"]}], documents=[quota({"pods": "1"})])
    second = result.by_name["wf[0].a(1)"]
    assert times(second.waits) == [(10, 20)]
    assert (second.pod.args, second.attempt.body_variables["lastRetry.exitCode"]) == (("0",), "0")


def test_an_attempt_that_waits_for_a_quota_meets_its_timeout_when_the_pod_is_made():
    result = run(pod(retryStrategy=RETRY, timeout="30s"), documents=[quota({"pods": "0"})])
    attempt = result.by_name["wf(0)"]
    assert (attempt.phase, attempt.message, attempt.finished_at) == ("Error", "wf(0) exceeded its deadline", 28)


@pytest.mark.parametrize(("argo", "hosts"), [("3.5", ["node-1", "node-1"]), ("3.6", ["node-1", "node-2"])])
def test_anti_affinity_of_a_step(argo, hosts):
    work = pod(retryStrategy=RETRY | {"affinity": {"nodeAntiAffinity": {}}})
    result = run(steps(["a"]), work, failures=[[1]], cluster={"nodes": 2}, argo=argo)
    assert [each.host for each in result.pod_runs] == hosts


def test_a_daemon_is_stopped_with_its_template():
    inner = steps([{"name": "db", "template": "server"}], ["use"], name="inner")
    result = run(steps([{"name": "a", "template": "inner"}], ["after"]), inner, pod("server", daemon=True), pod())
    daemon = result.by_name["wf[0].a[0].db"]
    assert (daemon.phase, daemon.finished_at, daemon.reason.rule) == ("Succeeded", 0, "daemon-stopped")
    assert [(each.finished_at, each.stopped) for each in daemon.pod_runs] == [(11, daemon.reason)]


@pytest.mark.parametrize(("argo", "phase"), [("3.6", "Succeeded"), ("4.1", "Failed")])
def test_a_daemon_that_exits(argo, phase):
    main = steps([{"name": "db", "template": "server"}], ["use"])
    ending = {"kind": "exit", "exitCode": int(argo == "3.6"), "duration": "5s"}
    result = run(main, pod("server", daemon=True), pod(), failures=[{"template": "server", "then": ending}], argo=argo)
    daemon = result.by_name["wf[0].db"]
    assert (daemon.phase, daemon.reason.rule) == (phase, "daemon-ended")
