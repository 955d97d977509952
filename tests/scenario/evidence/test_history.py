"""Estimates from finished runs, held to the odds that the recorded runs were drawn from."""

import json
import math
import random
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from playground.cluster import quantity
from playground.model.errors import ScenarioError
from playground.model.scenario import Job, Odds, Outcome, RandomFailure, Sample, Scenario, Spread
from playground.scenario.evidence.estimate import estimate
from playground.scenario.evidence.history import read_history
from playground.scenario.evidence.jobs import with_job, with_samples
from playground.scenario.evidence.memory_fit import Z95, NeedBounds, fit_memory
from playground.scenario.replay.rules import FinishedPod
from playground.support.words import GI
from playground.support.work import run_to_end

NIGHTS = Path(__file__).with_name("nightly-scan.json")
"""Twenty runs on 4.1. Needs had a median of 1.5Gi and a p95 of 4.5Gi; 10% were preempted, 4% deleted, 5% exited 1."""


@cache
def nights():
    return json.loads(NIGHTS.read_text())["items"]


def history(data):
    return run_to_end(read_history(json.dumps(data)))


def attempt(kind, gibibytes=None, seconds=100):
    node = SimpleNamespace(phase="Succeeded" if kind == "success" else "Failed")
    return FinishedPod(node, Outcome.of(kind, seconds), seconds, gibibytes and gibibytes * GI)


def test_twenty_nights_give_the_odds_that_they_were_drawn_from():
    found = history({"kind": "List", "items": nights()})
    scan = found.estimates["scan"]
    median, p95 = (quantity.parse(size).value / GI for size in (scan.job.memory.median, scan.job.memory.p95))
    assert (found.runs, scan.calls) == (20, 120)
    assert (median, p95) == pytest.approx((1.5, 4.5), rel=0.25)
    hours = scan.job.duration.median / 3600
    chances = {each.outcome.kind: each.chance or each.per_hour * hours for each in scan.job.failures}
    assert chances == pytest.approx({"preempted": 0.1, "deleted": 0.04, "exit": 0.05}, abs=0.04)


def test_repeated_running_and_offloaded_runs_are_left_out_and_few_runs_are_said():
    first, second, third = nights()[:3]
    running = second | {"status": second["status"] | {"phase": "Running"}}
    offloaded = third | {"status": {"phase": "Failed", "offloadNodeStatusVersion": "1"}}
    found = history([first, first, running, offloaded])
    assert found.notes == (
        "Read 1 finished run.",
        "Left out 1 run that had not finished.",
        "Left out 1 run with no pods in `status.nodes`.",
    )
    assert "only 6 calls" in found.estimates["scan"].notes[-1]


@pytest.mark.parametrize(
    ("data", "said"),
    [({"items": []}, "no Workflows"), ("text", "no Workflows"), ([{"spec": {"entrypoint": "a"}}], "has finished")],
)
def test_a_list_with_nothing_to_learn_from_is_refused(data, said):
    with pytest.raises(ScenarioError, match=said):
        history(data)


def test_the_fit_finds_a_known_distribution_from_bounds_alone():
    generator, rungs = random.Random(1), [GI, 2 * GI, 4 * GI]
    needs = [generator.lognormvariate(math.log(1.5 * GI), math.log(3) / Z95) for _ in range(5000)]
    fit = fit_memory(
        NeedBounds(
            max((r for r in rungs if r < need), default=None), min((r for r in rungs if r >= need), default=None)
        )
        for need in needs
    )
    assert (fit.median / GI, fit.p95 / GI) == pytest.approx((1.5, 4.5), rel=0.05)
    assert not fit.is_spread_assumed


def test_one_size_does_not_show_the_spread():
    found = estimate("t", [[attempt("oom", 2)]] * 20 + [[attempt("success", 2)]] * 20)
    assert found.job.memory == Spread("2000Mi", "4100Mi")
    assert "made up" in found.notes[0]


def test_a_job_that_never_ran_short_is_taken_to_need_all_that_it_had():
    assert estimate("t", [[attempt("success", 2)]] * 3).job.memory == Spread("2048Mi")
    assert estimate("t", [[attempt("success", 2)], [attempt("success", 8)]]).job.memory is None


def test_an_oom_kill_at_a_size_that_later_passed_is_a_random_failure():
    job = estimate("t", [[attempt("oom", 2), attempt("success", 2)]]).job
    assert job.failures == (RandomFailure(Outcome.of("oom"), chance=0.5),)


def test_early_oom_kills_and_preemptions_keep_their_timing():
    call = [attempt("oom", 1, 600), attempt("preempted", 2, 600), attempt("success", 2, 2400)]
    job = estimate("t", [call] * 10).job
    assert (job.duration, job.oom_at) == (Spread(2400), 0.25)
    assert job.failures == (RandomFailure(Outcome.of("preempted"), per_hour=1.0),)


def test_evidence_replaces_its_templates_job_and_leaves_the_others():
    flaky = (RandomFailure(Outcome.of("exit"), chance=0.1),)
    shard, every = Job("scan", item=3), Job(duration=Spread(60), memory=Spread("1Gi"), failures=flaky)
    sampled = with_samples(Scenario("", odds=Odds((shard, every))), "scan", [Sample("2Gi")])
    own = Job("scan", duration=Spread(60), samples=(Sample("2Gi"),), failures=flaky)
    assert sampled.odds.jobs == (shard, own, every)
    assert with_job(sampled, Job("scan")).odds.jobs == (shard, Job("scan"), every)
