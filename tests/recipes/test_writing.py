"""Recipes in the texts that people have: what is kept, what is inherited, and how recipes combine."""

import json
from dataclasses import replace
from itertools import permutations

import pytest
import yaml

from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.recipes import RECIPES, drafting, starter
from playground.support.words import GI
from playground.support.work import run_to_end
from tests.helpers import repositories
from tests.helpers.runs import manifest, pod, steps
from tests.recipes.helpers import draft, is_retried, pods, proposal, run, written

OOM, PREEMPTED, DELETED, EXIT = map(Outcome.of, ("oom", "preempted", "deleted", "exit"))
CAPACITY = "karpenter.sh/capacity-type"

COMMENTED = """\
# Nightly
kind: Workflow
metadata: {name: nightly}
spec:
  entrypoint: main
  templates:
    - name: main  # the order matters
      steps:
        - - {name: only, template: work}

    - name: work
      retryStrategy:
        limit: 2  # two is plenty
        backoff: {duration: 5s}
      container:
        image: job  # pinned elsewhere
        command: [job]
        resources:
          limits: {memory: 512Mi}
"""
PATCH = "containers: [{name: main, resources: {limits: {memory: 3Gi}}}]"
SHARED_BY_ANCHOR = manifest(
    "{name: main, retryStrategy: &all {limit: 1}, container: {image: job, command: [job]}}",
    "{name: work, retryStrategy: *all, container: {image: job, command: [job]}}",
)
STYLES = {
    "block": COMMENTED,
    "windows": COMMENTED.replace("\n", "\r\n"),
    "json": json.dumps(yaml.safe_load(COMMENTED), indent=2),
    "flow": yaml.safe_dump(yaml.safe_load(COMMENTED), default_flow_style=True, width=200),
}


def template_of(scenario, name="work"):
    return next(one for one in yaml.safe_load(scenario.manifest)["spec"]["templates"] if one["name"] == name)


@pytest.mark.parametrize("key", RECIPES)
def test_every_style_gets_the_same_fields_and_comments_stay(key):
    texts = {style: written(key, text).manifest for style, text in STYLES.items()}
    assert all(yaml.safe_load(text) == yaml.safe_load(texts["block"]) for text in texts.values())
    assert json.loads(texts["json"])
    assert texts["windows"] == texts["block"].replace("\n", "\r\n")
    assert all(line in texts["block"] for line in COMMENTED.splitlines() if "#" in line)


@pytest.mark.parametrize("key", RECIPES)
def test_a_second_time_changes_nothing(key):
    assert proposal(key, written(key, COMMENTED)).changes == {}


