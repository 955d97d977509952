from dataclasses import replace
from textwrap import indent

import pytest

import playground
from playground import lint
from playground.lang import expr
from playground.lint.engine import search
from playground.lint.engine.collector import Collector
from playground.model.scenario import FailureRule, Outcome
from playground.support.work import run_to_end
from tests.lint import manifests as m
from tests.lint.helpers import finding_of, findings, reproduced, scenario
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


@pytest.mark.parametrize("more", ["", ", continueOn: {failed: true}"])
@pytest.mark.parametrize("fail", ["", "evicted", "1"])
def test_a_wide_fan_out_is_searched_with_short_loops(more, fail):
    by_code = {finding.code: finding for finding in findings(scenario(fan_out(510, more), fail))}
    assert by_code["memory-falls"].failures[0].template == "work"
    assert "search-stopped" not in by_code


def chain(count, last_expression="asInt(lastRetry.exitCode) > 1", handling=""):
    """A DAG of `count` tasks in a row, each with a template and a strategy of its own."""
    tasks = [f"name: t{n}\ntemplate: t{n}" + (f"\ndepends: t{n - 1}" if n else "") + handling for n in range(count)]
    expressions = [*["asInt(lastRetry.exitCode) > 1"] * (count - 1), last_expression]
    return workflow(
        m.dag(*tasks), *(pod(f"limit: 2\nexpression: {one}", name=f"t{n}") for n, one in enumerate(expressions))
    )


def examined(case, **options):
    return run_to_end(lint.examine(case, playground.simulate(case), lint.LintOptions(**options)))


@pytest.fixture
def trial_nodes(monkeypatch):
    """The number of nodes in each trial run so far."""
    sizes, add = [], Collector.add

    def counting(self, submission, trial, *rest):
        sizes.append(len(trial.result.nodes))
        return add(self, submission, trial, *rest)

    monkeypatch.setattr(Collector, "add", counting)
    return sizes


def test_the_last_of_many_templates_is_tried_and_the_failures_show_it_in_the_workflow():
    case = scenario(chain(30, "lastRetry.exitCode > 128"))
    finding = finding_of(case, "expression-broken")
    assert "expression-broken" in {one.code for one in playground.simulate(reproduced(case, finding)).findings}


def test_the_cost_is_linear_in_the_number_of_templates(trial_nodes, monkeypatch):
    monkeypatch.setattr(search, "_SMALL_RUN_NODES", 0)  # leaves out the fixed part of the cost
    assert examined(scenario(chain(4))).omissions == ()
    few = sum(trial_nodes)
    assert examined(scenario(chain(40))).omissions == ()
    assert sum(trial_nodes) - few == 10 * few


def test_each_call_of_a_template_is_tried_with_its_own_inputs():
    call = "name: {}\ntemplate: work\narguments: {{parameters: [{{name: wait, value: {}}}]}}"
    work = pod('limit: 2\nbackoff: {duration: "{{inputs.parameters.wait}}"}', name="work")
    manifest = workflow(
        m.dag(call.format("a", "1m"), call.format("b", "2d")), work + "\ninputs: {parameters: [{name: wait}]}"
    )
    assert "2d" in finding_of(scenario(manifest), "strategy-broken").message


def caller(name, spec=""):
    steps = "name: main\nsteps:\n- - {name: a, templateRef: {name: library, template: work}}"
    library = (
        "kind: WorkflowTemplate\nmetadata: {name: library}\nspec:\n  templates:\n  - "
        + indent(pod(name="work", resources=memory(m.GROWING)), "    ").lstrip()
    )
    return scenario(workflow(steps, spec=spec), path=f"{name}.yaml", files={"library.yaml": library})


def test_a_librarys_template_is_tried_again_only_in_another_context(trial_nodes):
    tried = set()
    examined(caller("first"), tried=tried)
    once = len(trial_nodes)
    examined(caller("second"), tried=tried)
    assert len(trial_nodes) == once > 0
    examined(caller("third", "activeDeadlineSeconds: 600\n"), tried=tried)
    assert len(trial_nodes) > once


def test_templates_that_the_budget_does_not_last_for_are_named(monkeypatch):
    monkeypatch.setattr(search, "MAX_TRIAL_NODES", 3)
    (omission,) = examined(scenario(chain(3, handling="\nonExit: t0"))).omissions
    assert (omission.kind, omission.has_substitute) == ("search-stopped", False)
    assert "`t0`, `t1` and `t2`" in omission.message


@pytest.mark.parametrize(
    ("manifest", "kind", "has_substitute"),
    [
        (fan_out(50_001), "search-stopped", False),
        (workflow("name: main\nsuspend: {}"), "run-stopped", False),
        (workflow(pod(""), spec="activeDeadlineSeconds: 1\n"), "run-stopped", False),
        (workflow("name: main\nhttp: {url: 'https://example.com', timeoutSeconds: 3}"), "not-simulated", True),
        (workflow("name: main\nsteps: [[{name: a, templateRef: {name: far, template: b}}]]"), "missing-library", True),
    ],
    ids=lambda value: value if len(str(value)) < 20 else "",
)
def test_what_is_left_out_is_recorded(manifest, kind, has_substitute):
    omissions = examined(scenario(manifest, stand_ins=True)).omissions
    assert [(one.kind, one.has_substitute) for one in omissions] == [(kind, has_substitute)]


def test_a_template_behind_a_loop_that_passes_our_limit_is_still_tried():
    assert finding_of(scenario(fan_out(50_001)), "memory-falls")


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
