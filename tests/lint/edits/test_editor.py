import json

import yaml

import playground
from tests.lint import manifests as m
from tests.lint.helpers import changed_lines, finding_of, findings, scenario
from tests.lint.manifests import pod, with_expression, workflow


def test_only_the_words_at_fault_change():
    manifest = workflow(pod("limit: 3\nexpression: lastRetry.exitCode == 137  # lastRetry.exitCode of an OOM"))
    assert changed_lines(scenario(manifest), "string-vs-number") == [
        "-       expression: lastRetry.exitCode == 137  # lastRetry.exitCode of an OOM",
        "+       expression: asInt(lastRetry.exitCode) == 137  # lastRetry.exitCode of an OOM",
    ]


def test_a_fragment_is_fixed_at_its_own_indentation():
    case = playground.load("      retryStrategy:\n        retryPolicy: Always  # for spot nodes\n")
    assert changed_lines(case, "no-limit") == ['+         limit: "3"']


def test_an_empty_strategy_gets_its_limit():
    case = scenario(workflow(f"name: main\nretryStrategy: {{}}\n{m.POD}"))
    assert changed_lines(case, "no-limit")[1] == '+     retryStrategy: {limit: "3"}'


def test_an_edit_that_would_change_more_than_it_says_is_not_offered():
    shared = (
        workflow(
            f"name: main\nretryStrategy:\n  limit: 1\n  expression: &test lastRetry.exitCode == 137\n{m.POD}",
            spec="",
        )
        + "  arguments:\n    parameters: [{name: note, value: *test}]\n"
    )
    assert [one.fix for one in findings(scenario(shared)) if one.code == "string-vs-number"] == [None]


def test_a_field_is_found_by_its_column_among_many_like_it_on_one_line():
    document = yaml.safe_load(m.FAIL_FAST)
    idle = [{"name": f"idle-{n}", "failFast": True, "steps": [[{"name": "a", "template": "work"}]]} for n in range(50)]
    document["spec"]["templates"][:0] = idle
    fixed = json.loads(finding_of(scenario(json.dumps(document)), "fail-fast-cuts-retries").fix.manifest)
    assert [one["name"] for one in fixed["spec"]["templates"] if "failFast" not in one] == ["main", "work"]


def test_the_first_field_of_a_list_item_is_removed_without_its_dash():
    case = scenario(workflow(f"failFast: true\n{m.STEPS}", pod(name="work")))
    assert "  templates:\n  - name: main\n" in finding_of(case, "fail-fast-cuts-retries").fix.manifest


def test_an_expression_with_a_parameter_in_it_is_edited_as_written():
    manifest = with_expression("lastRetry.exitCode == {{workflow.parameters.code}}")
    manifest += "  arguments: {parameters: [{name: code, value: '137'}]}\n"
    fixed = finding_of(scenario(manifest), "string-vs-number").fix.manifest
    assert "asInt(lastRetry.exitCode) == {{workflow.parameters.code}}" in fixed
