"""Where and how a choice is written."""

import json

import pytest
import yaml

from playground.model.errors import ScenarioError
from playground.model.releases import RELEASES
from playground.tuning import forms
from playground.tuning.forms import Form
from tests.chance.helpers import flaky, retried, with_odds
from tests.helpers.runs import growing, manifest, pod, steps
from tests.lint.helpers import findings
from tests.tuning.helpers import SKEWED, added, sizes_after, tuned

COMMENTED = manifest("""\
name: main
retryStrategy:
  limit: "0"  # to be decided
  backoff: {duration: 10s}
container:
  image: job
  command: [job]
  resources:
    limits: {memory: 8Gi}  # a guess
""")


@pytest.mark.parametrize("argo", RELEASES)
def test_every_release_follows_it_and_comments_stay(argo):
    tuning = tuned(COMMENTED, argo=argo)
    assert sizes_after(tuning.scenario, "oom", "oom", template="main") == [1024, 8192]
    assert 'limit: "1"  # to be decided' in tuning.scenario.manifest and "# a guess" in tuning.scenario.manifest
    assert len(added(tuning)) == 7
    assert tuning.reaches_aim and tuning.after.gib_hours.mean < tuning.before.gib_hours.mean / 3


def test_a_comment_on_the_old_sizes_is_pointed_out():
    tuning = tuned(manifest(growing()).replace("    podSpecPatch", "    # 100Mi more each time\n    podSpecPatch"))
    assert tuning.changes == ("The comment at the `podSpecPatch` was kept. See that it still holds.",)


def test_json_stays_json():
    tuning = tuned(json.dumps(yaml.safe_load(COMMENTED), indent=2))
    assert json.loads(tuning.scenario.manifest)["spec"]["templates"][0]["retryStrategy"]["limit"] == "1"


def test_one_size_needs_no_patch():
    tuning = tuned(manifest(pod(memory="8Gi")), {"memory": "3Gi"})
    assert added(tuning) == ['memory: "3Gi"', "requests:", 'memory: "3Gi"']


def test_a_template_with_no_strategy_gets_one():
    tuning = tuned(manifest(pod(memory="8Gi")), SKEWED | flaky("10%", "deleted"), success=0.99)
    assert {"retryStrategy:", "retryPolicy: Always"} < set(added(tuning))
    assert "had no `retryStrategy`" in tuning.changes[0]


STRATEGY = {"limit": 0, "retryPolicy": "Always", "backoff": {"duration": "7s"}}


@pytest.mark.parametrize(
    ("spec", "defaults"),
    [
        ({"retryStrategy": STRATEGY}, None),
        ({"templateDefaults": {"retryStrategy": STRATEGY}}, None),
        ({}, {"retryStrategy": STRATEGY}),
        ({}, {"templateDefaults": {"retryStrategy": STRATEGY}}),
    ],
)
def test_an_inherited_strategy_is_overridden_and_keeps_its_other_fields(spec, defaults):
    controller = {"workflowDefaults": {"spec": defaults}} if defaults else {}
    tuning = tuned(manifest(steps(["a"]), pod(memory="8Gi"), **spec), controller=controller)
    assert sizes_after(tuning.scenario, "deleted") == [1024, 8192]
    assert tuning.after.duration.p95 == 2 * 3600 + 7
    assert not [line for line in tuning.diff().splitlines()[2:] if line.startswith("-")]
    assert "It gets its own" in tuning.changes[0]


def test_an_inherited_patch_is_kept():
    defaults = {"podSpecPatch": '{"priorityClassName": "low"}'}
    tuning = tuned(manifest(pod(memory="8Gi"), templateDefaults=defaults))
    assert tuning.scenario.manifest.count("priorityClassName") == 2
    assert sizes_after(tuning.scenario, "oom") == [1024, 8192]


def test_a_strategy_that_is_an_alias_is_written_out():
    rest = "container: {image: job, command: [job], resources: {limits: {memory: 8Gi}}}\n"
    text = manifest(
        "name: main\nretryStrategy: &usual {limit: 0}\nsteps: [[{name: a, template: work}]]\n",
        f"name: work\nretryStrategy: *usual\n{rest}",
    )
    tuning = tuned(text)
    assert "&usual {limit: 0}" in tuning.scenario.manifest
    assert sizes_after(tuning.scenario, "oom") == [1024, 8192]


def test_a_template_in_a_library_is_edited_there():
    library = manifest(pod(memory="8Gi"), name="jobs").replace("kind: Workflow", "kind: WorkflowTemplate")
    text = manifest(steps([{"name": "a", "templateRef": {"name": "jobs", "template": "work"}}]))
    tuning = tuned(text, files={"lib/jobs.yaml": library})
    assert tuning.scenario.manifest == text and tuning.diff().startswith("--- lib/jobs.yaml")
    assert sizes_after(tuning.scenario, "oom") == [1024, 8192]


def test_a_patch_that_is_one_tag_is_refused_with_its_line():
    with pytest.raises(ScenarioError, match="no place for the memory") as error:
        tuned(manifest(pod(memory="8Gi", podSpecPatch="{{=toJson({'hostname': 'a'}) }}")))
    assert error.value.line == 8


def test_without_a_need_only_the_limit_is_tuned():
    tuning = tuned(manifest(growing(limit=1)), flaky("30%"), success=0.99, attempts=10)
    assert added(tuning) in (["limit: 3"], ["limit: 4"])


@pytest.mark.parametrize("argo", RELEASES)
def test_each_form_gives_the_sizes_that_the_search_reckons_with(argo):
    endings = ("exit", "oom", "deleted", "exit", "evicted", "oom")
    for form in forms.usable(RELEASES[argo], has_quota=False):
        size = form.text([step * 2**20 for step in (10, 20, 30, 40, 50, 60)])
        patch = f'containers: [{{name: main, resources: {{limits: {{memory: "{size}"}}}}}}]'
        scenario = with_odds(manifest(pod(retryStrategy={"retryPolicy": "Always"}, podSpecPatch=patch)), argo=argo)
        rungs = [0]
        for attempt, ending in enumerate(endings):
            rungs.append(min(form.next_rung(attempt, rungs[-1], ending in ("oom", "evicted")), 5))
        assert sizes_after(scenario, *endings) == [10 + 10 * rung for rung in rungs]


def test_the_last_exit_code_is_used_where_it_saves_and_memory_never_falls():
    job = SKEWED | flaky("30%")
    tuning = tuned(retried(1, "8Gi"), job, success=0.98, attempts=6)
    assert tuning.choice.form == Form.LAST_EXIT_CODE
    after_oom, after_exit = (sizes_after(tuning.scenario, *[each] * 3, "exit") for each in ("oom", "exit"))
    assert after_oom == sorted(after_oom) and sum(after_exit) < sum(after_oom)
    assert {finding.severity for finding in findings(tuning.scenario)} <= {"note"}
    assert 0.05 < tuning.saving.share < 0.5

    quota = "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 9}}}"
    assert tuned(retried(1, "8Gi") + quota, job, success=0.98, attempts=6).choice.form == Form.RETRIES
