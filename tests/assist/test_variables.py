"""The variables that completion offers are those that the simulator gives values, at each place and on each release."""

import re

import pytest

from playground.assist import vocabulary
from playground.explain import scopes
from playground.model.releases import RELEASES
from playground.model.scenario import ControllerSettings
from tests.assist.carets import completion, in_template, labels
from tests.helpers import runs

# Each <place:default> is where completion is asked. At the others, the default stands.
WORKFLOW = """\
kind: Workflow
metadata:
  name: wf
  labels: {team: data}
spec:
  entrypoint: main
  onExit: report
  priority: 3
  arguments:
    parameters: [{name: base-size, value: "2"}]
  podSpecPatch: |
    hostname: h
    # <workflow patch:>
  templates:
  - name: main
    inputs:
      parameters: [{name: mode, value: fast}]
    steps:
    - - {name: first-one, template: make}
      - {name: loop, template: make, withItems: [1, 2]}
      - {name: range, template: make, withSequence: {count: 2}}
    - - name: second
        template: retried
        withItems: [{a: 1, b: 2}, {a: 3}]
        arguments:
          parameters:
          - name: size
            value: "<step:1>"
      - {name: sibling, template: graph}
    - - name: hooked
        template: make
        hooks:
          seen:
            template: make
            expression: "<hook:false>"
          exit:
            template: notify
            arguments:
              parameters: [{name: size, value: "<exit hook:1>"}]
    outputs:
      parameters:
      - name: out
        valueFrom:
          expression: "<output:1>"
  - name: graph
    dag:
      tasks:
      - {name: a, template: make}
      - {name: b, template: make, depends: a.Succeeded, withItems: [1]}
      - {name: unrelated, template: make}
      - name: c
        template: plain
        depends: b
        arguments:
          parameters: [{name: size, value: "<task:1>"}]
  - name: make
    container: {image: job, command: [job]}
    outputs:
      parameters: [{name: rows, valueFrom: {path: /rows, default: "1"}, globalName: total}]
  - name: plain
    inputs:
      parameters: [{name: size}]
    container: {image: job, command: [job], args: ["<plain pod:job>"]}
  - name: retried
    inputs:
      parameters: [{name: size}, {name: other, default: "<input:x>"}]
      artifacts: [{name: data, path: /data, raw: {data: x}}]
    retryStrategy:
      limit: 2
      expression: "<retry expression:true>"
      backoff: {duration: "1", maxDuration: "<strategy:1h>"}
    podSpecPatch: |
      hostname: h
      # <patch:>
    container: {image: job, command: [job], args: ["<retried pod:job>"]}
  - name: notify
    inputs:
      parameters: [{name: size}]
    container: {image: job, command: [job]}
  - name: report
    container: {image: job, command: [job], args: ["<exit handler:job>"]}
"""
PLACE = re.compile(r"<([a-z ]+):([^>]*)>")
SUCCESS = {"kind": "success", "result": "1"}
FAILURES = [{"template": "retried", "sequence": [1], "then": SUCCESS}, {"template": "make", "then": SUCCESS}]
TAG_PLACES = [
    "step",
    "task",
    "exit hook",
    "plain pod",
    "retried pod",
    "patch",
    "workflow patch",
    "input",
    "exit handler",
    "strategy",
]


def written(place, text):
    return PLACE.sub(lambda match: text if match[1] == place else match[2], WORKFLOW)


def offered(place, opening, argo):
    """What accepting each variable would insert."""
    text = written(place, opening + "‸" + "}}" * bool(opening)).replace("# {{", "x: {{")
    return [each.text for each in completion(text, argo).suggestions if each.kind == "variable"]


def final_texts(node):
    """The fields of a node in which the places end up, with their tags replaced."""
    yield from node.inputs.values()
    yield from node.pod.args if node.pod else ()
    yield from (patch.text for patch in node.patches)
    yield from node.strategy.data["backoff"].values() if node.strategy else ()


def run_with(place, text, argo):
    return runs.run(written(place, text), *FAILURES, argo=argo)


@pytest.mark.parametrize("argo", RELEASES)
@pytest.mark.parametrize("opening", ["{{", "{{="])
@pytest.mark.parametrize("place", TAG_PLACES)
def test_every_offered_tag_gets_a_value(place, opening, argo):
    names = offered(place, opening, argo)
    result = run_with(place, "MARK " + " ".join(f"{opening}{name}}}}}" for name in names), argo)
    texts = [text for node in result.nodes for text in final_texts(node) if "MARK" in text]
    assert len(names) > 5
    assert texts, result.message
    assert re.findall(r"\{\{.*?\}\}", "".join(texts)) == []


