import re
from dataclasses import replace

import pytest

from playground.scenario.file.format import parse_failures
from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, finding_of, line_of, scenario, succeeds, warnings_and_errors
from tests.lint.manifests import memory, pod, workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found(
        "memory-falls", scenario(m.FORGETFUL), "lastRetry", "after exit 1 its memory falls from 200Mi to 100Mi"
    )


def test_the_fix_improves_the_run():
    assert_fixed(
        "memory-falls",
        scenario(
            m.FORGETFUL,
            failures=(replace(m.NEEDS_300MI[0], needs={"memory": "200Mi"}, sequence=(parse_failures("1,1").sequence)),),
        ),
        succeeds,
    )


def test_the_shortest_failures_are_given():
    (rule,) = finding_of(scenario(m.FORGETFUL), "memory-falls").failures
    assert [outcome.kind for outcome in rule.sequence] == ["oom", "exit"]


def test_memory_falls_when_a_retried_parent_starts_the_attempts_again():
    work = pod("limit: 1", name="work", resources=memory(m.GROWING))
    finding = finding_of(scenario(workflow(m.STEPS + "\nretryStrategy: {limit: 1}", work)), "memory-falls")
    assert "(100Mi, 200Mi, 100Mi). A template around it was retried" in finding.message


def test_memory_falls_on_the_line_of_the_memory():
    resources = memory("lastRetry.exitCode == '137' ? 200 : 100").replace("\n", '\n  cpu: "{{=1 + asInt(retries)}}"\n')
    case = scenario(workflow(pod(resources=resources)))
    assert "memory:" in line_of(case, finding_of(case, "memory-falls"))


def test_a_request_that_falls_under_a_fixed_limit():
    resources = memory("lastRetry.exitCode == '137' ? 200 : 100", "requests")
    case = scenario(workflow(pod(resources=resources, container=m.CAPPED)))
    assert_found("memory-falls", case, "lastRetry", "falls from 200Mi to 100Mi")


def fixed_formula(formula):
    case = scenario(workflow(pod(resources=f'limits:\n  memory: "{formula}"')))
    return re.search('memory: "(.*)"', finding_of(case, "memory-falls").fix.manifest)[1]


@pytest.mark.parametrize(
    ("formula", "fixed"),
    [
        ("{{=OOM ? '1Gi' : '512Mi'}}", "{{=asInt(retries) > 0 ? '1Gi' : '512Mi'}}"),
        ("{{=OOM ? 1.5 : 0.75}}Gi", "{{=asInt(retries) > 0 ? 1.5 : 0.75}}Gi"),
        ("{{=OOM ? 2 * 2 ** asInt(retries) : 2}}Gi", "{{=2 * 2 ** asInt(retries)}}Gi"),
        ("{{=min(2 * (OOM ? 1 + asInt(retries) : 1), 8)}}Gi", "{{=min(2 * (1 + asInt(retries)), 8)}}Gi"),
        ("{{=lastRetry.exitCode != '137' ? 1 : 3}}Gi", "{{=asInt(retries) < 1 ? 1 : 3}}Gi"),
        ("{{=retries != '0' && OOM ? 3 : 1}}Gi", "{{=asInt(retries) > 0 ? 3 : 1}}Gi"),
        ("{{=sprig.ternary(3, 1, OOM)}}Gi", "{{=sprig.ternary(3, 1, asInt(retries) > 0)}}Gi"),
        ("{{=lastRetry.message contains 'OOMKilled' ? 3 : 1}}Gi", "{{=asInt(retries) > 0 ? 3 : 1}}Gi"),
    ],
)
def test_the_fix_changes_only_the_test_of_the_last_failure(formula, fixed):
    assert (
        fixed_formula(
            formula.replace("OOM ", "lastRetry.exitCode == '137' ").replace("OOM)", "lastRetry.exitCode == '137')")
        )
        == fixed
    )


