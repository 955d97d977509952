from dataclasses import replace

import pytest

import playground
from playground.explain.verdict import verdict
from playground.model.result import Unfinished
from tests.helpers.runs import CONFORMANCE, growing, line_of, manifest, pod, recorded, run, shards, steps


def test_success_of_one_template():
    found = verdict(run(manifest(growing(5)), ["oom", 1]))
    assert (found.tone, found.headline) == ("good", "Succeeded on attempt 3 of 6, after 30 s. Peak 300Mi.")


def test_success_of_a_whole_workflow_names_the_one_step_that_was_retried():
    found = verdict(run(manifest(steps(["a"], ["b"]), growing()), {"step": "b", "sequence": ["oom"]}))
    assert found.headline == "Succeeded after 30 s, once `b` passed on attempt 2 of 4. 3 pods, peak 200Mi."


def test_success_of_many_steps_counts_the_retries():
    found = verdict(run(manifest(shards(5), growing()), ["oom"]))
    assert found.headline == "Succeeded after 20 s, with 5 retries. 10 pods, peak 200Mi."


def test_success_does_not_hide_an_excused_failure():
    text = manifest(steps([{"name": "a", "template": "work", "continueOn": {"failed": True}}]), pod())
    assert verdict(run(text, [9])).detail == "`a` exited with code 9, but that did not fail the run."


def test_failures_that_recursion_recovered_from_are_not_reported():
    assert verdict(playground.simulate(recorded("flow/history-today-by-recursion"))).detail == ""


def test_failure_names_the_pod_and_not_only_the_child():
    text = manifest(shards(9), growing(1))
    result = run(text, {"item": 7, "then": "oom"})
    found = verdict(result)
    assert found.headline == (
        "Failed after 20 s: `shard(7:7)` ran out of memory at 200Mi on attempt 2 of 2, and no retries were left."
    )
    assert (found.tone, found.node, found.line) == ("bad", "wf[0].shard(7:7)(1)", line_of(text, "limit: 1"))
    assert result.message in found.detail


@pytest.mark.parametrize(
    ("case", "ending"),
    [
        ("retry/plain-oom", "`work` ran out of memory, and has no `retryStrategy`."),
        ("retry/policy-on-error", "on attempt 3 of 6, and the retry policy does not cover that."),
        ("retry/expr-int-equality", "on attempt 1 of 4, and the retry expression said no."),
        ("retry/expr-syntax-error", "and the retry expression is broken."),
        ("retry/backoff-max-mid-attempt", "`work` was cut off on attempt 2 of 4 when `maxDuration` ran out."),
        ("retry/deadline-wf-running", "`work` ran into the workflow's deadline on attempt 2 of 4."),
        ("retry/patch-bad-no-strategy", "`work` got no pod because a `podSpecPatch` is broken."),
        ("retry/range-min-ratio", "because Kubernetes refused it, and no retries were left."),
        ("flow/fail-fast-defeats-retry", "on attempt 1 of 3, and `failFast` allowed nothing more."),
        ("flow/dag-target", "`c` exited with code 1, and has no `retryStrategy`."),
        ("flow/retry-dag-exhausted", "`b` exited with code 1, and has no `retryStrategy` of its own."),
        ("flow/when-errors-dag", "`bare-word` stopped at a broken `when`."),
    ],
)
def test_failure_says_why_it_was_final(case, ending):
    assert verdict(playground.simulate(recorded(case))).headline.endswith(ending)


def test_failure_of_the_exit_handler():
    found = verdict(run(manifest(pod(), pod("tidy"), onExit="tidy"), {"template": "tidy", "then": 4}))
    assert found.headline.startswith("Failed after 20 s: `onExit` exited with code 4")


def test_failure_mentions_the_parent_that_was_retried():
    found = verdict(playground.simulate(recorded("flow/outer-retry-as-reported")))
    assert "the whole of `flow` was tried 2 times, until `maxDuration` had run out" in found.detail


