from dataclasses import replace

import pytest

import playground
from playground.model.scenario import FailureRule, Outcome, Scenario
from tests.helpers.repositories import (
    call,
    document,
    library,
    notes,
    pod,
    pods,
    problems,
    run_alone,
    scenario_of,
    steps,
    workflow,
)
from tests.lint.helpers import warnings_and_errors

FROM_CONFIG_MAP = {"name": "tag", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "image-tag"}}}
BY_REGION = {
    "name": "size",
    "valueFrom": {"configMapKeyRef": {"name": "sizes", "key": "size-{{workflow.parameters.r}}"}},
}
MOUNTS = {"image": "alpine", "command": ["echo"], "volumeMounts": [{"name": "shared", "mountPath": "/s"}]}


def echo(text, **fields):
    return {"name": "main", "container": {"image": "alpine", "command": ["echo", text]}, **fields}


SUPPLIED = {
    "sample": workflow(echo("{{workflow.parameters.sample}}"), arguments={"parameters": [{"name": "sample"}]}),
    "region": library("lib", echo("{{workflow.parameters.region}}")),
    "file": library("lib", pod(inputs={"parameters": [{"name": "file"}]})),
    "data": library("lib", pod(inputs={"artifacts": [{"name": "data", "path": "/d"}]})),
    "shared": library("lib", {"name": "main", "container": MOUNTS}),
    "image-tag": workflow(echo("{{workflow.parameters.tag}}"), arguments={"parameters": [FROM_CONFIG_MAP]}),
    "slots": workflow(pod(synchronization={"semaphores": [{"configMapKeyRef": {"name": "locks", "key": "slots"}}]})),
    "size-stand-in": library("lib", pod(inputs={"parameters": [BY_REGION]})),
    "elsewhere": workflow(steps(call("a", "elsewhere"), call("b", "elsewhere", "other"))),
    "whole": document("Workflow", "flow", workflowTemplateRef={"name": "whole"}, onExit="tidy"),
    "workflow.labels.team": library("lib", echo("{{workflow.labels.team}}")),
    "workflow.failures": library("lib", echo("{{workflow.failures}}")),
    "workflow.outputs.parameters.id": library("lib", echo("{{workflow.outputs.parameters.id}}")),
}


@pytest.mark.parametrize("name", SUPPLIED)
def test_what_someone_else_supplies_gets_a_stand_in_and_a_note(name):
    result = run_alone(SUPPLIED[name])
    assert (result.phase, problems(result)) == ("Succeeded", [])
    assert any(f"`{name}`" in note.message and note.line for note in notes(result))


@pytest.mark.parametrize("name", ["sample", "image-tag", "elsewhere", "whole"])
def test_without_stand_ins_argo_has_the_last_word(name):
    assert playground.simulate(Scenario(SUPPLIED[name])).phase in ("Failed", "Error")


@pytest.mark.parametrize(
    "text",
    [
        workflow(echo("{{workflow.parameters.undeclared}}")),
        workflow(pod(inputs={"parameters": [{"name": "file"}]})),
        workflow(steps({"name": "a", "template": "absent"})),
        workflow(steps(call("a", "lib", "absent"))) + "---\n" + library("lib"),
        library("lib", echo("{{inputs.parameters.undeclared}}")),
        document(
            "CronWorkflow",
            "nightly",
            workflowSpec={"entrypoint": "main", "templates": [pod()], "arguments": {"parameters": [{"name": "a"}]}},
        ),
    ],
)
def test_what_nobody_could_supply_is_still_refused(text):
    assert run_alone(text).message.startswith("invalid spec")


@pytest.mark.parametrize(
    ("name", "template", "declared"),
    [
        ("{{workflow.parameters.x}}", "main", {}),
        ("job-{{workflow.parameters.x}}", "main", {"value": "nightly"}),
        ("elsewhere", "{{workflow.parameters.x}}", {}),
        ("lib", "{{workflow.parameters.x}}", {}),
        ("{{item}}", "main", {}),
    ],
)
def test_a_reference_with_a_tag_finds_something_to_run(name, template, declared):
    step = call("a", name, template, withItems=["looped"])
    text = workflow(steps(step), arguments={"parameters": [{"name": "x", **declared}]}) + "---\n" + library("lib")
    result = run_alone(text)
    assert (result.phase, len(pods(result))) == ("Succeeded", 1)


def test_a_workflows_own_missing_volume_is_an_error_whatever_else_stands_in():
    text = workflow(
        {"name": "main", "container": {**MOUNTS, "args": ["{{workflow.parameters.sample}}"]}},
        arguments={"parameters": [{"name": "sample"}]},
    )
    assert [finding.code for finding in problems(run_alone(text))] == ["run-error"]


def test_the_retry_logic_behind_stand_ins_is_checked():
    work = pod("work", retryStrategy={"limit": 2, "backoff": {"duration": "2d"}})
    each = {"name": "each", "template": "work", "withParam": "{{steps.list.outputs.parameters.files}}"}
    text = workflow(steps(call("list", "elsewhere"), each), work)
    assert warnings_and_errors(scenario_of({"a.yaml": text}, "a.yaml")) == {"strategy-broken"}


def test_what_the_scenario_gives_wins_over_a_stand_in():
    each = {"name": "each", "template": "work", "withParam": "{{steps.list.outputs.result}}"}
    text = workflow(steps({"name": "list", "template": "work"}, each), pod("work"))
    scenario = scenario_of({"a.yaml": text}, "a.yaml")
    scripted = FailureRule(step="list", then=Outcome("success", 0, result="[1, 2, 3]"))
    assert len(pods(playground.simulate(scenario))) == 3
    assert len(pods(playground.simulate(replace(scenario, failures=(scripted,))))) == 4

    given = scenario_of({"a.yaml": SUPPLIED["file"]}, "a.yaml", settings=Scenario("", parameters={"file": "x"}))
    result = playground.simulate(given)
    assert (pods(result)[0].inputs, notes(result)) == ({"file": "x"}, [])
