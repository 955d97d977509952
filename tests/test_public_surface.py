"""What any release made public is still there. Names may be added, but none of these may go or change."""

import json
import re
from inspect import Parameter, signature
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

import playground
from playground.cli import main

MANIFEST = """\
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: wf}
spec:
  entrypoint: main
  templates:
  - name: main
    steps:
    - - {name: first, template: work}
    - - {name: second, template: work, when: "'{{steps.first.outputs.result}}' == 'go'"}
    - - {name: approve, template: approve}
  - {name: approve, suspend: {}}
  - name: work
    retryStrategy: {limit: 3}
    podSpecPatch: |
      containers:
      - name: main
        resources: {limits: {memory: "{{=lastRetry.exitCode == '137' ? 200 : 100}}Mi"}}
    container: {image: job, command: [job]}
"""
SCENARIO = json.dumps(
    {
        "scenario": 1,
        "manifest": MANIFEST,
        "failures": [{"sequence": ["oom", 1]}],
        "compare": [{"argo": "3.7"}],
        "expect": {"phase": "Succeeded", "pods": {"max": 3}},
        "lesson": {"question": "How many?", "choices": ["One", "Two"], "answer": 1},
    }
)

# An object that the interface returns, as a Python expression, and its attributes
ATTRIBUTES = {
    "scenario": "argo compare controller expect failures lesson manifest node_memory notes parameters title",
    "scenario.compare[0]": "argo controller manifest parameters title",
    "scenario.controller": "transient_error_pattern workflow_defaults",
    "scenario.expect": "duration findings gib_hours memory peak_memory phase pods",
    "scenario.expect.pods": "max min",
    "scenario.failures[0]": "assumed item needs resume sequence shared site step template then",
    "scenario.failures[0].sequence[0]": "duration exit_code kind message of parameters result",
    "scenario.lesson": "answer choices hint question solution task why",
    "result": "argo by_name children duration findings message name nodes phase questions reason to_dict unfinished "
    "waits",
    "result.findings[0]": "code failures fix line message severity to_dict",
    "result.questions[0]": "line parameter step template",
    "result.unfinished": "cause line message node reason",
    "node": "attempt call_place display_name exit_code finished_at id inputs is_hook item message name outputs parent "
    "patches phase place played pod reason result site started_at step strategy tags template to_dict type variables",
    "node.attempt": "body_variables decision expression_ran expression_variables index",
    "node.attempt.decision": "action reason waited",
    "node.attempt.decision.reason": "field line place rule text to_dict values",
    "node.patches[0]": "error level text",
    "node.place": "at document line line_with origin path span value",
    "node.place.document": "data kind lines name spans",
    "node.place.span": "first last",
    "node.played": "assumed needs_memory outcome override position rule",
    "node.pod": "active_deadline args env image limits memory_limit memory_request name node_selector requests to_dict",
    "node.tags[0]": "detail problem tag value",
    "result.by_name[node.parent].strategy": "data layers place",
    "evaluation": "error json stage text to_dict type",
}

# A mapping in the JSON of `run` or `check`, and its fields
JSON_FIELDS = {
    "run": "argo phase message duration unfinished nodes findings",
    "run['unfinished']": "reason message",
    "run['findings'][0]": "code severity line message",
    "node": "name type phase message exitCode startedAt finishedAt inputs pod template parent reason attempt",
    "node['pod']": "requests limits image args env nodeSelector activeDeadlineSeconds",
    "node['attempt']": "index variables expressionVariables decision",
    "node['attempt']['decision']": "action waited rule text field line inheritedFrom",
    "next(filter(None, (one['reason'] for one in run['nodes'])))": "rule text field line inheritedFrom",
    "check": "passed files passedOver",
    "check['files'][0]": "path status summary problems checks",
    "check['files'][0]['problems'][0]": "code severity line message",
    "check['files'][0]['checks'][0]": "field expected actual passed",
}

FLAGS = {
    "serve": "source --port --host --allow-origin --no-browser",
    "run": "source --argo --fail -p --parameter --library --workflow --entrypoint --stand-ins --what-if "
    "--template --json",
    "check": "paths --format --argo -p --parameter --library --ignore --fail-on --fix --diff --upgrade-to "
    "--overview --only-argo -j --jobs",
    "odds": "source --runs --template --samples --history --memory-unit --duration-unit --memory-column "
    "--duration-column --decimal-mark --argo -p --parameter --library -j --jobs --json",
    "tune": "source --success --attempts --template --samples --history --memory-unit --duration-unit "
    "--memory-column --duration-column --decimal-mark --runs --argo -p --parameter --library -j --jobs "
    "--json",
    "link": "source --base --library",
    "export": "directory",
}

