"""What stands in the way of the aim is changed and named, or else named."""

import pytest

from tests.chance.helpers import flaky, retried
from tests.helpers.runs import manifest, pod, steps
from tests.tuning.helpers import SKEWED, added, tuned

SPREAD = {"memory": {"median": "1Gi", "p95": "3Gi"}, "duration": "1h"}


@pytest.mark.parametrize(
    ("strategy", "outcome", "line"),
    [
        ({}, "deleted", "retryPolicy: Always"),
        ({"retryPolicy": "OnError"}, 1, "retryPolicy: Always"),
        ({"retryPolicy": "OnTransientError"}, "evicted", "retryPolicy: Always"),
        ({"expression": "lastRetry.exitCode == '137'"}, "preempted", "'137' || lastRetry.exitCode == '143'"),
        ({"expression": "lastRetry.exitCode == '1'"}, "deleted", "'Error' || lastRetry.exitCode == '137'"),
        ({"expression": "asInt(retries) < 1"}, 1, "< 1 || lastRetry.exitCode in ['1', '137']"),
        ({"expression": "lastRetry.exitCode > 1"}, 1, "expression: "),
    ],
)
def test_the_policy(strategy, outcome, line):
    tuning = tuned(retried(1, "8Gi", **strategy), SKEWED | flaky("20%", outcome), success=0.99, attempts=6)
    assert line in "\n".join(added(tuning))
    assert tuning.changes[0].startswith("What stood in the way is")
    assert tuning.reaches_aim and tuning.after.successes >= 97


def test_a_policy_that_skips_only_what_is_rare_enough_stays():
    tuning = tuned(retried(1, "8Gi"), SKEWED | flaky("0.1%", "deleted"), success=0.99)
    assert tuning.is_changed and "retryPolicy" not in tuning.scenario.manifest


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (retried(1, "8Gi", backoff={"duration": "1s", "maxDuration": "70m"}), "maxDuration: "),
        (manifest(pod(memory="8Gi"), activeDeadlineSeconds=4000), "activeDeadlineSeconds: "),
        (manifest(pod(memory="8Gi", activeDeadlineSeconds=600)), "activeDeadlineSeconds: 5400"),
        (manifest(pod(memory="8Gi", timeout="10m")), "timeout: 90m"),
        (manifest(pod(memory="8Gi"), templateDefaults={"activeDeadlineSeconds": 600}), "activeDeadlineSeconds: 5400"),
    ],
    ids=["maxDuration", "workflow", "pod", "timeout", "inherited"],
)
def test_a_time_limit_is_raised(text, line):
    tuning = tuned(text, SKEWED | flaky("20%"), success=0.95, attempts=5)
    assert any(each.startswith(line) for each in added(tuning))
    assert any("ended too many runs" in change for change in tuning.changes)
    assert tuning.reaches_aim and tuning.after.successes >= 92


def test_a_deadline_stays_if_one_size_gets_by_with_it():
    tuning = tuned(manifest(pod(memory="16Gi"), activeDeadlineSeconds=4000))
    assert added(tuning) == ['memory: "8Gi"', "requests:", 'memory: "8Gi"']
    assert tuning.reaches_aim and "would save about 78% more" in tuning.notes[0]


def beside(kind, spec):
    return f"---\n{{apiVersion: v1, kind: {kind}, metadata: {{name: it}}, spec: {spec}}}"


WAIT = {"executor": {"resources": {"limits": {"memory": "100Mi"}}}}


@pytest.mark.parametrize(
    ("more", "fields", "most", "source"),
    [
        ("", {"cluster": {"nodeMemory": "3Gi"}}, 3072, "the largest node"),
        ("", {"cluster": {"nodeMemory": "3Gi"}, "controller": WAIT}, 2972, "the largest node"),
        (beside("LimitRange", "{limits: [{type: Container, max: {memory: 3Gi}}]}"), {}, 3072, "the LimitRange"),
        (beside("LimitRange", "{limits: [{type: Pod, max: {memory: 3Gi}}]}"), {"controller": WAIT}, 2972, "LimitRange"),
        (beside("ResourceQuota", "{hard: {limits.memory: 3Gi}}"), {"controller": WAIT}, 2972, "the ResourceQuota"),
    ],
)
def test_the_largest_size(more, fields, most, source):
    """The present 8Gi is itself too large."""
    tuning = tuned(retried(1, "8Gi") + more, SPREAD, success=0.99, **fields)
    assert most * 0.97 < tuning.ladder[-1] / 2**20 <= most
    assert not tuning.reaches_aim and source in tuning.obstacles[0]
    assert tuning.before.successes == 0 and tuning.after.successes > 85


def test_the_smallest_size():
    limit_range = beside("LimitRange", "{limits: [{type: Container, min: {memory: 2Gi}}]}")
    assert tuned(retried(1, "8Gi") + limit_range).ladder == (2 * 2**30, 8 * 2**30)


def test_too_few_attempts():
    tuning = tuned(retried(0, "8Gi"), SKEWED | flaky("30%"), success=0.99, attempts=2)
    assert tuning.obstacles == ("With 2 attempts, `work` fails too often at any size. It takes 4.",)
    assert tuning.choice.success == pytest.approx(0.91)


def test_what_no_strategy_retries():
    tuning = tuned(retried(0, "8Gi"), SKEWED | flaky("30%", "image-pull"), success=0.99)
    assert tuning.obstacles[0].startswith("No strategy retries `work` after")


TWO = manifest(steps(["a"], [{"name": "b", "template": "other"}]), pod(memory="8Gi"), pod("other", "1Gi"))


def test_another_template():
    tuning = tuned(TWO, flaky("30%", template="other"), SKEWED, success=0.99)
    assert tuning.template == "work" and tuning.is_changed
    assert "`other`: exit 1" in tuning.obstacles[0] and not tuning.reaches_aim


def test_the_aim_is_for_the_whole_workflow():
    tuning = tuned(TWO, flaky("10%", template="other"), SPREAD, success=0.8, attempts=1, runs=1000)
    assert tuning.reaches_aim and tuning.after.succeeded.high > 0.8
    assert 0.8 <= tuning.choice.success < 0.83


@pytest.mark.parametrize(("job", "why"), [(SPREAD, "no largest need"), (SKEWED | flaky("1%"), "random failure")])
def test_certainty_is_not_promised(job, why):
    tuning = tuned(retried(0, "8Gi"), job)
    assert not tuning.reaches_aim and why in tuning.obstacles[0]
    assert tuning.choice.success >= 0.9999
