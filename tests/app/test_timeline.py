"""The timeline's waits, locks and rounds, and the actions that can be put on it."""

import pytest

from playground.model.scenario import Action
from tests.helpers.runs import growing, manifest, recorded, scenario, steps

pytestmark = pytest.mark.usefixtures("no_trials")

TWO_STEPS = scenario(manifest(steps(["a"], ["b"]), growing(1)), {"step": "b", "sequence": ["oom", "oom"]})


@pytest.fixture
def timeline(new_visitor):
    def opened(given):
        visitor = new_visitor(given).start()
        visitor.do("results", "tab", name="timeline")
        return visitor

    return opened


def test_a_wait_for_a_lock_names_its_holder(timeline):
    text = timeline(recorded("cluster/mutex-held-through-backoff")).text("results")
    assert "Waited 16 s for the mutex db, behind shard(0:0)." in text
    assert text.endswith("db mutex shard(0:0) shard(1:1)")


def test_each_pod_of_a_node_has_a_bar(timeline):
    visitor = timeline(recorded("cluster/node-lost-no-strategy"))
    assert 'class="bar mark-lost" style="left:0.00%;width:50.00%"' in visitor.html["results"]
    assert 'class="bar mark-success" style="left:50.00%;width:50.00%"' in visitor.html["results"]


def test_after_a_retry_both_rounds_are_shown_and_can_be_chosen(timeline):
    visitor = timeline(TWO_STEPS)
    visitor.do("timeline", "add_action", do="retry")
    first, second = visitor.text("results").split("Round 2")
    assert "b(1) OOM 200Mi" in first
    assert "a(0) success 100Mi kept, not run again" in second
    assert "b started again with 100Mi, down from 200Mi" in second
    assert visitor.plotted == [(100, "OOM"), (200, "OOM"), (100, "success")]

    visitor.do("timeline", "step", place=3)
    visitor.do("timeline", "attempts")
    assert visitor.renderer.plot_data.chosen == 1
    assert "main: OOMKilled (exit code 137)" in visitor.text("results").partition("As Argo reports it")[2]


def test_adding_changing_and_removing_are_one_step_each(timeline):
    visitor = timeline(TWO_STEPS)
    visitor.do("timeline", "add_action", do="retry")
    visitor.do("timeline", "action_parameters", position=0, value="size=4 note='a b'")
    visitor.do("timeline", "add_action", do="stop")
    visitor.do("timeline", "action_kind", position=1, value="terminate")
    retry = Action("retry", parameters={"size": "4", "note": "a b"})
    assert visitor.store.scenario.actions == (retry, Action("terminate", at=35))
    visitor.do("timeline", "remove_action", position=0)
    assert "Not run: the workflow was over at 30 s." in visitor.text("results")
    seen = []
    for _ in range(5):
        visitor.undo()
        seen.append([action.do for action in visitor.store.scenario.actions])
    assert seen == [["retry", "terminate"], ["retry", "stop"], ["retry"], ["retry"], []]


def test_a_refused_retry_says_why_and_a_stop_goes_before_it_without_losing_typed_text(timeline):
    visitor = timeline(scenario(manifest(growing())))
    visitor.do("timeline", "add_action", do="retry")
    assert "set the options restartSuccessful and nodeFieldSelector" in visitor.text("results")
    visitor.do("timeline", "action_after", position=0, value="soon")
    visitor.do("timeline", "add_action", do="stop")
    assert visitor.store.scenario.actions == (Action("stop", at=5), Action("retry"))
    assert visitor.store.scenario.typed == {"actions.1.after": "soon"}
    assert visitor.store.run.result.phase == "Succeeded"
