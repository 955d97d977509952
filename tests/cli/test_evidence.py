"""`--samples` and `--history`."""

import json
from pathlib import Path

import pytest

from tests.helpers.runs import growing, manifest, pod, steps

NIGHTS = Path(__file__).parents[1] / "scenario/evidence/nightly-scan.json"


def test_bare_numbers_are_asked_about_and_then_drawn(command, write):
    write("s.yaml", manifest(growing()))
    write("runs.csv", "memory;duration\n150;1h\n")
    asked = command("odds", "s.yaml", "--samples", "runs.csv")
    assert (asked.exit_code, "runs.csv:2" in asked.stderr, "--memory-unit" in asked.stderr) == (2, True, True)
    data = json.loads(command("odds", "s.yaml", "--samples", "runs.csv", "--memory-unit", "MiB", "--json").stdout)
    assert (data["pods"]["mean"], data["duration"]["mean"]) == (2, 7200)
    assert data["gibHours"]["mean"] == pytest.approx(300 / 1024, rel=0.01)


def test_samples_need_a_template_where_several_could_be_meant(command, write):
    write("s.yaml", manifest(steps(["a", {"name": "b", "template": "other"}]), pod(), pod(name="other")))
    write("runs.csv", "memory\n1Gi\n")
    assert "Say which template" in command("odds", "s.yaml", "--samples", "runs.csv").stderr
    assert command("odds", "s.yaml", "--samples", "runs.csv", "--template", "other", "--runs", "5").exit_code == 0


def test_the_odds_from_a_history_agree_with_its_own_runs(command, write):
    runs = json.loads(NIGHTS.read_text())["items"]
    write(
        "one.json",
        json.dumps(
            {key: value for key, value in runs[0].items() if key != "status"}
            | {"spec": runs[0]["status"]["storedWorkflowTemplateSpec"] | {"workflowTemplateRef": None}}
        ),
    )
    data = json.loads(command("odds", "one.json", "--history", str(NIGHTS), "--runs", "300", "--json").stdout)
    assert data["succeeded"]["share"] == pytest.approx(
        sum(run["status"]["phase"] == "Succeeded" for run in runs) / 20, abs=0.15
    )
    assert data["evidence"][0] == "Read 20 finished runs."
    write("other.yaml", manifest(growing()))
    write("few.json", json.dumps(runs[:1]))
    assert "no template in common" in command("odds", "other.yaml", "--history", "few.json").stderr


@pytest.mark.parametrize("flags", [("--history", str(NIGHTS)), ("--samples", "runs.csv", "--template", "scan"), ()])
def test_a_workflow_that_cannot_start_says_why(command, write, flags):
    write("w.yaml", "kind: Workflow\nmetadata: {name: one}\nspec:\n  workflowTemplateRef: {name: nightly-scan}\n")
    write("runs.csv", "memory\n1Gi\n")
    result = command("odds", "w.yaml", *flags)
    assert "no WorkflowTemplate named" in " ".join(result.output.split())
    assert ("w.yaml:4" in result.stderr) == bool(flags)
