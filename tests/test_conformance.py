"""Every recording of a real controller, on every release that it was made with."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

import playground
from playground.model.scenario import FailureRule
from tests.conformance import compare
from tests.helpers.runs import recorded

RECORDINGS = Path(__file__).with_name("conformance")
SCENARIOS = sorted(
    f"{path.parent.name}/{path.stem}" for path in RECORDINGS.glob("*/*.yaml") if path.parent.name != "undecodable"
)
DISPUTED = yaml.safe_load((RECORDINGS / "disputed.yaml").read_text(encoding="utf-8"))
STRAY_POD = "reports/slow-hook-repeats-main-step"


def test_the_recordings_are_found():
    assert len(SCENARIOS) > 500
    assert DISPUTED.keys() <= set(SCENARIOS)


@pytest.mark.parametrize("name", SCENARIOS)
def test_agrees_with_argo(name):
    found = {release: list(differences()) for _, release, differences in compare.checks(RECORDINGS / f"{name}.yaml")}
    disputed = [found.pop(release) for release in DISPUTED.get(name, {}).get("argo", ())]
    assert found or disputed
    assert found == {release: [] for release in found}
    assert all(disputed), "It agrees now: take it out of disputed.yaml."
    if name != STRAY_POD:
        assert {field for differences in disputed for field, _ in differences} <= {"startedAt", "finishedAt"}


def test_the_stray_pod_agrees_once_it_runs_as_long_as_the_recorder_let_it():
    scenario = recorded(STRAY_POD)
    stray = FailureRule(site="slow-hook-repeats-main-step.hooks.running", then=scenario.failures[1].then)
    scenario = replace(scenario, failures=(stray, *scenario.failures))
    (recording,) = json.loads((RECORDINGS / f"{STRAY_POD}.json").read_text(encoding="utf-8"))
    for release in recording["argo"]:
        assert list(compare.run_differences(recording, playground.simulate(scenario, argo=release).to_dict())) == []
