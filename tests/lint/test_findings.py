from dataclasses import replace
from pathlib import Path

import pytest

import playground
from playground import lint
from playground.lang import expr
from playground.lint.engine import search
from playground.model.scenario import ControllerSettings, FailureRule, Outcome
from tests.lint import mistakes as m
from tests.lint.mistakes import alarms, found, line_of, memory, only, pod, proof, scenario, with_expression, workflow

ROOT = Path(__file__).parents[2]
HOOKED = "name: main\nsteps:\n- - name: a\n    template: work\n    hooks:\n      alert:\n        template: work\n"

# With no failure scripted: the code, the scenario, a part of the finding's line and a part of its message
MISTAKES = [
    ("memory-falls", scenario(m.FORGETFUL), "lastRetry", "after exit 1 its memory falls from 200Mi to 100Mi"),
    ("pod-refused", scenario(m.OVER_LIMIT), "podSpecPatch", "Attempt 3 of `main`"),
    ("limit-not-raised", scenario(m.OVER_LIMIT), "retries", "(100Mi, 200Mi) while its limit stays at 250Mi"),
    ("patch-broken", scenario(m.WRONG_CONTAINER), "podSpecPatch", "no container `worker`"),
    ("patch-broken", scenario(workflow(pod(resources=memory("[1, 2][asInt(retries)]")))), "retries", "Attempt 3"),
    ("expression-broken", scenario(m.UNCAST), "retries + 1", "mismatched types string and int"),
    ("expression-broken", scenario(with_expression("lastRetry.exitCode > 1")), "expression", "string > int"),
    ("expression-broken", scenario(with_expression("retries <")), "expression", "unexpected token"),
    ("expression-broken", scenario(with_expression("asInt(lastRetry.duration) < 60")), "expression", "has a fraction"),
    ("strategy-broken", scenario(workflow(pod("limit: 1\nbackoff: {duration: 1d}"))), "backoff", "1d"),
    ("max-duration-cuts-retries", scenario(m.WINDOW), "maxDuration", "2 of the 5 retries"),
    (
        "deadline-cuts-retries",
        scenario(workflow(pod("limit: 5\nbackoff: {duration: 1m}"), spec="activeDeadlineSeconds: 150\n")),
        "activeDeadlineSeconds",
        "2 of the 5 retries",
    ),
    (
        "retries-multiply",
        scenario(m.MULTIPLIED),
        "retryStrategy",
        "9 pods (3 × 3) for one call of `work`, and 18 in all",
    ),
    ("no-limit", scenario(m.UNBOUNDED), "retryStrategy", "nothing counts the retries"),
    ("continue-on-hides-failure", scenario(m.HIDDEN), "continueOn", "`backup` fails"),
    ("no-exit-code", scenario(m.LOOP_EXIT_CODE), "when", "waits for it for ever"),
    ("no-exit-code", scenario(m.LOOP_EXIT_CODE, argo="3.6"), "when", "leaves the tag as text"),
    ("no-exit-code", scenario(workflow(HOOKED + "        expression: steps.a.exitCode == '1'", m.WORK)), "'1'", "hook"),
    (
        "not-in-this-release",
        scenario(
            m.LOOP_EXIT_CODE.replace("{{tasks.sync.exitCode}} != 0", "'{{tasks.sync.status}}' != Failed"), argo="3.6"
        ),
        "when",
        "from Argo 3.7",
    ),
    ("never-ends", scenario(m.LOOP_EXIT_CODE), "when", "`revert` waits"),
    ("not-in-this-release", scenario(m.FORGETFUL, argo="3.6"), "lastRetry", "only from Argo 3.7"),
    ("not-in-this-release", scenario(with_expression("lastRetry.exitCodes == '1'")), "exitCodes", "`proposal`"),
    ("unknown-field", scenario(with_expression("lastRetry.exitcode == '1'")), "exitcode", "`lastRetry.exitCode`?"),
    (
        "tag-left-as-text",
        scenario(workflow(pod("", container=m.ECHO.format("{{retries}}")))),
        "args",
        "no `retryStrategy`",
    ),
    ("tag-left-as-text", scenario(with_expression("'{{lastRetry.exitCode}}' == '1'")), "'1'", "never replaced"),
    ("string-vs-number", scenario(with_expression("lastRetry.exitCode == 137")), "137", "never true"),
    ("string-vs-number", scenario(with_expression("lastRetry.exitCode not in [1, 2]")), "[1, 2]", "always true"),
    ("string-vs-number", scenario(with_expression("(lastRetry.exitCode ?? '0') != 1")), "??", "always true"),
    ("message-never-matches", scenario(with_expression("lastRetry.message matches '^OOMKilled'")), "OOM", "`main: OOM"),
    ("message-never-matches", scenario(with_expression("lastRetry.message contains 'Pod deleted'")), "Pod", "its case"),
    ("outgrows-nodes", scenario(workflow(pod(resources=memory(m.GROWING))), node_memory="350Mi"), "retries", "400Mi"),
    ("setting-has-no-effect", scenario(m.LIBRARY), "retryStrategy", "does not reach `work`"),
    ("setting-has-no-effect", scenario(m.MULTIPLIED + "  retryStrategy: {limit: 9}\n"), "limit: 9", "never reads"),
    ("fail-fast-cuts-retries", scenario(m.FAIL_FAST), "failFast", "`work`"),
    ("policy-skips-failure", scenario(workflow(pod())), "retryStrategy", "A deleted pod is not retried"),
    ("policy-skips-failure", scenario(workflow(pod("limit: 1\nretryPolicy: OnError"))), "OnError", "An evicted pod"),
    ("memory-grows-without-oom", scenario(workflow(pod(resources=memory(m.GROWING)))), "retries", "(100Mi, 200Mi)"),
    ("invalid-spec", scenario(workflow(m.STEPS)), "template: work", "no template named `work`"),
    (
        "run-error",
        scenario(workflow(m.dag("name: a\ntemplate: work\nwithParam: p, q"), m.WORK)),
        "name: a",
        "JSON list",
    ),
    ("waits-for-a-person", scenario(workflow("name: main\nsuspend: {}")), "suspend", "resume"),
]


