import re

import pytest

from playground.cluster import admission, pod_spec
from playground.cluster.limit_range import LimitRanges
from playground.cluster.pod_spec_fields import STRUCTS
from playground.cluster.structs import parse_struct
from playground.model.errors import ArgoError


def review(main=None, *limits, **fields):
    containers = [{"name": "wait", "image": "argoexec"}, {"name": "main", "image": "alpine", **(main or {})}]
    spec = pod_spec.decode({"containers": containers, **fields})
    return admission.review(spec, LimitRanges([{"spec": {"limits": list(limits)}}]))


def memory(request=None, limit=None):
    return {"resources": {"requests": request and {"memory": request}, "limits": limit and {"memory": limit}}}


@pytest.mark.parametrize(
    ("main", "item", "stored"),
    [
        (memory(limit="1024Mi"), {"defaultRequest": {"memory": "1Mi"}}, ("1Gi", "1Gi")),
        (memory(), {"max": {"memory": "2Gi"}}, ("2Gi", "2Gi")),
        (memory(), {"default": {"memory": "1Gi"}, "min": {"memory": "1Mi"}}, ("1Gi", "1Gi")),
        (memory("5Mi"), {"default": {"memory": "1Gi"}}, ("5Mi", "1Gi")),
    ],
)
def test_what_is_missing_is_filled_in(main, item, stored):
    resources = review(main, {"type": "Container", **item}).containers["main"]
    assert tuple(side["memory"].canonical for side in resources) == stored


@pytest.mark.parametrize(
    ("main", "fault"),
    [
        ({"image": ""}, "image: Required value"),
        ({"image": "alpine "}, 'image: Invalid value: "alpine ": must not have leading or trailing whitespace'),
        ({"name": "wait"}, 'name: Duplicate value: "wait"'),
        ({"name": "a.b"}, 'name: Invalid value: "a.b": must not contain dots'),
        ({"env": [{"value": "1"}]}, "env[0].name: Required value"),
        (
            {"env": [{"name": "A=B"}]},
            'env[0].name: Invalid value: "A=B": a valid environment variable name must consist only of printable '
            "ASCII characters other than '='",
        ),
        (
            {"env": [{"name": "A", "value": "1", "valueFrom": {"secretKeyRef": {"name": "a", "key": "b"}}}]},
            'env[0].valueFrom: Invalid value: "": may not be specified when `value` is not empty',
        ),
        ({"volumeMounts": [{"name": "data", "mountPath": "/data"}]}, 'volumeMounts[0].name: Not found: "data"'),
        (
            {"imagePullPolicy": "always"},
            'imagePullPolicy: Unsupported value: "always": supported values: "Always", "IfNotPresent", "Never"',
        ),
        (
            {"resources": {"requests": {"cpu": 2}, "limits": {"cpu": 0.5}}},
            'resources.requests: Invalid value: "2": must be less than or equal to cpu limit of 500m',
        ),
        (
            {"resources": {"requests": {"nvidia.com/gpu": 1}}},
            "resources.limits: Required value: Limit must be set for non overcommitable resources",
        ),
        (
            {"resources": {"requests": {"storage": "1Gi"}}},
            'resources.requests[storage]: Invalid value: "storage": must be a standard resource for containers',
        ),
    ],
)
def test_an_invalid_container(main, fault):
    assert review(main).refusal("p", {}, None).message == f'Pod "p" is invalid: spec.containers[1].{fault}'


def test_several_faults_are_listed_in_the_api_servers_order():
    refusal = review(memory("2", "1"), nodeSelector={"a": "b c"}).refusal("Work-1", {"team": "{{x}}"}, 0).message
    assert re.findall(r"([\w.\[\]]+): Invalid value", refusal) == [
        "[metadata.name",
        "metadata.labels",
        "spec.containers[1].resources.requests",
        "spec.nodeSelector",
        "spec.activeDeadlineSeconds",
    ]


def test_resources_of_the_whole_pod_bound_its_containers():
    refusal = review(memory("1Mi", "2Gi"), resources={"limits": {"memory": "1Gi"}}).refusal("p", {}, None).message
    assert refusal.endswith('[memory].limits: Invalid value: "2Gi": must be less than or equal to pod limits of 1Gi')


@pytest.mark.parametrize(
    ("item", "breach"),
    [
        (
            {"type": "Container", "max": {"memory": "1Gi"}},
            "maximum memory usage per Container is 1Gi, but limit is 2Gi",
        ),
        ({"type": "Pod", "max": {"cpu": "1"}}, "maximum cpu usage per Pod is 1.  No limit is specified"),
        ({"type": "Pod", "min": {"memory": "1Gi"}}, "minimum memory usage per Pod is 1Gi, but request is 768Mi"),
        (
            {"type": "Container", "default": {"memory": "1Mi"}, "maxLimitRequestRatio": {"memory": "2"}},
            "memory max limit to request ratio per Container is 2, but provided ratio is 2.666667",
        ),
    ],
)
def test_a_limit_range_forbids(item, breach):
    assert review(memory("768Mi", "2Gi"), item).refusal("p", {}, None).message == f'pods "p" is forbidden: {breach}'


def test_decoding_drops_unknown_fields_and_ignores_case():
    data = {"NodeSelector": {"a": None}, "resource": 1, "containers": [{"Resources": {"limits": {"cpu": 0.5}}}]}
    assert pod_spec.decode(data) == {
        "nodeSelector": {"a": ""},
        "containers": [{"resources": {"limits": {"cpu": "500m"}}}],
    }


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ([], "A pod spec must be a mapping, but it is a list."),
        ({"hostNetwork": "true"}, "`hostNetwork` must be `true` or `false`, but it is the text `true`."),
        (
            {"tolerations": [{"value": True}]},
            "`tolerations[0].value` must be text, but it is `true`. Put it in quotes.",
        ),
        ({"priority": 2**31}, "`priority` must be a whole number of up to 32 bits, but it is `2147483648`."),
        ({"volumes": [{"emptyDir": {"sizeLimit": "1GB"}}]}, "`volumes[0].emptyDir.sizeLimit` is `1GB`, which is not"),
    ],
)
def test_a_wrong_type_anywhere_is_named(data, complaint):
    with pytest.raises(ArgoError, match=re.escape(complaint)):
        pod_spec.decode(data)


def test_every_type_that_a_field_names_is_described():
    named = {field.type.rpartition("]")[2] for name in STRUCTS for field in parse_struct(STRUCTS, name).values()}
    assert named - set(STRUCTS) == {"string", "bool", "int32", "int64", "IntOrString", "Quantity"}
