from dataclasses import replace
from pathlib import Path

import pytest

import playground
from playground.explain.verdict import caveat, verdict
from playground.model.result import Unfinished
from playground.model.scenario import Action
from tests.helpers.runs import CONFORMANCE, growing, line_of, manifest, pod, recorded, run, scenario, shards, steps


def test_success_of_one_template():
    found = verdict(run(manifest(growing(5)), ["oom", 1]))
    assert (found.tone, found.headline) == ("good", "Succeeded on attempt 3 of 6, after 30 s. Peak 300Mi.")


def test_success_of_a_whole_workflow_names_the_one_step_that_was_retried():
    found = verdict(run(manifest(steps(["a"], ["b"]), growing()), {"step": "b", "sequence": ["oom"]}))
    assert found.headline == "Succeeded after 30 s, once `b` passed on attempt 2 of 4. 3 pods, peak 200Mi."


def test_success_of_many_steps_counts_the_retries():
    found = verdict(run(manifest(shards(5), growing()), ["oom"]))
    assert found.headline == "Succeeded after 20 s, with 5 retries. 10 pods, peak 200Mi."


def test_a_peak_below_the_limit_is_called_a_request():
    work = pod()
    work["container"]["resources"] = {"requests": {"memory": "100Mi"}, "limits": {"memory": "16Gi"}}
    assert verdict(run(manifest(work))).headline.endswith("Peak request 100Mi.")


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
        ("retry/policy-on-error", "on attempt 3 of 6, and the retry policy, `OnError`, does not cover that."),
        ("retry/expr-int-equality", "on attempt 1 of 4, and the retry expression said no."),
        ("retry/expr-syntax-error", "and the retry expression is broken."),
        ("retry/backoff-max-mid-attempt", "`work` was cut off on attempt 2 of 4 when `maxDuration` ran out."),
        ("retry/deadline-wf-running", "`work` ran into the workflow's deadline on attempt 2 of 4."),
        ("retry/patch-bad-no-strategy", "`work` got no pod because a `podSpecPatch` is broken."),
        ("retry/range-min-ratio", "per Container is 2, but provided ratio is 4.000000`."),
        ("flow/fail-fast-defeats-retry", "on attempt 1 of 3, and `failFast` allowed nothing more."),
        ("flow/dag-target", "`c` exited with code 1, and has no `retryStrategy`."),
        ("flow/retry-dag-exhausted", "`b` exited with code 1, and ran twice because its parent `main` was retried."),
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
    assert found.headline.endswith(
        "ran twice because its parent `flow` was retried, although its own retry expression said no."
    )
    assert "under the strategy of `templateDefaults`, until `maxDuration` had run out" in found.detail
    assert "saw exit code -1" in found.detail


def test_a_refused_manifest_has_argos_message_and_its_line():
    text = manifest(steps([{"name": "a", "template": "absent"}]))
    found = verdict(run(text))
    assert found.headline.startswith("Argo turns the manifest down: ")
    assert "template name 'absent' undefined" in found.headline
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


def sized(tag):
    patch = '{"containers":[{"name":"main","resources":{"limits":{"memory":"' + tag + 'Mi"}}}]}'
    return manifest(pod(retryStrategy={"limit": 1}, podSpecPatch=patch))


@pytest.mark.parametrize(
    ("tag", "argo", "cause", "hint"),
    [
        ("{{=int(retires) + 1}}", "4.1", "reads `retires`, which has no value there.", "Did you mean `retries`?"),
        ("{{=len(lastRetry.exitCodes + '1')}}", "4.1", "reads `lastRetry.exitCodes`", "Argo 4.1 has no"),
        ("{{=asInt(lastRetry.exitCode) + 1}}", "3.6", "reads `lastRetry.exitCode`", "only to the retry expression"),
        ("{{=retries + 1}}", "3.6", "mismatched types string and int", ""),
    ],
)
def test_a_broken_tag_is_named_with_its_own_fault(tag, argo, cause, hint):
    found = verdict(run(sized(tag), argo=argo))
    assert cause in found.headline
    assert hint in found.detail
    assert "quantity" not in found.headline + found.detail


@pytest.mark.parametrize(
    "text",
    [
        manifest(steps([{"name": "a", "templateRef": {"name": "lib", "template": "t"}}])),
        "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nmetadata: {name: w}\n"
        "spec: {workflowTemplateRef: {name: lib}}",
    ],
)
def test_a_library_that_we_lack_is_not_blamed_on_the_manifest(text):
    found = verdict(run(text))
    assert (found.tone, found.headline) == (
        "unknown",
        "No verdict yet: the run needs the WorkflowTemplate `lib`, which is not here.",
    )


