import pytest

import playground
from playground.model.scenario import Scenario
from playground.scenario.repository import Repository
from tests.helpers.repositories import call, document, library, notes, pod, pods, scenario_of, steps, workflow

CALLER = workflow(steps(call("a", "lib")))
CONFIG_MAP = """\
kind: ConfigMap
metadata: {name: %s, labels: {workflows.argoproj.io/configmap-type: Parameter}}
data: {%s}
"""
LIMIT_RANGE = """\
kind: LimitRange
metadata: {name: sizes, namespace: %s}
spec: {limits: [{type: Container, default: {memory: %s}}]}
"""
DEFAULTS = "{workflowDefaults: {spec: {retryStrategy: {limit: 2}}}}"


def test_a_scenario_has_just_the_files_that_its_run_reads():
    size = {"name": "size", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "size"}}}
    files = {
        "flow.yaml": document("Workflow", "flow", workflowTemplateRef={"name": "whole"}),
        "whole.yaml": library("whole", steps(call("a", "lib")), entrypoint="main"),
        "lib.yaml": library("lib", pod(inputs={"parameters": [size]}), steps(call("a", "far"), name="unused")),
        "far.yaml": library("far"),
        "settings.yaml": CONFIG_MAP % ("settings", "size: large"),
        "other.yaml": CONFIG_MAP % ("other", "size: small"),
    }
    scenario = scenario_of(files, "flow.yaml")
    assert scenario.files.keys() == {"whole.yaml", "lib.yaml", "settings.yaml"}
    result = playground.simulate(scenario)
    assert (pods(result)[0].inputs, pods(result)[0].place.location.file) == ({"size": "large"}, "lib.yaml")
    assert notes(result) == []


@pytest.mark.parametrize(
    ("caller", "nearest"),
    [
        ("app/overlays/test/flow.yaml", "app/overlays/test/lib.yaml"),
        ("app/overlays/prod/flow.yaml", "app/base/deep/er/lib.yaml"),
        ("app/base/flow.yaml", "app/base/deep/er/lib.yaml"),
        ("elsewhere/flow.yaml", "shared/lib.yaml"),
    ],
)
def test_the_nearest_definition_is_taken_and_a_note_says_so(caller, nearest):
    libraries = dict.fromkeys(
        ("app/overlays/test/lib.yaml", "app/base/deep/er/lib.yaml", "shared/lib.yaml"), library("lib")
    )
    result = playground.simulate(scenario_of({caller: CALLER, **libraries}, caller))
    assert pods(result)[0].place.location.file == nearest
    (note,) = notes(result)
    assert (note.file, f"`{nearest}`, not" in note.message) == (nearest, True)


def test_a_library_named_by_a_tag_is_found_by_the_values_in_sight():
    text = workflow(steps(call("a", "lib-{{item}}", withItems=["x", "z"])))
    files = {"flow.yaml": text, **{f"{name}.yaml": library(f"lib-{name}") for name in "xwz"}}
    assert scenario_of(files, "flow.yaml").files.keys() == {"x.yaml", "z.yaml"}


@pytest.mark.parametrize(
    "text",
    [
        CONFIG_MAP % ("workflow-controller-configmap", "workflowDefaults: 'spec: {retryStrategy: {limit: 2}}'"),
        f"controller: {DEFAULTS}",
        f"argo-workflows:\n  controller: {DEFAULTS}",
        f"kind: HelmRelease\nspec: {{values: {{controller: {DEFAULTS}}}}}",
        f"kind: Application\nspec: {{sources: [{{helm: {{valuesObject: {{controller: {DEFAULTS}}}}}}}]}}",
        "kind: Application\nspec:\n  source:\n    helm:\n      values: |\n        controller:\n          "
        + DEFAULTS[1:-1],
    ],
)
def test_the_controllers_defaults_are_found_in_any_file(text):
    result = playground.simulate(scenario_of({"flows/a.yaml": workflow(pod()), "infra/b.yaml": text}, "flows/a.yaml"))
    (retry,) = [node for node in result.nodes if node.type == "Retry"]
    location = retry.strategy.place("limit").location
    assert location.file == "infra/b.yaml"
    assert "limit" in text.splitlines()[location.line - 1]


@pytest.mark.parametrize(("namespace", "limit"), [("team", "2Gi"), ("argo", "1Gi"), ("third", None)])
def test_only_the_limit_range_of_the_workflows_namespace_applies(namespace, limit):
    files = {
        "flow.yaml": workflow(pod()).replace("name: flow", f"name: flow\n  namespace: {namespace}"),
        "a.yaml": LIMIT_RANGE % ("argo", "1Gi"),
        "b.yaml": LIMIT_RANGE % ("team", "2Gi"),
    }
    assert pods(playground.simulate(scenario_of(files, "flow.yaml")))[0].pod.limits.get("memory") == limit


def test_an_edited_manifest_gets_the_files_that_it_now_needs():
    repository = Repository({"flow.yaml": workflow(pod()), "lib.yaml": library("lib")})
    assert repository.with_files(Scenario(CALLER, path="flow.yaml")).files.keys() == {"lib.yaml"}
    assert repository.with_files(Scenario("a: [", path="flow.yaml")).files == {}
