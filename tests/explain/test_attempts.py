import playground
from playground.explain import attempts
from tests.helpers.runs import growing, line_of, manifest, pod, recorded, run, shards, steps

MI = 2**20


def test_a_row_for_each_attempt():
    (series,) = attempts.series(run(manifest(growing()), ["oom", 1]))
    assert [(row.number, row.mark, row.label, row.request // MI) for row in series.rows] == [
        (1, "oom", "OOM", 100),
        (2, "exit", "exit 1", 200),
        (3, "success", "success", 300),
    ]


def test_the_pod_and_the_expression_see_different_variables():
    (series,) = attempts.series(run(manifest(growing(retryPolicy="Always")), ["deleted"]))
    assert series.rows[0].expression_variables["lastRetry.exitCode"] == "-1"
    assert series.rows[1].body_variables["lastRetry.exitCode"] == "0"


def test_the_sentence_has_the_wait_the_field_and_its_origin():
    text = manifest(
        pod(), templateDefaults={"retryStrategy": {"retryPolicy": "OnError", "limit": 1, "backoff": {"duration": "90"}}}
    )
    ((row,),) = (series.rows for series in attempts.series(run(text, [1])))
    assert row.sentence.startswith("After 1 min 30 s of backoff, not retried:")
    assert row.sentence.endswith("(`retryPolicy` is inherited from `templateDefaults`).")
    assert (row.waited, row.line) == (90, line_of(text, "retryPolicy"))


def test_an_inherited_strategy_is_named_even_when_a_default_decides():
    controller = {"workflowDefaults": {"spec": {"retryStrategy": {"limit": 1}}}}
    (series,) = attempts.series(run(manifest(pod()), [1], controller=controller))
    assert series.rows[0].sentence.endswith("(the strategy is inherited from the controller's `workflowDefaults`).")


def test_a_parents_attempt_says_where_its_minus_one_came_from():
    parent, leaf = attempts.series(playground.simulate(recorded("flow/outer-retry-as-reported")))[:2]
    assert (parent.has_pods, parent.rows[0].mark, leaf.has_pods) == (False, "failed", True)
    assert parent.rows[0].sentence.startswith("`mystep` exited with code 1.")
    assert parent.rows[0].sentence.endswith("The -1 means that a steps template has no exit code.")
    assert attempts.main_series([parent, leaf]) is leaf


def test_an_attempt_with_no_pod_has_no_memory():
    (series,) = attempts.series(playground.simulate(recorded("retry/patch-request-over-limit")))
    last = series.rows[-1]
    assert (last.mark, last.label, last.request, last.limit) == ("no-pod", "no pod", None, None)
    assert "memory limit of 250Mi" in last.sentence


def test_deadlines_and_needs_are_told_apart_from_plain_exits():
    (late,) = attempts.series(run(manifest(pod(activeDeadlineSeconds=5))))
    (starved,) = attempts.series(run(manifest(growing(0)), {"needs": {"memory": "1Gi"}}))
    assert late.rows[0].mark == "deadline"
    assert late.rows[0].sentence.endswith("Not retried: the template has no `retryStrategy`.")
    assert (starved.rows[0].mark, starved.rows[0].needs) == ("oom", 2**30)
    assert starved.rows[0].sentence.startswith("The job needs 1Gi.")


def test_shards_that_went_the_same_way_are_one_series():
    result = run(manifest(shards(50), growing()), {"item": 7, "sequence": ["oom", "oom"]}, ["oom"])
    many, odd = every = attempts.series(result)
    assert [(one.title, one.count) for one in every] == [("shard(0:0) and 48 more like it", 49), ("shard(7:7)", 1)]
    assert attempts.main_series(every) is odd
    chosen = attempts.series_of(every, result, "wf[0].shard(30:30)(1)")
    assert (chosen.key, chosen.rows[1].node.name) == (many.key, "wf[0].shard(30:30)(1)")


def test_a_shard_that_took_far_longer_has_its_own_series():
    slow, near = (
        {"item": item, "then": {"kind": "success", "duration": time}} for item, time in [(5, "2h"), (6, "14s")]
    )
    titles = [one.title for one in attempts.series(run(manifest(shards(49), pod()), slow, near))]
    assert titles == ["shard(0:0) and 47 more like it", "shard(5:5)"]


def test_reruns_are_called_reruns():
    result = run(manifest(steps(["a"], retryStrategy={"limit": 2}), growing(1)), {"then": 1})
    leaf = attempts.series(result)[1]
    assert leaf.title == "a and its 2 reruns"
    assert leaf.steps[2].title == "a, in attempt 3 of main"


def test_each_pod_of_an_attempt_has_a_row():
    (series,) = attempts.series(run(manifest(growing()), ["oom", "lost"]))
    assert [(row.caption, row.label) for row in series.rows] == [("1", "OOM"), ("2a", "lost"), ("2b", "success")]
    assert "without using a retry" in series.rows[1].sentence
    assert [row.caption for row in series.current_rows] == ["1", "2b"]


def test_both_rounds_of_a_retry_by_hand_have_rows():
    failing = {"step": "b", "sequence": ["oom", "oom"]}
    a, b = attempts.series(run(manifest(steps(["a"], ["b"]), growing(1)), failing, actions=[{"do": "retry"}]))
    assert [row.is_kept for row in a.rows] == [True]
    assert [(row.round.number, row.caption, row.request // MI) for row in b.rows] == [
        (0, "1", 100),
        (0, "2", 200),
        (1, "1", 100),
    ]
    assert len({row.key for row in b.rows}) == 3


def test_the_pods_of_a_recursion_are_one_series():
    result = playground.simulate(recorded("flow/history-today-by-recursion"))
    assert [row.request // MI for row in attempts.main_series(attempts.series(result)).rows] == [
        100,
        200,
        200,
        300,
        300,
    ]


def test_a_pod_that_its_parent_repeats_is_one_series_and_its_neighbour_another():
    result = run(manifest(steps(["a"], ["b"], retryStrategy={"limit": 1}), pod()), {"step": "b", "sequence": [1]})
    labels = {one.title: [row.label for row in one.rows] for one in attempts.series(result)}
    assert labels == {"main": ["failed", "success"], "a": ["success", "success"], "b": ["exit 1", "success"]}


def test_choosing_a_node_with_no_attempts_shows_what_is_below_it():
    result = run(manifest(steps(["a"], ["b"]), growing()), {"step": "b", "sequence": [1]})
    every = attempts.series(result)
    assert [attempts.series_of(every, result, name).title for name in ("wf[0]", "wf")] == ["a", "b"]
    assert attempts.series_of(every, result, "gone") is None


def test_a_pod_that_runs_again_says_that_it_forgot_the_oom():
    size = "{{=lastRetry.exitCode == '137' ? 400 : 200}}Mi"
    patch = '{"containers":[{"name":"main","resources":{"limits":{"memory":"' + size + '"}}}]}'
    (series,) = attempts.series(run(manifest(pod(retryStrategy={"limit": 1}, podSpecPatch=patch)), ["oom", "lost"]))
    assert [row.request // MI for row in series.rows] == [200, 400, 200]
    assert 'forgot the OOM before: it saw exit code "0" and got 200Mi.' in series.rows[2].sentence


def test_an_attempt_past_the_limit_is_explained():
    """A pod that is evicted without a status for its containers leaves their nodes Running."""
    containers = [{"name": "main", "image": "job", "command": ["job"]}]
    work = {"name": "work", "retryStrategy": {"limit": 1}, "containerSet": {"containers": containers}}
    (series,) = attempts.series(run(manifest(work), [{"kind": "evicted", "exitCode": None}] * 2))
    assert ["Argo had given up" in row.sentence for row in series.rows] == [False, False, True]
