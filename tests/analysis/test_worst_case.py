from collections import deque
from dataclasses import replace

import pytest

import playground
from playground import lint
from playground.analysis import call_search, risk_rules, worst_case
from playground.explain.summary import summarise
from playground.support.words import MI
from playground.support.work import run_to_end
from playground.trials import call_groups
from playground.trials.setup import TrialBudget
from tests.helpers.runs import growing, line_of, manifest, pod, recorded, scenario, shards, steps
from tests.helpers.what_if import call_of, risks_of


def sized(formula, limit=2, field="limits", memory=None, **strategy):
    patch = f'containers: [{{name: main, resources: {{{field}: {{memory: "{{{{={formula}}}}}Mi"}}}}}}]'
    return pod(memory=memory, retryStrategy={"limit": limit, **strategy}, podSpecPatch=patch)


def search(given, **options):
    return run_to_end(worst_case.search(given, playground.simulate(given), **options))


def stories(given, **options):
    return {risk.code: risk.witness.story for risk in risks_of(given, **options).found}


def extremes(found):
    return [extreme.value if extreme else 0 for extreme in (found.pods, found.duration, found.peak_memory)]


FORGETFUL = "lastRetry.exitCode == '137' ? 200 : 100"
COMBINATION = "A combination of code, phase and message"
COUNTING = "100 + 100 * count(split(lastRetry.exitCodes, ','), # == '137')"


def test_a_limit_of_ten_is_searched_completely_in_few_runs():
    text = manifest(sized(FORGETFUL, limit=10, backoff={"duration": "1s", "factor": 2}))
    found = search(scenario(text), slices=200)
    assert found.complete
    assert extremes(found) == [11, 110 + 1023, 200 * MI]
    (fall,) = risks_of(scenario(text), slices=200).found
    assert (fall.witness.story, fall.location.line) == ("OOM, then exit 1", line_of(text, "lastRetry"))
    assert "falls from 200Mi to 100Mi" in fall.sentence


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        (manifest(growing()), {}, {}),
        (manifest(sized("100 * (asInt(retries) + 1)", 3, "requests", "250Mi")), {}, {"pod-refused": "exit 1 × 2"}),
        (manifest(sized("lastRetry.exitCode == '143' ? 'lots' : 100")), {}, {"patch-broken": "preempted"}),
        (manifest(growing(expression="asInt(lastRetry.duration) < 60")), {}, {"expression-broken": "deleted"}),
        (manifest(pod(retryStrategy={"retryPolicy": "OnError"})), {}, {"never-ends": "deleted every time"}),
        (manifest(pod(podSpecPatch="{")), {}, {"patch-broken": "no failure"}),
        (
            manifest(growing()),
            {"cluster": {"nodeMemory": "350Mi"}},
            {"never-ends": "exit 1 × 3", "outgrows-nodes": "exit 1 × 3"},
        ),
    ],
)
def test_the_shortest_sequence_for_each_risk(text, fields, expected):
    assert stories(scenario(text, **fields)) == expected


def test_a_step_that_reads_the_exit_code_hangs_after_a_pod_that_has_none():
    given = recorded("flow/history-today-by-recursion")
    assert stories(given, slices=60)["never-ends"] == "evicted, with no exit code"
    assert search(given).duration.value is None


def test_retries_with_no_limit_have_no_most_pods():
    found = search(scenario(manifest(pod(memory="1Gi", retryStrategy={}))))
    assert (found.complete, extremes(found)) == (True, [None, None, 1024 * MI])


def test_memory_that_grows_with_no_limit_has_no_peak():
    text = manifest({**growing(), "retryStrategy": {}})
    found = search(scenario(text), slices=40)
    assert extremes(found) == [None, None, None]


def test_every_call_of_a_loop_fails_in_the_worst_case():
    given = scenario(manifest(shards(4), growing(), retryStrategy={"limit": 0}))
    found = search(given)
    assert (found.pods.value, found.pods.witness.story) == (16, "exit 1 × 3, in all 4 calls")
    assert summarise(playground.simulate(replace(given, failures=found.pods.witness.failures))).pods == 16


