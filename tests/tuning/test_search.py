"""The worked-out figures against the controller's, and the search against trying every ladder."""

import itertools
import math
import random

import pytest

from playground.chance.draws import JobModel
from playground.model.scenario import Job, Outcome, RandomFailure, Sample
from playground.support.words import MI
from playground.support.work import run_to_end
from playground.tuning.choices import Chooser, Scope
from playground.tuning.expectation import Expectation, Sequel
from playground.tuning.forms import Form
from playground.tuning.policies import Policy
from playground.tuning.search import Goal
from playground.tuning.workload import Workload, sizes_for
from tests.helpers.runs import growing, manifest, shards
from tests.tuning.helpers import tuned


def random_rows(chance, count):
    """Mi and seconds."""
    modes = [chance.uniform(5, 9) for _ in range(chance.randint(1, 3))]
    sizes = [int(chance.lognormvariate(chance.choice(modes), 0.3)) + 20 for _ in range(count)]
    return [(size, chance.randint(10, 2000)) for size in sizes]


def searched(rows, attempts, failures=0, flaky=0, oom_at=1):
    failure = RandomFailure(Outcome.of("exit"), chance=flaky)
    samples = tuple(Sample(f"{size}Mi", seconds) for size, seconds in rows)
    job = JobModel(Job(samples=samples, oom_at=oom_at, failures=(failure,)), 0)
    sizes = sizes_for([job], 0, None)
    policy = Policy({}, {job: [Sequel.RETRY_AFTER_137, Sequel.RETRY]}, ())
    chooser = Chooser(Workload.of({job: 1}, sizes), [size / MI for size in sizes], None)
    pick = run_to_end(chooser.best(Goal(failures), Scope([Form.RETRIES], [policy], attempts)))
    return [size // MI for size in pick.sizes]


def played(rows, ladder, flaky=0, oom_at=1):
    """The mean Mi-seconds and the share that fails, attempt by attempt."""
    cost = failed = 0
    for need, seconds in rows:
        reached = 1 / len(rows)
        for size in ladder:
            cost += reached * size * seconds * (1 if size >= need else oom_at)
            reached *= flaky if size >= need else 1
        failed += reached
    return cost, failed


def least_cost(rows, attempts, failures, **job):
    ladders = itertools.combinations_with_replacement(sorted({size for size, _ in rows}), attempts)
    return min(cost for cost, failed in (played(rows, each, **job) for each in ladders) if failed <= failures)


@pytest.mark.parametrize("seed", range(12))
def test_it_is_within_2_percent_of_the_best_ladder(seed):
    chance = random.Random(seed)
    rows, attempts = random_rows(chance, 12), chance.randint(2, 4)
    job = {"flaky": chance.choice([0, 0.02, 0.2]), "oom_at": chance.choice([1, 0.3])}
    failures = job["flaky"] ** attempts * 1.1 + chance.choice([0.001, 0.05, 0.2])
    cost, failed = played(rows, searched(rows, attempts, failures, **job), **job)
    assert failed <= failures
    assert cost <= 1.02 * least_cost(rows, attempts, failures, **job)


@pytest.mark.parametrize("seed", range(6))
def test_so_it_is_for_many_samples_that_must_all_fit(seed):
    rows = sorted(random_rows(random.Random(seed), 200))
    left = [sum(seconds for _, seconds in rows[start:]) / len(rows) for start in range(len(rows))]
    best = [math.inf] * len(rows) + [0]  # for the rows from each on, with so many sizes
    for _ in range(4):
        best = [min(rows[end][0] * left[start] + best[end + 1] for end in range(start, 200)) for start in range(200)]
        best.append(0)
    cost, failed = played(rows, searched(rows, 4))
    assert failed == 0
    assert cost <= 1.02 * best[0]


@pytest.mark.parametrize(("step", "is_taken"), [(2, True), (40, False)])
def test_a_margin_of_safety_is_taken_where_it_costs_little(step, is_taken):
    rows = [(1024, 60)] * 90 + [(1024 + step * number, 60) for number in range(1, 11)]
    assert (played(rows, searched(rows, 1, failures=0.1))[1] < 0.09) == is_taken


@pytest.mark.parametrize(
    ("argo", "form"), [("3.6", Form.RETRIES), ("4.1", Form.LAST_EXIT_CODE), ("proposal", Form.EXIT_CODES)]
)
def test_the_figures_are_those_that_the_controller_gives(argo, form):
    job = {
        "duration": {"median": "30m", "p95": "90m"},
        "memory": {"median": "2Gi", "p95": "8Gi"},
        "oomAt": "40%",
        "failures": [
            {"outcome": 1, "chance": "25%"},
            {"outcome": "evicted" if argo == "3.6" else "lost", "perHour": 0.1},
        ],
    }
    text = manifest(shards(2), growing(retryPolicy="Always"))
    tuning = tuned(text, job, success=0.8, attempts=4, runs=1000, argo=argo)
    assert tuning.choice.form == form
    assert tuning.choice.success == pytest.approx(tuning.after.succeeded.share, abs=0.035)
    assert tuning.choice.cost == pytest.approx(tuning.after.gib_hours.mean, abs=3 * tuning.after.gib_hours.error)


def test_a_failure_that_is_not_retried_ends_the_call():
    job = JobModel(Job(samples=(Sample("1Gi", 100),), failures=(RandomFailure(Outcome.of("exit"), chance=0.1),)), 0)
    workload, sequels = Workload.of({job: 2}, [512 * MI, 1024 * MI]), {job: [Sequel.RETRY_AFTER_137, Sequel.STOP]}
    expected = Expectation(workload, [1, 2], sequels, Form.RETRIES, 2, 5)
    assert expected.success((0, 1)) == pytest.approx(0.81)
    assert expected.cost((0, 1)) == pytest.approx(2 * 300)
