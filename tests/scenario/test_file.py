import base64
import json
import textwrap
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.model.errors import ScenarioError
from playground.model.scenario import Alternative, Bounds, ControllerSettings, FailureRule, Outcome, Scenario
from playground.scenario import reader
from playground.scenario.file import format as file
from playground.scenario.file import links

FULL = """\
scenario: 1
title: Grow memory
notes: |-
  Two
  lines.
argo: "4.0"
manifest: |
  retryStrategy:  # a comment, and a space after it\x20
    limit: "3"
parameters:
  shards: "4"
controller:
  workflowDefaults:
    spec:
      parallelism: 2
  transientErrorPattern: spot
  failedPodRestart:
    enabled: true
    maxRestarts: 2
  mainContainer:
    resources:
      limits: {memory: 512Mi}
cluster: {nodeMemory: 16Gi, nodes: 3}
failures:
- template: scan
  item: 0
  sequence:
  - oom
  - 1
  - {kind: evicted, exitCode: null, duration: 1m30s}
  - {kind: exit, exitCode: 255, pending: 2m, container: init, reason: Unknown}
  - lost
  then: 3
  assumed: true
  needs: {memory: 3Gi}
- step: wait
  sequence: [oom, success]
  shared: true
  resume: 5m
actions:
- {do: stop, at: 10m}
- {do: retry, after: 1h, restartSuccessful: true, nodeFieldSelector: displayName=b}
compare:
- title: Before
  argo: "3.6"
  controller: {}
expect:
  phase: Succeeded
  pods: 8
  duration: {max: 10m}
  memory:
    scan: [2Gi, 3Gi]
  findings: []
lesson:
  question: How many?
  choices: ["2", "3"]
  answer: 2
  solution:
    title: Raise it
    parameters: {}
"""
SCENARIO = reader.read(FULL)
HEAD = "scenario: 1\nmanifest: 'limit: 1'\n"


def refusal(text):
    with pytest.raises(ScenarioError) as caught:
        reader.load(text)
    return caught.value


def link_of(data):
    return "http://host/#1." + base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")


def test_a_tidy_file_is_written_back_as_it_was():
    assert SCENARIO.failures[0].sequence[:3] == (Outcome.of("oom"), Outcome("exit", 1), Outcome("evicted", None, 90))
    assert SCENARIO.expect.pods == Bounds("8", "8")
    assert file.dump(SCENARIO) == FULL


def test_a_scenario_may_be_json_or_fenced_or_saved_on_windows():
    assert reader.read(f"Try this:\n```yaml\n{FULL}```\nand see.") == SCENARIO
    assert reader.read(json.dumps(file.to_data(SCENARIO))) == SCENARIO
    assert reader.read("\ufeff" + FULL.replace("\n", "\r\n")) == SCENARIO


def test_text_needs_no_quotes():
    scenario = reader.read(HEAD + "argo: 4.0\ntitle: no\nparameters: {a: 1.10, b: 010, c: [1, x], n: y}")
    assert (scenario.argo, scenario.title) == ("4.0", "no")
    assert scenario.parameters == {"a": "1.10", "b": "010", "c": '[1,"x"]', "n": "y"}


