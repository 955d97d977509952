"""The recordings in conformance/finished are compared with the other recordings."""

import base64
import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

import playground
from playground.model.scenario import Outcome
from playground.scenario.replay import recorded
from playground.scenario.replay import rules as replay

FINISHED = Path(__file__).parents[1] / "conformance" / "finished"
CAPPED = (FINISHED / "backoff-cap.yaml").read_text()
NEVER_STARTED = "Pod failed before main container starts due to PodInitializing: "


def run(text):
    return playground.simulate(playground.load(text))


def pods(result):
    return [node for node in result.nodes if node.type == "Pod"]


def with_status(**status):
    return json.dumps({**yaml.safe_load(CAPPED), "status": status}, indent=1)


def with_node(**fields):
    times = {"startedAt": "2026-03-01T00:00:00Z", "finishedAt": "2026-03-01T00:01:00Z"}
    return with_status(nodes={"a": {"name": "capped(0)", "type": "Pod", **times, **fields}})


def packed(data):
    return base64.b64encode(gzip.compress(data, 1)).decode()


@pytest.mark.parametrize("path", sorted(FINISHED.glob("*.yaml")), ids=lambda path: path.stem)
def test_an_unedited_run_does_not_depart(path):
    text = path.read_text()
    assert run(text).replay.state == "matches"


def edited(text, old, new):
    return playground.simulate(replace(playground.load(text), manifest=text.replace(old, new)))


def test_a_higher_limit_alone_rescues_nothing():
    result = edited(CAPPED, "limit: '3'", "limit: '5'")
    assert result.phase == "Failed"
    assert [node.played.assumed for node in pods(result)] == [False] * 4 + [True] * 2
    assert result.replay.departure == "`capped(4)` is here, and not in the real run."
    assert [(guess.kind, guess.node) for guess in result.replay.guesses] == [
        ("extra-attempt", "capped(4)"),
        ("extra-attempt", "capped(5)"),
    ]


def test_a_departure_names_the_first_pod_that_differs():
    lower = run(CAPPED.replace("limit: '3'", "limit: '1'")).replay
    assert (lower.state, lower.departure) == ("departs", "`capped(2)` is in the real run, and not here.")
    unscripted = playground.simulate(replace(playground.load(CAPPED), failures=())).replay
    assert unscripted.departure.startswith("In the real run `capped(0)` was Failed (main: Error")


@pytest.mark.parametrize("name", ["pipeline-backfill-days", "pipeline-video-renditions"])
def test_an_edit_to_a_stored_template_takes_effect(name):
    text = (FINISHED / f"{name}.yaml").read_text()
    line = next(node for node in run(text).nodes if node.type == "Retry").strategy.place("limit").line
    lines = text.split("\n")
    lines[line - 1] = lines[line - 1].replace("limit: 2", "limit: 0")
    assert {node.attempt.index for node in pods(run("\n".join(lines))) if node.attempt} == {0}


@pytest.mark.parametrize(
    ("phase", "message", "code", "outcome"),
    [
        ("Failed", "main: Error (exit code 2): no disk", "2", Outcome("exit", 2, 60, "no disk")),
        ("Failed", "OOMKilled (exit code 137)", "137", Outcome("oom", 137, 60)),
        ("Error", "pod deleted", None, Outcome("deleted", None, 60)),
        ("Failed", "Error (exit code 64): no key", None, Outcome("init-error", None, 60, "no key")),
        ("Error", "Error (exit code 64): no bucket", "0", Outcome("wait-error", 0, 60, "no bucket")),
        ("Failed", "The node was low on memory.", None, Outcome("evicted", None, 60, "The node was low on memory.")),
        ("Failed", "Node shutdown", "143", Outcome("preempted", 143, 60, "Node shutdown")),
        ("Failed", "Step exceeded its deadline", None, Outcome("success", 0, pending=70)),
        ("Error", "pod deleted", "143", Outcome("deleted", 143, 60)),
        ("Failed", "main: Unknown (exit code 255)", "255", Outcome("exit", 255, 60, reason="Unknown")),
        ("Error", "wait: OOMKilled (exit code 137)", "0", Outcome("oom", 137, 60, container="wait")),
        ("Error", "init: Error (exit code 255)", None, Outcome("exit", 255, 60, container="init")),
        ("Error", NEVER_STARTED, None, Outcome("init-error", None, 60, NEVER_STARTED)),
        ("Pending", "ImagePullBackOff: Back-off pulling image", None, Outcome.of("image-pull")),
        ("Error", "Error applying PodSpecPatch", None, None),
    ],
)
def test_an_outcome_is_read_from_its_node(phase, message, code, outcome):
    rules = replay.as_scenario(with_node(phase=phase, message=message, outputs={"exitCode": code})).failures
    assert [rule.sequence for rule in rules] == ([(outcome,)] if outcome else [])


def test_a_resume_is_read_from_its_node():
    (rule,) = replay.as_scenario(with_node(type="Suspend", phase="Succeeded")).failures
    assert (rule.site, rule.resume) == ("capped", 60)


def test_the_wording_of_a_run_picks_its_release():
    assert playground.load(CAPPED).argo == "4.1"
    assert playground.load(CAPPED.replace("main: Error", "Error")).argo == "3.6"


def test_a_value_from_a_config_map_is_recovered():
    parameter = {"name": "p", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "k"}}}
    workflow = json.loads(with_node(phase="Succeeded", inputs={"parameters": [{**parameter, "value": "kept"}]}))
    workflow["spec"]["templates"][0]["inputs"] = {"parameters": [parameter]}
    assert pods(run(json.dumps(workflow)))[0].inputs == {"p": "kept"}


def test_compressed_nodes_are_read():
    nodes = json.dumps(yaml.safe_load(CAPPED)["status"]["nodes"]).encode()
    compressed = replay.as_scenario(with_status(compressedNodes=packed(nodes)))
    assert compressed.failures == replay.as_scenario(CAPPED).failures != ()


@pytest.mark.parametrize(
    ("status", "words"),
    [
        ({"offloadNodeStatusVersion": "fnv:1"}, "offloaded"),
        ({"compressedNodes": packed(b"{}" * 99)[:20]}, "cut off"),
        ({"compressedNodes": packed(b" " * (recorded.MAX_NODE_BYTES + 1))}, "limit"),
    ],
    ids=["offloaded", "cut", "oversized"],
)
def test_nodes_out_of_reach_get_a_message(status, words):
    text = with_status(**status)
    with pytest.raises(playground.ScenarioError, match=words) as caught:
        playground.load(text)
    assert next(iter(status)) in text.split("\n")[caught.value.line - 1]


def test_a_workflow_that_has_not_run_is_no_replay():
    assert run(with_status(nodes={}, phase="Pending")).replay is None
