"""An error points at the character at fault, in the text as it was given."""

import json
import random
import textwrap
from pathlib import Path

import pytest

import playground
from playground.model.scenario import Scenario
from playground.scenario.file.format import dump, parse_failures
from tests.lint.helpers import finding_of, findings, scenario

CLEAN = (Path(__file__).parents[1] / "pasted" / "clean.yaml").read_text()
MARK = "▶"
NUMBERINGS = {
    "cat -n": "{0:6}\t{1}",
    "grep -n": "{0}:{1}",
    "colon and space": "{0}: {1}",
    "bat": "{0:4}   │ {1}",
    "bar": "{0:2} | {1}",
    "aligned right": "{0:3}  {1}",
    "aligned left": "{0:<3}{1}",
    "one space": "{0} {1}",
    "two spaces": "{0}  {1}",
    "no gap": "{0}{1}",
    "list": "{0}. {1}",
    "own lines": "{0}\n{1}",
}


def refusal(text):
    with pytest.raises(playground.ScenarioError) as caught:
        playground.load(text)
    return caught.value


def position(marked):
    """The line and column of the mark."""
    before = marked[: marked.index(MARK)].split("\n")
    return len(before), len(before[-1]) + 1


@pytest.mark.parametrize("margin", ["", "> "])
@pytest.mark.parametrize(
    ("marked", "words"),
    [
        (CLEAN.replace('limit: "3"', 'limit: ▶"3'), "quote"),
        (CLEAN.replace('limit: "3"', "limit: ▶'3"), "quote"),
        ('retryStrategy: {limit: ▶"3, retryPolicy: Always}\ncontainer: {image: "a"}', "quote"),
        ('{\n  "retryStrategy": {\n    "limit": ▶"3,\n    "retryPolicy": "Always"\n  }\n}', "quote"),
        ('script:\n  source: |\n    a: "open\n    b: 1\n  image: a▶: b\n', "colon"),
        ("retryStrategy:\n  limit: ▶{{retries}}\n", "unquoted tag"),
    ],
)
def test_a_yaml_error_points_at_its_cause(marked, words, margin):
    marked = textwrap.indent(marked, margin)
    error = refusal(marked.replace(MARK, ""))
    assert (error.location[:2], words in error.message) == (position(marked), True)


PATCH = "containers:\n- name: main\n  image: '{{workflow.name}}'\n  resources:\n    requests:\n      memory: %s\n"


@pytest.mark.parametrize(
    ("marked", "code"),
    [
        ("podSpecPatch: |\n" + textwrap.indent(PATCH % '▶"1Gi\n      cpu: "1"', "  "), "patch-broken"),
        ("podSpecPatch: |\n" + textwrap.indent(PATCH % "▶1GB", "  "), "patch-broken"),
        ("podSpecPatch: " + json.dumps(PATCH % "▶1GB", ensure_ascii=False), "patch-broken"),
        ("""podSpecPatch: '{"hostname": "{{workflow.name}}",\n  "containers": [{"name" ▶"main"}]}'""", "patch-broken"),
        ("retryStrategy:\n  limit: 1\n  expression: >-\n    true ||\n    true && ▶)\n    || true", "expression-broken"),
        ("retryStrategy:\n  limit: 1\n  expression: '''{{workflow.name}}'' == ''a''\n    && ▶)'", "expression-broken"),
        ("container:\n  args:\n  - >-\n    first\n    ▶{{=1 +\n    }}", "expression-broken"),
    ],
)
@pytest.mark.parametrize("fail", ["", "1"])
def test_a_fault_inside_a_string_points_at_its_character(marked, code, fail):
    assert finding_of(scenario(marked.replace(MARK, ""), fail), code).location[:2] == position(marked)


def test_no_refusal_names_a_line_past_the_end():
    dice, saved = random.Random(5), dump(Scenario(CLEAN))
    config_map = "kind: ConfigMap\ndata:\n  workflowDefaults: |\n    spec: {retryStrategy: {limit: '3'}}\n"
    refused = 0
    for _ in range(400):
        whole = dice.choice([CLEAN, saved, config_map])
        text = whole[: dice.randint(1, len(whole))] + dice.choice(["", "\n", "\n\n", "\n---\n", "[\n", "'\n", "\n? "])
        try:
            playground.load(text)
        except playground.ScenarioError as error:
            refused += 1
            assert (error.line or 1) <= max(len(text.splitlines()), 1), text
    assert refused > 100


@pytest.mark.parametrize("style", NUMBERINGS)
@pytest.mark.parametrize("text", [CLEAN, dump(Scenario(CLEAN))], ids=["manifest", "scenario"])
def test_line_numbers_are_passed_over(style, text):
    numbered = "\n".join(NUMBERINGS[style].format(*pair) for pair in enumerate(text.splitlines(), 1))
    results = [playground.simulate(playground.load(one)) for one in (numbered, text)]
    assert [node.pod for node in results[0].nodes] == [node.pod for node in results[1].nodes] != []


def test_a_numbered_list_in_a_script_is_left_alone():
    text = CLEAN + "      args:\n      - |\n        1. a: b\n        2. c: d\n"
    assert playground.simulate(playground.load(text)).nodes[1].pod.args == ("1. a: b\n2. c: d\n",)


def test_no_break_spaces_work_in_a_scenario_file_and_stay_in_its_manifest():
    assert playground.load(dump(Scenario(CLEAN)).replace("  ", "\u00a0 ")) == Scenario(CLEAN)
    pasted = Scenario(CLEAN.replace("  ", "\u00a0 "))
    assert playground.load(dump(pasted)) == pasted


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("retryStrategy: {}\n#" + "x" * 200_000, "200,000"),
        ("container: {resources: {limits: {memory: '%s'}}}" % ("1" * 1001), "1,000"),
        ("scenario: 1\nmanifest: x\ncluster: {nodeMemory: '%s'}" % ("1" * 1001), "1,000"),
    ],
    ids=["fragment", "quantity", "scenario"],
)
def test_a_refusal_at_one_of_our_limits_names_it(text, limit):
    assert limit in refusal(text).message


@pytest.mark.parametrize("code", [-1, 300])
def test_an_impossible_exit_code_is_refused_when_typed_and_noted_in_a_saved_file(code):
    with pytest.raises(playground.ScenarioError, match="0 to 255"):
        parse_failures(f"oom,{code}")
    saved = playground.load(dump(Scenario(CLEAN)) + f"failures: [{{sequence: [{code}]}}]")
    assert [f"exit with {code}" in one.message for one in findings(saved) if one.code == "assumed"] == [True]


def test_a_duration_may_be_written_as_the_reports_write_it():
    text = dump(Scenario(CLEAN)) + "failures: [{then: {kind: oom, duration: 1 h 2 min 3 s}}]"
    assert playground.load(text).failures[0].then.duration == 3723
