from dataclasses import replace

import pytest

import playground
from playground.model.scenario import FailureRule, Outcome
from tests.lint import manifests as m
from tests.lint.helpers import scenario, warnings_and_errors
from tests.lint.manifests import pod, workflow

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
    assert warnings_and_errors(case) == set()
    scripted = FailureRule("work", then=replace(Outcome.of("success"), result="a b"))
    assert code in warnings_and_errors(replace(case, failures=(scripted,)))


def test_what_a_failed_pod_wrote_is_not_taken_for_the_result_of_a_success():
    failed = FailureRule("work", then=replace(Outcome.of("oom"), result="Killed at line 3"))
    manifest = workflow(READER + "when: '{{steps.ask.outputs.result}} == yes'", m.WORK, SIZED)
    assert warnings_and_errors(scenario(manifest, failures=(failed,))) == set()


def test_a_placeholder_is_not_blamed():
    case = playground.load(
        "- name: a\n  template: work\n  when: '{{workflow.parameters.size}} {{workflow.parameters.test}}'\n"
    )
    assert playground.simulate(case).phase != "Succeeded"
    assert warnings_and_errors(case) == set()
