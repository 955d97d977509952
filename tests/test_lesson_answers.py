"""Each lesson in examples/ refuses wrong answers to its task, and accepts right ones other than its own solution."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

import playground
from playground.analysis import lesson
from playground.model.scenario import FailureRule
from playground.support.work import run_to_end

FILES = {file.stem.partition("-")[2]: file for file in sorted((Path(__file__).parents[1] / "examples").glob("*.yaml"))}


@cache
def load(name):
    return lesson.with_start(playground.load(FILES[name].read_text(encoding="utf-8")))


def changed(scenario, edits, settings):
    manifest = scenario.manifest
    for pattern, new in zip(edits[::2], edits[1::2], strict=True):
        manifest, count = re.subn(pattern, new, manifest)
        assert count, pattern
    return replace(scenario, manifest=manifest, **settings)


def start(*edits, **settings):
    """An answer: the lesson's start, with pairs of a pattern and its replacement applied to the manifest."""
    return lambda scenario: changed(scenario, edits, settings)


def solution(*edits, **settings):
    return lambda scenario: changed(lesson.solved(scenario), edits, settings)


def compared(title):
    return lambda scenario: replace(
        scenario, manifest=next(one for one in scenario.compare if one.title == title).manifest
    )


def formula(text, **settings):
    return start(r"\{\{=.*\}\}", "{{=" + text + "}}", **settings)


def formula_with_item(text):
    argument = "arguments: {parameters: [{name: item, value: '{{item}}'}]}\n        withSequence"
    inputs = "inputs: {parameters: [{name: item}]}\n    retryStrategy"
    return start(r"\{\{=.*\}\}", "{{=" + text + "}}", "withSequence", argument, "retryStrategy", inputs)


def expression(text, *edits):
    return start(r"expression: (>-\n.*\n)?.*", f"expression: '{text}'", *edits)


def spec(line):
    return "  templates:", f"  {line}\n  templates:"


def table(*sizes):
    return formula(f"{list(sizes)}[asInt(retries)]")


def judge(scenario):
    """`solved`, or what refuses the answer: a part that must stay, the `goals`, or a further run (`case`)."""
    found = run_to_end(lesson.assess(scenario))
    if found.breaches:
        return found.breaches[0].part
    return "solved" if found.is_solved else "case" if found.missed else "goals"


RETRY_EXIT_1 = "expression: lastRetry.exitCode == '1'"
CONTROLLER_CONFIG_MAP = """---
apiVersion: v1
kind: ConfigMap
metadata: {name: workflow-controller-configmap}
data: {workflowDefaults: "spec: {retryStrategy: {limit: 4}}"}
"""
NO_STRATEGY = (r" +retryStrategy:\n +limit: \d+\n", "")

