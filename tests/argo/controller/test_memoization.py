"""`memoize`."""

import pytest

from tests.argo.controller.cases import MUTEX, run
from tests.helpers.runs import pod, shards, steps


def memoized(key="k", **settings):
    return {"key": key, "cache": {"configMap": {"name": "cache"}}, **settings}


def test_a_hit_has_the_cached_outputs_and_names_their_source():
    work = pod(memoize=memoized(), outputs={"parameters": [{"name": "o", "valueFrom": {"path": "/o"}}]})
    result = run(steps(["a"], ["b"]), work, failures=[[{"kind": "success", "parameters": {"o": "7"}}]])
    hit = result.by_name["wf[1].b"]
    assert (hit.outputs, hit.pod_runs, hit.reason.rule, hit.reason.details.source) == (
        {"o": "7"},
        (),
        "cache-hit",
        "wf[0].a",
    )


def test_a_node_that_waited_for_a_lock_reads_the_cache_again():
    assert len(run(shards(3), pod(memoize=memoized())).pod_runs) == 3
    assert len(run(shards(3), pod(memoize=memoized(), synchronization=MUTEX)).pod_runs) == 1


def test_under_the_workflows_strategy_a_memoized_pod_node_has_the_attempts():
    result = run(pod(memoize=memoized()), failures=[[1]], spec={"retryStrategy": {"limit": 1}})
    assert [(node.type, node.phase) for node in result.nodes] == [
        ("Pod", "Succeeded"),
        ("Pod", "Failed"),
        ("Pod", "Succeeded"),
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (memoized("a_b"), "invalid cache key: a_b"),
        (memoized(maxAge="1d"), 'invalid maxAge: time: unknown unit "d" in duration "1d"'),
    ],
)
def test_a_broken_setting_is_an_error(settings, message):
    (node,) = run(pod(memoize=settings)).nodes
    assert (node.phase, node.message, node.reason.rule) == ("Error", message, "memoize-broken")
