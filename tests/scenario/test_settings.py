import pytest

import playground
from playground.argo.workflow import submit
from playground.model.scenario import ControllerSettings, FailedPodRestart, Scenario
from playground.scenario.prepare import prepare

WORKFLOW = """\
kind: Workflow
metadata: {name: wf}
spec:
  entrypoint: work
  templates: [{name: work, container: {image: worker, command: [work]}}]
---
"""
CONFIG_MAP = "kind: ConfigMap\nmetadata: {name: workflow-controller-configmap}\ndata:\n"
MAIN, EXECUTOR = "{resources: {limits: {memory: 512Mi}}}", "resources: {limits: {memory: 64Mi}}"
RESTART = "{enabled: true, maxRestarts: 2}"
HELM = (
    f"mainContainer: {MAIN}, executor: {{image: {{tag: x}}, {EXECUTOR}}}, controller: {{failedPodRestart: {RESTART}}}"
)


def applied(text, **fields):
    workflow = submit(prepare(Scenario(WORKFLOW + text, **fields)))
    main, executor = workflow.pod_settings.main_container, workflow.pod_settings.executor
    limits = (each.get("resources", {}).get("limits", {}).get("memory") for each in (main, executor))
    return *limits, workflow.max_pod_restarts


def findings(text, **fields):
    result = playground.simulate(Scenario(WORKFLOW + text, **fields))
    return [(finding.code, finding.line) for finding in result.findings]


@pytest.mark.parametrize(
    "text",
    [
        f"{CONFIG_MAP}  mainContainer: '{MAIN}'\n  executor: |\n    {EXECUTOR}\n  failedPodRestart: '{RESTART}'",
        f"{CONFIG_MAP}  config: |\n    mainContainer: {MAIN}\n"
        f"    executor: {{{EXECUTOR}}}\n    failedPodRestart: {RESTART}",
        f"mainContainer: {MAIN}\nexecutor: {{{EXECUTOR}}}\nfailedPodRestart: {RESTART}",
        f"{{{HELM}}}",
        f"argo-workflows: {{{HELM}}}",
        f"kind: HelmRelease\nspec: {{values: {{{HELM}}}}}",
    ],
    ids=["keys", "config", "bare", "helm", "wrapping chart", "flux"],
)
def test_pasted_settings_are_applied(text):
    assert applied(text) == ("512Mi", "64Mi", 2)
    assert findings(text) == []


def test_each_of_the_scenarios_own_settings_wins():
    own = ControllerSettings(main_container={"resources": {"limits": {"memory": "1Gi"}}})
    assert applied(f"{{{HELM}}}", controller=own) == ("1Gi", "64Mi", 2)


def test_a_release_without_pod_restarts_says_so_and_runs_without():
    fields = {"controller": ControllerSettings(failed_pod_restart=FailedPodRestart(True)), "argo": "3.7"}
    assert (applied("", **fields)[2], findings("", **fields)) == (0, [("not-in-this-release", None)])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"{CONFIG_MAP}  parallelism: '10'\n  navColor: red", 10),
        (f"{CONFIG_MAP}  config: |\n    navColor: red\n    initlessPod: {{enabled: true}}", 12),
        ("controller:\n  workflowRestrictions: {}\n  extraEnv: [{name: TRANSIENT_ERROR_PATTERN, value: spot}]", 9),
    ],
)
def test_a_setting_that_is_not_simulated_is_noted(text, line):
    assert findings(text) == [("not-simulated", line)]


@pytest.mark.parametrize(
    "text",
    [
        "controller: {namespaceParallelism: 0, resourceRateLimit: {}, instanceID: {enabled: false}}",
        f"{CONFIG_MAP}  parallelism: '0'\n  initlessPod: |\n    enabled: false\n",
        "kind: ConfigMap\nmetadata: {name: job}\ndata: {parallelism: '4', executor: spark}",
    ],
)
def test_settings_that_are_off_or_not_the_controllers_pass_in_silence(text):
    assert findings(text) == []


def test_a_bad_setting_of_a_scenario_gets_its_line():
    text = "scenario: 1\nmanifest: 'limit: 1'\ncontroller:\n  executor:\n    resources: {limits: {memory: 1GB}}"
    with pytest.raises(playground.ScenarioError, match="a quantity") as raised:
        playground.load(text)
    assert raised.value.line == 5
