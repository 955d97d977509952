import pytest

from playground.argo.pod.status import assess
from playground.cluster import pod_status
from playground.cluster.pod_status import PodStatus
from playground.model.pod_summary import ContainerNames
from playground.model.releases import RELEASES
from playground.model.scenario import Outcome

CONTAINER = {"container": {}}
NAMES = ContainerNames(("init", "fetch"), ("wait", "main", "db"))
SET = {"containerSet": {"containers": [{"name": "a"}, {"name": "b"}]}}
SET_NAMES = ContainerNames(("init",), ("wait", "a", "b"), "b")


def assessed(outcome, template=CONTAINER, argo="4.1", names=NAMES):
    return assess(pod_status.final(outcome, SET_NAMES if template is SET else names), template, RELEASES[argo])


@pytest.mark.parametrize(
    ("outcome", "phase", "message", "exit_code"),
    [
        (Outcome.of("success"), "Succeeded", "", "0"),
        (Outcome("exit", 64, message="bad row"), "Failed", "main: Error (exit code 64): bad row", "64"),
        (Outcome("exit", 137, reason="Unknown"), "Failed", "main: Unknown (exit code 137)", "137"),
        (Outcome.of("oom"), "Failed", "main: OOMKilled (exit code 137)", "137"),
        (Outcome("oom", 0), "Succeeded", "", "0"),
        (Outcome("preempted", None, message="gone"), "Failed", "gone", None),
        (Outcome.of("rejected"), "Failed", "Pod was rejected: The node had condition: [DiskPressure]. ", None),
        (Outcome.of("lost"), "Error", "pod deleted", None),
        (Outcome.of("image-pull"), "Pending", 'ImagePullBackOff: Back-off pulling image "IMAGE"', None),
        (Outcome("init-error", None, message="no key"), "Error", "init: Error (exit code 64): no key", None),
        (Outcome("wait-error", 0, message="no disk"), "Error", "wait: Error (exit code 64): no disk", "0"),
        (Outcome("wait-error", 2), "Failed", "main: Error (exit code 2)", "2"),
        (Outcome("oom", 137, container="wait"), "Error", "wait: OOMKilled (exit code 137)", "0"),
        (Outcome("exit", 1, container="db"), "Failed", "db: Error (exit code 1)", "0"),
        (Outcome("oom", 137, container="db"), "Succeeded", "", "0"),
        (Outcome("exit", 1, container="fetch"), "Failed", "fetch: Error (exit code 1)", None),
    ],
)
def test_each_outcome(outcome, phase, message, exit_code):
    assert assessed(outcome)[:3] == (phase, message, exit_code)


@pytest.mark.parametrize(("argo", "phase"), [("3.5", "Failed"), ("3.6", "Error")])
def test_an_oom_in_the_users_init_container_is_overlooked_so_main_is_blamed(argo, phase):
    node = assessed(Outcome("oom", 137, container="fetch"), argo=argo)
    assert node[:2] == (phase, "Pod failed before main container starts due to PodInitializing: ")


@pytest.mark.parametrize(("argo", "phase"), [("3.5", "Succeeded"), ("3.6", "Failed")])
def test_a_killed_sidecar_in_a_pod_with_no_wait_container(argo, phase):
    names = ContainerNames(regular=("main", "db"))
    assert assessed(Outcome("oom", 137, container="db"), {"resource": {}}, argo, names).phase == phase


@pytest.mark.parametrize(
    ("outcome", "is_restartable"),
    [
        (Outcome.of("rejected"), True),
        (Outcome("rejected", None, reason="OutOfmemory"), False),
        (Outcome("evicted", None), True),
        (Outcome.of("evicted"), False),
        (Outcome("preempted", None), False),
        (Outcome("preempted", None, reason="NodeShutdown"), True),
    ],
)
def test_only_some_failures_before_main_starts_can_be_restarted(outcome, is_restartable):
    assert (assessed(outcome).restart_message is not None) == is_restartable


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
    assert assess(PodStatus("Failed", message="503"), {"http": {}}, RELEASES["4.1"])[:3] == ("Failed", "503", None)
