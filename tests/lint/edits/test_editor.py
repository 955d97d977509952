import playground
from tests.lint import manifests as m
from tests.lint.helpers import changed_lines, findings, scenario
from tests.lint.manifests import pod, workflow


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
