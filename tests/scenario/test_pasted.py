import json
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

import playground
from playground.scenario import reader
from playground.scenario.file import format as file
from playground.scenario.prepare import prepare

PASTED = Path(__file__).parents[1] / "pasted"
CLEAN = (PASTED / "clean.yaml").read_text()
TEMPLATE = (PASTED / "one-template.txt").read_text()
FIELDS = textwrap.dedent((PASTED / "strategy-and-patch-only.txt").read_text())
DEFAULTS = (PASTED / "template-defaults-only.txt").read_text()
NO_STRATEGY = CLEAN.replace('    retryStrategy:\n      limit: "3"\n', "")
STRATEGY, PATCH = FIELDS.split("podSpecPatch: |\n")
READER_CODES = {"assumed", "duplicate-key", "not-simulated", "unknown-field", "unrendered-template", "value-misread"}
TAG = "{{=(sprig.int(retries) + 1) * 100}}"
CONFIG_MAP = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: workflow-controller-configmap}\ndata:\n"


def sample(name):
    return reader.decode((PASTED / name).read_bytes())


def run(text, failures="", argo=None):
    scenario = playground.load(text)
    assert scenario.manifest == text
    return playground.simulate(replace(scenario, failures=(file.parse_failures(failures),)), argo)


def pods(result):
    return [node for node in result.nodes if node.pod]


def reading_findings(text):
    """The findings of the rules that report the reader's facts."""
    return [finding for finding in playground.simulate(playground.load(text)).findings if finding.code in READER_CODES]


def refusal(text):
    with pytest.raises(playground.ScenarioError) as caught:
        playground.load(text)
    return caught.value


def indent(text, width):
    return textwrap.indent(text, " " * width)


