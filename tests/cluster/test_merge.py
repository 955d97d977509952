import copy

import pytest

from playground.cluster.merge import patch_pod_spec, strategic_merge
from playground.model.errors import ArgoError

MAIN = {"name": "main", "args": ["a"], "env": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]}
SPEC = {"containers": [{"name": "wait"}, MAIN], "nodeSelector": {"disk": "ssd"}, "tolerations": [{"key": "spot"}]}


def patched_main(**fields):
    return patch_pod_spec(SPEC, {"containers": [{"name": "main", **fields}]})["containers"][1]


def test_env_merges_by_name_and_args_are_replaced():
    main = patched_main(args=["b"], env=[{"name": "B", "value": "3"}])
    assert main == {"name": "main", "args": ["b"], "env": [{"name": "A", "value": "1"}, {"name": "B", "value": "3"}]}


@pytest.mark.parametrize(
    ("env", "names"),
    [
        ([{"name": "C"}], "CAB"),
        ([{"name": "B"}, {"name": "C"}], "ABC"),
        ([{"name": "B"}, {"name": "A"}], "BA"),
        ([{"name": "A", "$patch": "delete"}], "B"),
        ([{"$patch": "replace"}, {"name": "C"}], "C"),
    ],
)
def test_the_items_of_a_merged_list_and_their_order(env, names):
    assert [entry["name"] for entry in patched_main(env=env)["env"]] == list(names)


@pytest.mark.parametrize(
    ("patch", "selector"),
    [
        ({"zone": "a"}, {"disk": "ssd", "zone": "a"}),
        ({"disk": None}, {}),
        ({"$patch": "replace", "zone": "a"}, {"zone": "a"}),
        ({"$patch": "delete"}, {}),
        ({"$retainKeys": ["zone"], "zone": "a"}, {"zone": "a"}),
        (None, None),
    ],
)
def test_maps(patch, selector):
    assert patch_pod_spec(SPEC, {"nodeSelector": patch}).get("nodeSelector") == selector


def test_a_new_map_that_holds_a_directive_is_dropped():
    assert "nodeSelector" not in patch_pod_spec({}, {"nodeSelector": {"$patch": "replace", "zone": "a"}})


def test_items_can_be_taken_out_of_a_plain_list():
    assert patched_main(**{"$deleteFromPrimitiveList/args": ["a"]})["args"] == []


def test_tolerations_merge_in_a_workflow_but_not_in_a_pod():
    patch = {"tolerations": [{"key": "gpu"}]}
    assert strategic_merge(SPEC, patch)["tolerations"] == [{"key": "gpu"}, {"key": "spot"}]
    assert patch_pod_spec(SPEC, patch)["tolerations"] == [{"key": "gpu"}]


def test_the_lists_of_a_container_set_are_replaced():
    base, patch = ({"containerSet": {"volumeMounts": [{"mountPath": path}]}} for path in "ab")
    assert strategic_merge(base, patch) == patch


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ({"image": "x"}, "map: map[image:x] does not contain declared merge key: name"),
        ({"$patch": "drop"}, "unknown patch type: drop in map: map[$patch:drop]"),
        ({"$patch": "merge"}, "merging lists cannot yet be specified in the patch"),
    ],
)
def test_errors(item, message):
    with pytest.raises(ArgoError) as raised:
        patch_pod_spec(SPEC, {"containers": [item]})
    assert raised.value.message == message


def test_neither_argument_is_changed():
    patch = {"containers": [{"name": "main", "env": [{"$patch": "replace"}], "args": None}, {"name": "new"}]}
    before = copy.deepcopy((SPEC, patch))
    patch_pod_spec(SPEC, patch)
    assert before == (SPEC, patch)
