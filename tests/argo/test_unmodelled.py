import pytest

from playground.argo.templates import Library
from playground.argo.unmodelled import unsimulated_fields
from playground.argo.workflow import submit
from playground.model.scenario import Scenario
from playground.scenario.prepare import prepare

HEAD = "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nmetadata: {name: wf}\nspec:\n  entrypoint: main\n"
POD = "  templates:\n  - name: main\n    container: {image: worker}\n"
AVOIDING = "affinity: {nodeAntiAffinity: {}}"


def noted(spec):
    workflow = submit(prepare(Scenario(HEAD + spec)))
    return sorted((field.place.location.line, field.path) for field in unsimulated_fields(workflow, Library(workflow)))


@pytest.mark.parametrize(
    ("line", "field"),
    [
        ("    daemon: true", "daemon"),
        ("    sidecars: [{name: db, image: db}]", "sidecars"),
        ("    initContainers: [{name: fetch, image: git}]", "initContainers"),
        ("    memoize: {key: a, maxAge: 1h, cache: {configMap: {name: c}}}", "memoize"),
        ("    synchronization: {mutexes: [{name: one}]}", "synchronization"),
        ("    pendingTimeout: 5m", "pendingTimeout"),
        (f"    retryStrategy: {{{AVOIDING}}}", "retryStrategy.affinity"),
        ("  suspend: true", "suspend"),
        ("  shutdown: Stop", "shutdown"),
        ("  podResources: {limits: {memory: 1Gi}}", "podResources"),
        ("  templateDefaults: {sidecars: [{name: db, image: db}]}", "sidecars"),
    ],
)
def test_what_could_change_the_outcome_gets_a_note_on_its_line(line, field):
    assert noted(POD + line) == [(9, field)]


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
      - {name: c, inline: {daemon: true, container: {image: db}}}
      - {name: d, templateRef: {name: lib, template: "{{item}}"}, withItems: [locked]}
  - {name: handler, daemon: true, container: {image: db}}
  - {name: unused, daemon: true, container: {image: db}}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: lib}
spec:
  synchronization: {mutexes: [{name: ignored-under-templateRef}]}
  templates:
  - {name: locked, suspend: {}, synchronization: {mutexes: [{name: one}]}}
"""
    assert noted(spec) == [(11, "daemon"), (13, "daemon"), (22, "synchronization")]
