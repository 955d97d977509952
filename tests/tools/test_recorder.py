"""The parts of the recorder that need no cluster."""

import json
import shutil
from pathlib import Path

import pytest

from tools.recorder import executor, merging, pod_status
from tools.recorder.script import Outcome, Script

RECORDED = Path(__file__).parents[1] / "conformance/cluster/wait-oom-default-policy.yaml"


def pod(memory="1Gi", template=None, **spec):
    env = [{"name": "ARGO_TEMPLATE", "value": json.dumps(template or {})}]
    main = {"name": "main", "image": "job", "resources": {"limits": {"memory": memory}}}
    own = {"initContainers": [{"name": "init", "image": "argoexec", "env": env}]}
    return {"spec": own | {"containers": [{"name": "wait", "image": "argoexec"}, main]} | spec}


def node(name="wf[0].scan(3:c)(0)"):
    return {"name": name, "templateName": "scan"}


def test_a_pod_with_too_little_memory_uses_up_no_outcome():
    script = Script([{"item": 2, "then": 9}, {"step": "scan", "needs": {"memory": "2Gi"}, "sequence": ["evicted"]}])
    kinds = [script.next_outcome(node(), pod(size), 0).kind for size in ("1Gi", "2Gi", "2Gi")]
    assert kinds == ["oom", "evicted", "success"]
    assert script.next_outcome(node("wf[0].scan(2:b)(0)"), pod(), 0).exit_code == 9


def test_a_pods_deadline_cuts_its_outcome_short():
    outcome = Script([{"then": "image-pull"}]).next_outcome(node(), pod(activeDeadlineSeconds=5), 0)
    status = pod_status.ended(pod(), outcome, 0, outcome.duration)
    main = status["containerStatuses"][1]["state"]["terminated"]
    assert (status["reason"], main["exitCode"], main["finishedAt"]) == ("DeadlineExceeded", 137, "1970-01-01T00:00:05Z")


@pytest.mark.parametrize(
    ("written", "phase", "codes"),
    [
        ("success", "Succeeded", [0, 0]),
        (3, "Failed", [0, 3]),
        ({"kind": "oom", "exitCode": 0}, "Succeeded", [0, 0]),
        ({"kind": "oom", "container": "wait"}, "Failed", [137, 0]),
        ("wait-error", "Failed", [64, 0]),
        ("preempted", "Failed", [0, 143]),
        ("rejected", "Failed", []),
        ("init-error", "Failed", [None, None]),
    ],
)
def test_each_outcome_ends_wait_and_main_as_the_format_says(written, phase, codes):
    status = pod_status.ended(pod(), Outcome.read(written), 0, 10)
    states = [each["state"].get("terminated", {}) for each in status["containerStatuses"] or []]
    assert (status["phase"], [state.get("exitCode") for state in states]) == (phase, codes)


def test_saving_parameters_stops_at_the_first_that_a_failed_main_did_not_write():
    template = {"outputs": {"parameters": [{"name": name, "valueFrom": {"path": "/x"}} for name in "abc"]}}
    outcome = Outcome.read({"kind": "exit", "parameters": {"a": 1, "c": 3}})
    saved = executor.outputs_of(pod(template=template), outcome)["parameters"]
    assert [each.get("value") for each in saved] == ["1", None, None]


@pytest.fixture
def merge(tmp_path):
    """Merges runs of a new release into a real recording, and gives the entries and the remarks."""
    scenario = tmp_path / "cluster" / RECORDED.name
    scenario.parent.mkdir()
    for suffix in (".yaml", ".json"):
        shutil.copy(RECORDED.with_suffix(suffix), scenario.parent)

    def merged(*runs):
        for number, run in enumerate(runs):
            target = tmp_path / f"runs/{number}/9.9/cluster/{scenario.stem}.json"
            target.parent.mkdir(parents=True)
            target.write_text(json.dumps(run))
        remarks = list(merging.merge(scenario, tmp_path / "runs"))
        recording = scenario.with_suffix(".json")
        return json.loads(recording.read_text()) if recording.exists() else None, remarks

    return merged


def entries():
    return json.loads(RECORDED.with_suffix(".json").read_text())


def run(**changes_of_last_node):
    last = entries()[-1]
    del last["argo"]
    last["nodes"][-1] |= changes_of_last_node
    return last


def test_a_release_that_agrees_joins_an_entry_and_changes_nothing_else(merge):
    expected = entries()
    expected[-1]["argo"].append("9.9")
    assert merge(run(startedAt=99), run()) == (expected, [])


def test_a_field_that_varies_is_left_out(merge):
    merged, _ = merge(run(message="one"), run(message="another"))
    assert merged[:-1] == entries()
    assert merged[-1]["argo"] == ["9.9"]
    assert "message" not in merged[-1]["nodes"][-1]


def test_a_scenario_whose_phases_vary_loses_its_recording(merge):
    assert merge(run(phase="Succeeded"), run(phase="Failed")) == (
        None,
        ["the nodes or phases vary on 9.9, so it has no recording"],
    )


def test_a_run_in_which_the_controller_lost_a_pod_does_not_count(merge):
    assert merge(run(), run(message="pod deleted")) == (entries(), ["9.9 has 1 usable of 2 runs, and needs 2"])
