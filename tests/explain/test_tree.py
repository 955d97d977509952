import pytest

import playground
from playground.explain import history, nodes, rounds, tree
from tests.helpers.runs import growing, manifest, pod, recorded, run, shards, steps


def drawing(result, grouped=True):
    return [
        row.prefix + row.name + f" ×{row.count}" * (row.count > 1) for row in tree.rows(rounds.of(result)[0], grouped)
    ]


def test_step_groups_are_brackets():
    result = run(
        manifest(steps(["a"], ["b", "c", "d"], ["e"]), growing(), onExit="work"), {"step": "c", "sequence": [1]}
    )
    assert drawing(result) == [
        "wf",
        "├───a(0)",
        "├─┬─b(0)",
        "│ ├─c",
        "│ │ ├─c(0)",
        "│ │ └─c(1)",
        "│ └─d(0)",
        "└───e(0)",
        "wf.onExit(0)",
    ]


def test_the_items_of_a_looped_task_are_listed_flat():
    tasks = [
        {"name": "a", "template": "work", "withItems": ["x", "z"]},
        {"name": "b", "template": "work", "depends": "a"},
    ]
    assert drawing(run(manifest({"name": "main", "dag": {"tasks": tasks}}, pod()))) == [
        "wf",
        "├─a(0:x)",
        "├─a(1:z)",
        "└─b",
    ]


def test_similar_items_are_grouped_and_span_their_times():
    slow = {"item": 5, "sequence": [{"kind": "success", "duration": "15s"}]}
    result = run(manifest(shards(20), pod()), {"item": 3, "sequence": [1]}, slow)
    assert drawing(result) == ["wf", "└─┬─shard(0:0) ×19", "  └─shard(3:3)"]
    assert tree.rows(rounds.of(result)[0])[1].took == "10 s to 15 s"
    assert len(drawing(result, grouped=False)) == 21


def test_an_item_that_took_far_longer_keeps_its_row():
    result = run(manifest(shards(20), pod()), {"item": 5, "sequence": [{"kind": "success", "duration": "2h"}]})
    assert drawing(result) == ["wf", "└─┬─shard(0:0) ×19", "  └─shard(5:5)"]


def test_a_group_says_how_long_its_members_waited_for_their_turn():
    for text in (manifest({**shards(6), "parallelism": 2}, pod()), manifest(shards(6), pod(), parallelism=2)):
        _, group = tree.rows(rounds.of(run(text))[0])
        assert group.lead == "4 of them waited up to 20 s for a slot under `parallelism: 2`."


def test_many_similar_attempts_are_grouped():
    result = run(manifest(pod(retryStrategy={"limit": 30})), {"then": 1})
    assert drawing(result) == ["wf", "├─wf(0) ×30", "└─wf(30)"]


def test_backoff_waits():
    result = run(manifest(growing(backoff={"duration": "5", "factor": 2})), [1, 1])
    assert [nodes.backoff_after(node) for node in result.nodes] == [None, (10, 15), (25, 35), None]


def test_a_group_with_its_own_fault_is_drawn_and_explained_once():
    rows = tree.rows(rounds.of(playground.simulate(recorded("flow/when-errors-steps")))[0])
    assert [row.name for row in rows if row.sentence] == ["[1]"]


def test_the_deepest_recursion_is_drawn():
    rows = tree.rows(rounds.of(playground.simulate(recorded("flow/recursion-depth-limit")))[0])
    assert max(row.depth for row in rows) == 99


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_retry_that_parallelism_holds_back_says_so(is_nested):
    """The other step takes the only slot during the backoff."""
    flaky = pod("flaky", retryStrategy={"limit": 1, "backoff": {"duration": "4s"}})
    inner = steps([{"name": "a", "template": "flaky"}], name="inner")
    main = steps([{"name": "x", "template": "inner" if is_nested else "flaky"}, "other"])
    result = run(manifest(main, inner, flaky, pod(), parallelism=1), {"template": "flaky", "sequence": [1]})
    first, second = (node for node in result.nodes if node.attempt)
    assert (nodes.backoff_after(first), second.started_at) == ((10, 14), 20)
    assert history.before_the_end(result, second) == "Waited 6 s for a slot under `parallelism: 1`."
