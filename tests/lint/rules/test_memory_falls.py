from dataclasses import replace

from playground.scenario.file.format import parse_failures
from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, finding_of, line_of, scenario, succeeds
from tests.lint.manifests import memory, pod, workflow


def test_it_is_found_with_no_failure_scripted():
    assert_found(
        "memory-falls", scenario(m.FORGETFUL), "lastRetry", "after exit 1 its memory falls from 200Mi to 100Mi"
    )


def test_the_fix_improves_the_run():
    assert_fixed(
        "memory-falls",
        scenario(
            m.FORGETFUL,
            failures=(replace(m.NEEDS_300MI[0], needs={"memory": "200Mi"}, sequence=(parse_failures("1,1").sequence)),),
        ),
        succeeds,
    )


def test_the_shortest_failures_are_given():
    (rule,) = finding_of(scenario(m.FORGETFUL), "memory-falls").failures
    assert [outcome.kind for outcome in rule.sequence] == ["oom", "exit"]


def test_memory_falls_when_a_retried_parent_starts_the_attempts_again():
    work = pod("limit: 1", name="work", resources=memory(m.GROWING))
    finding = finding_of(scenario(workflow(m.STEPS + "\nretryStrategy: {limit: 1}", work)), "memory-falls")
    assert "(100Mi, 200Mi, 100Mi). A template around it was retried" in finding.message


def test_memory_falls_on_the_line_of_the_memory():
    resources = memory("lastRetry.exitCode == '137' ? 200 : 100").replace("\n", '\n  cpu: "{{=1 + asInt(retries)}}"\n')
    case = scenario(workflow(pod(resources=resources)))
    assert "memory:" in line_of(case, finding_of(case, "memory-falls"))


def test_a_request_that_falls_under_a_fixed_limit():
    resources = memory("lastRetry.exitCode == '137' ? 200 : 100", "requests")
    case = scenario(workflow(pod(resources=resources, container=m.CAPPED)))
    assert_found("memory-falls", case, "lastRetry", "falls from 200Mi to 100Mi")


def test_the_fix_converts_sizes_in_different_units():
    resources = "limits:\n  memory: \"{{=lastRetry.exitCode == '137' ? '1Gi' : '512Mi'}}\""
    fixed = finding_of(scenario(workflow(pod(resources=resources))), "memory-falls").fix.manifest
    assert "{{=512 + 512 * asInt(retries)}}Mi" in fixed
