import pytest

from playground.analysis import compare
from playground.model.scenario import Alternative
from playground.support.work import run_to_end
from tests.helpers.runs import growing, manifest, pod, recorded, scenario, steps


def against(base, other, *failures):
    return run_to_end(compare.compare(scenario(base, *failures), [Alternative(manifest=other)]))


def curve(entry):
    return [row.request // 2**20 for row in entry.run.curve.rows]


def test_each_run_has_its_curve_and_figures():
    fixed = manifest(pod(memory="100Mi", retryStrategy={"limit": 3}))
    comparison = against(manifest(growing()), fixed, {"needs": {"memory": "250Mi"}})
    base, other = comparison.entries
    assert comparison.headline == "Against the same failures, 1 of the 2 runs succeeds."
    assert (base.run.outcome, base.run.summary.pods, curve(base)) == ("Succeeded", 3, [100, 200, 300])
    assert (other.run.outcome, other.run.summary.pods, curve(other)) == ("Failed", 4, [100] * 4)
    assert other.difference == "After 10 s, attempt 2 of `work` gets 100Mi instead of 200Mi."


@pytest.mark.parametrize(
    ("other", "difference"),
    [
        (manifest(growing()), "The same pods, at the same times."),
        (manifest(growing(1)), "After 20 s, attempt 3 of `work` does not run."),
        (manifest(growing(backoff={"duration": "1m"})), "After 10 s, attempt 2 of `work` starts 1 min later."),
        (manifest({**growing(), "podSpecPatch": "["}), "At the start, attempt 1 of `work` gets no pod."),
        (
            manifest({**growing(), "nodeSelector": {"pool": "spot"}}),
            "At the start, attempt 1 of `work` has `nodeSelector.pool` `spot` instead of unset.",
        ),
        (
            manifest(steps([{"name": "a", "template": "job"}]), {**growing(), "name": "job"}),
            "The same pods, at the same times.",
        ),
    ],
)
def test_the_first_difference_between_runs(other, difference):
    assert against(manifest(growing()), other, ["oom", 1]).entries[1].difference == difference


def test_an_alternative_that_cannot_be_read_is_a_row_with_its_error():
    broken = against(manifest(pod()), "kind: Workflow\nspec: [").entries[1]
    assert broken.run is None
    assert broken.error.startswith("Line 2:")


def test_the_scenarios_own_alternatives_are_the_default():
    comparison = run_to_end(
        compare.compare(scenario(manifest(pod()), compare=[{"argo": "3.6"}, {"title": "Mine", "argo": "3.5"}]))
    )
    assert [(entry.title, entry.run.result.argo) for entry in comparison.entries] == [
        ("As written", "4.1"),
        ("Argo 3.6", "3.6"),
        ("Mine", "3.5"),
    ]


def test_releases_that_agree_are_grouped_and_the_upgrade_is_named():
    comparison = run_to_end(compare.across_releases(recorded("flow/loop-exit-code-as-reported")))
    assert comparison.headline == "The run changes on an upgrade from 3.6 to 3.7 (Succeeded → Never ends)."
    assert [(entry.releases, entry.difference) for entry in comparison.entries] == [
        (("3.5", "3.6"), ""),
        (("3.7", "4.0", "4.1"), "After 4 s, `echo-container` does not run."),
    ]


def test_releases_that_differ_only_in_wording_are_grouped():
    comparison = run_to_end(compare.across_releases(scenario(manifest(pod()), [1])))
    assert len(comparison.entries) == 1
    assert comparison.headline.endswith("on 3.7, `Error (exit code 1)` becomes `main: Error (exit code 1)`.")


def test_the_proposal_takes_part_only_when_it_is_chosen():
    comparison = run_to_end(compare.across_releases(scenario(manifest(pod()), argo="proposal")))
    assert comparison.entries[0].releases == ("3.5", "3.6", "3.7", "4.0", "4.1", "proposal")


def test_a_step_that_only_moved_is_the_same_pod():
    wrapped = steps(["a"], [{"name": "b", "template": "inner"}]), steps(["c"], name="inner")
    comparison = against(manifest(steps(["a"], ["b"]), pod()), manifest(*wrapped, pod()))
    assert comparison.entries[1].difference == "The same pods, at the same times."


JOB = {**growing(), "name": "job"}


@pytest.mark.parametrize(
    ("other", "rule", "caveat"),
    [
        (manifest(steps([{"name": "a", "template": "job"}]), JOB), {"template": "work"}, "`job` gets the failures of"),
        (manifest(steps(["b"]), growing()), {"step": "a"}, "`b` gets the failures of `a`."),
        (manifest(steps(["b"]), growing()), {"site": "wf[0].a"}, "`b` gets the failures of `a`."),
    ],
)
def test_failures_follow_a_renamed_template_or_step(other, rule, caveat):
    comparison = against(manifest(steps(["a"]), growing()), other, {**rule, "sequence": ["oom"]})
    assert comparison.headline.startswith("Against the same failures")
    assert (curve(comparison.entries[1]), comparison.entries[1].caveat[: len(caveat)]) == ([100, 200], caveat)


def test_failures_that_reach_only_one_run_are_not_called_the_same():
    split = steps([{"name": "b", "template": "job"}, {"name": "c", "template": "more"}]), JOB, pod("more")
    one, two, rule = manifest(steps(["a"]), growing()), manifest(*split), {"template": "work", "sequence": ["oom"]}
    for comparison, ending in (against(one, two, rule), "no pod in this run."), (against(two, one, rule), "the first."):
        assert comparison.headline == "The runs do not all get the same failures."
        assert comparison.entries[1].caveat.endswith(ending)


def test_a_field_that_a_release_drops_is_a_change():
    text = manifest(pod(), synchronization={"mutex": {"name": "one"}})
    comparison = run_to_end(compare.across_releases(scenario(text, argo="3.7")))
    assert comparison.headline == "The run changes on an upgrade from 3.7 to 4.0 (drops `mutex`)."
    assert "does not have `mutex`" in comparison.entries[-1].caveat
