import pytest

import playground
from playground.model.scenario import FailureRule, Outcome
from tests.helpers.runs import recorded
from tests.lint import manifests as m
from tests.lint.helpers import scenario, warnings_and_errors
from tests.lint.manifests import pod, workflow


def test_a_hook_that_is_taken_for_an_attempt():
    case = recorded("flow/hooks-retried-hook-on-retried-step")
    assert "hook-taken-for-attempt" in {finding.code for finding in playground.simulate(case).findings}


@pytest.mark.parametrize(
    ("depends", "codes"), [("a", {"hook-taken-for-attempt"}), ("a || a.Failed || a.Errored", {"cleanup-hides-failure"})]
)
def test_an_exit_hook_that_is_taken_for_the_result_of_its_task(depends, codes):
    tasks = "name: a\ntemplate: work\nhooks: {exit: {template: tell}}", f"name: b\ntemplate: tell\ndepends: {depends}"
    assert warnings_and_errors(scenario(workflow(m.dag(*tasks), pod(name="work"), pod("", name="tell")))) == codes


def test_a_hooked_step_in_a_template_of_its_own_keeps_its_failure():
    inner = "name: inner\nsteps:\n- - {name: a, template: work, hooks: {exit: {template: tell}}}"
    manifest = workflow(m.dag("name: a\ntemplate: inner"), inner, pod(name="work"), pod("", name="tell"))
    case = scenario(manifest, failures=(FailureRule("work", then=Outcome.of("exit")),))
    assert (playground.simulate(case).phase, warnings_and_errors(case)) == ("Failed", set())
