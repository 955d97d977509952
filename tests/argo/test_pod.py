import json
import random

import pytest

from playground.argo.pod.builder import PodBuilder, PodError
from playground.argo.pod.settings import PodSettings
from playground.lang.go import json as go_json
from playground.model.errors import OverBudget
from playground.model.records import TagUse
from playground.model.releases import RELEASES

ALPINE = {"image": "alpine", "command": ["echo"]}


def builder(argo="4.1", settings=None, **spec):
    return PodBuilder(RELEASES[argo], spec, PodSettings(**settings or {}))


def build(template, on=None, variables=None, **changes):
    call = {
        "node_name": "wf(0)",
        "pod_name": "wf-1",
        "now": 10,
        "workflow_deadline": None,
        "timeout_deadline": lambda: None,
    }
    call |= {"tags": {}, "patches": []} | changes
    return (on or builder()).build(template, go_json.marshal(template, False), lambda: variables or {}, **call)


def fault(*arguments, **changes):
    with pytest.raises(PodError) as raised:
        build(*arguments, **changes)
    return raised.value


def work(patch="", **container):
    return {"container": ALPINE | container, "podSpecPatch": patch}


def main_patch(**fields):
    return json.dumps({"containers": [{"name": "main", **fields}]})


def test_like_pods_keep_their_own_arguments_and_values():
    on, patch = builder(), main_patch(env=[{"name": "B", "value": "patched"}])
    for value in "12":
        env = [{"name": "A", "value": value}, {"name": "B", "value": value}, {"name": "C"}]
        env.append({"name": "SECRET", "valueFrom": {"secretKeyRef": {"name": "a", "key": "b"}}})
        pod = build(work(patch, args=[value], env=env), on)
        assert (pod.args, pod.env) == ((value,), {"A": value, "B": "patched", "C": ""})


def test_the_templates_patch_goes_over_the_workflows():
    on = builder(podSpecPatch=main_patch(resources={"limits": {"memory": "{{inputs.parameters.size}}", "cpu": 1}}))
    patches = []
    template = work("containers: [{name: main, resources: {limits: {cpu: 0.5} } }]")
    pod = build(template, on, {"inputs.parameters.size": "1024Mi"}, patches=patches)
    assert (pod.requests, pod.memory_limit) == ({"cpu": "500m", "memory": "1Gi"}, 2**30)
    assert [(patch.level, "1024Mi" in patch.text) for patch in patches] == [("workflow", True), ("template", False)]


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("containers: [", "not valid YAML"),
        ("{containers: []}", "it is read as JSON"),
        (main_patch(resources={"limits": {"memory": "100MB"}}), "`containers[0].resources.limits.memory` is `100MB`"),
        (main_patch(resources={"limits": {"$patch": "replace"}}), "A directive cannot stand there"),
        (main_patch(env=[{"name": "A", "value": 1}]), "Put it in quotes."),
        ("containers: [{image: x}]", "has no `name`"),
    ],
)
def test_a_broken_patch_has_argos_message_and_the_real_cause(patch, cause):
    patches = []
    error = fault(work(patch), patches=patches)
    assert (error.message, error.rule, error.level) == ("Error applying PodSpecPatch", "patch-broken", "template")
    assert cause in error.cause
    assert cause in patches[0].error


def test_the_workflows_patch_never_sees_retries():
    error = fault(work(), builder(podSpecPatch=main_patch(resources={"limits": {"memory": "{{retries}}Gi"}})))
    assert (error.level, error.tag) == ("workflow", "{{retries}}")


def test_a_patch_for_another_container_adds_one_with_no_image():
    error = fault(work("containers: [{name: work}]"))
    assert error.message.startswith('failed to look-up entrypoint/cmd for image ""')
    assert "no container `work`" in error.cause
    refused = fault(work("containers: [{name: work, command: [sh]}]"))
    assert refused.message == 'Pod "wf-1" is invalid: spec.containers[0].image: Required value'


