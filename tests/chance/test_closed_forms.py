"""The odds against what can be worked out by hand."""

import math
from statistics import NormalDist

import pytest

import playground
from playground.chance import ladder
from playground.chance.sampler import Sampler
from playground.support.work import run_to_end
from tests.chance.helpers import HOUR, flaky, retried, with_odds
from tests.helpers.runs import growing, manifest, pod, shards

SPREAD = {"memory": {"median": "150Mi", "p95": "450Mi"}}
NEED = NormalDist(math.log(150), math.log(3) / NormalDist().inv_cdf(0.95))


def assert_share(share, expected, runs=4000):
    assert share == pytest.approx(expected, abs=3.5 * math.sqrt(expected * (1 - expected) / runs))


def assert_mean(figure, expected):
    assert 0 < figure.error < expected / 30
    assert figure.mean == pytest.approx(expected, abs=3.5 * figure.error)


def test_flaky_attempts():
    odds = playground.odds(with_odds(retried(2, backoff={"duration": "5s"}), flaky("40%")))
    assert_share(odds.succeeded.share, 1 - 0.4**3)
    assert_mean(odds.pods, 1 + 0.4 + 0.4**2)
    assert_mean(odds.duration, 10 + 15 * (0.4 + 0.4**2))
    assert (odds.pods.p50, odds.pods.p95) == (1, 3)


def test_chances_exclude_each_other_and_the_policy_counts():
    job = {"failures": [{"outcome": 1, "chance": "50%"}, {"outcome": "deleted", "chance": "20%"}]}
    drained, exhausted = playground.odds(with_odds(retried(1), job)).causes
    assert (drained.label, drained.blame.stop) == ("node drained", "policy")
    assert_share(drained.share, 0.2 + 0.5 * 0.2)
    assert (exhausted.label, exhausted.blame.stop) == ("exit 1", "limit")
    assert_share(exhausted.share, 0.5**2)


def test_rates_strike_at_a_random_moment():
    job = HOUR | {"failures": [{"outcome": "preempted", "perHour": 0.6}, {"outcome": "evicted", "perHour": 0.2}]}
    odds = playground.odds(with_odds(manifest(pod(memory="2Gi")), job))
    struck = 1 - math.exp(-0.8)
    assert_share(odds.succeeded.share, 1 - struck)
    assert_share(odds.causes[0].share, struck * 0.75)
    assert_mean(odds.duration, 3600 * struck / 0.8)
    assert odds.gib_hours.mean == pytest.approx(2 * odds.duration.mean / 3600)


def test_a_rate_can_strike_before_an_oom():
    job = HOUR | {"memory": "2Gi", "oomAt": "50%", "failures": [{"outcome": "preempted", "perHour": 1}]}
    odds = playground.odds(with_odds(manifest(pod(memory="1Gi")), job))
    assert odds.causes[0].label == "out of memory"
    assert_share(odds.causes[0].share, math.exp(-0.5))
    assert odds.duration.p95 == 1800


def test_a_log_normal_need_against_a_ladder():
    scenario = with_odds(manifest(growing(2)), HOUR | SPREAD)
    odds, holds = playground.odds(scenario), [NEED.cdf(math.log(size)) for size in (100, 200, 300)]
    assert_share(odds.succeeded.share, holds[2])
    assert_mean(odds.gib_hours, (100 + 200 * (1 - holds[0]) + 300 * (1 - holds[1])) / 1024)

    sampler = run_to_end(Sampler.start(scenario))
    (((template, _), site),) = ladder.sites_with_needs(sampler).items()
    rungs = run_to_end(ladder.ladder(sampler, template, site)).rungs
    assert [rung.holds for rung in rungs] == pytest.approx(holds)


def test_a_log_normal_duration_keeps_its_median_and_p95():
    duration = playground.odds(with_odds(manifest(pod()), {"duration": {"median": "20m", "p95": "50m"}})).duration
    assert (duration.p50, duration.p95) == pytest.approx((1200, 3000), rel=0.05)


def test_samples_are_drawn_as_pairs_and_once_for_all_attempts():
    samples = [{"memory": "50Mi", "duration": "1s"}] * 3 + [{"memory": "150Mi", "duration": "100s"}]
    odds = playground.odds(with_odds(manifest(growing(1)), {"samples": samples}))
    assert (odds.succeeded.share, odds.duration.p50, odds.duration.p95) == (1, 1, 200)
    assert_mean(odds.pods, 1.25)


def test_a_fan_out():
    text = manifest(shards(20), pod(retryStrategy={"limit": 1}))
    odds = playground.odds(with_odds(text, flaky("10%"), runs=1500))
    assert_share(odds.succeeded.share, 0.99**20, 1500)
    assert_mean(odds.pods, 22)
    assert_mean(odds.duration, 20 - 10 * 0.9**20)


def test_cost_counts_memory_and_cpu():
    work = pod()
    work["container"]["resources"] = {"requests": {"memory": "4Gi", "cpu": "500m"}}
    odds = playground.odds(with_odds(manifest(work), HOUR, runs=5, prices={"gibHour": 0.01, "cpuHour": 0.1}))
    assert odds.cost.mean == pytest.approx(0.09)


def test_the_interval_holds_the_true_chance_nearly_always():
    intervals = [playground.odds(with_odds(retried(0), flaky("10%"), runs=100, seed=n)).succeeded for n in range(40)]
    assert 35 <= sum(each.low <= 0.9 <= each.high for each in intervals) < 40
