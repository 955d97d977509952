"""Runs that are put together from their calls, against the controller's runs on the same draws."""

import re
from collections import Counter

import pytest

import playground
from playground.chance import examples, wording
from playground.chance.calls import NeedsPlainRun
from playground.chance.draws import run_key
from playground.chance.sampler import Sampler
from playground.chance.tally import RunRecord
from playground.support.work import run_to_end
from tests.chance import generated
from tests.chance.helpers import flaky, with_odds
from tests.helpers.runs import growing, manifest, pod, shards, steps


def attempts(played):
    return {call.site.name: call.attempts for call in played.calls if call.attempts}


def test_generated_workflows():
    """The sampler's own comparison of the first failures is left out here, so that it cannot hide a fault."""
    seen = Counter()
    for seed in range(30):
        scenario = playground.load(generated.scenario(seed))
        sampler = run_to_end(Sampler.start(scenario))
        for number in range(6 if sampler.composing else 1 if sampler.plain else 0):
            plain = run_to_end(sampler.plain.play(run_key(seed, number)))
            if number == 0:
                example = examples.scripted(scenario, plain.calls, "")
                assert RunRecord.of(playground.simulate(example)) == plain.record, seed
            try:
                composed = sampler.composing and run_to_end(sampler.composing.play(run_key(seed, number)))[0]
            except NeedsPlainRun:
                composed = None
            if composed:
                assert (composed.record, attempts(composed)) == (plain.record, attempts(plain)), (seed, number)
            seen["plain" if not composed else "failed" if plain.record.blame else "succeeded"] += 1
    assert min(seen[kind] for kind in ("plain", "failed", "succeeded")) > 10


def test_a_fan_out_is_played_pod_by_pod_only_once_for_each_way_to_end():
    job = flaky("10%", memory={"median": "100Mi", "p95": "250Mi"})
    sampler = run_to_end(Sampler.start(with_odds(manifest(shards(10), growing()), job)))
    tally = run_to_end(sampler.draw(range(200)))
    assert tally.blames.total() > 10
    assert tally.plain_runs == 2


@pytest.mark.parametrize("as_dag", [False, True])
@pytest.mark.parametrize(("of_template", "of_workflow"), [(3, None), (None, 3), (2, 3), (4, 3)])
def test_a_loop_under_parallelism(as_dag, of_template, of_workflow):
    main = {"name": "main", "dag": {"tasks": shards(8)["steps"][0]}} if as_dag else shards(8)
    work = growing(2, backoff={"duration": "7s", "factor": 2})
    text = manifest(main | {"parallelism": of_template}, work, parallelism=of_workflow)
    sampler = run_to_end(Sampler.start(with_odds(text, flaky("40%", duration={"median": "10s", "p95": "30s"}))))
    for key in (run_key(1, number) for number in range(3)):
        assert run_to_end(sampler.composing.play(key))[0].record == run_to_end(sampler.plain.play(key)).record


def test_a_short_cut_that_the_controller_contradicts_is_not_used(monkeypatch):
    scenario = with_odds(manifest(shards(2), pod()), flaky("30%"), runs=20)
    right = playground.odds(scenario)
    monkeypatch.setattr("playground.chance.players.Usage", lambda *_: None)
    assert playground.odds(scenario) == right


@pytest.mark.parametrize(
    ("templates", "said"),
    [
        ([shards(3), pod(synchronization={"mutexes": [{"name": "m"}]})], "`work` has `synchronization`"),
        ([shards(3) | {"failFast": True}, pod()], "`main` has `failFast`"),
        ([steps(["a"], [{"name": "b", "when": "{{workflow.duration}} < 15"}]), pod()], "`workflow.duration`"),
        ([steps([{"name": "a", "hooks": {"exit": {"template": "work"}}}]), pod()], "hooks"),
    ],
)
def test_calls_that_meet_are_played_pod_by_pod_and_it_says_why(templates, said):
    assert said in playground.odds(with_odds(manifest(*templates), flaky("10%"), runs=3)).why_slow


def test_a_value_that_changes_by_run_counts_only_where_it_decides():
    def why_slow(**fields):
        argument = {"parameters": [{"name": "took", "value": "{{=int(float(workflow.duration)) + 100}}"}]}
        work = pod(inputs={"parameters": [{"name": "took"}]}, **fields)
        work["container"]["args"] = ["{{inputs.parameters.took}}"]
        text = manifest(steps([{"name": "a", "arguments": argument}]), work)
        return playground.odds(with_odds(text, flaky("10%"), runs=3)).why_slow

    assert not why_slow()
    assert "workflow.duration" in why_slow(activeDeadlineSeconds="{{inputs.parameters.took}}")


@pytest.mark.parametrize(("policy", "is_slow"), [("OnFailure", True), ("OnError", False)])
def test_only_a_parent_that_is_retried_needs_a_plain_run_and_it_says_so(policy, is_slow):
    text = manifest(shards(3), pod(), retryStrategy={"limit": 1, "retryPolicy": policy})
    said = wording.slowness(playground.odds(with_odds(text, flaky("40%"), runs=20)))
    assert bool(re.fullmatch(r"\d+% of the runs .* because they retry a whole steps or DAG template.", said)) == is_slow
    assert bool(said) == is_slow