def test_a_wide_loop_is_searched_completely_and_measured_whole():
    given = scenario(manifest(shards(40), sized(FORGETFUL, limit=4)))
    found = search(given, slices=150)
    assert (found.complete, found.pods.value, stories(given, slices=150)) == (
        True,
        200,
        {"memory-falls": "OOM, then exit 1"},
    )


def test_a_search_that_runs_out_says_how_far_it_got():
    found = search(scenario(manifest(sized(COUNTING, limit=10)), argo="proposal"), slices=150)
    assert not found.complete
    assert "the search covered every sequence of up to 2 " in found.coverage
    assert (found.pods.value, found.peak_memory.value) == (11, 1100 * MI)


def test_a_large_workflow_stays_within_the_budget():
    given = scenario(manifest(shards(100), growing()))
    result = playground.simulate(given)
    assert sum(1 for _ in worst_case.search(given, result, slices=5)) <= 200
    assert not run_to_end(worst_case.search(given, result, slices=5)).complete


def every_sequence(given):
    """The extremes and the length of the shortest way to each risk, from a run of each sequence."""
    submission, group = call_of(given, "work")
    setup = run_to_end(call_groups.set_up(submission, group, TrialBudget(100_000), prefer_whole=True)).setup
    outcomes = [failure.outcome for failure in call_search.searched_failures(setup, group.scripted)]
    most, shortest, queue = [0, 0, 0], {}, deque([()])
    while queue:
        sequence = queue.popleft()
        trial = run_to_end(setup.run(sequence))
        summary = summarise(trial.result)
        most = list(map(max, most, (summary.pods, summary.duration, summary.peak_memory or 0)))
        for risk in risk_rules.in_trial(setup.submission, trial):
            shortest.setdefault(risk.diagnostic.code, len(sequence))
        if len(trial.started) > len(sequence):
            queue += [(*sequence, outcome) for outcome in outcomes]
    return most, shortest


DOUBLING = "retries == '0' ? 100 : asInt(lastRetry.memreqnum) * (lastRetry.exitCode == '137' ? 2 : 1)"
ALTERNATING = "lastRetry.exitCode == (asInt(retries) % 2 == 0 ? '137' : '1')"
WINDOW = {"duration": "5s", "factor": 2, "maxDuration": "70s"}
OUTER = {"limit": 1, "backoff": {"duration": "7s"}}
MERGED = {
    "last exit code": (manifest(sized(FORGETFUL, retryPolicy="Always")), "4.1"),
    "only an alternating sequence goes on": (manifest(sized(FORGETFUL, 4, expression=ALTERNATING)), "4.1"),
    "all exit codes": (
        manifest(
            sized(COUNTING, 3, "requests", "350Mi", expression="retries != '1' || lastRetry.exitCodes == '1,137'")
        ),
        "proposal",
    ),
    "previous request": (manifest(sized(DOUBLING, 3, "requests", "500Mi")), "proposal"),
    "a window and a deadline": (manifest({**growing(4, backoff=WINDOW), "activeDeadlineSeconds": 25}), "4.1"),
    "the workflow's deadline": (manifest(growing(5, backoff={"duration": "8s"}), activeDeadlineSeconds=45), "3.5"),
    "an outer retry": (
        manifest(steps(["a"], retryStrategy=OUTER), growing(1, expression="lastRetry.exitCode == '137'")),
        "4.1",
    ),
}


@pytest.mark.parametrize("case", MERGED)
def test_merging_sequences_finds_what_trying_them_all_does(case, monkeypatch):
    searched = call_search.searched_failures
    few = ("exit 1", "OOM", "deleted", "runs too long")
    monkeypatch.setattr(
        call_search, "searched_failures", lambda *given: [one for one in searched(*given) if one.label in few]
    )
    monkeypatch.setattr(call_search, "_at_once", lambda *_: [])
    text, argo = MERGED[case]
    given = scenario(text, argo=argo)
    found = search(given)
    shortest = {one.code: len(one.witness.failures[0].sequence) for one in risks_of(given).found}
    assert found.complete == ("exitCodes" not in text)  # a formula can make anything of a list of codes
    assert (extremes(found), shortest) == every_sequence(given)