SAMPLES = {path.name: sample(path.name) for path in PASTED.glob("*.*") if path.stem not in ("README", "task-list")}
REPAIRED = {
    "indented": indent(TEMPLATE, 12),
    "template with no dash": TEMPLATE.replace("- name", "  name", 1),
    "templates key": "templates:\n" + TEMPLATE,
    "spec's fields": CLEAN.partition("spec:\n")[2],
    "first line lost its indentation": TEMPLATE.lstrip(),
    "first field lost its indentation": indent(FIELDS, 6).lstrip(),
    "fence with no language": f"```\n{TEMPLATE}```",
    "fence in a list": indent(f"1. Apply:\n   ~~~yml\n{indent(CLEAN, 3)}   ~~~\n", 2),
    "fence not closed": f"Look:\n```yaml\n{CLEAN}",
    "only the closing fence": f"{CLEAN}```\n\nAny idea?",
    "fences that touch the text": f"see ```{CLEAN.rstrip()}```",
    "fences of shell and logs": f"```sh\nargo submit a.yaml\n```\n```yaml\n{CLEAN}```\n```\ntime=1 level=info\n```",
    "fence of a summary": f"```yaml\n{CLEAN}```\n```\nName:  report\nSTEP  TEMPLATE\n ✖ report  work\n```",
    "pieces in two fences": f"```\n{STRATEGY}```\nand\n```\n{textwrap.dedent(PATCH)}```",
    "quoted in a mail": textwrap.indent(CLEAN, "> "),
    "sentences around": f"Hi all, ours is this:\n\n{CLEAN}\nIs that right?\nThanks!",
    "shell prompt": f"$ kubectl get wf report -o yaml\n{CLEAN}",
    "here document": f"kubectl create -f - <<EOF\n{CLEAN}EOF\n",
    "gaps in a whole workflow": CLEAN.replace("  name: report", "  ...").replace("image: alpine", "…"),
    "gap as a value": TEMPLATE.partition("    container:")[0] + "    container: {...}\n    inputs: ...\n  - ...\n",
    "gap in the patch": TEMPLATE.replace("        resources:", "        ...\n        resources:"),
    "helm braces": CLEAN.replace(TAG, '{{ "{{" }}=(sprig.int(retries) + 1) * 100{{ "}}" }}'),
    "helm string": CLEAN.replace(TAG, f'{{{{ "{TAG}" }}}}'),
    "helm printf and quote": CLEAN.replace(f'"{TAG}Mi"', f"{{{{ printf `{TAG}Mi` | quote }}}}"),
    "helm printf with a verb": CLEAN.replace(TAG, f'{{{{ printf "%s" "{TAG}" }}}}'),
    "helm dry run": f"NAME: report\nSTATUS: pending\nHOOKS:\nMANIFEST:\n---\n{CLEAN}\nNOTES:\n1. Run: this: now",
    "helm debug": f'install.go:214: [debug] Original chart version: ""\n\n---\n{CLEAN}',
    "terraform": f'resource "kubectl_manifest" "report" {{\n  yaml_body = <<-YAML\n{indent(CLEAN, 4)}  YAML\n}}\n',
    "prompt after the output": f"me@host:~$ kubectl get wf report -o yaml\n{CLEAN}me@host:~$ ",
    "helm comment": "{{/* The nightly\nreport */}}\n" + CLEAN,
    "jinja raw": CLEAN.replace(TAG, f"{{% raw %}}{TAG}{{% endraw %}}"),
    "json with no kind": json.dumps({"spec": yaml.safe_load(CLEAN)["spec"]}, indent="\t"),
    "fields out of json": json.dumps(yaml.safe_load(TEMPLATE)[0], indent=2)[1:-1],
    "items out of json": json.dumps(yaml.safe_load(TEMPLATE)[0], indent=2) + ",\n",
    "template with no entrypoint": CLEAN.replace("Workflow", "WorkflowTemplate").replace("  entrypoint: work\n", ""),
    "cron spec": "schedules: ['0 * * * *']\nworkflowSpec:\n" + CLEAN.partition("spec:\n")[2],
    "defaults under config": f"{NO_STRATEGY}{CONFIG_MAP}  config: |\n    workflowDefaults:\n      spec:\n"
    + indent(STRATEGY, 8),
    "defaults in one line": NO_STRATEGY + CONFIG_MAP + '  workflowDefaults: "spec:\\n  retryStrategy: {limit: 3}"',
    "defaults alone": f"{CONFIG_MAP}  workflowDefaults: |\n    spec:\n{indent(DEFAULTS, 6)}",
    "defaults in helm values": f"controller:\n  workflowDefaults:\n    spec:\n{indent(DEFAULTS, 6)}",
}
SOUND = {
    "end of document": CLEAN + "...\n",
    "request to the API": json.dumps({"namespace": "argo", "workflow": yaml.safe_load(CLEAN)}),
    "bare list": json.dumps([yaml.safe_load(CLEAN.replace("[echo]", "[echo, 🙂]"))]),
    "marks inside a script": CLEAN + "      args:\n      - |\n        ```\n        ...\n        \u00a0x\n        ```\n",
    "fence inside quotes": CLEAN + "      args: ['x\n        ```\n        y']\n",
    "go template for kubectl": CLEAN + """      args: ['{{range .items}}{{.name}}{{"\\n"}}{{end}}']\n""",
}


@pytest.mark.parametrize("name", sorted(SAMPLES | REPAIRED | SOUND))
def test_each_form_of_one_strategy_gives_the_same_run(name):
    text = (SAMPLES | REPAIRED | SOUND)[name]
    result = run(text, "oom,1,oom")
    assert result.phase == "Succeeded"
    assert [node.pod.requests["memory"] for node in pods(result)] == ["100Mi", "200Mi", "300Mi", "400Mi"]
    if name not in SAMPLES:
        assert {finding.code for finding in reading_findings(text)} == ({"assumed"} if name in REPAIRED else set())


@pytest.mark.parametrize("name", sorted(SAMPLES | REPAIRED))
def test_positions_point_into_the_text_as_given(name):
    text = (SAMPLES | REPAIRED)[name]
    retry = next(node for node in run(text).nodes if node.type == "Retry")
    place, lines = retry.strategy.place("limit"), text.split("\n")
    line = lines[place.location.line - 1]
    if name == "defaults in one line":
        assert ("limit" in line, place.location.column, place.value_range) == (True, None, None)
    else:
        start, end = place.value_range
        assert line[place.location.column - 1 :].startswith(("limit", '"limit"'))
        assert line[start.column - 1 : end.column - 1] in ('"3"', "'3'", "3")


