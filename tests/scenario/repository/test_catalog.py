import textwrap

import pytest

import playground
from playground.explain.verdict import verdict
from playground.scenario import parsing
from playground.scenario.repository import PassReason, Repository
from tests.helpers import runs
from tests.helpers.repositories import call, document, library, pod, pods, scenario_of, steps, workflow

FLOW = workflow(pod())
SENSOR = """\
apiVersion: argoproj.io/v1alpha1
kind: Sensor
metadata: {name: on-upload}
spec:
  triggers:
  - template:
      argoWorkflow: {operation: terminate, source: {resource: {kind: Workflow, metadata: {name: old}}}}
  - template:
      %s:
        parameters: [{dest: spec.arguments.parameters.0.value}]
        source:
          %s
"""
FAN_OUT = workflow(
    steps({"name": "each", "template": "work", "withParam": "{{workflow.parameters.files}}"}),
    pod("work"),
    arguments={"parameters": [{"name": "files", "value": "${FILES}"}]},
)
OPENSHIFT = "kind: Template\nparameters: [{name: FILES}, {name: TRIES, value: '2'}]\nobjects:\n-\n"


def named(targets):
    return [(target.name, target.template) for target in targets]


def test_every_document_of_a_stream_is_a_target_that_runs_itself():
    stream = [workflow(pod("a")), workflow(pod("b"), kind="WorkflowTemplate"), workflow(pod("c"), name="other")]
    repository = Repository({"all.yaml": "---\n".join([*stream, workflow(pod("d"), name="other")])})
    names = ["Workflow/flow", "WorkflowTemplate/flow", "other#1", "other#2"]
    assert [target.name for target in repository.workflows] == names
    results = [playground.simulate(repository.scenario(target)) for target in repository.workflows]
    assert [pods(result)[0].template for result in results] == ["a", "b", "c", "d"]


def test_covering_targets_reach_every_template_and_no_more_than_it_takes():
    loop = steps({"name": "again", "template": "loop", "when": "false"}, name="loop")
    text = library("lib", pod("leaf"), steps({"name": "a", "template": "leaf"}, name="top"), loop)
    repository = Repository({"lib.yaml": text, "flow.yaml": workflow(pod(), pod("unused"))})
    assert named(repository.targets) == [("flow", None), ("lib", "leaf"), ("lib", "top"), ("lib", "loop")]
    assert named(repository.covering_targets) == [("flow", None), ("flow", "unused"), ("lib", "top"), ("lib", "loop")]


def test_a_template_runs_without_the_broken_ones_beside_it():
    text = library("lib", pod("good"), pod("bad", retryStrategy={"retryPolicy": "Sometimes"}))
    results = [playground.simulate(scenario_of({"a.yaml": text}, "a.yaml", name)) for name in ("good", "bad")]
    assert [result.phase for result in results] == ["Succeeded", "Failed"]
    assert "Sometimes" in text.splitlines()[results[1].findings[0].line - 1]


@pytest.mark.parametrize(
    "text",
    [
        SENSOR % ("argoWorkflow", "resource:\n" + textwrap.indent(FAN_OUT, " " * 12)),
        SENSOR % ("k8s", "inline: |\n" + textwrap.indent(FAN_OUT, " " * 12)),
        OPENSHIFT + textwrap.indent(FAN_OUT + "  parallelism: ${{TRIES}}\n", "  "),
    ],
    ids=["sensor", "inline", "openshift"],
)
def test_an_embedded_workflow_runs_with_stand_ins_for_what_its_container_fills_in(text):
    repository = Repository({"a.yaml": text})
    (target,) = repository.targets
    result = playground.simulate(repository.scenario(target))
    assert (result.phase, len(pods(result))) == ("Succeeded", 2)
    assert "name: work" in text.splitlines()[pods(result)[0].place.location.line - 1]