TEXT = st.text(st.sampled_from("ay1e.#:-'\" \t\n\n\r\x85\u2028\ufeff\x1bé🙂"), max_size=8)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(TEXT, TEXT, st.sampled_from(["exit", "oom", "evicted"]), st.integers(0, 255), st.integers(0, 10**5))
def test_any_text_survives_a_file_and_a_link(manifest, other, kind, code, seconds):
    outcome = Outcome(kind, code, seconds, other, manifest, {other: manifest})
    rule = FailureRule(site=other, sequence=(outcome, Outcome(kind, code, message=manifest)), resume=seconds)
    controller = ControllerSettings({"spec": {"podSpecPatch": manifest}}, other)
    scenario = Scenario(manifest, title=other, parameters={other: other}, controller=controller, failures=(rule,))
    assert reader.read(file.dump(scenario)) == scenario
    assert reader.read(links.encode(scenario)) == scenario


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (HEAD + "failure: []", 3, "Did you mean `failures`?"),
        (HEAD + "failures:\n- sequence:\n  - evict", 5, "Did you mean `evicted`?"),
        (HEAD + "failures:\n- then: {kind: oom, exitcode: 1}", 4, "Did you mean `exitCode`?"),
        (HEAD + "failures:\n- then: {duration: 1s}", 4, "needs a `kind`"),
        (HEAD + "failures:\n- then: {kind: oom, duration: 2d}", 4, "a duration"),
        (HEAD + "failures:\n- sequence: oom", 4, "a list"),
        (HEAD + "failures: [oom]", 3, "must be a mapping"),
        (HEAD + "failures:\n- item: -1", 4, "whole number"),
        (HEAD + "cluster: {nodeMemory: 16GB}", 3, "a quantity"),
        (HEAD + "cluster: {nodes: 0}", 3, "from 1 to"),
        (HEAD + "failures:\n- then: {kind: lost, container: wait}", 4, "Only `exit` and `oom` do"),
        (HEAD + "actions:\n- {do: stop}", 4, "needs `at`"),
        (HEAD + "actions:\n- {do: retry, at: 1m}", 4, "given by `after`"),
        (HEAD + "actions:\n- {do: rerty}", 4, "Did you mean `retry`?"),
        (HEAD + f"actions: [{'{do: retry}, ' * 21}]", 3, "limit of 20"),
        (HEAD + "expect: {phase: succeeded}", 3, "Did you mean `Succeeded`?"),
        (HEAD + "argo: 3.10", 3, "'3.10'"),
        (HEAD + "lesson: {choices: [a], answer: 2}", 3, "1 choices"),
        (HEAD + "manifest: b", 3, "already given on line 2"),
        (HEAD + "---\nkind: Workflow", 4, "one YAML document"),
        (HEAD + "controller:\n  workflowDefaults:\n    spec: {parallelism: many}", 5, "whole number"),
        ("scenario: 2\nmanifest: a\nnew: 1", 1, "newer"),
        ("manifest: a\nfailures: []", 1, "Add `scenario: 1`"),
        ("scenario: 1", 1, "needs a `manifest`"),
        ("scenario: 1\nmanifest:\n  kind: Workflow", 2, "`manifest: |`"),
        ("scenario: 1\ntitle: a\nmanifest: |\n\n  limit: 1.5", 5, "whole number"),
        ('scenario: 1\nmanifest: "\\nlimit: 1.5"', 2, "On line 2 of the manifest"),
    ],
)
def test_a_faulty_file_gets_its_line(text, line, words):
    error = refusal(text)
    assert error.line == line
    assert words in error.message


def test_failures_from_the_command_line():
    kinds = [(outcome.kind, outcome.exit_code) for outcome in file.parse_failures("oom, 1,0,deleted").sequence]
    assert kinds == [("oom", 137), ("exit", 1), ("success", 0), ("deleted", None)]
    with pytest.raises(ScenarioError, match="Did you mean `oom`"):
        file.parse_failures("OOM")


def test_an_alternative_inherits_what_it_does_not_set():
    other = file.with_alternative(SCENARIO, Alternative("Other", argo="3.5", parameters={}))
    assert (other.argo, other.parameters, other.controller) == ("3.5", {}, SCENARIO.controller)


def test_a_link_is_compressed_json_in_the_fragment():
    base, _, data = links.encode(SCENARIO, "https://host/path/#old").partition("#1.")
    assert base == "https://host/path/"
    assert json.loads(zlib.decompress(base64.urlsafe_b64decode(data + "=="))) == file.to_data(SCENARIO)


def test_a_link_survives_mail():
    link = links.encode(SCENARIO)
    for form in ("\r\n ".join(textwrap.wrap(link, 60)), f" <{link}>\n", f"{link}.", link[link.index("#") :]):
        assert reader.read(form) == SCENARIO


def test_a_link_cut_anywhere_says_so():
    link = links.encode(SCENARIO)
    for end in range(link.index("#") + 3, len(link)):
        assert "cut off" in refusal(link[:end]).message


@pytest.mark.parametrize(
    ("link", "words"),
    [
        (links.encode(SCENARIO).replace("#1.", "#2."), "newer"),
        (links.encode(SCENARIO)[:-2] + "AA", "damaged"),
        (links.encode(SCENARIO)[:60] + "…", "damaged"),
        (link_of(b"not JSON"), "damaged"),
        (link_of(b'{"scenario": 1, "manifest": "\\ud800"}'), "damaged"),
        (link_of(b"[" * 100_000), "damaged"),
        (link_of(b"[" * 200 + b"]" * 200), "nested deeper"),
        (link_of(b" " * 9_000_000), "unpacks to more than"),
        (link_of(b"[" + b"1," * 600_000 + b"1]"), "500,000 values"),
        ("https://host/page#section", "holds no scenario"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_link_says_what_is_wrong(link, words):
    assert words in refusal(link).message