@pytest.mark.parametrize(
    ("case", "headline", "detail"),
    [
        ("reports/lost-pods-use-up-the-limit", "after 2 lost pods", "`limit` counts every retry"),
        ("reports/timeout-leaves-siblings-running", "`leader`", "`peer-a` and `peer-b` ran on for 6 s"),
        ("reports/errors-only-on-spot-nodes", "`OnError`", "use `retryPolicy: Always`"),
        ("reports/exit-code-equals-number-in-patch", "at 250Mi", "No retry got more memory"),
        ("reports/parent-retry-repeats-good-items", "Succeeded", "had succeeded, and ran again because"),
        ("reports/generated-wrappers-multiply-attempts", "Succeeded", "times because its parent"),
        ("flow/loop-expansion-errors", 'parsing "many"', ""),
        ("cluster/disk-limit-has-its-own-message", "passing its disk limit", "`ephemeral-storage`"),
        ("cluster/node-lost-no-strategy", "2 pods", "outside any limit or policy"),
        ("cluster/quota-delays-a-retry", "Succeeded", 'forgot the OOM before: it saw exit code "0"'),
        ("cluster/quota-outgrown", "than the whole quota `team`", "uses no retry"),
        ("cluster/pending-timeout-retried", "Succeeded", "`pendingTimeout: 6s` does not end that wait"),
        ("cluster/mutex-held-through-backoff", "Succeeded", "kept the lock through 8 s of backoff"),
        ("cluster/mutex-inside-itself", "held by `main`, which is waiting for it", "not in both"),
        ("cluster/image-pull-hangs", "cannot pull its image", "`activeDeadlineSeconds`"),
        ("cluster/by-hand-memory-starts-again", "`argo retry`", "again with 100Mi, down from 200Mi"),
        ("cluster/stop-mid-attempt", "`argo stop` at 6 s ended `job`", ""),
        ("cluster/terminate-in-backoff", "and `argo terminate` at 9 s allowed nothing more", ""),
        ("cluster/sidecar-oom-is-ignored", "Succeeded", "was OOM-killed"),
    ],
)
def test_the_cause_comes_first_and_then_what_to_know_or_do(case, headline, detail):
    found = verdict(playground.simulate(recorded(case), "4.1"))
    assert headline in found.headline
    assert detail in found.detail


def test_a_wait_within_its_timeout_is_not_said_to_outlast_it():
    assert "does not end" not in verdict(playground.simulate(recorded("cluster/pending-within-timeout"))).detail


def test_a_failure_shows_the_finding_that_explains_it_and_none_about_other_runs():
    result = playground.simulate(recorded("reports/strategy-written-on-a-task"))
    found = caveat(verdict(result), result.findings)
    assert found.code == "setting-has-no-effect"
    assert caveat(verdict(result), [replace(found, failures=recorded("retry/plain-oom").failures)]) is None


def test_a_failure_names_a_full_quota_even_if_the_smaller_pod_did_not_have_to_wait():
    lesson = Path(__file__).parents[2] / "examples" / "26-quota-forgets-the-oom.yaml"
    result = playground.simulate(playground.load(lesson.read_text(encoding="utf-8")))
    assert "finds the quota full" in caveat(verdict(result), result.findings).message


def test_a_template_that_was_made_up_is_not_said_to_have_no_strategy():
    result = run("- name: upload\n  templateRef: {name: storage, template: upload}\n", [1])
    assert "is not in the text, is assumed to have no `retryStrategy`" in verdict(result).headline


def test_argo_retry_misses_a_step_that_was_stopped_while_it_waited_for_a_lock():
    locked = pod(retryStrategy={"limit": 2}, synchronization={"mutexes": [{"name": "db"}]})
    actions = (Action("stop", at=15), Action("retry", after=60))
    result = playground.simulate(replace(scenario(manifest(shards(3), locked)), actions=actions))
    assert "It left `shard(2:2)` failed. Argo goes back only to failed pods" in verdict(result).detail
    ran_again = "wf[0].shard(1:1)"
    assert result.actions[-1].before.by_name[ran_again].waits
    assert not result.by_name[ran_again].waits


def test_a_failure_shows_the_misspelling_that_took_its_retries():
    result = run(manifest(pod(retryStratgy={"limit": 3})), [1])
    assert "Did you mean `retryStrategy`?" in caveat(verdict(result), result.findings).message


@pytest.mark.parametrize(
    ("wait", "allowed", "opening"),
    [("10s", "25s", ""), ("1s", "5s", ""), ("1m", "30s", "That backoff is 1 min. ")],
    ids=["cut off", "run out", "no room for the backoff"],
)
def test_max_duration_is_named_once_and_the_detail_adds_its_figures(wait, allowed, opening):
    strategy = {"limit": 9, "backoff": {"duration": wait, "maxDuration": allowed}}
    found = verdict(run(manifest(pod(retryStrategy=strategy)), {"then": 1}))
    assert "`maxDuration`" in found.headline and "maxDuration" not in found.detail
    assert found.detail.startswith(f"{opening}The `{allowed}` allowed counts from the first attempt's start.")


def test_a_retry_that_keeps_only_a_step_with_no_pod_is_not_said_to_keep_none():
    lesson = Path(__file__).parents[2] / "examples" / "29-lock-held-through-backoff.yaml"
    stopped = replace(playground.load(lesson.read_text()), actions=(Action("stop", at=600), Action("retry")))
    detail = verdict(playground.simulate(stopped)).detail
    assert detail.startswith("`argo retry` ran `tenant(0:acme)` again. It left `tenant(1:globex)` failed.")


@pytest.mark.parametrize(
    ("written", "hint"),
    [("retries", "`asInt(…)`"), ("asInt(workflow.parameters.size)", "Declare it under `spec.arguments.parameters`")],
)
def test_a_broken_memory_formula_is_told_what_it_lacks(written, hint):
    assert hint in verdict(run(manifest(growing()).replace("asInt(retries)", written))).detail


def test_a_tag_that_is_never_closed_is_quoted_whole():
    tag = "{{=asInt(workflow.parameters.base) * (asInt(retries) + 1)}Gi"
    assert tag in verdict(run(manifest(pod(podSpecPatch=f"memory: {tag}")))).headline
