import pytest

from playground.model.scenario import FailureRule, Outcome
from tests.lint import manifests as m
from tests.lint.helpers import finding_of, findings, scenario
from tests.lint.manifests import pod, workflow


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
    told = [
        one.message for one in findings(scenario(workflow(m.STEPS, m.WORK), **fields)) if one.code == "names-nothing"
    ]
    assert [message.partition("there is ")[2] for message in told] == said


def test_a_parameter_that_is_only_mentioned_in_a_comment_names_nothing():
    case = scenario(workflow(pod()) + "# shards\n", parameters={"shards": "4"})
    assert "no parameter named `shards`" in finding_of(case, "names-nothing").message


def test_a_parameter_that_a_tag_reads_is_used():
    case = scenario(
        workflow(pod(container=m.ECHO.format("{{workflow.parameters.shards}}"))), parameters={"shards": "4"}
    )
    assert "names-nothing" not in {finding.code for finding in findings(case)}