def test_columns_are_right_between_two_repairs_on_one_line():
    line = '> retryStrategy: {expression: "{{`{{a}}`}}", limit: 3, retryPolicy: {{ `{{b}}` | quote }}}'
    spans = prepare(playground.load(line)).main.spans
    written = {path[-1]: line[span.value_column - 1 : span.end_column - 1] for path, span in spans.items() if path[4:]}
    assert written == {"expression": '"{{`{{a}}`}}"', "limit": "3", "retryPolicy": "{{ `{{b}}` | quote }}"}


@pytest.mark.parametrize("text", ["limit: 2\nretryPolicy: Always", "  retryStrategy: {limit: 2}"])
def test_a_strategy_alone_is_tried_on_a_pod(text):
    assert [node.phase for node in pods(run(text, "1,1,1,1"))] == ["Failed"] * 3


def test_a_task_list_gets_stand_ins_and_shows_its_fault():
    text = sample("task-list.txt")
    told = " ".join(finding.message for finding in reading_findings(text))
    assert all(f"`{name}`" in told for name in ("approve", "roll-out", "roll-back", "app", "regions"))
    assert [node.step for node in pods(run(text, argo="3.6"))] == ["approve", "roll-out", "roll-out", "roll-back"]
    assert run(text, argo="4.1").unfinished.reason == "hangs"


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("- - name: a\n    template: x\n- - {name: b, template: x}", ["a", "b"]),
        ("steps:\n- - {name: b, template: x, withParam: '{{steps.a.outputs.parameters.list}}'}", ["a", "b", "b"]),
        ("- {name: b, template: x, when: '{{steps.a.exitCode}} == 0'}", ["a", "b"]),
        ("tasks:\n- {name: b, template: x, depends: a.Succeeded || a.Failed}", ["a", "b"]),
        ("name: b\ntemplate: x\nwhen: '{{tasks.a.status}} == Succeeded'", ["a", "b"]),
        ("- {name: B, dependencies: [A]}", ["A", "B"]),
        ("- {name: b, template: x, depends: a.AnySucceeded}", ["a", "a", "b"]),
        ("- {name: a, template: x, withParam: '{{inputs.parameters.p}}', when: '{{item.size}} > 1'}", ["a", "a"]),
        ("container: {volumeMounts: [{name: v, mountPath: /v}]}\ninputs: {artifacts: [{name: a, path: /a}]}", [None]),
        ("timeout: '{{inputs.parameters.t}}'\nactiveDeadlineSeconds: '{{workflow.parameters.d}}'", [None]),
        ("- {name: a, template: x, hooks: {exit: {template: tell}}}", ["a", None]),
        ("- {name: x, retryStrategy: {}}\n- {name: top, dag: {tasks: [{name: a, template: x}]}}", ["a"]),
    ],
)
def test_calls_run_among_stand_ins(text, steps):
    result = run(text)
    assert (result.phase, [node.step for node in pods(result)]) == ("Succeeded", steps)


def test_a_stand_in_parameter_can_be_set():
    text = "retryStrategy:\n  limit: '{{inputs.parameters.tries}}'"
    scenario = replace(playground.load(text), failures=(file.parse_failures("1,1,1,1,1"),))
    assert len(pods(playground.simulate(scenario))) == 2
    assert len(pods(playground.simulate(replace(scenario, parameters={"tries": "3"})))) == 4


@pytest.mark.parametrize("call", ["template: absent", "templateRef: {name: library, template: absent}"])
@pytest.mark.parametrize("form", ["{}", "```\n{}```\nWhy?"])
def test_a_whole_workflow_gets_argos_error_and_an_offer(call, form):
    steps = f"  - name: top\n    steps:\n    - - name: a\n        {call}\n"
    text = form.format(CLEAN.replace("entrypoint: work", "entrypoint: top") + steps)
    assert run(text).message.startswith("invalid spec:")
    (offer,) = [finding for finding in reading_findings(text) if finding.fix]
    assert call in text.split("\n")[offer.line - 1]
    assert run(offer.fix.manifest).phase == "Succeeded"


