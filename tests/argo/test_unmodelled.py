import pytest

from playground.argo.templates import Library
from playground.argo.unmodelled import unsimulated_fields
from playground.argo.workflow import submit
from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.scenario.prepare import prepare

HEAD = "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nmetadata: {name: wf}\nspec:\n  entrypoint: main\n"
POD = "  templates:\n  - name: main\n    container: {image: worker}\n"
AVOIDING = "affinity: {nodeAntiAffinity: {}}"


def noted(spec, **settings):
    submission = prepare(Scenario(HEAD + spec, **settings))
    workflow = submit(submission)
    found = unsimulated_fields(submission, workflow, Library(workflow))
    return sorted((field.place.location.line, field.path) for field in found)


@pytest.mark.parametrize(
    ("line", "field"),
    [
        (f"    retryStrategy: {{{AVOIDING}}}", "retryStrategy.affinity"),
        ("  suspend: true", "suspend"),
        (f"  templateDefaults: {{retryStrategy: {{{AVOIDING}}}}}", "retryStrategy.affinity"),
    ],
)
def test_what_could_change_the_outcome_gets_a_note_on_its_line(line, field):
    assert noted(POD + line) == [(9, field)]


def test_anti_affinity_is_simulated_once_the_nodes_are_counted():
    assert noted(POD + f"    retryStrategy: {{{AVOIDING}}}", node_count=2) == []


def test_a_sets_own_retries_are_simulated_once_an_outcome_names_a_container():
    spec = "  templates: [{name: main, containerSet: {retryStrategy: {retries: 2}, containers: [{name: a, image: x}]}}]"
    assert noted(spec) == [(6, "containerSet.retryStrategy")]
    assert noted(spec, failures=(FailureRule(then=Outcome("exit", 1, container="a")),)) == []


def test_a_quota_on_the_number_of_pod_objects_is_noted():
    assert noted(POD + "---\nkind: ResourceQuota\nspec: {hard: {pods: 2, count/pods: 5}}") == [(11, "count/pods")]


def test_what_cannot_change_the_outcome_passes_in_silence():
    rest = f"""\
    daemon: false
    retryStrategy: {{limit: 2, {AVOIDING}}}
    tolerations: [{{key: spot}}]
    metadata: {{labels: {{team: a}}}}
    outputs: {{artifacts: [{{name: log, path: /tmp/log}}]}}
  podGC: {{strategy: OnPodSuccess}}
  volumes: [{{name: scratch, emptyDir: {{}}}}]
"""
    assert noted(POD + rest) == []


def test_only_templates_that_the_run_can_reach_are_noted_and_each_once():
    spec = """\
  templates:
  - name: main
    steps:
    - - {name: a, template: main, hooks: {exit: {template: handler}}}
      - {name: b, template: handler}
      - {name: c, inline: {http: {url: u, timeoutSeconds: 5}}}
      - {name: d, templateRef: {name: lib, template: "{{item}}"}, withItems: [request]}
  - {name: handler, http: {url: u, timeoutSeconds: 5}}
  - {name: unused, http: {url: u, timeoutSeconds: 5}}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: lib}
spec:
  suspend: true
  templates:
  - {name: request, http: {url: u, timeoutSeconds: 5}}
"""
    assert noted(spec) == [(line, "http.timeoutSeconds") for line in (11, 13, 22)]
