import re

from playground.model.scenario import ControllerSettings
from tests.helpers.runs import manifest, pod, steps
from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, fewer_pods, finding_of, line_of, scenario
from tests.lint.manifests import workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found("retries-multiply", scenario(m.MULTIPLIED), "retryStrategy", "3 of `main` × 3 of `work`")


def test_it_leaves_the_number_of_pods_to_the_worst_case():
    """This pod is never retried by itself, so the limits allow 9 pods where only 3 can run."""
    work = pod(retryStrategy={"limit": 2, "expression": "false"})
    case = scenario(manifest(steps(["a"]), work, retryStrategy={"limit": 2}))
    assert not re.search(r"\d pods", finding_of(case, "retries-multiply").message)


def test_the_fix_improves_the_run():
    assert_fixed("retries-multiply", scenario(m.MULTIPLIED), fewer_pods)


def test_a_default_of_the_controller_is_shown_on_the_template_that_it_wraps():
    case = scenario(workflow(m.STEPS, m.WORK), controller=ControllerSettings({"spec": {"retryStrategy": {"limit": 1}}}))
    finding = finding_of(case, "retries-multiply")
    assert "name: main" in line_of(case, finding)
    assert "workflowDefaults" in finding.message


def test_a_default_with_no_limit_has_no_most_pods():
    case = scenario(workflow(m.STEPS, m.WORK, spec="retryStrategy: {retryPolicy: Always}\n"))
    assert_found("retries-multiply", case, "retryStrategy", "No `limit` bounds the attempts of `main`")