@pytest.mark.parametrize(("code", "case", "on_line", "said"), MISTAKES, ids=[row[0] for row in MISTAKES])
def test_a_mistake_is_found_with_no_failure_scripted(code, case, on_line, said):
    finding = only(case, code)
    assert on_line in line_of(case, finding)
    assert said in finding.message
    assert code in {one.code for one in playground.simulate(proof(case, finding)).findings}


SOUND = [
    workflow(pod(resources=memory(m.GROWING))),
    workflow(pod("limit: 3\nbackoff: {duration: 10s, factor: 2, maxDuration: 1h}")),
    workflow(pod("limit: 3"), spec="activeDeadlineSeconds: 30\n"),  # only the assumed 10 s would not fit
    workflow(pod("expression: asInt(retries) < 3")),
    workflow(pod(container=m.ECHO.format("{{ jinja_name }} {{pod}}"))),
    workflow(m.STEPS + "\nretryStrategy: {limit: 1}", pod(name="work")),
    workflow(m.STEPS, m.WORK, spec="retryStrategy: {limit: 2, retryPolicy: OnError}\n"),
    with_expression("asInt(lastRetry.exitCode) in [137, 143] || lastRetry.status == 'Error'"),
    with_expression("lastRetry.exitCode != '1'", "retryPolicy: OnFailure\n"),
    with_expression("lastRetry.message matches '^OOMKilled|^main: OOMKilled'"),
    with_expression("lastRetry.message contains 'error' || lastRetry.message contains 'quota'"),
    with_expression("(lastRetry.exitCodes ?? '') == ''"),
    workflow(m.dag(m.LOOP, "name: b\ntemplate: work\ndependencies: [sync]"), m.WORK),
]


@pytest.mark.parametrize("manifest", SOUND)
def test_a_sound_manifest_has_no_warning(manifest):
    assert alarms(scenario(manifest)) == set()


def test_the_shortest_proof_is_given():
    (rule,) = only(scenario(m.FORGETFUL), "memory-falls").failures
    assert [outcome.kind for outcome in rule.sequence] == ["oom", "exit"]


