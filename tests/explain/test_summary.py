import pytest

from playground.explain.summary import Summary, summarise
from tests.helpers.runs import growing, manifest, pod, run


def test_reserved_memory_counts_the_pods_time_and_not_the_backoff():
    text = manifest(pod(memory="2Gi", retryStrategy={"limit": 1, "backoff": {"duration": "10m"}}))
    result = run(text, [{"kind": "oom", "duration": "30m"}, {"kind": "success", "duration": "1h"}])
    assert summarise(result) == Summary(2, 1, 6000, 600, 2 * 2**30, gib_hours=3, wasted_gib_hours=1)


def test_a_pod_with_no_finish_time_still_held_its_memory():
    result = run(manifest(pod(memory="1Gi")), [{"kind": "evicted", "exitCode": None, "duration": "2h"}])
    assert summarise(result).gib_hours == 2


def test_a_pod_that_finds_no_node_reserves_nothing():
    text = manifest(pod(memory="2Gi"), activeDeadlineSeconds=3600)
    summary = summarise(run(text, cluster={"nodeMemory": "1Gi"}))
    assert (summary.pods, summary.peak_memory, summary.gib_hours) == (1, 2 * 2**30, 0)


def test_an_attempt_with_no_pod_is_not_counted_as_one():
    summary = summarise(run(manifest(pod(podSpecPatch="["))))
    assert (summary.pods, summary.peak_memory) == (0, None)


def test_pods_that_were_made_again_or_dropped_by_a_retry_count():
    summary = summarise(run(manifest(growing(1)), ["lost", "oom", "oom"], actions=[{"do": "retry"}]))
    assert (summary.pods, summary.retries, summary.peak_memory) == (4, 1, 200 * 2**20)
    assert summary.wasted_gib_hours == pytest.approx(summary.gib_hours * 4 / 5)
