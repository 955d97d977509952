import difflib
import json
from dataclasses import replace
from textwrap import indent

import pytest
import yaml

import playground
from playground.model.scenario import FailureRule
from tests.lint import mistakes as m
from tests.lint.mistakes import found, memory, only, pod, proof, scenario, with_expression, workflow

NEEDY = (FailureRule(needs={"memory": "300Mi"}),)
JSON_PATCH = """podSpecPatch: '{"containers":[{"name":"main","resources":{"requests":{"memory":"{{=%s}}Mi"}}}]}'"""
BOTH = memory(m.GROWING, "requests") + "\nlimits:\n  "


def succeeds(before, after):
    return before.phase != "Succeeded" and after.phase == "Succeeded"


def fails(before, after):
    return before.phase == "Succeeded" and after.phase == "Failed"


def fewer_pods(before, after):
    return after.unfinished is None and pods(after) < pods(before)


def more_pods(before, after):
    return pods(after) > pods(before)


def pods(result):
    return sum(node.pod is not None for node in result.nodes)


FIXES = [
    ("string-vs-number", scenario(with_expression("lastRetry.exitCode == 137"), "oom"), succeeds),
    (
        "string-vs-number",
        scenario(with_expression("lastRetry.exitCode in [1] || 2 == lastRetry.exitCode"), "1,2"),
        succeeds,
    ),
    ("string-vs-number", scenario(with_expression("asInt(lastRetry.exitCode) in ['137']"), "oom"), succeeds),
    (
        "string-vs-number",
        scenario(
            m.LOOP_EXIT_CODE.replace("withItems: [eu, us]", "").replace(
                "{{tasks.sync.exitCode}}", "'{{tasks.sync.exitCode}}'"
            )
        ),
        fewer_pods,
    ),
    ("message-never-matches", scenario(with_expression("lastRetry.message matches '^OOMKilled'"), "oom"), succeeds),
    ("message-never-matches", scenario(with_expression('lastRetry.message == "oomkilled"'), "oom"), succeeds),
    (
        "message-never-matches",
        scenario(with_expression("lastRetry.message matches 'x|Pod Deleted'"), "deleted"),
        succeeds,
    ),
    ("no-limit", scenario(m.UNBOUNDED), fewer_pods),
    ("max-duration-cuts-retries", scenario(m.WINDOW), more_pods),
    ("max-duration-cuts-retries", scenario(m.WINDOW, argo="3.6"), more_pods),
    ("retries-multiply", scenario(m.MULTIPLIED), fewer_pods),
    ("pod-refused", scenario(m.OVER_LIMIT, failures=NEEDY), succeeds),
    ("limit-not-raised", scenario(workflow(pod(resources=BOTH + "memory: 250Mi")), failures=NEEDY), succeeds),
    (
        "limit-not-raised",
        scenario(workflow(pod(resources=BOTH + "cpu: 1", container=m.CAPPED)), failures=NEEDY),
        succeeds,
    ),
    (
        "limit-not-raised",
        scenario(workflow(pod(container=f"{JSON_PATCH % m.GROWING}\n{m.CAPPED}")), failures=NEEDY),
        succeeds,
    ),
    (
        "memory-falls",
        scenario(
            m.FORGETFUL,
            failures=(replace(NEEDY[0], needs={"memory": "200Mi"}, sequence=(m.parse_failures("1,1").sequence)),),
        ),
        succeeds,
    ),
    ("patch-broken", scenario(m.WRONG_CONTAINER), succeeds),
    ("patch-broken", scenario(m.UNCAST), succeeds),
    ("patch-broken", scenario(workflow(pod(resources="limits: {memory: 512MB}"))), succeeds),
    ("expression-broken", scenario(with_expression("lastRetry.exitCode > 1 && retries < 2"), "2"), succeeds),
    ("expression-broken", scenario(with_expression("{{=asInt(lastRetry.exitCode) >= 2}}"), "2"), succeeds),
    ("expression-broken", scenario(with_expression("asInt(lastRetry.duration) < 60")), succeeds),
    ("tag-left-as-text", scenario(with_expression("'{{lastRetry.exitCode}}' == '1'"), "1"), succeeds),
    ("unknown-field", scenario(with_expression("lastRetry.exitcode == '1'"), "1"), succeeds),
    ("strategy-broken", scenario(workflow(pod("limit: 1\nbackoff: {duration: 1d}"))), succeeds),
    ("policy-skips-failure", scenario(workflow(pod())), succeeds),
    (
        "policy-skips-failure",
        scenario(with_expression("lastRetry.exitCode == '143'", "retryPolicy: OnError\n")),
        succeeds,
    ),
    ("setting-has-no-effect", scenario(m.ON_TASK, "1"), succeeds),
    ("setting-has-no-effect", scenario(m.LIBRARY, "1"), succeeds),
    ("no-exit-code", scenario(m.LOOP_EXIT_CODE), succeeds),
    ("continue-on-hides-failure", scenario(m.HIDDEN), fails),
    ("fail-fast-cuts-retries", scenario(m.FAIL_FAST, "1"), succeeds),
]


