from pathlib import Path

import pytest

import playground
from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, finding_of, line_of, scenario, succeeds, warnings_and_errors
from tests.lint.manifests import workflow

HOOKED = "name: main\nsteps:\n- - name: a\n    template: work\n    hooks:\n      alert:\n        template: work\n"


@pytest.mark.parametrize(
    ("case", "on_line", "said"),
    [
        (scenario(m.LOOP_EXIT_CODE), "when", "waits for it for ever"),
        (scenario(m.LOOP_EXIT_CODE, argo="3.6"), "when", "leaves the tag as text"),
        (scenario(workflow(HOOKED + "        expression: steps.a.exitCode == '1'", m.WORK)), "'1'", "hook"),
    ],
)
def test_it_is_found_with_no_failure_scripted(case, on_line, said):
    assert_found("no-exit-code", case, on_line, said)


def test_the_fix_improves_the_run():
    assert_fixed("no-exit-code", scenario(m.LOOP_EXIT_CODE), succeeds)


def test_an_exit_code_that_a_lost_pod_takes_with_it():
    tasks = "name: a\ntemplate: work", "name: b\ntemplate: work\ndepends: a.Errored\nwhen: '{{tasks.a.exitCode}} > 1'"
    finding = finding_of(scenario(workflow(m.dag(*tasks), m.WORK)), "no-exit-code")
    assert "pod deleted" in finding.message
    assert finding.failures[0].then.kind == "deleted"


def test_the_pasted_task_list():
    case = playground.load((Path(__file__).parents[2] / "pasted/task-list.txt").read_text(encoding="utf-8"))
    assert ("no-exit-code", 13) in {(one.code, one.line) for one in playground.simulate(case).findings}


def test_an_exit_code_that_is_read_in_brackets():
    reader = "name: b\ntemplate: work\ndepends: a-1.Errored\nwhen: \"{{=tasks['a-1'].exitCode != '0'}}\""
    assert "no-exit-code" in warnings_and_errors(scenario(workflow(m.dag("name: a-1\ntemplate: work", reader), m.WORK)))


def test_the_exit_code_of_a_steps_template():
    reader = "name: b\ntemplate: work\ndepends: a\nwhen: '{{tasks.a.exitCode}} > 0'"
    case = scenario(workflow(m.dag("name: a\ntemplate: inner", reader), m.STEPS.replace("main", "inner"), m.WORK))
    assert warnings_and_errors(case) == {"invalid-spec", "no-exit-code"}
    assert "when" in line_of(case, finding_of(case, "no-exit-code"))


def test_the_exit_code_of_a_skipped_step():
    steps = "name: main\nsteps:\n- - {name: a, template: work, when: 1 == 2}\n"
    steps += "- - {name: b, template: work, when: '{{steps.a.exitCode}} == 0'}"
    assert_found("no-exit-code", scenario(workflow(steps, m.WORK)), "name: b", "`a` was skipped")
