"""The curve, the figures, and when the present strategy stays."""

from dataclasses import replace
from itertools import pairwise

import pytest

from playground.chance import sampler
from playground.model.errors import ScenarioError
from playground.model.scenario import FailureRule
from playground.support.work import run_to_end
from playground.tuning import wording
from playground.tuning.tuner import Tuner
from tests.chance.helpers import flaky, retried, with_odds
from tests.helpers.runs import manifest, pod, shards, steps
from tests.tuning.helpers import SKEWED, tuned

SPREAD = flaky("5%", memory={"median": "1Gi", "p95": "3Gi"}, duration="1h")


def test_the_curve_rises_and_each_choice_can_be_written():
    tuner, updates = run_to_end(Tuner.start(with_odds(retried(1, "8Gi"), SPREAD, runs=50), attempts=3)), []
    curve = run_to_end(tuner.curve(updates.append))
    assert len(curve) > 4 and updates[0] and updates[-1] == curve
    assert all(low.success < high.success and low.cost < high.cost for low, high in pairwise(curve))
    assert run_to_end(tuner.propose(curve[2].aim)).choice == curve[2]


def test_the_figures_are_the_odds_of_each_manifest_however_they_are_drawn():
    scenario, updates = with_odds(manifest(shards(3), pod(memory="2Gi")), SPREAD, runs=100), []
    tuning = run_to_end(run_to_end(Tuner.start(scenario)).propose(0.9, updates.append))
    assert [each.after.runs for each in updates] == [20, 40, 60, 90]
    assert tuning.before == run_to_end(sampler.estimate(scenario))
    assert tuning.after == run_to_end(sampler.estimate(tuning.scenario))


@pytest.mark.parametrize(("job", "success"), [(SKEWED, 1), (SPREAD, 0.99)])
def test_a_tuned_manifest_is_left_alone(job, success):
    again = tuned(tuned(retried(1, "8Gi"), job, success=success).scenario.manifest, job, success=success)
    assert not again.is_changed and again.diff() == "" and again.after == again.before
    assert "Nothing that was found beats" in wording.headline(again)


def test_a_strategy_that_is_as_good_in_other_words_stays():
    patch = '{"containers": [{"name": "main", "resources": {"limits": {"memory": "{{=1 + 7 * asInt(retries)}}Gi"}}}]}'
    tuning = tuned(manifest(pod(retryStrategy={"limit": 1}, podSpecPatch=patch)))
    assert not tuning.is_changed and tuning.ladder == (2**30, 2**33)


def test_a_cheap_strategy_goes_if_it_misses_a_sample_that_was_never_drawn():
    job = {"samples": [{"memory": "1Gi"}] * 999 + [{"memory": "2Gi"}]}
    tuning = tuned(retried(0, "1Gi"), job, runs=20)
    assert tuning.before.successes == 20 and tuning.ladder[-1] == 2**31


@pytest.mark.parametrize(("need", "is_warned"), [("8Gi", False), ("12Gi", True), ("20Gi", False)])
def test_it_says_if_the_change_would_fail_a_scripted_run_that_succeeds_now(need, is_warned):
    scenario = replace(with_odds(retried(1, "16Gi"), SKEWED, runs=20), failures=(FailureRule(needs={"memory": need}),))
    tuning = run_to_end(run_to_end(Tuner.start(scenario, attempts=2)).propose(1))
    assert tuning.is_changed and (wording.FAILS_SCRIPT in wording.changes(tuning)) == is_warned


def test_the_other_templates_are_drawn_only_until_they_clearly_miss_the_aim():
    text = manifest(steps(["a"], [{"name": "b", "template": "other"}]), pod(memory="8Gi"), pod(name="other"))
    scenario = with_odds(text, SKEWED | {"template": "work"}, flaky("50%") | {"template": "other"}, runs=200)
    progress = set(run_to_end(Tuner.start(scenario, "work", 2)).propose(0.99))
    assert {step for step in progress if "other templates" in step} == {"Drawing the other templates, up to run 20"}


def test_a_limit_is_not_lowered_for_nothing_unless_it_must():
    assert [tuned(retried(5, "8Gi"), attempts=most).choice.limit for most in (6, 5)] == [5, 1]


def test_a_price_of_cpu_makes_a_lost_attempt_dearer():
    text = retried(1, "8Gi").replace("memory: 8Gi", "{memory: 8Gi, cpu: 8}")
    cheap, dear = (tuned(text, prices={"gibHour": 1, "cpuHour": price}) for price in (0.01, 10))
    assert (cheap.ladder[0], dear.ladder[0]) == (2**30, 2**33)
    assert "costs" in wording.headline(cheap)


@pytest.mark.parametrize(
    ("job", "template", "message"),
    [
        ({"duration": "1h"}, None, "no memory need and no failure for any pod"),
        (SKEWED, "wrok", "No pod has the template `wrok`. They have `work`"),
    ],
)
def test_nothing_to_tune(job, template, message):
    with pytest.raises(ScenarioError, match=message):
        tuned(retried(1), job, template=template)
