"""Seeds, ranges, causes and their examples, and runs that do not finish."""

import json
from dataclasses import replace

import pytest

import playground
from playground.chance import blame, sampler
from playground.chance.sampler import Sampler
from playground.support.work import run_to_end
from tests.chance.helpers import flaky, retried, with_odds
from tests.helpers.runs import growing, manifest, pod, shards, steps

JOB = {
    "duration": {"median": "20m", "p95": "50m"},
    "memory": {"median": "150Mi", "p95": "400Mi"},
    "failures": [{"outcome": 1, "chance": "10%"}, {"outcome": "deleted", "perHour": 0.05}],
}
FAN_OUT = with_odds(manifest(shards(4), growing()), JOB, runs=300)


def test_a_seed_has_one_answer_in_every_version_and_on_every_machine():
    odds = playground.odds(FAN_OUT)
    assert (odds.successes, odds.duration.p50, round(odds.pods.mean * 300)) == (201, 4820, 2644)
    assert playground.odds(replace(FAN_OUT, odds=replace(FAN_OUT.odds, seed=2))).duration != odds.duration


def test_ranges_from_other_samplers_merge_in_any_order():
    late, early = (run_to_end(run_to_end(Sampler.start(FAN_OUT)).draw(runs)) for runs in (range(77, 300), range(77)))
    late.merge(early)
    assert run_to_end(run_to_end(Sampler.start(FAN_OUT)).estimate(late)) == playground.odds(FAN_OUT)


def test_figures_come_early_and_sharpen():
    updates = []
    final = run_to_end(sampler.estimate(FAN_OUT, on_update=updates.append))
    assert updates[0].runs == 20 and len(updates) > 5
    assert updates[3] == playground.odds(FAN_OUT, runs=updates[3].runs)
    assert final.succeeded.high - final.succeeded.low < (updates[0].succeeded.high - updates[0].succeeded.low) / 3


def test_alternatives_meet_the_same_draws():
    loop = {"name": "shard", "template": "work", "withSequence": {"count": "4"}}
    as_dag = manifest({"name": "main", "dag": {"tasks": [loop]}}, growing(), name="renamed")
    own, other = playground.odds(FAN_OUT), playground.odds(replace(FAN_OUT, manifest=as_dag), argo="3.7")
    assert (other.argo, other.succeeded, other.duration, other.gib_hours) == (
        "3.7",
        own.succeeded,
        own.duration,
        own.gib_hours,
    )


def test_each_cause_has_a_scenario_that_plays_it():
    odds = playground.odds(FAN_OUT)
    assert [cause.label for cause in odds.causes] == ["node drained", "out of memory", "exit 1"]
    assert sum(cause.share for cause in odds.causes) == pytest.approx(1 - odds.succeeded.share)
    for cause, data in zip(odds.causes, odds.to_dict()["causes"], strict=True):
        example = playground.load(json.dumps(data["scenario"]))
        assert example.odds is None
        assert blame.of_run(playground.simulate(example)) == cause.blame


def test_more_memory_mends_an_example_that_ran_out_of_it():
    example = playground.odds(with_odds(retried(1, "1Gi"), {"memory": "1500Mi"}, runs=1)).causes[0].scenario
    assert playground.simulate(example).phase == "Failed"
    assert playground.simulate(replace(example, manifest=retried(1, "2Gi"))).phase == "Succeeded"


def test_pods_that_match_no_job_follow_failures_and_all_keep_their_outputs():
    fan_out = {"name": "each", "template": "other", "withParam": "{{steps.list.outputs.result}}"}
    text = manifest(steps(["list"], [fan_out]), pod(), pod("other", retryStrategy={"limit": 1}))
    failures = [{"step": "list", "then": {"kind": "success", "result": [1, 2, 3]}}, {"sequence": [1]}]
    odds = playground.odds(
        with_odds(text, {"step": "list", "duration": "1m"}, {"step": "no"}, runs=9, failures=failures)
    )
    assert (odds.successes, odds.pods.mean, odds.duration.mean) == (9, 7, 80)
    assert odds.notes == ("Job 2 (`step: no`) matched no pod.",)


def test_a_long_streak_of_bad_luck_is_not_taken_for_endless_retries():
    odds = playground.odds(with_odds(manifest(pod(retryStrategy={})), flaky("90%"), runs=30))
    assert odds.successes == 30 and odds.pods.p95 > 15


@pytest.mark.parametrize(
    ("text", "fields", "ending"),
    [
        (manifest(pod(memory="100Mi", retryStrategy={})), {}, "endless"),
        (manifest(growing()), {"cluster": {"nodeMemory": "150Mi"}}, "hangs"),
    ],
)
def test_runs_that_never_end_count_against_success_and_stay_out_of_the_figures(text, fields, ending):
    odds = playground.odds(with_odds(text, {"samples": [{"memory": "50Mi"}, {"memory": "1Gi"}]}, runs=30, **fields))
    (cause,) = odds.causes
    assert cause.blame.ending == playground.simulate(cause.scenario).unfinished.reason == ending
    assert 0 < odds.unfinished == cause.runs == 30 - odds.successes
    assert (odds.undecided, odds.pods.p95) == (0, 1)
    assert f"leave out {cause.runs} runs" in odds.notes[0]


def test_a_run_that_waits_for_a_person_widens_the_interval():
    text = manifest(steps(["a"], [{"name": "b", "template": "ask"}]), pod(), {"name": "ask", "suspend": {}})
    odds = playground.odds(with_odds(text, flaky("20%"), runs=50))
    assert (odds.succeeded.share, odds.causes[0].blame.ending) == (0, "suspended")
    assert odds.succeeded.high > odds.undecided / 50 > 0.6


def test_a_need_with_nothing_to_be_held_against_is_pointed_out():
    assert "no memory request or limit" in playground.odds(with_odds(retried(1), {"memory": "1Gi"}, runs=1)).notes[0]


def test_a_manifest_that_argo_refuses_fails_every_run():
    odds = playground.odds(with_odds(manifest(steps(["a"])), flaky("1%"), runs=5))
    assert (odds.is_certain, odds.succeeded, odds.causes[0].blame.fault) == (True, (0, 0, 0), "invalid-spec")


def test_too_many_runs_are_refused():
    scenario = with_odds(manifest(shards(10) | {"failFast": True}, pod()), flaky("1%"), runs=600_000)
    with pytest.raises(playground.ScenarioError, match=r"1 to 500,000 runs.*10 pods.*failFast"):
        playground.odds(scenario)