def test_a_missing_workflow_template_is_offered():
    text = "kind: Workflow\nmetadata: {name: a}\nspec:\n  workflowTemplateRef: {name: nightly}"
    assert run(text).phase == "Error"
    assert run(reading_findings(text)[0].fix.manifest).phase == "Succeeded"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (sample("wrong/tab-indent.yaml"), 10, "tab"),
        (sample("wrong/unquoted-tag.yaml"), 10, "unquoted tag"),
        (sample("wrong/helm-value.yaml"), 10, "helm template"),
        (CLEAN.replace('"3"', '"{{ .Values.retries }}"'), 10, "helm template"),
        (CLEAN.replace(TAG, "{{ .Values.memory }}"), 16, "helm template"),
        (CLEAN.replace('"3"', "${retries}"), 10, "Terraform"),
        (CLEAN.replace('"3"', "{{ retry_limit }}"), 10, "Jinja"),
        (CLEAN.replace("kind: Workflow", "kind: Worklfow"), 2, "Did you mean `Workflow`?"),
        ("apiVersion: batch/v1\nkind: Job\nspec: {}", 2, "`Job` cannot be run"),
        ("retryPolicy:\n  maxRetryCount: 3\n  backoffFactor: 2", 2, "Kubeflow"),
        ("Name:   report\nStatus: Failed\n\nSTEP   TEMPLATE\n ✖ report  work\n ├─✖ report(0)", 4, "argo get NAME"),
        ('time="2026-01-01T00:00:00Z" level=info msg="node phase: Failed"', 1, "log lines"),
        ('{"time":"x","level":"INFO","msg":"a"}\n{"time":"x","level":"INFO","msg":"b"}', 1, "log lines"),
        ("from hera.workflows import Workflow\n\nwith Workflow() as w:\n    pass", 1, "Python"),
        ("local argo = import 'argo.libsonnet';\n{ a: 1 }", 1, "jsonnet"),
        ("status:\n  nodes:\n    a:\n      displayName: a", 4, "only the `status`"),
        ("", 1, "no workflow"),
        ("colour: blue", 1, "no workflow"),
    ],
)
def test_what_cannot_run_gets_its_line_and_the_way_out(text, line, words):
    error = refusal(text)
    assert error.line == line
    assert words in error.message
    assert reader.read(text).manifest == text


@pytest.mark.parametrize(
    ("name", "code", "line", "attempts"),
    [
        ("curly-quotes", "value-misread", 10, 1),
        ("misspelt-field", "unknown-field", 9, 0),
        ("duplicate-key", "duplicate-key", 17, 2),
    ],
)
def test_a_slip_runs_as_in_argo_with_a_finding(name, code, line, attempts):
    text = sample(f"wrong/{name}.yaml")
    (finding,) = reading_findings(text)
    assert (finding.code, finding.line) == (code, line)
    assert len(pods(run(text, "oom,1,oom"))) == attempts


@pytest.mark.parametrize("name", ["curly-quotes", "misspelt-field"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_fix_changes_only_the_slip(name, line_end):
    (finding,) = reading_findings(sample(f"wrong/{name}.yaml").replace("\n", line_end))
    assert finding.fix.manifest == CLEAN.replace("\n", line_end)


def test_a_helm_value_that_decides_nothing_is_only_a_warning():
    (finding,) = reading_findings(CLEAN.replace("alpine", "alpine:{{ .Values.tag }}"))
    assert (finding.code, finding.line) == ("unrendered-template", 18)


def test_bytes_that_are_not_text_are_refused():
    with pytest.raises(playground.ScenarioError, match="not text"):
        reader.decode(b"\x89PNG\r\n\x1a\n\xff")


def test_jsonnet_is_named_at_its_first_line():
    error = refusal("// Nightly\nlocal n = 3;\n{\n  kind: 'Workflow',\n  spec: { retryStrategy: { limit: n } },\n}\n")
    assert (error.line, "jsonnet" in error.message) == (2, True)
