"""Each recipe keeps its promise for every ending of each cause, on every release, but for the endings that it names."""

from dataclasses import replace

import pytest

from playground.model import causes
from playground.model.releases import RELEASES
from playground.model.scenario import Outcome, Scenario
from playground.recipes import RECIPES, drafting
from playground.support.words import GI
from playground.support.work import run_to_end
from tests.recipes.helpers import pods, proposal, run, written

OF_THE_JOB = (causes.CODE_FAILS, causes.OUT_OF_MEMORY, causes.DISK_LIMIT)
NODE_GOES = (causes.SPOT_RECLAIMED, causes.NODE_DRAINED, causes.NODE_DIES)
OOM, PREEMPTED = Outcome.of("oom"), Outcome.of("preempted")

on_every_release = pytest.mark.parametrize("argo", RELEASES)


def assert_kept(promise, made, *, has_memory_limit=False):
    """`promise(cause, outcome)` is false for just the endings that the recipe's caveats name."""
    broken = {
        (cause.key, ending.label)
        for cause in causes.CAUSES.values()
        for ending in cause.endings_for(has_memory_limit=has_memory_limit)
        if not promise(cause, ending.outcome)
    }
    assert broken == {(cause.key, ending.label) for caveat in made.plan.caveats for cause, ending in caveat.endings}


def pods_made(result, template="work"):
    return sum(len(node.pod_runs) for node in result.nodes if node.template == template)


@on_every_release
def test_what_the_cluster_broke_is_retried_and_nothing_else(argo):
    made = proposal("cluster-failures", Scenario("", argo))

    def promise(cause, outcome):
        result = run(made.after, outcome)
        return pods_made(result) == 1 if cause in OF_THE_JOB else result.phase == "Succeeded"

    assert_kept(promise, made)


@on_every_release
@pytest.mark.parametrize("earlier", [None, "time-limit"], ids=["only OOMs are retried", "all failures are"])
def test_memory_grows_after_an_oom_and_never_falls(argo, earlier):
    made = proposal("more-memory", written(earlier, Scenario("", argo)) if earlier else Scenario("", argo))

    def promise(cause, outcome):
        made_pods = pods(run(made.after, OOM, outcome))
        sizes = [pod.memory_limit // GI for pod in made_pods]
        assert [pod.memory_request // GI for pod in made_pods] == sizes == sorted(sizes)
        return sizes == [1, 2, 4] if cause is causes.OUT_OF_MEMORY else sizes[:2] == [1, 2]

    assert_kept(promise, made, has_memory_limit=True)


@on_every_release
def test_the_pod_after_the_last_spot_node_is_on_demand(argo):
    made = proposal("on-demand", Scenario("", argo), retries=2)

    def promise(cause, outcome):
        result = run(made.after, PREEMPTED, outcome)
        nodes = [pod.node_selector["karpenter.sh/capacity-type"] for pod in pods(result)]
        assert nodes == ["spot", "spot", "on-demand"][: len(nodes)]
        return cause not in NODE_GOES or (len(nodes), result.phase) == (3, "Succeeded")

    assert_kept(promise, made)


@on_every_release
def test_a_default_retries_pods_and_never_a_finished_step(argo):
    made = proposal("pod-default", Scenario("", argo), retries=1)

    def promise(cause, outcome):
        assert pods_made(run(made.after, PREEMPTED, outcome, outcome), "prepare") == 1
        result = run(made.after, outcome)
        return pods_made(result) == 1 if cause in OF_THE_JOB else result.phase == "Succeeded"

    assert_kept(promise, made)


@on_every_release
def test_no_pod_outlasts_the_time_limit(argo):
    made = proposal("time-limit", Scenario("", argo), time=100)
    hangs = Outcome.of("success", 1000)

    def promise(cause, outcome):
        slow = replace(outcome, duration=60)
        results = [run(made.after, slow, then=hangs), run(made.after, Outcome("exit", 1, 30), slow, then=hangs)]
        ends = [node.finished_at or 0 for result in results for node in result.nodes if node.pod]
        return all(result.unfinished is None for result in results) and max(ends) <= 100

    assert_kept(promise, made)
    assert run(made.after, hangs).duration == 100


@pytest.mark.parametrize("argo", ["3.5", "4.1"])
@pytest.mark.parametrize("key", RECIPES)
def test_what_a_recipe_writes_gets_no_warning_even_under_its_own_failures(key, argo):
    made = proposal(key, Scenario("", argo))
    shown = replace(made.after, failures=made.failures(made.plan.demonstrations[0]))
    assert run_to_end(drafting.new_warnings(replace(made, after=shown))) == ()