@pytest.mark.parametrize(
    ("template", "field"),
    [
        (work(main_patch(resources={"requests": {"memory": -1}})), "podSpecPatch"),
        (work(resources={"requests": {"memory": "-1"}}), "container.resources"),
        (work() | {"activeDeadlineSeconds": 0}, "activeDeadlineSeconds"),
        (work() | {"nodeSelector": {"a": "b c"}}, "nodeSelector"),
    ],
)
def test_a_refusal_points_at_its_field(template, field):
    error = fault(template)
    assert (error.rule, error.field) == ("pod-refused", field)


@pytest.mark.parametrize(
    ("argo", "message"),
    [
        ("3.6", "cannot finish template replacement because the result was invalid JSON"),
        ("4.1", "failed to unmarshall JSON expression: invalid character '>' in string escape code"),
    ],
)
def test_a_leftover_expression_with_an_angle_breaks_the_pod_even_in_a_script(argo, message):
    tag = "{{=nosuch > 1}}"
    error = fault({"script": ALPINE | {"source": tag}}, builder(argo), tags={tag: TagUse(tag, None, "compile")})
    assert (error.message, error.rule, error.tag) == (message, "tag-broken", tag)


def test_a_tag_that_is_left_again_keeps_its_first_reason():
    log = {"{{=retries * 2}}": TagUse("{{=retries * 2}}", None, "compile", "mismatched types")}
    pod = build(work(args=["{{=retries * 2}}", "{{pod.name}}"]), variables={"pod.name": "wf-1"}, tags=log)
    assert pod.args == ("{{=retries * 2}}", "wf-1")
    assert [(use.value, use.problem) for use in log.values()] == [(None, "compile"), ("wf-1", "")]


@pytest.mark.parametrize(
    ("own", "patch", "deadlines", "seconds"),
    [
        ("30", "", {}, 30),
        (30, "", {"workflow_deadline": 100}, 30),
        (None, "", {"workflow_deadline": 100}, 89),
        (30, "activeDeadlineSeconds: 500", {"workflow_deadline": 100}, 500),
        (30, "activeDeadlineSeconds: null", {}, None),
        (5, "activeDeadlineSeconds: 5", {"timeout_deadline": lambda: 70}, 59),
    ],
)
def test_the_pods_deadline(own, patch, deadlines, seconds):
    assert build(work(patch) | {"activeDeadlineSeconds": own}, **deadlines).active_deadline == seconds


def test_with_too_little_time_no_pod_is_made():
    assert build(work(), workflow_deadline=11) is None
    assert fault(work(), timeout_deadline=lambda: 12).message == "wf(0) exceeded its deadline"
    assert fault(work() | {"activeDeadlineSeconds": "1m"}).message == "value '1m' cannot be resolved to an int"


@pytest.mark.parametrize(("argo", "own", "pool"), [("4.1", {"pool": "a"}, "a"), ("4.1", {}, "b"), ("3.5", {}, "wf-1")])
def test_the_nearest_node_selector_wins(argo, own, pool):
    on, boundary = builder(argo, nodeSelector={"pool": "{{pod.name}}"}), {"nodeSelector": {"pool": "b"}}
    assert build(work() | {"nodeSelector": own}, on, {"pod.name": "wf-1"}, boundary=boundary).node_selector == {
        "pool": pool
    }


def test_a_pod_has_only_the_workflows_volumes_that_its_template_mounts():
    mounts, on = [{"name": "data", "mountPath": "/data"}], builder(volumes=[{"name": "data"}])
    assert build(work(volumeMounts=mounts), on).image == "alpine"
    assert fault(work(volumeMounts=mounts)).message == "volume 'data' not found in workflow spec"
    assert fault(work(main_patch(volumeMounts=mounts)), on).message.endswith('volumeMounts[0].name: Not found: "data"')


def test_other_kinds_of_template():
    members = [ALPINE | {"name": name, "args": [name]} for name in "ab"]
    assert build({"containerSet": {"containers": members}}).args == ("b",)
    assert build({"script": {"image": "python", "source": "pass"}}).args == ()
    resource = {"resource": {"action": "get"}, "podSpecPatch": main_patch(resources={"requests": {"cpu": -1}})}
    assert "spec.containers[0].resources" in fault(resource).message


