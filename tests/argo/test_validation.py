import json
from pathlib import Path

import pytest

from playground.argo.templates import Library
from playground.argo.validation import invalid_spec_reason, validate_in_slices
from playground.argo.workflow import submit
from playground.model.document import Document
from playground.model.errors import ArgoError, OverBudget
from playground.model.releases import RELEASES
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.scenario.prepare import prepare
from playground.scenario.reader import read
from playground.support.work import run_to_end

CONFORMANCE = Path(__file__).parent.parent / "conformance"
REFUSED = [path for path in sorted(CONFORMANCE.glob("*/*.json")) if "invalid spec: " in path.read_text()]

HEAD = """\
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: wf}
spec:
  entrypoint: main
  templates:
  - {name: pod, container: {image: worker}}
  - {name: show, inputs: {parameters: [{name: v}]}, container: {image: worker, args: ["{{inputs.parameters.v}}"]}}
  - name: main
"""
POD = "container: {image: worker}"
MARK = "# here"


def refusal(submission):
    workflow = submit(submission)
    try:
        run_to_end(validate_in_slices(workflow, Library(workflow)))
    except ArgoError as error:
        return error
    return None


def refusal_of_main(body, argo="4.1"):
    """`body` holds the fields of the entry template; a line that starts with `spec.` is a field of the spec."""
    lines = [f"  {line[5:]}" if line.startswith("spec.") else f"    {line}" for line in body.split("\n")]
    return refusal(prepare(Scenario(HEAD + "\n".join(lines), argo=argo)))


def show(value, more=""):
    return f"{{name: b, template: show, arguments: {{parameters: [{{name: v, value: '{value}'}}]}}{more}}}"


@pytest.mark.parametrize("path", REFUSED, ids=lambda path: path.stem)
def test_a_recorded_refusal_has_a_line(path):
    scenario = read(path.with_suffix(".yaml").read_text())
    for recording in json.loads(path.read_text()):
        for argo in recording["argo"]:
            error = refusal(prepare(scenario, argo))
            if recording.get("message", "").startswith("invalid spec: "):
                assert error.location


