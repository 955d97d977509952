from dataclasses import replace

import pytest

import playground
from playground.analysis import what_if
from playground.support.words import MI
from tests.helpers.runs import growing, line_of, manifest, pod, recorded, scenario, shards, steps
from tests.helpers.what_if import causes, table, usual_endings


def rows(text, **fields):
    return usual_endings(scenario(text, **fields))


def covered(row):
    return [ending.label for ending in row.endings if ending.is_covered]


@pytest.mark.parametrize(
    ("policy", "argo", "cause", "expected"),
    [
        ("OnFailure", "4.1", "node-drained", ["plain exit 143", "plain exit 137"]),
        ("OnError", "4.1", "spot-reclaimed", ["lost"]),
        ("OnError", "4.1", "artifact-store-down", ["init error", "wait error"]),
        ("OnError", "3.5", "artifact-store-down", ["wait error"]),
        ("OnTransientError", "4.1", "code-fails", ["exit 1 with “connection reset by peer”"]),
    ],
)
def test_which_endings_of_a_cause_a_policy_retries(policy, argo, cause, expected):
    assert covered(causes(scenario(manifest(growing(retryPolicy=policy)), argo=argo))[cause]) == expected


def test_a_cause_that_is_partly_covered_names_the_endings_that_are_not():
    drained = causes(scenario(manifest(growing(retryPolicy="OnFailure"))))["node-drained"]
    assert (drained.coverage, drained.answer, drained.example.label) == ("some", "Only 2 of 5 endings", "pod deleted")
    assert drained.sentence.startswith("Not covered: pod deleted;")


def test_a_row_gives_the_wait_the_memory_and_the_line_that_decided():
    text = manifest(growing(retryPolicy="OnFailure", backoff={"duration": "30s"}))
    found = rows(text)
    oom, deleted = found["out-of-memory"], found["node-drained"]
    assert (oom.retried, oom.wait, oom.request, oom.run_phase) == ("own", 30, 200 * MI, "Succeeded")
    assert (deleted.retried, deleted.wait, deleted.request, deleted.run_phase) == ("no", None, None, "Error")
    assert deleted.location.line == line_of(text, "retryPolicy")
    assert "covers only Failed" in deleted.sentence
    assert table(scenario(text)).request == 100 * MI


def test_each_row_carries_the_failures_that_show_it():
    given = scenario(manifest(shards(3), growing(retryPolicy="OnError")))
    for row in usual_endings(given).values():
        result = playground.simulate(replace(given, failures=row.failures))
        assert result.phase == row.run_phase
        assert row.retried == "same-attempt" or result.by_name["wf[0].shard(0:0)(0)"].message == row.message


def test_the_stated_need_holds_in_every_row_and_stays_when_one_is_loaded():
    given = scenario(manifest(growing()), failures=[{"needs": {"memory": "250Mi"}}])
    row = usual_endings(given)["code-fails"]
    assert (row.request, row.failures[0].needs) == (400 * MI, given.failures[0].needs)


def test_a_need_that_no_attempt_meets_fails_as_the_run_does():
    given = scenario(manifest(growing()), failures=[{"needs": {"memory": "1Gi"}}])
    found = causes(given)
    assert playground.simulate(given).phase == found["out-of-memory"].example.run_phase == "Failed"
    assert {row.coverage for row in found.values()} == {"none", "unknown"}


def test_a_parent_retries_what_the_pod_refused():
    endings = causes(recorded("flow/outer-retry-as-reported"), "inlinebelow")["code-fails"].endings
    found = {row.label: row for row in endings}
    assert [(found[label].retried, found[label].wait) for label in ("exit 1", "exit 255")] == [
        ("parent", 150),
        ("own", 75),
    ]
    assert "`flow` fails with it and runs again" in found["exit 1"].sentence


def test_with_no_strategy_only_a_lost_pod_runs_again():
    found = rows(manifest(steps(["a"]), pod()))
    assert (found["code-fails"].retried, found["code-fails"].sentence) == ("no", "The template has no `retryStrategy`.")
    assert [key for key, row in found.items() if row.is_covered] == ["node-dies"]


def test_recursion_counts_as_another_call():
    oom = usual_endings(recorded("flow/history-today-by-recursion"))["out-of-memory"]
    assert (oom.retried, oom.limit) == ("recursion", 200 * MI)


def test_a_retry_that_finds_no_room_says_so():
    oom = rows(manifest(growing()), cluster={"nodeMemory": "150Mi"})["out-of-memory"]
    assert (oom.answer, oom.run_phase, oom.is_covered) == ("Retried in vain", "Running", False)


def test_a_pod_with_a_deadline_can_also_run_too_long():
    row = rows(manifest(pod(activeDeadlineSeconds=60, retryStrategy={"limit": 1})))["runs-too-long"]
    assert (row.mark, row.exit_code, row.retried, row.wait) == ("deadline", "143", "own", 0)


def test_exit_codes_and_messages_that_the_expression_names_are_tried():
    expression = (
        'asInt(lastRetry.exitCode) in [{{workflow.parameters.codes}}] or lastRetry.message matches "OOM|locked"'
    )
    text = manifest(growing(expression=expression), arguments={"parameters": [{"name": "codes", "value": "75, 111"}]})
    assert covered(causes(scenario(text))["code-fails"]) == ["exit 75", "exit 111", "exit 1 with “locked”"]


def test_a_template_that_the_run_does_not_reach_is_tried_alone():
    given = scenario(manifest(pod("other"), growing()))
    found = table(given)
    row = found.causes[0].example
    assert "does not reach" in found.note
    assert len(playground.simulate(found.scenario_of(row, given)).pod_runs) == 2


def test_with_no_pod_to_fail_there_are_no_rows_and_a_reason():
    found = table(scenario(manifest(pod(podSpecPatch="{"))))
    assert (found.causes, "`work`" in found.note) == ((), True)


def test_a_wide_workflow_costs_no_more_than_a_short_one(monkeypatch):
    monkeypatch.setattr(what_if, "MAX_SLICES", 150)
    wide, short = (rows(manifest(shards(count), growing())).values() for count in (200, 2))
    assert [(row.label, row.sentence, row.request) for row in wide] == [
        (row.label, row.sentence, row.request) for row in short
    ]


def test_causes_that_do_not_fit_the_budget_are_unknown(monkeypatch):
    monkeypatch.setattr(what_if, "MAX_SLICES", 10)
    found = table(scenario(manifest(growing()))).causes
    assert (found[0].coverage, found[-1].coverage) == ("all", "unknown")
    assert "too large" in found[-1].sentence


def test_a_retry_that_fail_fast_prevents_names_the_field():
    text = manifest(steps(["a"], failFast=True), growing())
    row = rows(text)["code-fails"]
    assert (row.retried, row.location.line) == ("no", line_of(text, "failFast"))
    assert row.sentence.startswith("`failFast` ended the template")