@pytest.mark.parametrize(
    "patch",
    ['{"a":' * 200 + "1" + " }" * 200, '{"priority": ' + "9" * 10_000 + "}", "a: b\n" * 30_000],
    ids=["deep", "digits", "long"],
)
def test_a_patch_past_our_limits_is_over_budget(patch):
    with pytest.raises(OverBudget):
        build(work(patch))


def test_a_random_patch_gives_a_pod_or_a_pod_error():
    chance = random.Random(1)
    keys = [
        "containers",
        "env",
        "name",
        "args",
        "resources",
        "limits",
        "memory",
        "nodeSelector",
        "$patch",
        "$retainKeys",
        "$setElementOrder/env",
    ]
    leaves = [None, None, "main", "replace", "delete", "1Gi", 1, 1.5, True, [], {}]

    def value(depth):
        if not depth or chance.random() < 0.4:
            return chance.choice(leaves)
        fields = {chance.choice(keys): value(depth - 1) for _ in range(2)}
        return chance.choice([fields, [fields], [fields | {"name": "main"}]])

    ends = set()
    for _ in range(1500):
        patch = {"containers": [{"name": "main", chance.choice(keys): value(2)}], chance.choice(keys): value(2)}
        try:
            ends.add(type(build(work(json.dumps(patch), env=[{"name": "A", "value": "1"}]))).__name__)
        except PodError as error:
            ends.add(error.rule)
    assert ends >= {"Pod", "patch-broken", "pod-refused"}


def test_what_a_pod_inherits_can_read_its_inputs():
    on = builder(serviceAccountName="{{inputs.parameters.team}}", podMetadata={"labels": {"pod": "{{pod.name}}"}})
    assert build(work(), on, {"inputs.parameters.team": "data", "pod.name": "wf-1"}).name == "wf-1"
    assert 'serviceAccountName: Invalid value: "A"' in fault(work(), on, {"inputs.parameters.team": "A"}).message


def test_without_a_token_the_executor_needs_an_account():
    on = builder(automountServiceAccountToken=False)
    assert fault(work(), on).message.startswith("executor.serviceAccountName must not be empty")
    assert build(work() | {"executor": {"serviceAccountName": "argo"}}, on).image == "alpine"


def test_the_controllers_main_container_lies_under_the_template_and_the_patch():
    defaults = {
        "resources": {"limits": {"memory": "512Mi", "cpu": "1"}},
        "env": [{"name": "POD", "value": "{{pod.name}}"}],
    }
    on = builder(settings={"main_container": defaults})
    pod = build(work(resources={"limits": {"cpu": "2"}}), on, {"pod.name": "wf-1"})
    assert (pod.limits, pod.env) == ({"cpu": "2", "memory": "512Mi"}, {"POD": "wf-1"})


def test_a_pods_totals_count_the_executor_and_give_way_to_pod_resources():
    on = builder(settings={"executor": {"resources": {"limits": {"memory": "64Mi"}}}})
    template = work(resources={"limits": {"memory": "100Mi"}})
    assert build(template, on).summary.limits == {"memory": "164Mi"}
    assert build(template | {"podResources": {"limits": {"memory": "1Gi"}}}, on).summary.limits == {"memory": "1Gi"}


def test_host_names_are_read_from_the_selector_and_the_required_affinity():
    term = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "NotIn", "values": ["node-1"]}]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}
    pod = build(work(), builder(affinity=affinity, nodeSelector={"kubernetes.io/hostname": "node-2"}))
    assert pod.summary.host_rules == ((("node-2",), ("node-1",)),)


@pytest.mark.parametrize(
    ("strategy", "retries"),
    [({}, (1, 0)), ({"retries": "3", "duration": "1m"}, (3, 60)), ({"retries": 2, "duration": "5"}, (2, None))],
)
def test_a_container_sets_own_retry_strategy_is_read(strategy, retries):
    template = {"containerSet": {"containers": [{"name": "a", **ALPINE}], "retryStrategy": strategy}}
    assert build(template).summary.in_place_retries == retries
