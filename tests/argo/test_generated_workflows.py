"""What must hold of any run, tried on seeded random workflows."""

import pytest

import playground
from playground.argo.run import run
from playground.model.releases import RELEASES
from playground.model.timeline import WaitKind
from playground.scenario.prepare import prepare
from playground.support.work import run_to_end
from tests.argo import generated

SEEDS = range(200)

pytestmark = pytest.mark.xdist_group("generated")  # so that only one worker makes the runs


@pytest.fixture(scope="module")
def runs():
    scenarios = {seed: playground.load(generated.scenario(seed)) for seed in SEEDS}
    return {seed: (scenario, playground.simulate(scenario)) for seed, scenario in scenarios.items()}


def by_name(result):
    nodes = {
        node.name: (node.to_dict() | {"reason": None}, [(wait.kind, wait.started_at) for wait in node.waits[:1]])
        for node in result.nodes
    }
    pods = sorted((each.round, each.node, each.created_at) for each in result.pod_runs)
    return result.phase, result.message, nodes, pods, {lock.name: lock.holds for lock in result.locks}


def test_the_workflows_are_varied_and_mostly_valid(runs):
    results = [result for _, result in runs.values()]
    assert {result.phase for result in results} == {"Succeeded", "Failed", "Error", "Running"}
    assert sum(not result.nodes for result in results) < len(results) / 10
    assert {result.unfinished.reason for result in results if result.unfinished} == {"hangs"}


def test_the_workflows_wait_lose_pods_and_are_acted_on(runs):
    results = [result for _, result in runs.values()]
    nodes = [node for result in results for node in result.nodes]
    assert {wait.kind for node in nodes for wait in node.waits} == set(WaitKind)
    assert {node.reason.rule for node in nodes if node.reason} >= {"cache-hit", "daemon-stopped", "shutdown"}
    assert {run.replaced.rule for node in nodes for run in node.pod_runs if run.replaced} == {
        "pod-lost",
        "pod-restarted",
    }
    assert {each.action.do for result in results for each in result.actions} == {"stop", "terminate", "retry"}


def test_no_lock_has_more_holders_than_its_limit(runs):
    locks = [lock for _, result in runs.values() for lock in result.locks]
    assert len(locks) > 20
    for lock in locks:
        for time in (hold.acquired_at for hold in lock.holds):
            held = [
                each
                for each in lock.holds
                if each.acquired_at <= time and (each.released_at is None or time < each.released_at)
            ]
            assert len(held) <= lock.limit


def test_a_scenario_gives_the_same_result_twice(runs):
    for seed, (scenario, result) in runs.items():
        assert playground.simulate(scenario).to_dict() == result.to_dict(), seed


def test_skipping_what_is_settled_changes_nothing(runs):
    for seed, (scenario, result) in runs.items():
        assert by_name(run_to_end(run(prepare(scenario), thorough=True))) == by_name(result), seed


def test_no_retry_passes_its_limit_except_as_argo_does(runs):
    """From 3.7 a Retry that ends over an unfinished descendant starts one more attempt."""
    checked = 0
    for seed, (_, result) in runs.items():
        for node in result.nodes:
            if node.strategy:
                attempts = [child for child in result.children.get(node.name, ()) if child.attempt]
                ended = [each for each in attempts if each.attempt.decision and each.attempt.decision.action != "retry"]
                extra = RELEASES[result.argo].waits_for_descendants and attempts[-1:] != ended[:1]
                assert len(attempts) <= node.strategy.data["limit"] + 1 + extra, (seed, node.name)
                checked += 1
    assert checked > len(runs)
