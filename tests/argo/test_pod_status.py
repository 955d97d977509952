import pytest

from playground.argo.pod.status import assess
from playground.cluster.kubelet import Kubelet
from playground.model.releases import RELEASES
from playground.model.scenario import FailureRule, Outcome, Scenario

CONTAINER = {"container": {}}
SET = {"containerSet": {"containers": [{"name": "a"}, {"name": "b"}]}}


def assessed(outcome, template=CONTAINER, argo="4.1"):
    node = Kubelet(Scenario("", failures=(FailureRule(then=outcome),)))
    fate = node.start(None, template="work", step=None, item=None, site="wf", now=0, cut_off=None)
    return assess(fate, template, RELEASES[argo])


@pytest.mark.parametrize(
    ("outcome", "phase", "message", "exit_code", "reports_outputs"),
    [
        (Outcome.of("success"), "Succeeded", "", "0", True),
        (Outcome("exit", 64, message="bad row"), "Failed", "main: Error (exit code 64): bad row", "64", True),
        (Outcome.of("oom"), "Failed", "main: OOMKilled (exit code 137)", "137", True),
        (Outcome.of("evicted"), "Failed", "The node was low on resource: ephemeral-storage.", "137", False),
        (Outcome("preempted", None, message="gone"), "Failed", "gone", None, False),
        (Outcome.of("deleted"), "Error", "pod deleted", None, False),
        (Outcome.of("init-error"), "Error", "init: Error (exit code 64): artifact failed to load", None, False),
        (Outcome.of("wait-error"), "Error", "wait: Error (exit code 64): artifact failed to save", "0", False),
        (Outcome("wait-error", 2), "Failed", "main: Error (exit code 2)", "2", False),
    ],
)
def test_each_outcome(outcome, phase, message, exit_code, reports_outputs):
    node = assessed(outcome)
    assert (node.phase, node.message, node.exit_code, node.reports_outputs) == (
        phase,
        message,
        exit_code,
        reports_outputs,
    )


def test_the_oldest_release_fails_an_init_error_and_names_no_container():
    assert assessed(Outcome.of("init-error"), argo="3.5")[:2] == (
        "Failed",
        "Error (exit code 64): artifact failed to load",
    )


def test_with_no_container_statuses_nothing_finishes():
    node = assessed(Outcome("evicted", None), SET)
    assert (node.has_finish_time, node.containers) == (False, {})


def test_in_a_set_with_no_main_the_last_container_fails_and_the_pod_has_no_exit_code():
    node = assessed(Outcome("exit", 64), SET)
    assert (node.message, node.exit_code) == ("b: Error (exit code 64)", None)
    assert node.containers == {"a": ("Succeeded", ""), "b": ("Error", "b: Error (exit code 64): ")}


@pytest.mark.parametrize(
    ("kind", "argo", "state"),
    [
        ("deleted", "4.1", ("Error", "container deleted")),
        ("init-error", "4.1", ("Failed", "Pod Failed whilst container running")),
        ("init-error", "3.5", ("Pending", "")),
    ],
)
def test_containers_that_never_ended(kind, argo, state):
    assert assessed(Outcome.of(kind), SET, argo).containers == {"a": state, "b": state}


def test_a_request_has_no_exit_code():
    assert assessed(Outcome("exit", 1, message="503"), {"http": {}})[:3] == ("Failed", "503", None)