def test_failures_that_show_a_finding_need_no_proof():
    assert only(scenario(m.FORGETFUL, "oom,1"), "memory-falls").failures is None


def test_a_run_that_retries_without_bound_never_ends():
    case = scenario(m.UNBOUNDED)
    result = playground.simulate(proof(case, only(case, "no-limit")))
    assert [finding.code for finding in result.findings] == ["never-ends", "no-limit"]


def test_a_policy_that_skips_what_the_expression_names_is_a_warning():
    case = scenario(with_expression("lastRetry.exitCode == '42'", "retryPolicy: OnError\n"))
    finding = only(case, "policy-skips-failure")
    assert (finding.severity, finding.failures[0].sequence[0].exit_code) == ("warning", 42)


def test_max_duration_that_kills_a_retry():
    slow = FailureRule(sequence=(Outcome.of("exit"),), then=Outcome.of("success", 600))
    assert "kills attempt 2" in only(scenario(m.WINDOW, failures=(slow,)), "max-duration-cuts-retries").message


def test_an_exit_code_that_a_lost_pod_takes_with_it():
    tasks = "name: a\ntemplate: work", "name: b\ntemplate: work\ndepends: a.Errored\nwhen: '{{tasks.a.exitCode}} > 1'"
    finding = only(scenario(workflow(m.dag(*tasks), m.WORK)), "no-exit-code")
    assert "pod deleted" in finding.message
    assert finding.failures[0].then.kind == "deleted"


def test_a_default_of_the_controller_is_shown_on_the_template_that_it_wraps():
    case = scenario(workflow(m.STEPS, m.WORK), controller=ControllerSettings({"spec": {"retryStrategy": {"limit": 1}}}))
    finding = only(case, "retries-multiply")
    assert "name: main" in line_of(case, finding)
    assert "workflowDefaults" in finding.message


def test_a_hook_that_is_taken_for_an_attempt():
    case = playground.load((ROOT / "tests/conformance/flow/hooks-retried-hook-on-retried-step.yaml").read_text())
    assert "hook-taken-for-attempt" in {finding.code for finding in playground.simulate(case).findings}


def test_a_broken_expression_of_a_hook_that_ends_a_retry_with_no_expression():
    spec = "retryStrategy: {expression: nope == 1}\n"
    spec += "hooks: {h: {expression: workflow.status == 'Succeeded', template: tell}}\n"
    manifest = workflow(pod(), pod("", name="tell", resources="limits: {memory: lots}"), spec=spec)
    assert "nope" in only(scenario(manifest), "expression-broken").message


def test_a_template_that_the_run_does_not_reach_is_tried_alone():
    spare = pod(name="spare", resources=memory("lastRetry.exitCode == '137' ? 200 : 100"))
    spare += "\ninputs: {parameters: [{name: p}], artifacts: [{name: a, path: /a}]}"
    finding = only(scenario(workflow(pod(""), spare)), "memory-falls")
    assert finding.message.endswith("This run does not reach `spare`.")
    assert finding.failures is None
    assert "asInt(retries)" in finding.fix.manifest


def fan_out(count, more=""):
    steps = f"name: main\nsteps:\n- - {{name: scan, template: work, withSequence: {{count: {count}}}{more}}}"
    return workflow(steps, pod(name="work", resources=memory("lastRetry.exitCode == '137' ? 200 : 100")))


def test_shards_share_one_finding():
    codes = [finding.code for finding in playground.simulate(scenario(fan_out(20), "oom,1")).findings]
    assert codes == ["memory-falls"]


@pytest.mark.parametrize(
    ("more", "fail", "is_complete"),
    [("", "evicted", True), (", continueOn: {failed: true}", "", True), (", continueOn: {failed: true}", "1", False)],
)
def test_a_large_workflow_is_searched_in_a_sketch_or_by_template_and_says_what_that_leaves(more, fail, is_complete):
    case = scenario(fan_out(510, more), fail)
    by_code = {finding.code: finding for finding in found(case)}
    assert by_code["memory-falls"].failures[0].template == "work"
    assert ("search-stopped" not in by_code) == is_complete


