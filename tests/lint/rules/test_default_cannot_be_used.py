from dataclasses import replace

import pytest

import playground
from playground.model.scenario import Scenario
from tests.helpers.runs import manifest, pod, steps
from tests.lint.helpers import assert_found, warnings_and_errors

INPUTS = {"parameters": [{"name": "out"}]}
WRITE = pod(inputs=INPUTS)


def submitted(*templates, kind="WorkflowTemplate"):
    text = manifest(*templates, arguments={"parameters": [{"name": "out", "value": "s3://{{ pod.name }}"}]})
    return Scenario(manifest=text.replace("kind: Workflow", f"kind: {kind}"), stand_ins=True)


def passing_on(value):
    call = {"name": "write", "template": "work", "arguments": {"parameters": [{"name": "out", "value": value}]}}
    return steps([call]) | {"inputs": INPUTS}


def test_the_template_is_not_said_to_be_refused_and_its_steps_run():
    case = submitted(passing_on("{{inputs.parameters.out}}"), WRITE)
    assert_found("default-cannot-be-used", case, "pod.name", "has to set `out`")
    assert (playground.simulate(case).phase, warnings_and_errors(case)) == ("Succeeded", {"default-cannot-be-used"})
    assert warnings_and_errors(replace(case, parameters={"out": "s3://mine"})) == set()


@pytest.mark.parametrize("templates", [(WRITE,), (passing_on("s3://fixed"), WRITE)], ids=["a pod", "not passed on"])
def test_a_default_that_works_is_kept(templates):
    assert warnings_and_errors(submitted(*templates)) == set()


@pytest.mark.parametrize(
    ("kind", "value"),
    [("Workflow", "{{inputs.parameters.out}}"), ("WorkflowTemplate", "{{workflow.parameters.out}}")],
)
def test_what_argo_lint_refuses_is_refused(kind, value):
    assert warnings_and_errors(submitted(passing_on(value), WRITE, kind=kind)) == {"invalid-spec"}


def writing_to(default):
    inputs = {"parameters": [{"name": "path", "default": default}]}
    return pod(inputs=inputs, outputs={"artifacts": [{"name": "log", "path": "{{inputs.parameters.path}}"}]})


@pytest.mark.parametrize(("default", "codes"), [("", set()), ("/out/../etc", {"default-cannot-be-used"})])
def test_a_blank_default_gets_a_stand_in_and_any_other_that_argo_refuses_a_warning(default, codes):
    assert warnings_and_errors(submitted(writing_to(default))) == codes