@pytest.mark.parametrize(
    ("trigger", "entrypoint", "phase"),
    [
        ("parameters: [{dest: metadata.name}]", "main", "Failed"),
        ("parameters: [{dest: spec.arguments.parameters}]", "main", "Succeeded"),
        ("args: [-p, who=me]", "main", "Succeeded"),
        ("parameters: [{dest: spec.entrypoint}]", "FROM_EVENT", "Succeeded"),
    ],
)
def test_a_sensor_can_supply_more_than_the_values_of_parameters(trigger, entrypoint, phase):
    flow = FLOW.replace("alpine", "'{{workflow.parameters.who}}'").replace("point: main", f"point: {entrypoint}")
    text = SENSOR % ("argoWorkflow", "resource:\n" + textwrap.indent(flow, " " * 12))
    repository = Repository(
        {"a.yaml": text.replace("parameters: [{dest: spec.arguments.parameters.0.value}]", trigger)}
    )
    assert playground.simulate(repository.scenario(repository.targets[0])).phase == phase


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("a.yaml", document("CronWorkflow", "nightly", suspend=True), PassReason.KUSTOMIZE_PATCH),
        ("a.yaml", library("lib", {"name": "old", "$patch": "delete"}), PassReason.KUSTOMIZE_PATCH),
        ("prod/patch.yaml", library("lib", {"name": "main", "timeout": "1h"}), PassReason.KUSTOMIZE_PATCH),
        ("a.yaml", FLOW + "  {{- if .Values.on }}\n  parallelism: 1\n  {{- end }}\n", PassReason.UNRENDERED),
        ("chart/templates/a.yaml", FLOW.replace("alpine", "'{{ .Values.image }}'"), PassReason.UNRENDERED),
        ("chart/templates/a.yaml", FLOW.replace("alpine", "'{{`{{workflow.name}}`}}'"), PassReason.UNRENDERED),
        ("a.yaml", FLOW + "  parallelism: #@ data.values.width\n", PassReason.UNRENDERED),
        ("a.yaml", FLOW.replace("argoproj.io", "tinkerbell.org"), PassReason.OTHER_PROJECT),
        ("a.yaml", "kind: Deployment\nspec: {replicas: 1}", PassReason.NOT_ARGO),
        ("a.yaml", "kind: ConfigMap\ndata: [broken", PassReason.NOT_ARGO),
        ("a.yaml", "spec:\n  names:\n    kind: Workflow\n    plural: workflows", PassReason.NOT_ARGO),
    ],
)
def test_what_is_not_a_workflow_is_passed_over_with_its_reason(path, text, reason):
    repository = Repository({path: text, "prod/kustomization.yaml": "patches: [{path: ./patch.yaml}]"})
    assert [one.reason for one in repository.passed_over if one.location.file == path] == [reason]
    assert (repository.targets, repository.unreadable) == ([], [])


def test_broken_workflows_and_scenarios_are_set_apart():
    files = {"bad.yaml": FLOW + "\tx: 1", "case.yaml": "scenario: 1\nfrom: bad.yaml", "worse.yaml": "scenario: ["}
    repository = Repository(files)
    assert [(path, error.line) for path, error in repository.unreadable] == [("bad.yaml", 12), ("worse.yaml", 1)]
    assert (repository.scenario_files, repository.passed_over) == (["case.yaml"], [])


def test_each_file_is_parsed_once_however_many_there_are(monkeypatch):
    parsed, parse = [], parsing.parse_privately
    monkeypatch.setattr(parsing, "parse_privately", lambda text: parsed.append(text) or parse(text))
    files = {f"{n}.yaml": workflow(steps(call("a", "counted")), name=f"counted-{n}") for n in range(50)}
    repository = Repository(files | {"lib.yaml": library("counted")})
    assert {playground.simulate(repository.scenario(target)).phase for target in repository.targets} == {"Succeeded"}
    assert len(parsed) == 51


SCRIPT = """apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: deploy}
spec:
  entrypoint: main
  templates:
  - name: main
    script:
      image: tools
      source: |
        echo the chart reads {{ .Values.image }}
        cd ${HOME}
        ls
"""


@pytest.mark.parametrize(
    "text",
    [
        SCRIPT,
        SCRIPT.replace("{{ .Values.image }}", "").replace("        cd", "      cd"),
        SCRIPT.replace("  entrypoint: main\n  templates:", "  template:"),
        SCRIPT.replace("kind: Workflow", "kind: CronWorkflow"),
    ],
    ids=["helm in a script", "wrong indentation", "misspelt key", "no workflowSpec"],
)
def test_a_workflow_is_not_mistaken_for_a_chart_or_a_patch(text):
    assert Repository({"templates/a.yaml": text}).passed_over == []


def test_the_verdict_gives_the_value_that_stood_in_for_an_output():
    calls = [{"name": "list"}], [{"name": "each", "withParam": "{{steps.list.outputs.result}}"}]
    repository = Repository({"a.yaml": runs.manifest(runs.steps(*calls), runs.pod())})
    result = playground.simulate(repository.scenario(repository.targets[0]))
    assert 'took it to be `["a", "b"]`' in verdict(result).detail