def test_the_search_comes_in_slices():
    case = scenario(m.FORGETFUL)
    assert sum(1 for _ in lint.complete(case, playground.simulate(case))) > 10


READER = "name: main\nsteps:\n- - {name: ask, template: work}\n- - name: use\n    template: sized\n    "
SIZED = pod("", name="sized", resources='limits: {memory: "{{inputs.parameters.size}}"}')
SIZED += "\ninputs: {parameters: [{name: size, default: 1Gi}]}"


@pytest.mark.parametrize(
    ("use", "code"),
    [
        ("when: '{{steps.ask.outputs.result}} == yes'", "expression-broken"),
        ("arguments: {parameters: [{name: size, value: '{{steps.ask.outputs.result}}x'}]}", "patch-broken"),
        ("withParam: '[{{steps.ask.outputs.result}},]'", "run-error"),
    ],
)
def test_an_output_is_blamed_only_once_it_is_scripted(use, code):
    case = scenario(workflow(READER + use, m.WORK, SIZED))
    assert playground.simulate(case).phase != "Succeeded"
    assert alarms(case) == set()
    scripted = FailureRule("work", then=replace(Outcome.of("success"), result="a b"))
    assert code in alarms(replace(case, failures=(scripted,)))


def test_what_a_failed_pod_wrote_is_not_taken_for_the_result_of_a_success():
    failed = FailureRule("work", then=replace(Outcome.of("oom"), result="Killed at line 3"))
    manifest = workflow(READER + "when: '{{steps.ask.outputs.result}} == yes'", m.WORK, SIZED)
    assert alarms(scenario(manifest, failures=(failed,))) == set()


def test_a_stand_in_is_not_blamed():
    case = playground.load(
        "- name: a\n  template: work\n  when: '{{workflow.parameters.size}} {{workflow.parameters.test}}'\n"
    )
    assert playground.simulate(case).phase != "Succeeded"
    assert alarms(case) == set()


def test_the_pasted_task_list():
    case = playground.load((ROOT / "tests/pasted/task-list.txt").read_text())
    assert ("no-exit-code", 13) in {(one.code, one.line) for one in playground.simulate(case).findings}


def test_errors_come_first_and_then_the_lines_decide():
    case = scenario(m.OVER_LIMIT.replace("limit: 3", "retryPolicy: OnFailure"))
    assert [finding.code for finding in found(case)] == [
        "pod-refused",
        "no-limit",
        "limit-not-raised",
        "policy-skips-failure",
        "memory-grows-without-oom",
    ]


@pytest.mark.parametrize(
    ("source", "mended"),
    [
        ("lower(lastRetry.message) contains 'OOMKilled'", "lower(lastRetry.message) contains 'oomkilled'"),
        ("indexOf(lastRetry.message, 'Node Shutdown') >= 0", "indexOf(lastRetry.message, 'node shutdown') >= 0"),
        ("'Pod Deleted' == lastRetry.message", "'pod deleted' == lastRetry.message"),
    ],
)
def test_a_message_is_missed_in_other_styles(source, mended):
    fix = only(scenario(with_expression(source)), "message-never-matches").fix
    assert mended in fix.manifest
    assert alarms(scenario(fix.manifest)) == set()


def test_memory_falls_when_a_retried_parent_starts_the_attempts_again():
    work = pod("limit: 1", name="work", resources=memory(m.GROWING))
    finding = only(scenario(workflow(m.STEPS + "\nretryStrategy: {limit: 1}", work)), "memory-falls")
    assert "(100Mi, 200Mi, 100Mi). A template around it was retried" in finding.message


def test_memory_falls_on_the_line_of_the_memory():
    resources = memory("lastRetry.exitCode == '137' ? 200 : 100").replace("\n", '\n  cpu: "{{=1 + asInt(retries)}}"\n')
    case = scenario(workflow(pod(resources=resources)))
    assert "memory:" in line_of(case, only(case, "memory-falls"))