def dumped(manifest, dump, between="\n---\n"):
    return between.join(map(dump, yaml.safe_load_all(manifest)))


STYLES = {
    "block": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "fenced": lambda text: f"Here it is:\n```yaml\n{text}```\n",
    "quoted": lambda text: indent(text, "> ", lambda line: True),
    "flow": lambda text: dumped(
        text, lambda data: yaml.safe_dump(data, default_flow_style=True, width=9999, sort_keys=False)
    ),
    "json": lambda text: dumped(text, lambda data: json.dumps(data, indent=2)),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("code", "case", "improves"), FIXES, ids=[row[0] for row in FIXES])
def test_a_fix_mends_its_finding_and_the_run(code, case, improves, style):
    case = replace(case, manifest=STYLES[style](case.manifest))
    finding = only(case, code)
    shown = proof(case, finding)
    fixed = replace(shown, manifest=finding.fix.manifest)
    after = playground.simulate(fixed)
    assert code not in {one.code for one in after.findings}
    assert improves(playground.simulate(shown), after)
    if style == "windows":
        assert fixed.manifest.count("\n") == fixed.manifest.count("\r\n")
    if style == "json" and "---" not in fixed.manifest:
        json.loads(fixed.manifest)


def changes(case, code):
    lines = difflib.ndiff(case.manifest.splitlines(), only(case, code).fix.manifest.splitlines())
    return [line for line in lines if line[0] in "+-"]


def test_only_the_words_at_fault_change():
    manifest = workflow(pod("limit: 3\nexpression: lastRetry.exitCode == 137  # lastRetry.exitCode of an OOM"))
    assert changes(scenario(manifest), "string-vs-number") == [
        "-       expression: lastRetry.exitCode == 137  # lastRetry.exitCode of an OOM",
        "+       expression: asInt(lastRetry.exitCode) == 137  # lastRetry.exitCode of an OOM",
    ]


def test_a_moved_strategy_keeps_its_comment():
    fixed = only(scenario(m.ON_TASK), "setting-has-no-effect").fix.manifest
    assert "  - name: work\n    retryStrategy:\n      limit: 2  # flaky\n" in fixed


def test_the_limit_keeps_its_room_above_the_request():
    assert changes(scenario(m.OVER_LIMIT), "limit-not-raised") == [
        "+           limits:",
        '+             memory: "{{=(100 + 100 * asInt(retries)) + 150}}Mi"',
    ]


def test_a_fragment_is_fixed_at_its_own_indentation():
    case = playground.load("      retryStrategy:\n        retryPolicy: Always  # for spot nodes\n")
    assert changes(case, "no-limit") == ['+         limit: "3"']


def test_an_empty_strategy_gets_its_limit():
    case = scenario(workflow(f"name: main\nretryStrategy: {{}}\n{m.POD}"))
    assert changes(case, "no-limit")[1] == '+     retryStrategy: {limit: "3"}'


def test_an_edit_that_would_change_more_than_it_says_is_not_offered():
    shared = (
        workflow(
            f"name: main\nretryStrategy:\n  limit: 1\n  expression: &test lastRetry.exitCode == 137\n{m.POD}",
            spec="",
        )
        + "  arguments:\n    parameters: [{name: note, value: *test}]\n"
    )
    assert [one.fix for one in found(scenario(shared)) if one.code == "string-vs-number"] == [None]
