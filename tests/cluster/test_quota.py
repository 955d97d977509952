import pytest

from playground.cluster.quota import QuotaExceeded, Quotas
from playground.cluster.resources import Resources, amounts
from playground.model.pod_summary import PodSummary
from playground.model.records import Pod


def quotas(hard, **spec):
    return Quotas([{"metadata": {"name": "team"}, "spec": {"hard": hard, **spec}}])


def pod(deadline=None, **summary):
    return Pod("p", {}, {}, "", (), {}, {}, deadline, None, None, PodSummary(**summary))


def test_a_pod_fits_again_once_another_has_given_its_share_back():
    quota, large = quotas({"limits.memory": "1Gi", "pods": "1"}), pod(limits={"memory": "600Mi"})
    quota.admit(large)
    with pytest.raises(QuotaExceeded) as raised:
        quota.admit(large)
    assert raised.value.message == (
        'pods "p" is forbidden: exceeded quota: team, requested: limits.memory=600Mi,pods=1, '
        "used: limits.memory=600Mi,pods=1, limited: limits.memory=1Gi,pods=1"
    )
    assert (raised.value.never_fits, quota.fits(large)) == (False, False)
    quota.release(large)
    assert quota.fits(large)


@pytest.mark.parametrize("name", ["memory", "requests.memory", "requests.nvidia.com/gpu"])
def test_a_pod_that_is_over_the_limit_alone_never_fits(name):
    with pytest.raises(QuotaExceeded) as raised:
        quotas({name: "1"}).admit(pod(requests={"memory": "2", "nvidia.com/gpu": "2"}))
    assert (raised.value.resources, raised.value.never_fits) == ((name,), True)


def test_pods_share_a_key_if_they_ask_the_same_of_the_quota():
    quota = quotas({"cpu": "4"})
    one, same, other = (pod(requests=each) for each in ({"cpu": "1"}, {"cpu": "1", "memory": "1Gi"}, {"cpu": "2"}))
    assert quota.key(one) == quota.key(same) != quota.key(other)


HIGH = {"scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}]}}


@pytest.mark.parametrize(
    ("scope", "covered", "exempt"),
    [
        ({"scopes": ["Terminating"]}, pod(deadline=5), pod()),
        ({"scopes": ["NotTerminating"]}, pod(), pod(deadline=5)),
        ({"scopes": ["BestEffort"]}, pod(), pod(requests={"cpu": "1"})),
        (HIGH, pod(priority_class="high"), pod(priority_class="low")),
    ],
)
def test_a_scope_picks_the_pods_that_count(scope, covered, exempt):
    quota = quotas({"pods": "0"}, **scope)
    assert (quota.fits(covered), quota.fits(exempt)) == (False, True)


def test_every_container_must_state_what_is_counted_unless_the_pod_does():
    quota, one = quotas({"cpu": "1", "limits.memory": "1Gi"}), amounts({"cpu": "1"})
    containers = {"wait": Resources({}, {}), "main": Resources(one, {})}
    assert (
        quota.unspecified(pod(), containers)
        == "failed quota: team: must specify cpu for: wait; limits.memory for: main,wait"
    )
    assert quota.unspecified(pod(pod_level_requests={"cpu": "1"}), containers) == ""
