"""What a replay knows after an edit. The real shards of `encode` passed at 512Mi, at 1Gi, and not even at 2Gi."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

import playground
from playground.analysis import compare, expect, failure_rules
from playground.analysis.failure_rules import PodSelector
from playground.explain import replay as words
from playground.explain.verdict import verdict
from playground.model.scenario import Action, Alternative, Case, Expect, FailureRule
from playground.scenario.file import format as file
from playground.scenario.file import links
from playground.scenario.replay import rules
from playground.support.work import run_to_end
from tests.helpers.finished import replayed
from tests.helpers.runs import manifest, pod, scenario, steps

CONFORMANCE = Path(__file__).parents[1] / "conformance"
VIDEO = (CONFORMANCE / "finished/pipeline-video-renditions.yaml").read_text()
GI = 2**30


@pytest.fixture(scope="module")
def video():
    return playground.load(VIDEO)


def starting_at(scenario, mebibytes):
    return replace(scenario, manifest=scenario.manifest.replace("512 *", f"{mebibytes} *"))


def endings(result, shard):
    pods = (node for node in result.nodes if node.type == "Pod" and node.template == "encode" and node.item == shard)
    return [(node.pod.memory_limit // 2**20, node.played.outcome.kind) for node in pods]


def test_more_memory_than_was_recorded_is_a_question_and_not_an_oom(video):
    result = playground.simulate(starting_at(video, 4096))
    assert [endings(result, shard) for shard in range(3)] == [[(4096, "success")]] * 3
    assert verdict(result).tone == "unknown"
    data = result.to_dict()["replay"]
    assert (data["state"], data["certain"], data["phaseAtMostNeed"]) == ("edited", False, "Failed")
    assert [list(site.values())[1:] for site in data["memory"]] == [
        [GI // 2, GI, None, None, None],
        [2 * GI, None, None, 4 * GI, 16 * GI],
    ]
    assert "needs more than 16Gi" in words.notice(result.replay).depends


def test_less_memory_than_an_oom_had_is_known_to_fail(video):
    result = playground.simulate(starting_at(video, 128))
    assert endings(result, 1) == endings(result, 2) == [(128, "oom"), (256, "oom"), (512, "oom")]
    assert [site.label for site in result.replay.memory if site.assumed_enough] == ["encode(0:480)"]
    assert (result.phase, verdict(result).tone) == ("Failed", "bad")


def test_taking_the_limit_away_is_a_guess_too(video):
    unlimited = VIDEO.replace("n        memory:", "n        ephemeral-storage:")
    report = playground.simulate(replace(video, manifest=unlimited)).replay
    assert [(guess.kind, guess.label) for guess in report.guesses] == [("no-limit", "encode(2:2160)")]


def test_a_need_on_the_template_decides_for_every_call(video):
    needy = replace(video, failures=(*video.failures, FailureRule("encode", needs={"memory": "5Gi"})))
    result = playground.simulate(starting_at(needy, 4096))
    assert [endings(result, shard) for shard in range(3)] == [[(4096, "oom"), (8192, "success")]] * 3
    assert result.replay.is_certain


@pytest.mark.parametrize("keep", [file.dump, links.encode])
def test_what_was_recorded_survives_saving(video, keep):
    assert playground.simulate(playground.load(keep(video))).replay.state == "matches"
    edited = starting_at(video, 4096)
    assert playground.simulate(playground.load(keep(edited))).replay == playground.simulate(edited).replay


def test_a_replay_that_was_saved_without_its_origin_is_not_vouched_for(video):
    assert playground.simulate(replace(video, replay=None)).replay.state == "unverified"


def test_an_edit_that_changes_no_node_is_still_an_edit(video):
    report = playground.simulate(replace(video, manifest=VIDEO.replace("image: alpine", "image: other"))).replay
    assert (report.state, report.departure, report.is_certain) == ("edited", None, True)


def test_a_file_that_was_edited_before_it_was_loaded_is_found_out():
    result = playground.simulate(playground.load(VIDEO.replace("512 *", "4096 *")))
    assert (result.replay.state, result.replay.is_memory_estimated) == ("edited", True)
    assert result.replay.memory[-1].bounds.more_than == 2 * GI
    assert endings(result, 2) == [(4096, "success")]


def single_pod(phase, usage=None, **times):
    resources = {"requests": {"cpu": "1"}, "limits": {"memory": "4Gi"}}
    template = {"name": "work", "container": {"image": "a", "command": ["a"], "resources": resources}}
    node = {"name": "w", "type": "Pod", "templateName": "work", "phase": phase, "resourcesDuration": usage}
    node |= {"startedAt": "2026-01-01T00:00:00Z", "outputs": {"exitCode": "0"}, **times}
    spec, status = {"entrypoint": "work", "templates": [template]}, {"phase": phase, "nodes": {"w": node}}
    return json.dumps({"kind": "Workflow", "metadata": {"name": "w"}, "spec": spec, "status": status})


def test_a_workflow_that_is_still_running_is_said_to_be():
    result = playground.simulate(playground.load(single_pod("Running")))
    assert (result.replay.state, [guess.kind for guess in result.replay.guesses]) == ("running", ["still-running"])
    assert verdict(result).headline.startswith("Still running")


@pytest.mark.parametrize(
    ("usage", "pending", "memory"),
    [
        ({"cpu": 660, "memory": 25_176}, 0, 4 * GI),
        ({"cpu": 132, "memory": 5_035}, 480, 4 * GI),
        ({"cpu": 660, "memory": 6_744}, 0, GI),
    ],
    ids=["ran throughout", "waited", "had less memory than the manifest gives"],
)
def test_resources_duration_shows_a_wait_or_other_memory(usage, pending, memory):
    (pod,) = rules.finished_pods(single_pod("Succeeded", usage, finishedAt="2026-01-01T00:10:00Z"))
    assert (pod.outcome.pending, pod.outcome.duration, pod.memory) == (pending, 600 - pending, memory)


def test_argo_retry_forgets_grown_memory():
    text = (CONFORMANCE / "finished/pipeline-infra-teardown.yaml").read_text()
    preview = playground.simulate(playground.load(text)).replay.retry
    suite = next(rerun for rerun in preview.reruns if rerun.label == "suite(1:load)")
    assert (len(preview.kept), suite.memory_before, suite.memory[0], suite.is_too_little) == (2, GI, GI // 2, True)


def test_argo_retry_may_leave_a_failure_alone(video):
    preview = playground.simulate(video).replay.retry
    assert preview.left_failed == ("encode(2:2160)",)
    assert "if a step after it succeeded" in words.retry_sentences(preview)[-1]

    found = verdict(playground.simulate(replace(video, actions=(Action("retry"),))))
    assert "as it had before `argo retry`: `encode(2:2160)` ran out of memory" in found.headline
    assert "unless you select it with `--restart-successful`" in found.detail
    selecting = Action("retry", restart_successful=True, node_field_selector="displayName=encode(2:2160)")
    assert "in the round that" in verdict(playground.simulate(replace(video, actions=(selecting,)))).headline


def test_other_failures_are_said_to_ignore_the_recording(video):
    result = playground.simulate(replace(video, failures=(FailureRule(template="encode"),)))
    assert "ignores what the real jobs needed" in words.notice(result.replay).detail


@pytest.mark.parametrize(("argo", "first"), [("3.6", 0), ("4.1", 1)])
def test_the_runs_of_the_cluster_scenarios_are_replayed(argo, first):
    """Each release takes every other one. One is left out: `argo retry` erases why its parent was retried."""
    differing = []
    for path in sorted((CONFORMANCE / "cluster").glob("*.yaml"))[first::2]:
        scenario = file.from_data(yaml.safe_load(path.read_text()))
        real = playground.simulate(scenario, argo)
        if real.nodes and path.stem != "by-hand-retried-parent":
            again = playground.simulate(replayed(scenario, real))
            messages = [{node.name: node.message for node in one.nodes if node.finished_at} for one in (real, again)]
            was_retried = any(action.before for action in real.actions)
            if again.replay.departure or not messages[0].items() <= messages[1].items():
                differing.append(path.stem)
            assert was_retried or not again.replay.was_retried
    assert differing == []


def test_a_guess_meets_no_expectation_until_the_user_settles_it(video):
    def phase_check(scenario):
        goal = Expect(phase="Succeeded")
        (own,) = expect.check(goal, playground.simulate(scenario))
        assert run_to_end(expect.try_case(Case("Again", goal), scenario)).checks == (own,)
        return own.passed, own.actual

    edited = starting_at(video, 4096)
    assert phase_check(edited) == (
        False,
        "Succeeded, but the replay guesses the memory need of encode(2:2160) (state its needs)",
    )
    settled = (*edited.failures, FailureRule("encode", needs={"memory": "3Gi"}))
    assert phase_check(replace(edited, failures=settled)) == (True, "Succeeded")


def test_a_step_that_never_ran_is_a_guess_unless_it_is_scripted():
    real = scenario(manifest(steps(["a"], ["b"]), pod()), {"step": "a", "sequence": [1]})
    replay = replayed(real, playground.simulate(real))
    document = yaml.safe_load(replay.manifest)
    document["spec"]["templates"][0]["steps"][0][0]["continueOn"] = {"failed": True}
    edited = replace(replay, manifest=json.dumps(document))
    assert [guess.kind for guess in playground.simulate(edited).replay.guesses] == ["never-ran"]
    scripted = replace(edited, failures=(*edited.failures, FailureRule(step="b")))
    assert playground.simulate(scripted).replay.is_certain


def test_a_pod_that_passed_with_no_limit_bounds_no_need():
    work = pod()
    work["container"]["resources"] = {"requests": {"memory": "128Mi"}}
    real = scenario(manifest(work))
    replay = replayed(real, playground.simulate(real))
    assert playground.simulate(replay).replay.memory == ()
    document = yaml.safe_load(replay.manifest)
    document["spec"]["templates"][0]["container"]["resources"]["limits"] = {"memory": "128Mi"}
    result = playground.simulate(replace(replay, manifest=json.dumps(document)))
    assert verdict(result).headline.startswith("If 128Mi is enough")


def test_clearing_recorded_failures_is_a_guess(video):
    kept = tuple(rule for rule in video.failures if "2160" not in rule.site)
    report = playground.simulate(replace(video, failures=kept)).replay
    assert ("cleared", "encode(2:2160)") in [(guess.kind, guess.label) for guess in report.guesses]


def test_a_comparison_keeps_the_guess(video):
    comparison = run_to_end(compare.compare(starting_at(video, 4096), [Alternative(argo="3.7")]))
    assert comparison.headline.endswith("every run succeeds, if what the replay assumes holds.")


def with_name(scenario, change):
    document = yaml.safe_load(scenario.manifest)
    change(document)
    return playground.simulate(replace(scenario, manifest=json.dumps(document)))


def test_a_replay_outlasts_a_new_name_for_the_workflow(video):
    result = with_name(video, lambda document: document["metadata"].update(name="again"))
    assert endings(result, 2) == endings(playground.simulate(video), 2)
    assert (result.name, result.replay.guesses, len(result.replay.memory)) == ("again", (), 2)
    assert len(failure_rules.matching(result, PodSelector.of(video.failures[0]))) == 1


def test_a_renamed_step_is_said_to_have_lost_its_recorded_failures():
    real = scenario(manifest(steps(["a"]), pod()), [1])
    replay = replayed(real, playground.simulate(real))
    result = with_name(replay, lambda document: document["spec"]["templates"][0]["steps"][0][0].update(name="b"))
    assert [guess.kind for guess in result.replay.guesses] == ["renamed"]


def test_an_edited_replay_does_not_vouch_for_another_disk():
    real = playground.load((CONFORMANCE / "finished/disk-grows-after-eviction.yaml").read_text())
    assert playground.simulate(real).replay.is_certain
    result = playground.simulate(replace(real, manifest=real.manifest.replace("2 + 3 *", "1 + 0 *")))
    assert (result.phase, verdict(result).tone) == ("Succeeded", "unknown")
    assert "How much disk" in words.notice(result.replay).unknown[0]
