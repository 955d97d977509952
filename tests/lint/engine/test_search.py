from dataclasses import replace

import pytest

import playground
from playground import lint
from playground.lang import expr
from playground.lint.engine import search
from playground.model.scenario import FailureRule, Outcome
from tests.lint import manifests as m
from tests.lint.helpers import finding_of, findings, scenario
from tests.lint.manifests import memory, pod, with_expression, workflow


def test_failures_that_show_a_finding_are_not_repeated_in_it():
    assert finding_of(scenario(m.FORGETFUL, "oom,1"), "memory-falls").failures is None


def test_a_template_that_the_run_does_not_reach_is_tried_alone():
    spare = pod(name="spare", resources=memory("lastRetry.exitCode == '137' ? 200 : 100"))
    spare += "\ninputs: {parameters: [{name: p}], artifacts: [{name: a, path: /a}]}"
    finding = finding_of(scenario(workflow(pod(""), spare)), "memory-falls")
    assert finding.message.endswith("This run does not reach `spare`.")
    assert finding.failures is None
    assert "asInt(retries)" in finding.fix.manifest


def fan_out(count, more=""):
    steps = f"name: main\nsteps:\n- - {{name: scan, template: work, withSequence: {{count: {count}}}{more}}}"
    return workflow(steps, pod(name="work", resources=memory("lastRetry.exitCode == '137' ? 200 : 100")))


def test_shards_share_one_finding():
    codes = [finding.code for finding in playground.simulate(scenario(fan_out(20), "oom,1")).findings]
    assert codes == ["memory-falls"]


@pytest.mark.parametrize(
    ("more", "fail", "is_complete"),
    [("", "evicted", True), (", continueOn: {failed: true}", "", True), (", continueOn: {failed: true}", "1", False)],
)
def test_a_large_workflow_is_searched_with_short_loops_or_by_template_and_says_what_that_leaves(
    more, fail, is_complete
):
    case = scenario(fan_out(510, more), fail)
    by_code = {finding.code: finding for finding in findings(case)}
    assert by_code["memory-falls"].failures[0].template == "work"
    assert ("search-stopped" not in by_code) == is_complete


def test_the_search_comes_in_slices():
    case = scenario(m.FORGETFUL)
    assert sum(1 for _ in lint.complete(case, playground.simulate(case))) > 10


def test_a_costly_expression_is_not_run_over_and_over(monkeypatch):
    monkeypatch.setattr(search, "MAX_SLICES", 20)
    case = scenario(with_expression("let all_of = 1..200; all(all_of, all(all_of, # > asInt(retries) - 9))"))
    before = expr.steps_taken()
    playground.simulate(replace(case, failures=(FailureRule(sequence=(Outcome.of("exit"),)),)))
    once = expr.steps_taken() - before
    assert "search-stopped" in {finding.code for finding in findings(case)}
    assert expr.steps_taken() - before < 4 * once
