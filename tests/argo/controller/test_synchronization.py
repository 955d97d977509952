"""Mutexes and semaphores: who waits, who holds, and what is recorded."""

import pytest

from tests.argo.controller.cases import MUTEX, SEMAPHORE, run, slots, times
from tests.helpers.runs import pod, shards, steps


def test_a_wait_records_its_lock_its_holder_and_its_line():
    result = run(shards(3), pod(synchronization=MUTEX))
    (wait,) = result.by_name["wf[0].shard(2:2)"].waits
    assert (wait.kind, wait.started_at, wait.ended_at) == ("lock", 0, 20)
    assert (wait.subject, wait.holders) == ("argo/Mutex/db", ("wf[0].shard(0:0)",))
    assert wait.reason.place.value == {"name": "db"}


def test_a_retry_node_holds_its_slot_through_attempts_and_backoff():
    work = pod(synchronization=SEMAPHORE, retryStrategy={"limit": 1, "backoff": {"duration": "5s"}})
    result = run(shards(3), work, failures=[{"item": 0, "sequence": [1]}], documents=[slots(2)])
    (lock,) = result.locks
    assert (lock.kind, lock.label, lock.limit) == ("semaphore", "slots/db", 2)
    assert [tuple(hold) for hold in lock.holds] == [
        ("wf[0].shard(0:0)", 0, 25),
        ("wf[0].shard(1:1)", 0, 10),
        ("wf[0].shard(2:2)", 10, 20),
    ]


def test_several_locks_are_taken_all_or_none():
    both = pod("both", synchronization=MUTEX | SEMAPHORE)
    group = ["first", {"name": "both", "template": "both"}, {"name": "last", "template": "other"}]
    other = pod("other", synchronization=SEMAPHORE)
    result = run(steps(group), pod(synchronization=MUTEX), both, other, documents=[slots(1)])
    assert {each.node: each.created_at for each in result.pod_runs} == {
        "wf[0].first": 0,
        "wf[0].last": 0,
        "wf[0].both": 10,
    }


def test_a_step_that_needs_the_workflows_own_mutex_hangs():
    result = run(steps(["a"]), pod(synchronization=MUTEX), spec={"synchronization": MUTEX})
    assert (result.unfinished.reason, result.unfinished.node, result.unfinished.cause.rule) == (
        "hangs",
        "wf[0].a",
        "lock",
    )
    assert result.by_name["wf[0].a"].waits[0].holders == (None,)


def test_a_dag_leaks_a_lock_that_is_named_after_another_tasks_output():
    work = pod(
        inputs={"parameters": [{"name": "key"}]}, synchronization={"mutexes": [{"name": "{{inputs.parameters.key}}"}]}
    )
    call = {"template": "work", "arguments": {"parameters": [{"name": "key", "value": "{{tasks.a.exitCode}}"}]}}
    tasks = [
        {"name": "a", "template": "plain"},
        {"name": "b", "depends": "a", **call},
        {"name": "c", "depends": "b", **call},
    ]
    result = run({"name": "main", "dag": {"tasks": tasks}}, work, pod("plain"))
    assert (result.unfinished.node, result.locks[0].holds[0]) == ("wf.c", ("wf.b", 10, None))


@pytest.mark.parametrize(
    ("argo", "message"),
    [
        ("3.6", 'configmaps "slots" not found'),
        ("4.1", "failed to initialize semaphore argo/ConfigMap/slots/db with limit"),
    ],
)
def test_a_semaphore_without_its_config_map_is_an_error_that_says_so(argo, message):
    (node,) = run(pod(synchronization=SEMAPHORE), argo=argo).nodes
    assert (node.phase, node.message, node.reason.details.needs_config_map) == ("Error", message, True)


@pytest.mark.parametrize(("argo", "phase"), [("3.6", "Pending"), ("4.1", "Failed")])
def test_a_workflow_behind_a_semaphore_of_none_never_starts(argo, phase):
    result = run(pod(), spec={"synchronization": SEMAPHORE}, documents=[slots(0)], argo=argo)
    assert (result.phase, result.nodes) == (phase, ())


def test_one_lock_named_twice_is_refused():
    result = run(pod(synchronization={"mutexes": [{"name": "db"}, {"name": "db"}]}))
    assert result.message.endswith("duplicate synchronization item found")


def test_a_semaphore_in_a_database_is_not_simulated():
    result = run(pod(synchronization={"semaphores": [{"database": {"key": "db"}}]}))
    assert result.unfinished.reason == "not-simulated"


def test_pending_timeout_ends_a_wait_for_a_lock():
    result = run(shards(2), pod(synchronization=MUTEX, pendingTimeout="4s"))
    waiter = result.by_name["wf[0].shard(1:1)"]
    assert (waiter.phase, waiter.reason.field, times(waiter.waits)) == ("Failed", "pendingTimeout", [(0, 4)])