def test_the_peak_may_be_that_of_a_fallback():
    found = search(replace(recorded("reports/larger-task-when-small-one-fails"), failures=()))
    assert (found.peak_memory.value, found.peak_memory.is_bound) == (2048 * MI, False)


def test_of_equally_bad_sequences_the_plainest_is_shown():
    text = manifest(steps(["a"], retryStrategy={"limit": 2}), growing(2, expression="lastRetry.exitCode == '137'"))
    assert search(scenario(text)).pods.witness.story == "OOM × 8"


BY_PARAMETER = pod(inputs={"parameters": [{"name": "tries"}]}, retryStrategy={"limit": "{{inputs.parameters.tries}}"})


def call(name, tries):
    return {"name": name, "arguments": {"parameters": [{"name": "tries", "value": tries}]}}


@pytest.mark.parametrize(
    ("text", "pods"),
    [
        (manifest(steps(["a"], ["b"], retryStrategy={"limit": 2}), growing(3)), 24),
        (manifest(steps([call("a", "1")], [call("b", "5")]), BY_PARAMETER), 8),
        (manifest(steps(["a"], ["b"]), pod(), retryStrategy={"limit": 2}), 18),
    ],
    ids=["two calls under a retried parent", "a limit from a parameter", "the strategy of the spec"],
)
def test_every_call_counts(text, pods):
    found = search(scenario(text))
    assert (found.pods.value, found.pods.is_bound) == (pods, True)


def test_a_parent_that_waits_and_then_does_not_retry_leaves_the_time_open():
    switched_off = {**OUTER, "expression": "false"}
    found = search(scenario(manifest(steps(["a"], ["b"], retryStrategy=switched_off), growing(1))))
    assert (found.pods.is_bound, found.duration.is_bound) == (True, False)


def test_an_inline_template_grows_by_its_own_retries():
    assert search(recorded("flow/pipeline-reports-optional")).peak_memory.value == 768 * MI


def test_every_pod_may_take_the_longest_time_that_is_scripted():
    given = scenario(manifest(growing(2)), failures=[{"sequence": [{"kind": "oom", "duration": "20m"}, "oom"]}])
    assert search(given).duration.value == 3 * 1200


REQUEST_FALLS = manifest(sized(FORGETFUL, field="requests", memory="1Gi"))
BACKOFF_IN_DAYS = manifest(pod(retryStrategy={"limit": 1, "backoff": {"duration": "1d"}}))


@pytest.mark.parametrize(
    ("text", "code", "story"),
    [(REQUEST_FALLS, "memory-falls", "OOM, then exit 1"), (BACKOFF_IN_DAYS, "strategy-broken", "exit 1")],
    ids=["a request that falls under a fixed limit", "a backoff in days"],
)
def test_a_risk_is_the_finding_of_the_same_rule(text, code, story):
    given = scenario(text)
    (risk,) = risks_of(given).found
    (finding,) = [one for one in run_to_end(lint.complete(given, playground.simulate(given))) if one.code == code]
    assert (risk.code, risk.witness.story) == (code, story)
    assert (risk.location.line, risk.sentence) == (finding.line, finding.message)


def test_a_hang_that_an_unscripted_output_causes_is_no_risk_and_leaves_the_search_incomplete():
    maybe = {"name": "b", "template": "other", "when": "'{{steps.a.outputs.result}}' == 'go'"}
    last = {"name": "c", "template": "other", "when": "{{steps.b.exitCode}} == 0"}
    given = scenario(manifest(steps(["a"], [maybe], [last]), growing(1), pod("other")))
    assert playground.simulate(given).unfinished.reason == "hangs"
    found = search(given)
    assert (risks_of(given).found, found.complete) == ((), False)
    assert "made up" in found.coverage