@pytest.mark.parametrize("argo", RELEASES)
@pytest.mark.parametrize("place", ["retry expression", "hook", "output"])
def test_every_variable_offered_in_an_expression_has_a_value(place, argo):
    names = offered(place, "", argo)
    result = run_with(place, " && ".join(f"len({name}) >= 0" for name in names), argo)
    assert len(names) > 4
    assert (result.phase, result.message) == ("Succeeded", "")
    assert place != "hook" or any(node.name.endswith(".hooks.seen") for node in result.nodes)


@pytest.mark.parametrize("argo", RELEASES)
@pytest.mark.parametrize(
    ("place", "template", "scope"),
    [("retried pod", "retried", "tags"), ("plain pod", "plain", "tags"), ("retry expression", "retried", "expression")],
)
def test_every_variable_of_the_simulator_is_offered(place, template, scope, argo):
    result = run_with("", "", argo)
    pod = next(node for node in result.nodes if node.template == template and node.pod)
    # Left out on purpose: other spellings of a date or of a whole map, and outputs that depend on what has run.
    rare = re.compile(r"workflow\.(creationTimestamp\..*|outputs\..*|(parameters|labels|annotations)(\.json)?)")
    known = {name for name in scopes.of(result, pod)[scope].variables if not rare.fullmatch(name)}
    assert known - set(offered(place, "{{" if scope == "tags" else "", argo)) == set()


@pytest.mark.parametrize("place", TAG_PLACES)
def test_every_variable_is_described(place):
    assert [name for name in offered(place, "{{", "proposal") if not vocabulary.describe_variable(name, False)] == []


def called(names):
    return {name.split(".")[1] for name in names if name.startswith(("steps.", "tasks.")) and name.count(".") > 1}


def test_a_step_sees_earlier_groups_and_a_task_its_ancestors():
    assert called(offered("step", "{{", "4.1")) == {"first-one", "loop", "range"}
    assert called(offered("task", "{{", "4.1")) == {"a", "b"}


def test_an_exit_hook_sees_its_own_step_and_an_input_the_other_inputs():
    assert "steps.hooked.outputs.parameters.rows" in offered("exit hook", "{{", "4.1")
    assert [name for name in offered("input", "{{", "4.1") if name.startswith("inputs.")] == ["inputs.parameters.size"]


def test_a_loop_has_no_exit_code_and_its_items_have_their_shared_keys():
    names = offered("step", "{{", "4.1")
    assert [name for name in names if name.endswith("exitCode")] == ["steps.first-one.exitCode"]
    assert [name for name in names if name.startswith("item")] == ["item", "item.a"]


def test_last_retry_reaches_the_template_only_from_3_7():
    offering = [argo for argo in RELEASES if "lastRetry.exitCode" in offered("patch", "{{=", argo)]
    assert offering == ["3.7", "4.0", "4.1", "proposal"]


@pytest.mark.parametrize("place", ["plain pod", "workflow patch", "strategy"])
def test_retries_is_not_offered_where_there_is_no_attempt(place):
    assert "retries" not in offered(place, "{{", "4.1")


def test_a_strategy_from_the_controller_brings_the_retry_variables():
    text = in_template('timeout: "{{‸')
    controller = ControllerSettings(workflow_defaults={"spec": {"templateDefaults": {"retryStrategy": {"limit": 1}}}})
    assert "retries" in labels(text, controller=controller)
    assert "retries" not in labels(text)


def test_a_library_in_another_file_gives_its_outputs():
    template = {"name": "t", "outputs": {"parameters": [{"name": "rows"}]}}
    library = runs.manifest(template, name="lib").replace("Workflow", "WorkflowTemplate").replace("\n", "\r\n")
    text = "steps:\n- - {name: a, templateRef: {name: lib, template: t}}\n- - name: b\n    when: '{{‸'"
    assert "steps.a.outputs.parameters.rows" in labels(text, files={"lib.yaml": library})


def test_artifacts_are_offered_only_where_one_is_expected():
    text = WORKFLOW.replace(
        "outputs:\n      parameters: [", "outputs:\n      artifacts: [{name: log}]\n      parameters: ["
    )
    text = text.replace('parameters: [{name: size, value: "<task:1>"}]', 'artifacts: [{name: x, from: "{{‸"}]')
    assert labels(text) == ["tasks.b.outputs.artifacts.log", "tasks.a.outputs.artifacts.log"]