FINDING_CODES = """
    assumed cause-partly-covered cleanup-hides-failure continue-on-hides-failure continue-on-misses-error
    create-is-retried deadline-cuts-retries default-cannot-be-used disk-not-raised duplicate-key expression-broken
    fail-fast-cuts-retries hook-taken-for-attempt invalid-spec limit-not-raised lock-deadlock lock-held-through-backoff
    max-duration-cuts-retries memory-falls memory-grows-without-oom message-never-matches names-nothing never-ends
    no-exit-code no-limit not-in-this-release not-simulated outgrows-hosts outgrows-nodes outgrows-quota
    parent-repeats-successes patch-broken pending-never-times-out pod-refused policy-skips-failure
    quota-wait-forgets-oom retries-multiply run-error search-stopped setting-has-no-effect siblings-outlive-fail-fast
    strategy-broken string-vs-number tag-left-as-text unknown-field unrendered-template value-misread waits-for-a-person
"""


@pytest.fixture(scope="module")
def objects():
    scenario = playground.load(SCENARIO)
    result = playground.simulate(scenario)
    node = next(node for node in result.nodes if node.pod)
    return {"scenario": scenario, "result": result, "node": node, "evaluation": playground.evaluate("1")}


@pytest.fixture(scope="module")
def documents():
    run, check = (
        json.loads(CliRunner().invoke(main, arguments, input=SCENARIO).output)
        for arguments in (["run", "-", "--json"], ["check", "-", "--format", "json"])
    )
    return {"run": run, "check": check, "node": next(node for node in run["nodes"] if node["pod"])}


def test_the_exported_names():
    assert (
        {"ScenarioError", "evaluate", "load", "odds", "simulate"} <= set(playground.__all__) <= vars(playground).keys()
    )


@pytest.mark.parametrize(
    ("name", "released"),
    [
        ("load", [("text", Parameter.empty)]),
        ("simulate", [("scenario", Parameter.empty), ("argo", None)]),
        ("evaluate", [("source", Parameter.empty), ("variables", None), ("argo", "4.1")]),
        ("odds", [("scenario", Parameter.empty), ("argo", None), ("runs", None)]),
        ("ScenarioError", [("message", Parameter.empty), ("line", None)]),
    ],
)
def test_signatures_only_gain_optional_parameters(name, released):
    parameters = list(signature(getattr(playground, name)).parameters.values())
    old, new = parameters[: len(released)], parameters[len(released) :]
    assert [(one.name, one.default) for one in old] == released
    assert {one.kind for one in old} == {Parameter.POSITIONAL_OR_KEYWORD}
    assert [one.name for one in new if one.default is Parameter.empty] == []


@pytest.mark.parametrize("expression", ATTRIBUTES)
def test_attributes(objects, expression):
    found = eval(expression, dict(objects))
    assert [name for name in ATTRIBUTES[expression].split() if not hasattr(found, name)] == []


def test_attributes_compare_and_print_as_plain_values(objects):
    node, result = objects["node"], objects["result"]
    reason = node.attempt.decision.reason
    assert f"{result.phase} {node.type} {node.phase} {reason.rule}" == "Running Pod Failed retry"
    assert (node.type, node.phase, reason.rule, reason.values["limit"]) == ("Pod", "Failed", "retry", 3)
    assert (result.unfinished.reason, result.questions[0].line, reason.line) == ("suspended", 10, 14)
    assert ("memory-falls", "warning", 18) in [(one.code, one.severity, one.line) for one in result.findings]


def test_to_dict_holds_only_built_in_types(objects):
    data = objects["result"].to_dict()
    assert yaml.safe_load(yaml.safe_dump(data)) == data  # `safe_dump` refuses enums and other subclasses


def test_a_scenario_error_is_a_value_error_with_a_message_and_a_line():
    with pytest.raises(ValueError) as caught:
        playground.load("scenario: 1\nmanifest: 'retryStrategy: {}'\nargo: '0.1'\n")
    assert isinstance(caught.value, playground.ScenarioError)
    assert (caught.value.line, "0.1" in caught.value.message) == (3, True)


@pytest.mark.parametrize("expression", JSON_FIELDS)
def test_json_fields(documents, expression):
    assert set(JSON_FIELDS[expression].split()) <= eval(expression, dict(documents)).keys()


def test_the_json_of_an_evaluation():
    assert playground.evaluate("1 + 2").to_dict().items() >= {"type": "int", "text": "3", "json": "3"}.items()
    assert playground.evaluate("1 +").to_dict().keys() >= {"stage", "error"}


@pytest.mark.parametrize("command", FLAGS)
def test_commands_and_flags(command):
    assert set(FLAGS[command].split()) <= {flag for option in main.commands[command].params for flag in option.opts}


@pytest.mark.parametrize(
    ("command", "flag", "choices"),
    [("run", "--argo", "3.5 3.6 3.7 4.0 4.1 proposal"), ("check", "--format", "text json github sarif")],
)
def test_choices_of_flags(command, flag, choices):
    (option,) = (option for option in main.commands[command].params if flag in option.opts)
    assert set(choices.split()) <= set(option.type.choices)


def test_finding_codes():
    documented = re.findall(r"[a-z-]+", (Path(__file__).parents[1] / "docs/findings.md").read_text(encoding="utf-8"))
    assert set(FINDING_CODES.split()) <= set(documented)
