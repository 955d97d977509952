from dataclasses import replace

import pytest

import playground
from playground.analysis import what_if
from playground.support.words import MI
from playground.support.work import run_to_end
from tests.helpers.runs import growing, line_of, manifest, pod, recorded, scenario, shards, steps


def table(given, template="work"):
    return run_to_end(what_if.table(given, playground.simulate(given), template))


def rows(text, **fields):
    return {row.label: row for row in table(scenario(text, **fields)).rows}


def retried(text, **fields):
    return [label for label, row in rows(text, **fields).items() if row.retried != "no"]


FAILED = ["exit 1", "OOM", "evicted", "preempted", "evicted, with no exit code"]


@pytest.mark.parametrize(
    ("policy", "argo", "expected"),
    [
        ("OnFailure", "4.1", FAILED),
        ("OnError", "4.1", ["deleted", "init error", "wait error"]),
        ("OnError", "3.5", ["deleted", "wait error"]),
        ("OnTransientError", "4.1", ["exit 1 with “connection reset by peer”"]),
    ],
)
def test_which_failures_a_policy_retries(policy, argo, expected):
    assert retried(manifest(growing(retryPolicy=policy)), argo=argo) == expected


def test_a_row_gives_the_wait_the_memory_and_the_line_that_decided():
    text = manifest(growing(retryPolicy="OnFailure", backoff={"duration": "30s"}))
    found = rows(text)
    oom, deleted = found["OOM"], found["deleted"]
    assert (oom.retried, oom.wait, oom.request, oom.run_phase) == ("own", 30, 200 * MI, "Succeeded")
    assert (deleted.retried, deleted.wait, deleted.request, deleted.run_phase) == ("no", None, None, "Error")
    assert deleted.line == line_of(text, "retryPolicy")
    assert "covers only Failed" in deleted.sentence
    assert found["evicted, with no exit code"].wait == 0
    assert table(scenario(text)).request == 100 * MI


def test_each_row_carries_the_failures_that_show_it():
    given = scenario(manifest(shards(3), growing(retryPolicy="OnError")))
    for row in table(given).rows:
        result = playground.simulate(replace(given, failures=row.failures))
        assert result.phase == row.run_phase == ("Failed" if row.retried == "no" else "Succeeded")
        assert result.by_name["wf[0].shard(0:0)(0)"].message == row.message


def test_a_parent_retries_what_the_pod_refused():
    found = {row.label: row for row in table(recorded("flow/outer-retry-as-reported"), "inlinebelow").rows}
    assert [(found[label].retried, found[label].wait) for label in ("exit 1", "exit 255")] == [
        ("parent", 150),
        ("own", 75),
    ]
    assert "`flow` fails with it and runs again" in found["exit 1"].sentence


def test_with_no_strategy_nothing_is_retried():
    found = rows(manifest(steps(["a"]), pod()))
    assert {(row.retried, row.sentence) for row in found.values()} == {("no", "The template has no `retryStrategy`.")}


def test_recursion_counts_as_another_call():
    oom = next(row for row in table(recorded("flow/history-today-by-recursion")).rows if row.label == "OOM")
    assert (oom.retried, oom.limit) == ("recursion", 200 * MI)


def test_a_retry_that_finds_no_room_says_so():
    oom = rows(manifest(growing()), cluster={"nodeMemory": "150Mi"})["OOM"]
    assert (oom.retried, oom.run_phase, bool(oom.obstacle)) == ("own", "Running", True)


def test_a_pod_with_a_deadline_can_also_run_too_long():
    row = rows(manifest(pod(activeDeadlineSeconds=60, retryStrategy={"limit": 1})))["runs too long"]
    assert (row.mark, row.exit_code, row.retried, row.wait) == ("deadline", "143", "own", 0)


def test_exit_codes_and_messages_that_the_expression_names_are_tried():
    expression = (
        'asInt(lastRetry.exitCode) in [{{workflow.parameters.codes}}] or lastRetry.message matches "OOM|locked"'
    )
    text = manifest(growing(expression=expression), arguments={"parameters": [{"name": "codes", "value": "75, 111"}]})
    assert retried(text) == ["OOM", "exit 75", "exit 111", "exit 1 with “locked”"]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (manifest(pod("other"), pod()), "The run never reaches `work`"),
        (manifest(pod(podSpecPatch="{")), "No pod of `work` gets to run."),
    ],
)
def test_with_no_pod_to_fail_there_are_no_rows_and_a_reason(text, note):
    found = table(scenario(text))
    assert (found.rows, found.note[: len(note)]) == ((), note)


def test_a_wide_loop_costs_no_more_than_a_short_one(monkeypatch):
    monkeypatch.setattr(what_if, "MAX_SLICES", 60)
    wide, short = (table(scenario(manifest(shards(count), growing()))) for count in (200, 2))
    assert [(row.label, row.sentence, row.request) for row in wide.rows] == [
        (row.label, row.sentence, row.request) for row in short.rows
    ]


def test_a_large_workflow_gets_the_rows_that_fit_the_budget(monkeypatch):
    monkeypatch.setattr(what_if, "MAX_SLICES", 60)
    found = table(scenario(manifest(steps([f"step-{number}" for number in range(100)]), growing())))
    assert 0 < len(found.rows) < 8
    assert f"only {len(found.rows)} of 8 failures" in found.note
