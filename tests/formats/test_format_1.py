"""A file and a link that users could have today. If a test here fails, mend the code: the two files never change."""

from pathlib import Path
from zlib import crc32

import pytest

import playground
from playground.model.scenario import Alternative, Bounds, ControllerSettings, Expect, FailureRule, Lesson, Outcome


@pytest.fixture(params=["scenario-1.yaml", "link-1.txt"])
def scenario(request):
    return playground.load(Path(__file__).with_name(request.param).read_text(encoding="utf-8"))


def test_the_texts_and_settings_are_read(scenario):
    assert (scenario.title, scenario.notes) == ("Größer nach jedem OOM", "Shown **above** the run.\n")
    assert scenario.manifest.splitlines()[2] == "metadata: {name: scan}  # a comment"
    assert (len(scenario.manifest), crc32(scenario.manifest.encode())) == (588, 2360576640)
    assert (scenario.argo, scenario.parameters, scenario.node_memory) == ("3.7", {"base": "2"}, "16Gi")
    assert scenario.controller == ControllerSettings({"spec": {"activeDeadlineSeconds": 3600}}, "node shutdown")


def test_the_failures_are_read(scenario):
    gate, shard, rest = scenario.failures
    assert gate == FailureRule(step="approve", resume=300)
    assert shard == FailureRule(
        template="scan",
        step="shard",
        item=0,
        site="scan[1].shard(0:eu)",
        sequence=(Outcome("evicted", None, 40, "Low on disk."),),
        then=Outcome("success", 0, 90, result="done", parameters={"rows": "7"}),
        needs={"memory": "3Gi", "ephemeral-storage": "1Gi"},
    )
    assert [(outcome.kind, outcome.exit_code) for outcome in rest.sequence] == [
        ("success", 0),
        ("exit", 3),
        ("exit", 1),
        ("oom", 137),
        ("evicted", 137),
        ("preempted", 143),
        ("deleted", None),
        ("init-error", None),
        ("wait-error", 0),
        ("exit", 42),
    ]
    assert (rest.then, rest.shared, rest.assumed) == (Outcome("oom", 137, 10), True, True)


def test_the_alternatives_expectations_and_lesson_are_read(scenario):
    spot = ControllerSettings(transient_error_pattern="spot")
    assert scenario.compare == (
        Alternative("Before the upgrade", "3.6", "retryStrategy: {limit: 1}", {"base": "4"}, spot),
    )
    assert scenario.expect == Expect(
        phase="Succeeded",
        pods=Bounds("3", "3"),
        duration=Bounds("5m", "10m"),
        peak_memory=Bounds(max="4Gi"),
        gib_hours=Bounds(max="0.5"),
        memory={"scan": ("2Gi", "3Gi", "4Gi")},
        findings=("memory-falls",),
    )
    assert scenario.lesson == Lesson(
        question="How many pods run?",
        choices=("Two", "Three"),
        answer=2,
        why="The first is too small, and the second is evicted.",
        task="Stay within 4Gi.",
        hint="Look at `base`.",
        solution=Alternative("Start at 2Gi", parameters={"base": "2"}),
    )


def test_it_runs_as_it_always_did(scenario):
    result = playground.simulate(scenario).to_dict()
    pods = [node for node in result["nodes"] if node["type"] == "Pod"]
    assert (result["argo"], result["phase"], result["unfinished"]) == ("3.7", "Succeeded", None)
    assert [(pod["startedAt"], pod["pod"]["requests"]["memory"], pod["exitCode"]) for pod in pods] == [
        (300, "2Gi", "137"),
        (340, "3Gi", None),
        (380, "4Gi", "0"),
    ]
