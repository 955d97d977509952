"""What `argo retry` deletes, resets and refuses. The recordings cover how the run then goes on."""

import pytest

import playground
from tests.helpers.runs import manifest, pod, recorded, run, shards, steps

TWO_STEPS = manifest(steps(["a"], ["b"]), pod())
B_FAILS = {"step": "b", "sequence": [1]}


def retried(text, *failures, argo="4.1", **action):
    (applied,) = run(text, *failures, argo=argo, actions=[{"do": "retry", **action}]).actions
    return applied


def restarted(selector, text=TWO_STEPS, **fields):
    return retried(text, restartSuccessful=True, nodeFieldSelector=selector, **fields)


@pytest.mark.parametrize("argo", ["3.5", "3.6", "4.1"])
def test_the_failed_pod_and_the_exit_handler_go_and_the_groups_above_it_are_reset(argo):
    applied = retried(manifest(steps(["a"], ["b"]), pod(), onExit="work"), B_FAILS, argo=argo)
    assert (applied.deleted, applied.reset) == ({"wf[1].b", "wf.onExit"}, {"wf", "wf[1]"})


@pytest.mark.parametrize("argo", ["3.5", "4.1"])
def test_a_failure_after_which_a_step_succeeded_is_kept(argo):
    text = manifest(steps([{"name": "a", "continueOn": {"failed": True}}], ["ok"], ["b"]), pod())
    assert retried(text, {"step": "a", "then": 1}, B_FAILS, argo=argo).deleted == {"wf[2].b"}


@pytest.mark.parametrize(("argo", "reruns_sibling"), [("3.6", False), ("3.7", True)])
def test_new_parameters_also_rerun_the_rest_of_a_loop(argo, reruns_sibling):
    applied = retried(manifest(shards(2), pod()), {"item": 1, "sequence": [1]}, argo=argo, parameters={"size": "2"})
    assert applied.deleted == {"wf[0].shard(1:1)"} | ({"wf[0].shard(0:0)"} if reruns_sibling else set())


def test_a_failed_container_takes_its_whole_pod_with_it():
    members = [{"name": name, "image": "job", "command": ["job"]} for name in ("a", "main")]
    text = manifest(steps(["b"]), {"name": "work", "containerSet": {"containers": members}})
    assert retried(text, B_FAILS).deleted == {"wf[0].b", "wf[0].b.a", "wf[0].b.main"}


@pytest.mark.parametrize(
    ("selector", "pods"),
    [
        ("displayName=b", {"b"}),
        ("displayName==a", {"a", "b"}),
        ("templateName=work,displayName!=a", {"b"}),
        ("name=wf[1].b,", {"b"}),
        ("displayName=a\\,b", set()),
    ],
)
def test_a_selected_node_is_deleted_with_all_that_follows_it(selector, pods):
    assert {name.rpartition(".")[2] for name in restarted(selector).deleted if "." in name} == pods


def test_a_node_can_be_selected_by_an_input():
    calls = [{"name": name, "arguments": {"parameters": [{"name": "day", "value": name}]}} for name in ("mon", "tue")]
    text = manifest(steps(calls), pod(inputs={"parameters": [{"name": "day"}]}))
    assert restarted("inputs.parameters.day.value=tue", text).deleted == {"wf[0].tue"}


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        ("", "To retry a succeeded workflow, set the options restartSuccessful and nodeFieldSelector"),
        ("b", "invalid selector: 'b'; can't understand 'b'"),
        ("name=a=b", "invalid field selector: unescaped character in value: 61"),
        ("name=a\\b", "invalid field selector: invalid escape sequence: \\b"),
    ],
)
def test_a_refusal_changes_nothing(selector, message):
    applied = restarted(selector)
    assert (applied.refusal.details.cause, applied.deleted) == (message, set())


@pytest.mark.parametrize(
    ("kind", "given", "args", "label"),
    [
        ("Workflow", {"size": "2"}, ("2", "eu"), "1"),
        ("WorkflowTemplate", {}, ("1", "eu"), "1"),
        ("WorkflowTemplate", {"size": "2"}, ("2", "{{workflow.parameters.region}}"), "2"),
    ],
)
def test_new_parameters_drop_the_other_defaults_of_a_workflow_template(kind, given, args, label):
    size, region = "{{workflow.parameters.size}}", "{{workflow.parameters.region}}"
    text = manifest(
        {"name": "work", "container": {"image": "job", "command": ["job"], "args": [size, region]}},
        arguments={"parameters": [{"name": "size", "value": "1"}, {"name": "region", "value": "eu"}]},
        nodeSelector={"size": size},
    ).replace("kind: Workflow", f"kind: {kind}")
    second = run(text, [1], actions=[{"do": "retry", "parameters": given}]).pod_runs[1].pod
    assert (second.args, second.node_selector) == (args, {"size": label})


def test_a_parent_that_was_created_again_still_comes_before_the_nodes_that_were_kept():
    nodes = playground.simulate(recorded("cluster/by-hand-retried-parent"), argo="3.5").nodes
    position = {node.name: index for index, node in enumerate(nodes)}
    assert nodes[0].started_at > nodes[2].started_at
    assert all(position[node.parent] < position[node.name] for node in nodes[1:])