def test_memory_that_falls_from_one_level_of_recursion_to_the_next():
    size = {"name": "size", "value": "{{=steps.a.exitCode == '137' ? 200 : 100}}"}
    again = {
        "name": "again",
        "template": "main",
        "when": "{{steps.a.status}} == Failed && {{inputs.parameters.left}} > 0",
    }
    again["arguments"] = {"parameters": [size, {"name": "left", "value": "{{=asInt(inputs.parameters.left) - 1}}"}]}
    first = {"name": "a", "continueOn": {"failed": True}}
    first["arguments"] = {"parameters": [{"name": "size", "value": "{{inputs.parameters.size}}"}]}
    main = steps(
        [first], [again], inputs={"parameters": [{"name": "size", "default": "100"}, {"name": "left", "default": "2"}]}
    )
    work = pod(inputs={"parameters": [{"name": "size"}]}, podSpecPatch=sized("inputs.parameters.size")["podSpecPatch"])
    assert stories(scenario(manifest(main, work)))["memory-falls"] == "OOM, then exit 1"


@pytest.mark.parametrize(
    ("backoff", "deadline"), [({"backoff": {"duration": "1s", "maxDuration": "25s"}}, None), ({}, 25)]
)
def test_under_a_time_limit_quick_failures_give_the_most_pods(backoff, deadline):
    found = search(scenario(manifest(pod(retryStrategy={"limit": 4, **backoff}), activeDeadlineSeconds=deadline)))
    assert (found.pods.value, found.pods.is_bound) == (5, True)
    assert "after 1 s" in found.pods.witness.story


@pytest.mark.parametrize(
    ("expression", "is_bound"),
    [
        ("asInt(lastRetry.exitCode) - 128 == 11", False),
        ("lastRetry.exitCode matches '^2[3-5]9$'", False),
        ("asFloat(lastRetry.duration) > 600", False),
        ("asInt(lastRetry.exitCode) in [3, 139] && asInt(retries) < 2", True),
    ],
)
def test_an_expression_that_tells_more_apart_than_was_tried_gives_no_bound(expression, is_bound):
    found = search(scenario(manifest(pod(retryStrategy={"limit": 9, "expression": expression}))))
    assert found.pods.is_bound == is_bound


@pytest.mark.parametrize(
    ("formula", "untried"),
    [
        ("asInt(lastRetry.exitCode) + 1", "An exit code"),
        ("asInt(lastRetry.duration) == 7 ? 800 : 100", "A running time"),
        ("100 + len(lastRetry.message)", "A message"),
        ("lastRetry.message contains 'heap' && lastRetry.exitCode == '3' ? 800 : 100", COMBINATION),
        ("(lastRetry.message contains 'a' ? 2 : 1) * (lastRetry.message contains 'b' ? 400 : 100)", COMBINATION),
    ],
)
def test_memory_that_is_computed_from_the_last_attempt_has_no_known_peak(formula, untried):
    found = search(scenario(manifest(sized(formula, limit=1))))
    assert not found.peak_memory.is_bound
    assert f"{untried} that was not tried may give" in found.coverage


def test_a_formula_that_a_parameter_brings_into_the_patch_has_no_known_peak_either():
    patch = 'containers: [{name: main, resources: {limits: {memory: "{{workflow.parameters.size}}"}}}]'
    arguments = {"parameters": [{"name": "size", "value": "{{=asInt(lastRetry.exitCode) + 1}}Mi"}]}
    text = manifest(pod(retryStrategy={"limit": 1}, podSpecPatch=patch), arguments=arguments)
    assert not search(scenario(text)).peak_memory.is_bound


def test_a_retry_that_needs_a_phase_and_a_code_together_is_not_ruled_out():
    strategy = {"limit": 2, "expression": "lastRetry.status == 'Error' && lastRetry.exitCode == '3'"}
    given = scenario(manifest(pod(retryStrategy=strategy)))
    beating = scenario(given.manifest, [{"kind": "deleted", "exitCode": 3}])
    assert len(playground.simulate(beating).pod_runs) == 2
    assert not search(given).pods.is_bound


def test_a_parent_that_is_retried_by_its_running_time_is_not_ruled_out():
    main = steps(["a"]) | {"retryStrategy": {"limit": 2, "expression": "asFloat(lastRetry.duration) < 5"}}
    assert not search(scenario(manifest(main, pod()))).pods.is_bound