FAULTS = {
    "template 'main' type is unknown": "daemon: true",
    "templates.main multiple template types specified": f"{POD}\nsuspend: {{}} {MARK}",
    "templates.main.container.image may not be empty": f"container: {{args: [x]}} {MARK}",
    "templates.main.parallelism is only valid for steps and dag templates": f"{POD}\nparallelism: 2 {MARK}",
    "templates.main.activeDeadlineSeconds must be a positive integer": f"{POD}\nactiveDeadlineSeconds: 5m {MARK}",
    "templates.main.activeDeadlineSeconds is only valid for leaf": f"steps: [[]]\nactiveDeadlineSeconds: 5 {MARK}",
    "Steps template doesn't support timeout field": f"steps: [[]]\ntimeout: 5m {MARK}",
    "initContainers must all have container name": f"{POD}\ninitContainers: [{{image: x}}] {MARK}",
    'templates.main.sidecars: "wait" is a reserved': f"{POD}\nsidecars: [{{name: wait}}] {MARK}",
    'templates.main.podResources: "gpu" is not a valid': f"{POD}\npodResources: {{limits: {{gpu: 1}}}} {MARK}",
    "templates.main: failed to resolve {{ pod.nam }}": (
        f"script:\n  image: x\n  source: |\n    a\n    {{{{ pod.nam }}}} {MARK}"
    ),
    "templates.main.inputs.parameters[1].name 'a' is not unique": (
        f"{POD}\ninputs:\n  parameters:\n  - name: a\n  - name: a {MARK}"
    ),
    "error in templates.main.inputs.artifacts.a: Artifact 'a' did not specify a path": (
        f"{POD}\ninputs: {{artifacts: [{{name: a}}]}} {MARK}"
    ),
    "error in templates.main.outputs.artifacts.a: Artifact 'a' attempted to use a path containing '..'": (
        f"{POD}\noutputs: {{artifacts: [{{name: a, path: /tmp/../etc}}]}} {MARK}"
    ),
    "templates.main.archiveLocation.hdfs.path must be a absolute file path": (
        f"{POD}\narchiveLocation: {{hdfs: {{addresses: [a], path: b}}}} {MARK}"
    ),
    "templates.main.outputs.parameters.a.path must be specified for Container templates": (
        f"{POD}\noutputs: {{parameters: [{{name: a, valueFrom: {{expression: '1'}}}}]}} {MARK}"
    ),
    "templates.main metric 'a' error: missing counter.value": (
        f"{POD}\nmetrics: {{prometheus: [{{name: a, help: b, counter: {{}}}}]}} {MARK}"
    ),
    "templates.main.container.volumeMounts[1].mountPath '/a' already mounted in container.volumeMounts.x": (
        f"container: {{image: x, volumeMounts: [{{name: x, mountPath: /a}}, {{name: z, mountPath: /a}}]}} {MARK}"
    ),
    "templates.main.containerSet.containers dependency cycle detected: b->a->b": (
        f"containerSet: {{containers: [{{name: a, dependencies: [b]}}, {{name: b, dependencies: [a]}}]}} {MARK}"
    ),
    "templates.main.resource.action must be one of": f"resource: {{action: make}} {MARK}",
    "templates.main.resource.manifest must be a valid yaml": f"resource: {{action: apply, manifest: 'a: ['}} {MARK}",
    "templates.main.steps[0].a failed to get a template": f"steps:\n- - name: a {MARK}",
    "templates.main.steps[0].b.arguments.v.value or templates.main.steps[0].b.arguments.v.valueFrom is required": (
        f"steps:\n- - name: b\n    template: show\n    arguments: {{parameters: [{{name: v}}]}} {MARK}"
    ),
    "templates.main.steps[1].c templates.show inputs.parameters.v was not supplied": (
        f"steps:\n- - {show('x')}\n- - {{name: c, template: show}} {MARK}"
    ),
    "templates.main.steps[0].b templates.show cannot finish template replacement": (
        'steps: [[{name: b, template: show, arguments: {parameters: [{name: v, value: "\\e[0m"}]}}]]'
    ),
    "templates.main.steps failed to resolve {{item.b}}": (
        f"steps:\n- - {show('{{item.b}}', ', withItems: [{a: 1}]')} {MARK}"
    ),
    "templates.main sorting failed: invalid dependency or": (
        f"dag:\n  tasks:\n  - {{name: a, template: pod}}\n  - {{name: b, template: pod, depends: a or a}} {MARK}"
    ),
    "templates.main.tasks.b failed to resolve {{tasks.a.status}}": (
        f"dag:\n  tasks:\n  - {{name: a, template: pod}}\n  - {show('{{tasks.a.status}}')} {MARK}"
    ),
    "templates.main.tasks.b missing dependency 'a' for parameter 'v'": (
        f"dag:\n  tasks:\n  - {{name: a, template: pod}}\n  - {show('{{tasks.a.exitCode}}')} {MARK}"
    ),
    "spec.arguments.a.value should be present in spec.arguments.a.enum list": (
        f"{POD}\nspec.arguments: {{parameters: [{{name: a, value: b, enum: [c]}}]}} {MARK}"
    ),
    "hooks.running Expression required": f"{POD}\nspec.hooks: {{running: {{template: pod}}}} {MARK}",
    "podGC.strategy unknown strategy 'Always'": f"{POD}\nspec.podGC: {{strategy: Always}} {MARK}",
    "spec.executorPlugins: at least one port is mandatory": (
        f"{POD}\nspec.executorPlugins: [{{metadata: {{name: p}}}}] {MARK}"
    ),
    "podGC.labelSelector invalid: values: Invalid value: null": (
        f"{POD}\nspec.podGC: {{labelSelector: {{matchExpressions: [{{key: a, operator: In}}]}}}} {MARK}"
    ),
    "spec.arguments.a.from, artifact location, or key is required": (
        f"{POD}\nspec.arguments: {{artifacts: [{{name: a}}]}} {MARK}"
    ),
    "either templates.main.archiveLocation.hdfs.hdfsUser": (
        f"{POD}\narchiveLocation: {{hdfs: {{addresses: [a], path: /b}}}} {MARK}"
    ),
    "templates.main.containerSet.containers.a dependency 'z' not defined": (
        f"containerSet: {{containers: [{{name: a, image: x, dependencies: [z]}}]}} {MARK}"
    ),
    "either templates.main.resource.manifest or": f"resource: {{action: apply}} {MARK}",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_has_argos_words_and_the_line_of_its_field(message):
    error = refusal_of_main(FAULTS[message])
    assert error.message.startswith(message)
    if MARK in FAULTS[message]:
        assert MARK in (HEAD + FAULTS[message]).split("\n")[error.location.line - 1]


def test_a_refused_tag_records_the_output_that_its_template_lacks():
    def missing(tag):
        error = refusal_of_main(f"steps: [[{{name: a, template: main}}], [{show(tag)}]]")
        return invalid_spec_reason(error).details.missing_output

    assert missing("{{steps.a.exitCode}}") == "exitCode"
    assert missing("{{steps.absent.exitCode}}") is None


@pytest.mark.parametrize(
    "body",
    [
        f"dag: {{tasks: [{{name: a, template: pod}}, {show('code {{tasks.a.exitCode}}')}]}}",
        f"steps: [[{{name: a, template: pod}}, {show('{{steps.a.exitCode}} {{retries}} {{=1 +}} {{foreign}}')}]]",
        f"steps: [[{show('{{item.any}}', ', withParam: x')}]]",
        "steps: [[{name: again, template: main}]]",
        "container: {image: '{{=sprig.randInt(0, 9)}}'}",
        "container: {args: [x]}\nspec.templateDefaults: {container: {image: worker}}",
        "resource: {action: apply, manifest: 'size: {{= asInt(size) }}'}",
    ],
)
@pytest.mark.parametrize("argo", ["3.5", "4.1"])
def test_what_argo_lets_through(body, argo):
    assert refusal_of_main(body, argo) is None


@pytest.mark.parametrize(
    ("body", "last_accepting", "first_refusing"),
    [
        (f"{POD}\nmetrics: {{prometheus: [{{name: 'a:b', help: c}}]}}", "3.5", "3.6"),
        (f"{POD}\nspec.podMetadata: {{labels: {{a: '{{{{workflow.nam}}}}'}}}}", "3.6", "3.7"),
        (f"{POD}\nsidecars: [{{name: supervisor}}]", "4.0", "4.1"),
    ],
)
def test_what_a_newer_release_began_to_refuse(body, last_accepting, first_refusing):
    assert refusal_of_main(body, last_accepting) is None
    assert refusal_of_main(body, first_refusing) is not None


def test_a_cryptic_message_comes_with_the_way_out():
    error = refusal_of_main("container: {image: '{{workflow.parameters.image}}'}")
    assert error.cause.endswith("cannot be replaced. Declare `image` under `spec.arguments.parameters`.")


def refusal_of_templates(*templates):
    pod = {"name": "pod", "container": {"image": "worker"}}
    data = {"metadata": {"name": "wf"}, "spec": {"entrypoint": templates[0]["name"], "templates": [*templates, pod]}}
    main = Document("Workflow", "wf", data)
    return refusal(Submission(Scenario(""), RELEASES["4.1"], main, (main,), None))


def test_the_last_task_of_a_deep_dag_may_read_the_first():
    tasks = [{"name": f"t{number}", "template": "pod", "depends": f"t{number - 1}"} for number in range(1, 3000)]
    tasks[-1]["when"] = "{{tasks.t0.status}} == Succeeded"
    assert refusal_of_templates({"name": "main", "dag": {"tasks": [*tasks, {"name": "t0", "template": "pod"}]}}) is None


def test_a_long_chain_of_templates_that_each_call_the_next_twice_is_checked_to_its_end():
    chain = [
        {"name": f"t{number}", "steps": [[{"name": name, "template": f"t{number + 1}"} for name in "ab"]]}
        for number in range(1500)
    ]
    assert refusal_of_templates(*chain, {"name": "t1500", "suspend": {}}) is None
    assert refusal_of_templates(*chain).message.endswith("templates.t1499.steps[0].a template name 't1500' undefined")


def test_templates_that_each_grow_large_meet_the_limit_on_work():
    large = {"container": {"image": "{{=sprig.repeat(1000000, 'x')}}"}}
    with pytest.raises(OverBudget, match="Validating this workflow"):
        refusal_of_templates(*({"name": f"t{number}", **large} for number in range(1000)))