@pytest.mark.parametrize("order", list(permutations(RECIPES))[::34], ids=" ".join)
def test_all_five_keep_their_promises_together_in_any_order(order):
    scenario = first = starter.scenario(RECIPES["pod-default"], "4.1")
    for key in order:
        made = proposal(key, scenario)
        scenario = made.after
    limit = int(template_of(scenario)["retryStrategy"]["limit"])
    result = run(scenario, OOM, *[PREEMPTED] * (limit - 1))
    assert result.phase == "Succeeded"
    assert [pod.memory_limit // GI for pod in pods(result)] == [1, 2, 4, 4][: limit + 1]
    assert [pod.node_selector[CAPACITY] for pod in pods(result)] == ["spot"] * limit + ["on-demand"]
    assert len(pods(run(scenario, then=PREEMPTED), "prepare")) == 1
    assert run(scenario, replace(PREEMPTED, duration=3000), then=Outcome.of("success", 3000)).duration == 3610
    assert not is_retried(scenario, EXIT)
    assert run_to_end(drafting.new_warnings(replace(made, before=first))) == ()


@pytest.mark.parametrize(
    "strategy",
    [
        {"retryPolicy": "OnError"},
        {"expression": "lastRetry.exitCode == '7' ? true : false"},
        {"retryPolicy": "OnFailure", "expression": "lastRetry.exitCode in ['7', '-1']"},
        {},
    ],
    ids=str,
)
@pytest.mark.parametrize(("key", "added"), [("more-memory", [OOM]), ("on-demand", [PREEMPTED, DELETED])])
def test_what_was_retried_still_is_and_the_jobs_own_failures_are_not_added(strategy, key, added):
    before = Scenario(manifest(pod(retryStrategy={"limit": 2, **strategy})))
    after = written(key, before)
    for outcome in (EXIT, Outcome("exit", 7), OOM, PREEMPTED, DELETED):
        assert is_retried(after, outcome) == (outcome in added or is_retried(before, outcome))


def test_the_inherited_strategy_patch_and_node_selector_are_carried_over():
    text = manifest(
        pod(),
        retryStrategy={"limit": 5, "backoff": {"duration": "7s"}},
        templateDefaults={"podSpecPatch": "priorityClassName: batch\n"},
        nodeSelector={"team": "search"},
    )
    after = written("on-demand", written("more-memory", text))
    result = run(after, EXIT)
    assert result.duration == 27
    assert pods(result)[0].node_selector == {"team": "search", CAPACITY: "spot"}
    assert "priorityClassName: batch" in template_of(after)["podSpecPatch"]


def test_the_ladder_starts_from_the_templates_memory_and_stops_at_the_largest_node():
    made = draft("more-memory", Scenario(COMMENTED, node_memory="1536Mi"))
    assert [question.default for question in made.questions] == ["512Mi", "1.5Gi"]
    (curves,) = made.proposal.curves
    assert (curves.before, curves.after) == ((GI // 2,) * 3, (GI // 2, GI, GI * 3 // 2))


@pytest.mark.parametrize(
    ("old", "new", "first"),
    [
        ("limits: {memory: 512Mi}", "requests: {memory: 7.5Gi}", "7.5Gi"),
        ("      container:", f"      podSpecPatch: '{PATCH}'\n      container:", "3Gi"),
    ],
)
def test_the_ladder_of_a_template_that_did_not_run_starts_from_what_is_written(old, new, first):
    skipped = COMMENTED.replace("template: work}", "template: work, when: 'false'}")
    assert draft("more-memory", skipped.replace(old, new)).questions[0].default == first


def test_a_higher_limit_moves_the_on_demand_attempt():
    after = written("cluster-failures", written("on-demand", COMMENTED), retries=4)
    assert [pod.node_selector[CAPACITY] for pod in pods(run(after, then=PREEMPTED))] == ["spot"] * 4 + ["on-demand"]


def test_a_default_replaces_the_workflows_strategy_and_leaves_a_templates_own_as_it_acted():
    calls = steps(["first"], [{"name": "second", "template": "own"}])
    text = manifest(calls, pod(), pod("own", retryStrategy={"limit": 1}), retryStrategy={"limit": 2})
    after = written("pod-default", text, retried="What the cluster broke")
    assert "retryStrategy" not in yaml.safe_load(after.manifest)["spec"]
    assert [is_retried(after, one) for one in (EXIT, DELETED)] == [False, True]
    assert [is_retried(after, one, "own") for one in (EXIT, DELETED)] == [True, False]


@pytest.mark.parametrize("own", [{"timeout": "2h"}, {"activeDeadlineSeconds": 7200}], ids=str)
def test_a_longer_limit_for_each_attempt_gives_way(own):
    assert run(written("time-limit", manifest(pod(**own)), time=60), Outcome.of("success", 999)).duration == 60


def test_a_library_is_edited_in_its_own_file_and_an_inline_template_in_its_step():
    files = {
        "flow.yaml": repositories.workflow(
            repositories.steps(repositories.call("a", "tools", "work"), {"name": "b", "inline": pod("")})
        ),
        "tools.yaml": repositories.library("tools", repositories.pod("work"), repositories.pod("unused")),
    }
    scenario = repositories.scenario_of(files, "flow.yaml")
    assert draft("cluster-failures", scenario).templates == ("work", "b (inline)")
    made = proposal("cluster-failures", scenario)
    assert list(made.changes) == ["tools.yaml"]
    assert is_retried(made.after, PREEMPTED)
    inline = proposal("cluster-failures", scenario, "b (inline)")
    assert (list(inline.changes), inline.selector) == ([None], FailureRule(step="b"))


def test_a_demonstration_keeps_the_scripted_outputs():
    made = proposal("cluster-failures", COMMENTED)
    present = (FailureRule("work", sequence=(OOM,), then=replace(Outcome.of("success"), result="[1]")),)
    (rule,) = made.failures(made.plan.demonstrations[1], present)
    assert (rule.sequence, rule.then.result) == ((EXIT,), "[1]")


def test_a_warning_that_a_recipe_brings_about_is_shown():
    made = proposal("cluster-failures", manifest(steps(["a", "b"], failFast=True, parallelism=1), pod()))
    assert [one.code for one in run_to_end(drafting.new_warnings(made))] == ["fail-fast-cuts-retries"]


@pytest.mark.parametrize(
    ("key", "text", "answers", "said"),
    [
        ("more-memory", COMMENTED, {"largest": "256Mi"}, "more than the first"),
        ("more-memory", manifest(pod(podSpecPatch="{{workflow.name}}")), {}, "is one tag"),
        ("more-memory", manifest(pod(retryStrategy={"retryPolicy": "OnTransientError"})), {}, "OnTransientError"),
        ("on-demand", manifest(pod(podSpecPatch=f"nodeSelector: {{{CAPACITY}: spot}}")), {}, "would overrule"),
        ("time-limit", COMMENTED, {"time": 1}, "from 10 seconds"),
        ("time-limit", manifest({"name": "main", "suspend": {}}), {}, "no template that runs a pod"),
        ("cluster-failures", SHARED_BY_ANCHOR, {}, "YAML anchor"),
        ("time-limit", "spec: [", {}, "ine 1"),
    ],
)
def test_where_it_cannot_be_written_it_says_why(key, text, answers, said):
    made = draft(key, text, **answers)
    assert made.proposal is None
    assert said in made.refusal


def test_a_comment_on_a_value_that_changes_is_pointed_out():
    patch = """\
      # Twice the memory
      # after an OOM
      podSpecPatch: |
        containers:
        - name: main
          resources: {limits: {memory: "{{=count([1], # > 0)}}Gi"}}  # one to start with
"""
    text = COMMENTED + patch
    assert proposal("more-memory", text).comments == ("# Twice the memory", "# one to start with")
    assert proposal("more-memory", text, first="1Gi", largest="16Gi").comments[-1] == "# two is plenty"
    assert proposal("time-limit", text).comments == ()
