import pytest

from playground.argo import depends
from playground.argo.templates import Library, template_type, with_defaults
from playground.argo.validation import validate_in_slices
from playground.argo.workflow import submit
from playground.model.errors import ArgoError
from playground.model.releases import RELEASES
from playground.model.scenario import ControllerSettings, Scenario
from playground.scenario.prepare import prepare
from playground.support.work import run_to_end

LIBRARY = """\
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: lib}
spec:
  entrypoint: work
  parallelism: 2
  suspend: true
  arguments:
    parameters:
    - {name: size, value: small, enum: [small, large]}
    - {name: zone, valueFrom: {configMapKeyRef: {name: settings, key: zone}}}
  hooks:
    exit: {template: work, arguments: {parameters: [{name: from, value: lib}]}}
  templates:
  - {name: work, container: {image: worker}}
  - name: first
    inputs: {parameters: [{name: who}]}
    steps: [[{name: run, inline: {container: {image: "first-{{inputs.parameters.who}}"}}}]]
  - name: second
    steps: [[{name: run, inline: {container: {image: second}}}]]
"""


def manifest(spec, metadata="{name: wf}", kind="Workflow"):
    return f"apiVersion: argoproj.io/v1alpha1\nkind: {kind}\nmetadata: {metadata}\nspec: {spec}\n---\n{LIBRARY}"


def submitted(text, defaults=None, **fields):
    return submit(prepare(Scenario(text, controller=ControllerSettings(defaults), **fields)))


def test_a_generated_name_and_the_default_namespace():
    workflow = submitted(manifest("{workflowTemplateRef: {name: lib}}", "{generateName: scan-}"))
    assert (workflow.name, workflow.namespace) == ("scan-xxxxx", "argo")


def test_the_workflow_beats_its_template_which_beats_the_defaults():
    defaults = {"metadata": {"labels": {"team": "a"}}, "spec": {"parallelism": 9, "priority": 9, "entrypoint": "x"}}
    workflow = submitted(manifest("{workflowTemplateRef: {name: lib}, entrypoint: second}"), defaults)
    fields = ("entrypoint", "parallelism", "priority")
    assert [workflow.spec[field] for field in fields] == ["second", 2, 9]
    assert [workflow.place(field).line for field in fields] == [4, 11, None]
    assert workflow.metadata["labels"]["team"] == "a"
    assert "suspend" not in workflow.spec


def test_a_hook_is_taken_whole_from_one_side():
    workflow = submitted(manifest("{workflowTemplateRef: {name: lib}, hooks: {exit: {template: second}}}"))
    assert workflow.spec["hooks"]["exit"]["template"] == "second"
    assert not workflow.spec["hooks"]["exit"].get("arguments")


@pytest.mark.parametrize(("argo", "keeps_source"), [("3.6", True), ("3.7", False)])
def test_a_given_parameter_replaces_the_templates_whole_from_3_7(argo, keeps_source):
    workflow = submitted(LIBRARY, argo=argo, parameters={"zone": "eu"})
    size, zone = workflow.spec["arguments"]["parameters"]
    assert (workflow.name, zone["value"], size["value"]) == ("lib", "eu", "small")
    assert ("valueFrom" in zone) == keeps_source


def test_a_given_parameter_comes_first_and_loses_its_enum():
    spec = "{arguments: {parameters: [{name: a, value: b}, {name: size, enum: [small]}]}}"
    workflow = submitted(manifest(spec), parameters={"size": "huge"})
    assert workflow.spec["arguments"]["parameters"] == [{"name": "size", "value": "huge"}, {"name": "a", "value": "b"}]


def test_a_cron_workflow_lends_its_spec_and_metadata():
    spec = "{workflowMetadata: {labels: {team: a}}, workflowSpec: {workflowTemplateRef: {name: lib}, priority: 3}}"
    workflow = submitted(manifest(spec, "{name: nightly}", "CronWorkflow"))
    assert (workflow.name, workflow.spec["priority"], workflow.metadata["labels"]["team"]) == ("nightly", 3, "a")
    assert workflow.metadata["annotations"] == {"workflows.argoproj.io/scheduled-time": "2026-01-01T00:00:00Z"}


def test_a_missing_document_is_argos_error():
    with pytest.raises(ArgoError) as raised:
        submitted(manifest("{workflowTemplateRef: {name: lib, clusterScope: true}}"))
    assert (raised.value.message, raised.value.location.line) == (
        'clusterworkflowtemplates.argoproj.io "lib" not found',
        4,
    )


def test_names_resolve_inside_the_referenced_document():
    library = Library(submitted(manifest("{entrypoint: work, templates: [{name: work, suspend: {}}]}")))
    referenced = library.resolve(library.root, {"templateRef": {"name": "lib", "template": "second"}}, None)
    theirs = library.resolve(referenced.scope, {"template": "work"}, None)
    ours = library.resolve(library.root, {"template": "work"}, None)
    assert [(template_type(each.data), each.place.line) for each in (theirs, ours)] == [
        ("container", 20),
        ("suspend", 4),
    ]
    assert library.resolve(library.root, {"templateRef": {"name": "lib", "template": "work"}}, None) is theirs
    with pytest.raises(ArgoError, match=r"^template none not found in workflow template lib$"):
        library.resolve(library.root, {"templateRef": {"name": "lib", "template": "none"}}, None)


@pytest.mark.parametrize(
    ("argo", "image"), [("3.5", "first-me"), ("3.6", "first-placeholder-"), ("4.0", "first-__argo__internal__")]
)
def test_inline_steps_of_one_name_share_the_body_that_validation_stored(argo, image):
    step = "{name: a, templateRef: {name: lib, template: first}, arguments: {parameters: [{name: who, value: me}]}}"
    workflow = submitted(manifest(f"{{entrypoint: main, templates: [{{name: main, steps: [[{step}]]}}]}}"), argo=argo)
    library = Library(workflow)
    run_to_end(validate_in_slices(workflow, library))
    second = library.resolve(library.root, {"templateRef": {"name": "lib", "template": "second"}}, None)
    inline = library.resolve(second.scope, second.data["steps"][0][0], second.place)
    assert inline.data["container"]["image"].startswith(image)


def test_template_defaults_merge_field_by_field_and_keep_to_their_type():
    defaults = {"retryStrategy": {"limit": 3, "retryPolicy": "Always"}, "container": {"image": "base"}}
    template = {"retryStrategy": {"limit": 1}, "containerSet": {}}
    assert with_defaults(template, defaults, RELEASES["3.6"]) == {
        "retryStrategy": {"limit": 1, "retryPolicy": "Always"},
        "containerSet": {},
    }
    assert template_type(with_defaults(template, defaults, RELEASES["3.5"])) == "container"


def test_a_bare_dependency_is_spelt_out_as_its_own_continue_on_allows():
    tasks = {"a": {"continueOn": {"failed": True}}}
    task = {"depends": "b-1.Failed || (a && !b-1.Skipped)"}
    assert depends.dependencies(task) == ["b-1", "a"]
    assert depends.logic(task, tasks) == (
        "b-1.Failed || ((a.Succeeded || a.Skipped || a.Daemoned || a.Failed) && !b-1.Skipped)"
    )
    assert depends.logic({"dependencies": ["b", "c"]}, tasks) == (
        "(b.Succeeded || b.Skipped || b.Daemoned) && (c.Succeeded || c.Skipped || c.Daemoned)"
    )
