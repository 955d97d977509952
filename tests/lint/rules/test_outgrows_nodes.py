from dataclasses import replace

from playground.model.scenario import FailureRule
from tests.lint import manifests as m
from tests.lint.helpers import assert_found, finding_of, scenario
from tests.lint.manifests import memory, pod, workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found(
        "outgrows-nodes", scenario(workflow(pod(resources=memory(m.GROWING))), node_memory="350Mi"), "retries", "400Mi"
    )


def test_the_fix_bounds_the_formula_in_its_own_unit():
    size = '{memory: "{{=2 * 2 ** asInt(retries)}}Gi"}'
    case = scenario(workflow(pod(resources=f"requests: {size}\nlimits: {size}")), node_memory="7680Mi")
    fix = finding_of(case, "outgrows-nodes").fix
    assert fix.manifest.count("{{=min(2 * 2 ** asInt(retries), 7.5)}}Gi") == 2


def test_a_job_that_needs_more_than_any_node_does_not_pass_unremarked():
    text = workflow(pod(resources="requests: {memory: 1Gi}\nlimits: {memory: 32Gi}"))
    case = replace(scenario(text, node_memory="8Gi"), failures=(FailureRule(needs={"memory": "20Gi"}),))
    assert "needs 20Gi, and no node can give more than 8Gi" in finding_of(case, "outgrows-nodes").message