def test_the_fix_keeps_a_parameter_and_shows_each_call():
    formula = "{{= asInt(inputs.parameters.mem) * (lastRetry.exitCode == '137' ? 2 : 1) }}Gi"
    fix = finding_of(scenario(m.called_with((1, 16), f'limits:\n  memory: "{formula}"')), "memory-falls").fix
    assert "{{= asInt(inputs.parameters.mem) * (asInt(retries) > 0 ? 2 : 1) }}Gi" in fix.manifest
    in_gi = [[[size // 2**30 for size in sizes] for sizes in (one.before, one.after)] for one in fix.curves]
    assert in_gi[0] == [[1, 2, 1], [1, 2, 2]]
    assert in_gi[-1] == [[16, 32, 32, 32], [16, 32, 32, 32]]
    assert fix.is_verified


def test_a_fixed_limit_is_raised_if_the_request_would_pass_it():
    resources = memory("lastRetry.exitCode == '137' ? 100 + 100 * asInt(retries) : 100", "requests")
    fix = finding_of(scenario(workflow(pod(resources=resources, container=m.CAPPED))), "memory-falls").fix
    assert '"{{=100 + 100 * asInt(retries) + 150}}Mi"' in fix.manifest


def test_no_fix_is_offered_that_takes_memory_away():
    resources = memory("lastRetry.exitCode == '137' ? 200 : lastRetry.exitCode == '143' ? 400 : 100")
    finding = finding_of(scenario(workflow(pod(resources=resources))), "memory-falls")
    assert finding.fix is None
    assert "gets 200Mi where it had 400Mi" in finding.message
    assert "such as `{{=[100, 200, 400, 800][min(asInt(retries), 3)]}}Mi`" in finding.message


def test_no_fix_is_offered_under_which_a_run_outgrows_the_nodes():
    resources = memory("lastRetry.exitCode == '137' ? 100 + 100 * asInt(retries) : 100")
    finding = finding_of(scenario(workflow(pod(resources=resources)), node_memory="350Mi"), "memory-falls")
    assert finding.fix is None and "no longer succeeds" in finding.message


def test_the_advice_keeps_a_parameter():
    resources = memory("lastRetry.exitCode == '137' ? 800 : asInt(inputs.parameters.mem)")
    finding = finding_of(scenario(m.called_with((100, 1600), resources, "limit: 2")), "memory-falls")
    assert finding.fix is None and "keep the parameter" in finding.message


def test_no_fix_is_offered_that_still_reads_the_last_failure():
    resources = memory("lastRetry.exitCode == '137' && asInt(lastRetry.duration) < 600 ? 200 : 100")
    assert finding_of(scenario(workflow(pod(resources=resources))), "memory-falls").fix is None


def test_the_fix_points_out_another_formula_that_it_leaves():
    heap = """container: {image: a, command: [java], args: ["-Xmx{{=lastRetry.exitCode == '137' ? 150 : 50}}m"]}"""
    case = scenario(m.FORGETFUL.replace(m.POD, heap))
    (caveat,) = finding_of(case, "memory-falls").fix.caveats
    assert "? 150 : 50}}` still follows the last failure" in caveat


def test_a_fall_in_the_second_call_only():
    resources = memory("lastRetry.exitCode == '137' ? 800 : asInt(inputs.parameters.mem)")
    assert_found("memory-falls", scenario(m.called_with((800, 100), resources)), "lastRetry", "from 800Mi to 100Mi")


RECURSIVE = """name: main
inputs: {parameters: [{name: mem, value: "100"}]}
steps:
- - name: try
    template: work
    continueOn: {failed: true, error: true}
    arguments: {parameters: [{name: mem, value: "{{inputs.parameters.mem}}"}]}
- - name: again
    template: main
    when: "{{steps.try.status}} != Succeeded"
    arguments: {parameters: [{name: mem, value: "{{=(steps.try.exitCode ?? '') == '137' ? 200 : OTHERWISE}}"}]}"""


@pytest.mark.parametrize(("otherwise", "falls"), [("100", True), ("inputs.parameters.mem", False)])
def test_recursion_is_judged_as_the_worst_case_judges_it(otherwise, falls):
    work = pod("", name="work", resources='limits:\n  memory: "{{inputs.parameters.mem}}Mi"')
    case = scenario(workflow(RECURSIVE.replace("OTHERWISE", otherwise), f"{work}\n{m.TAKES_MEM}"))
    assert ("memory-falls" in warnings_and_errors(case)) == falls