def test_a_refused_manifest_has_argos_message_and_its_line():
    text = manifest(steps([{"name": "a", "template": "absent"}]))
    found = verdict(run(text))
    assert found.headline == "Argo turns the manifest down, so nothing runs."
    assert "template name 'absent' undefined" in found.detail
    assert found.line in (line_of(text, "name: a"), line_of(text, "template: absent"))


def test_each_kind_of_run_that_argo_would_not_finish():
    endless = run(manifest(pod(retryStrategy={})), {"then": 1})
    suspended = run(manifest({"name": "approve", "suspend": {}}))
    no_room = run(manifest(pod(memory="2Gi")), cluster={"nodeMemory": "1Gi"})
    hangs = playground.simulate(recorded("flow/loop-exit-code-as-reported"), "4.1")
    verdicts = [verdict(result) for result in (endless, suspended, no_room, hangs)]
    assert {found.tone for found in verdicts} == {"stuck"}
    assert [found.headline for found in verdicts] == [
        "Never ends: `work` keeps failing, and nothing stops its retries.",
        "Suspended: from the start, `approve` waits for someone to resume it.",
        "Never ends: from the start, `work` waits for a node with room for it.",
        "Never ends: after 4 s, Argo waits for `tasks.sync.exitCode`, which never comes.",
    ]


@pytest.mark.parametrize("reason", ["budget", "not-simulated"])
def test_the_playgrounds_limits_are_not_blamed_on_argo(reason):
    found = verdict(replace(run(manifest(pod())), phase="Running", unfinished=Unfinished(reason, "too much")))
    assert (found.tone, found.detail) == ("unknown", "Too much.")
    assert found.headline.startswith("No verdict:")
    assert "the playground" in found.headline


def test_each_recorded_failure_is_traced_to_its_root_cause():
    results = (playground.simulate(recorded(f"reports/{path.stem}")) for path in CONFORMANCE.glob("reports/*.yaml"))
    failed = [result for result in results if result.phase in ("Failed", "Error") and result.nodes]
    assert len(failed) > 10
    for result in failed:
        cause = result.by_name[verdict(result).node]
        assert cause.type == "Pod" or cause.reason.rule != "child-failed", cause.name


def test_the_workflows_deadline_is_explained_once():
    found = verdict(run(manifest({"name": "wait", "suspend": {}, "retryStrategy": {}}, activeDeadlineSeconds=15)))
    assert found.detail.count("`activeDeadlineSeconds`") == 1


def test_success_says_that_it_rests_on_an_output_that_nobody_scripted():
    loop = {"name": "b", "template": "work", "withParam": "{{steps.a.outputs.result}}"}
    found = verdict(run(manifest(steps(["a"], [loop]), pod())))
    assert "reads the output `result` of `a`, which is not scripted" in found.detail


def test_an_output_that_nobody_scripted_is_asked_for_and_not_blamed_on_the_manifest():
    reader = {"name": "b", "template": "work", "when": "{{steps.a.outputs.result}} == go"}
    found = verdict(run(manifest(steps(["a"], [reader]), pod())))
    assert found.tone == "unknown"
    assert found.headline == "No verdict yet: a later step reads the output `result` of `a`, which is not scripted."


def test_a_fault_elsewhere_is_not_blamed_on_an_unscripted_output():
    reader = {"name": "b", "template": "work", "when": "'{{steps.a.outputs.result}}' == 'go'"}
    result = run(manifest(steps(["a"], [reader], [{"name": "c", "template": "work", "when": "a b"}]), pod()))
    assert result.questions
    assert verdict(result).headline.endswith("stopped at a broken `when`.")


def test_success_says_when_argo_took_a_hook_for_an_attempt():
    found = verdict(playground.simulate(recorded("flow/hooks-retried-hook-on-retried-step")))
    assert "Argo took the hook" in found.detail