ANSWERS = {
    "limit-counts-retries": [
        ("goals", start("limit: 2", "limit: 5")),
        ("controller", start(" +retryStrategy:\n.*\n", "", r"\Z", CONTROLLER_CONFIG_MAP)),
        ("solved", start("limit: 2", "expression: asInt(retries) < 4")),
    ],
    "backoff-grows": [
        ("goals", start("10s", "130s", "factor: 2", "factor: 1")),  # one flat wait of the right sum
        ("solved", solution("30s", '"30"', "limit: 3", "limit: 5")),
    ],
    "no-limit": [
        ("goals", start("backoff:", "expression: asInt(retries) < 3\n      backoff:")),
        ("solved", solution("5m", "300s")),
    ],
    "max-duration": [
        ("goals", start("duration: 1m", "duration: 204s", "factor: 2", "factor: 1", "maxDuration: 5m", "")),
        ("goals", start("maxDuration: 5m", "maxDuration: 1h")),
        ("solved", solution("cap: 5m", "cap: 5m\n        maxDuration: 2h")),
    ],
    "failed-or-error": [
        ("case", start("retryPolicy: OnError", "expression: lastRetry.status == ['Failed', 'Error'][asInt(retries)]")),
        ("case", start("retryPolicy: OnError", "expression: lastRetry.exitCode in ['143', '-1']")),
        ("case", start("retryPolicy: OnError", "expression: lastRetry.exitCode != '137' || retries == '0'")),
        ("failures", start(failures=(FailureRule(),))),
        ("solved", start("retryPolicy: OnError", "expression: lastRetry.exitCode != '1'", "limit: 3", "limit: 2")),
    ],
    "policy-and-expression": [
        ("case", expression('lastRetry.exitCode != "1"', "OnFailure", "Always")),
        ("case", expression('!(lastRetry.exitCode in ["1", "2"])', "OnFailure", "Always")),
        ("case", solution('"137", ', "")),
        ("items", solution(r"\[checkout, search\]", "[checkout]")),
        ("solved", start(" +retryPolicy: OnFailure\n", "")),
    ],
    "exit-code-is-text": [
        ("case", expression('lastRetry.exitCode == "1"')),
        ("case", expression('lastRetry.exitCode in ["1", "3"]')),
        ("case", expression("asInt(lastRetry.duration) < 60")),
        ("solved", expression('lastRetry.exitCode != "2"')),
    ],
    "message-changes": [
        ("case", expression('lastRetry.message startsWith "main: OOMKilled"')),
        ("case", expression('retries == "0"')),
        ("release", start(argo="3.5")),
        ("solved", expression('lastRetry.exitCode == "137"')),
    ],
    "three-deadlines": [
        ("case", start("600", "500", "limit: 5", "limit: 2")),
        ("goals", solution(" +activeDeadlineSeconds: 600\n", "")),
        ("solved", start("limit: 5", "limit: 5\n      backoff: {duration: 0s, maxDuration: 25m}")),
    ],
    "wrong-place": [
        ("goals", start(*spec("templateDefaults: {retryStrategy: {limit: 2}}"))),  # leaves the ignored setting
        ("steps", solution("templateRef: .*", "inline: {container: {image: alpine, command: [sh]}}")),
        ("solved", solution("limit: 4", "limit: 2")),
    ],
    "continue-on": [
        ("goals", start(r"dependencies: \[backup\]", "depends: backup")),
        ("case", start(" +continueOn: .*\n", "")),
        ("case", solution("target: backup announce", "target: backup")),
        ("steps", start(r"(?s) +- name: announce\n +template.*?true\}\n", "")),
        ("solved", solution("backup announce", "announce backup")),
    ],
    "fail-fast": [
        ("items", start(r"\[amd64, arm64\]", "[amd64]")),
        ("goals", start("withItems", "continueOn: {failed: true}\n        withItems", *NO_STRATEGY)),
        ("solved", start("failFast: true", "failFast: false")),
    ],
    "hook-taken-for-attempt": [
        ("steps", start(r"(?s) +hooks:.*?template: notify\n", "")),
        ("goals", solution('== "Running"', '== "Failed"')),
        ("solved", start(" +retryStrategy:\n +limit: 1\n", "")),
    ],
    "outputs-of-retries": [
        ("case", solution('withParam: ".*"', 'withItems: ["40", "25"]')),
        ("release", start(argo="3.6")),
        ("solved", solution("limit: 2", "limit: 1")),
    ],
    "variable-in-resources": [
        ("goals", start("memory: 2Gi", "memory: 12Gi")),
        ("items", solution(" +- .species: wheat.*\n", "")),
        ("solved", solution("limits:", "requests:")),
    ],
    "broken-patch": [
        ("case", table(2, 4, 6, 6)),
        ("goals", formula("6")),
        ("solved", formula("2 + 2 * int(retries)")),
    ],
    "request-and-limit": [
        ("goals", start("memory: 2Gi", "memory: 3Gi")),
        ("goals", start(" +resources:\n +limits:\n +memory: 2Gi\n", "")),
        ("case", solution(r"asInt\(retries\) \+ 1", "min(asInt(retries) + 1, 3)")),
        ("solved", start("requests:", "limits:")),
    ],
    "memory-that-forgets": [
        ("case", formula("lastRetry.exitCode in ['137', '1'] ? 4 : 2")),
        ("case", formula("lastRetry.exitCode != '0' ? 4 : 2")),
        ("case", formula("retries in ['1', '2', '3'] ? 4 : 2")),
        ("solved", formula("min(2 + 2 * asInt(retries), 4)")),
        ("solved", formula("lastRetry.exitCodes contains '137' ? 4 : 2", argo="proposal")),
    ],
    "five-ways-to-grow": [
        ("case", table(100, 200, 200, 300, 300, 300)),
        ("case", formula("100 + 100 * int((asInt(retries) + 1) / 2)")),
        ("solved", compared("By recursion")),
    ],
    "137-is-not-always-oom": [
        ("case", table(4, 4, 16, 16)),
        ("case", formula("lastRetry.exitCode == '137' && !(lastRetry.message contains 'low on') ? 16 : 4")),
        ("solved", formula("lastRetry.message matches '(?i)oom' ? 16 : 4")),
    ],
    "sharded-scan": [
        ("items", start('"20"', '"8"')),
        ("case", formula_with_item("inputs.parameters.item == '7' ? 10 : 3")),
        ("goals", start(r"limits:\n( +).*", r"requests: {memory: 1Gi}\n          limits: {memory: 12Gi}")),
        ("solved", formula("lastRetry.message contains 'OOMKilled' ? 10 : 3")),  # cheaper than the solution
    ],
    "retries-multiply": [
        ("steps", solution(" +- - name: pay\n.*\n", "")),
        ("steps", solution("transfer-salaries", "echo")),
        ("goals", solution("template: pay\n", "template: pay\n        when: 'false'\n")),
        ("case", start("    steps:", "    retryStrategy: {limit: 0}\n    steps:")),  # still retries `pay` itself
        ("solved", solution("limit: 2", f"limit: 2\n      {RETRY_EXIT_1}")),
    ],
    "retry-nobody-asked-for": [
        ("entrypoint", expression("true", "entrypoint: nightly", "entrypoint: forecast", "limit: 2", "limit: 1")),
        ("case", solution("expression: .*", "expression: 'true'", "limit: 2", "limit: 1")),
        ("case", compared("Without -1")),
        ("solved", compared("Strategy on the pod only")),
        ("solved", compared("Not when a child failed")),
    ],
    "exit-code-that-is-not-there": [
        ("goals", solution(r"sync\.Succeeded", "X", r"sync\.Failed.*", "sync.Succeeded", "X", "sync.Failed")),
        ("items", solution(r"\[eu, us\]", "[eu]")),
        ("solved", compared("A wrapper for each item")),
    ],
    "node-dies": [
        ("goals", start("limit: 1", "limit: 0")),
        ("goals", start("    container:", "    activeDeadlineSeconds: 1800\n    container:")),
        ("case", solution("2100", "900")),
        ("release", start(argo="3.6")),
        ("solved", solution("2100", "2400")),
    ],
    "quota-forgets-the-oom": [
        ("cluster", start("9Gi", "20Gi")),
        ("cluster", start("(?s)---.*", "")),
        ("goals", formula("8")),
        ("cluster", solution("9Gi", "9Gi\n---\n{apiVersion: v1, kind: LimitRange, metadata: {name: mine}}")),
        ("solved", start("    steps:", "    parallelism: 1\n    steps:")),
    ],
    "pending-timeout": [
        ("goals", start(*NO_STRATEGY)),
        ("goals", start("pendingTimeout", "timeout")),
        ("case", solution("pendingTimeout: 5m", "pendingTimeout: 2m")),
        ("case", solution("limit: 2", "limit: 1")),
        ("solved", solution("steps:\n    - - name", "dag:\n      tasks:\n      - name")),
    ],
    "argo-retry-starts-again": [
        ("goals", start("limit: 2", "limit: 3")),
        ("failures", solution(actions=())),
        ("case", solution(r"asInt\(workflow.parameters.memory\)", "(workflow.parameters.memory == '2' ? 2 : 16)")),
        ("solved", solution(r"2 \*\* asInt\(retries\)", "[1, 2, 4][asInt(retries)]")),
    ],
    "lock-held-through-backoff": [
        ("goals", start(r"(?s) +synchronization:.*?database\n", "")),
        ("goals", start("30m", "1s")),
        ("items", start("acme, globex", "globex, acme")),
        ("solved", solution("limit: 2", "limit: 1")),
    ],
    "what-counting-ooms-saves": [
        ("goals", solution("limit: 10", "limit: 3")),
        ("case", formula("[3, 10, 10, 24][min(lastRetry.exitCode == '143' && retries < '4' ? 0 : asInt(retries), 3)]")),
        ("solved", solution("3, 6, 10, 16, 24", "3, 6, 12, 24, 32")),
    ],
}


@pytest.mark.parametrize("name", FILES)
def test_answers(name):
    expected = [verdict for verdict, _ in ANSWERS[name]]
    assert [judge(answer(load(name))) for _, answer in ANSWERS[name]] == expected
    assert {"solved"} < set(expected)


@pytest.mark.parametrize("name", FILES)
def test_the_solution_counts_only_under_the_lessons_own_failures_and_cluster(name):
    assert judge(load(name)) in ("goals", "case")
    assert judge(solution()(load(name))) == "solved"
    assert judge(solution(failures=(FailureRule("nothing"),))(load(name))) == "failures"
    assert {"cluster", "controller", "steps"} <= lesson.parts_to_keep(load(name))
