import pytest

from playground.analysis.divergence import first_difference, first_node_difference
from tests.helpers.runs import manifest, pod, run, steps

ONE_STEP = manifest(steps(["a"]), pod())


def with_second_step(when):
    return manifest(steps(["a"], [{"name": "b", "when": when}]), pod())


@pytest.mark.parametrize(
    ("other", "sentence"),
    [
        (ONE_STEP, ""),
        (manifest(steps(["a"], ["b"]), pod()), "After 10 s, `b` starts, in this run only."),
        (with_second_step("a b"), "With the same pods, the run fails, where the other succeeds."),
        (
            manifest(steps(["a"], [{"name": "b", "template": "wait"}]), pod(), {"name": "wait", "suspend": {}}),
            "With the same pods, the run is suspended, where the other succeeds.",
        ),
        (
            manifest(
                steps(["a"], [{"name": "b", "template": "wait"}]), pod(), {"name": "wait", "suspend": {"duration": "5"}}
            ),
            "With the same pods, it takes 15 s, not 10 s.",
        ),
    ],
    ids=["none", "pod", "phase", "unfinished", "duration"],
)
def test_the_first_difference(other, sentence):
    assert first_difference(run(ONE_STEP), run(other)) == sentence


def test_a_pod_that_ends_differently():
    sentence = first_difference(run(ONE_STEP), run(ONE_STEP, [3]))
    assert sentence == "After 10 s, `a` exited with code 3; in the other run it succeeded."


def test_runs_with_the_same_pods_differ_in_another_node():
    skipped, broken = run(with_second_step("false")), run(with_second_step("a b"))
    assert first_node_difference(skipped, broken) == "The pods are the same, but `main` is Failed, not Succeeded."
    assert first_node_difference(run(ONE_STEP), skipped).startswith("The pods are the same, but there is a Succeeded")
    assert first_node_difference(skipped, run(ONE_STEP)) == "The pods are the same, but Argo's other nodes differ."