def test_a_later_call_of_the_same_template_is_failed_too():
    tasks = (
        "name: lint\ntemplate: work\ncontinueOn: {failed: true}",
        "name: test\ntemplate: work\ndependencies: [lint]",
        "name: tell\ntemplate: work\ndependencies: [test]\ncontinueOn: {failed: true}",
    )
    finding = only(scenario(workflow(m.dag(*tasks), m.WORK)), "continue-on-hides-failure")
    assert finding.failures[0].step == "test"


def test_an_exit_code_that_is_read_in_brackets():
    reader = "name: b\ntemplate: work\ndepends: a-1.Errored\nwhen: \"{{=tasks['a-1'].exitCode != '0'}}\""
    assert "no-exit-code" in alarms(scenario(workflow(m.dag("name: a-1\ntemplate: work", reader), m.WORK)))


def test_the_exit_code_of_a_steps_template():
    reader = "name: b\ntemplate: work\ndepends: a\nwhen: '{{tasks.a.exitCode}} > 0'"
    case = scenario(workflow(m.dag("name: a\ntemplate: inner", reader), m.STEPS.replace("main", "inner"), m.WORK))
    assert alarms(case) == {"invalid-spec", "no-exit-code"}
    assert "when" in line_of(case, only(case, "no-exit-code"))


def test_a_strategy_in_a_container_has_no_effect():
    case = scenario(workflow(pod("", container="container: {image: alpine, command: [run], retryStrategy: {}}")))
    assert "It belongs further out" in only(case, "setting-has-no-effect").message


def test_a_backslash_that_reaches_an_expression():
    case = scenario(workflow(pod(container=m.ECHO.format(r"{{=retries == \"1\"}}"))))
    assert "single quotes" in only(case, "expression-broken").message


def test_a_trial_that_meets_our_limit_is_told():
    finding = only(scenario(with_expression("len(sprig.until(1000000000)) > 0")), "search-stopped")
    assert "playground's limit" in finding.message


def test_a_costly_expression_is_not_run_over_and_over(monkeypatch):
    monkeypatch.setattr(search, "MAX_SLICES", 20)
    case = scenario(with_expression("let all_of = 1..200; all(all_of, all(all_of, # > asInt(retries) - 9))"))
    before = expr.steps_taken()
    playground.simulate(replace(case, failures=(FailureRule(sequence=(Outcome.of("exit"),)),)))
    once = expr.steps_taken() - before
    assert "search-stopped" in {finding.code for finding in found(case)}
    assert expr.steps_taken() - before < 4 * once


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"failures": (FailureRule("wrok"),)}, ["no template named `wrok`. Did you mean `work`?"]),
        ({"failures": (FailureRule(step="secnd"),)}, ["no step or task named `secnd`. Did you mean `second`?"]),
        ({"parameters": {"shards": "4"}}, ["no parameter named `shards`."]),
        ({"failures": (FailureRule("work", "first", then=Outcome.of("oom")), FailureRule(step="second"))}, []),
    ],
)
def test_a_scenario_that_names_what_the_manifest_lacks(fields, said):
    told = [one.message for one in found(scenario(workflow(m.STEPS, m.WORK), **fields)) if one.code == "names-nothing"]
    assert [message.partition("there is ")[2] for message in told] == said


@pytest.mark.parametrize(
    ("depends", "codes"), [("a", {"hook-taken-for-attempt"}), ("a || a.Failed || a.Errored", set())]
)
def test_an_exit_hook_that_is_taken_for_the_result_of_its_task(depends, codes):
    tasks = "name: a\ntemplate: work\nhooks: {exit: {template: tell}}", f"name: b\ntemplate: tell\ndepends: {depends}"
    assert alarms(scenario(workflow(m.dag(*tasks), pod(name="work"), pod("", name="tell")))) == codes


def test_a_hooked_step_in_a_template_of_its_own_keeps_its_failure():
    inner = "name: inner\nsteps:\n- - {name: a, template: work, hooks: {exit: {template: tell}}}"
    manifest = workflow(m.dag("name: a\ntemplate: inner"), inner, pod(name="work"), pod("", name="tell"))
    case = scenario(manifest, failures=(FailureRule("work", then=Outcome.of("exit")),))
    assert (playground.simulate(case).phase, alarms(case)) == ("Failed", set())
