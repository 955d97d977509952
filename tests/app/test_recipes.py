"""The dialog of recipes, and the failures that it offers afterwards."""

from playground.recipes import RECIPES


def choose(visitor, key, **options):
    visitor.do("recipes", "open", **options)
    visitor.do("recipes", "choose", key=key)


def test_the_diff_comes_first_and_writing_is_one_step(indexer):
    before = indexer.store.scenario
    indexer.do("recipes", "open")
    assert all(recipe.title in indexer.text("recipes") for recipe in RECIPES.values())
    indexer.do("recipes", "choose", key="on-demand")
    indexer.do("recipes", "answer", key="nodes", value="GKE")
    shown = indexer.text("recipes")
    assert "cloud.google.com/gke-provisioning" in shown
    assert "What it cannot do on Argo 4.1" in shown
    assert "no new warning" in shown
    assert indexer.store.scenario == before

    indexer.do("recipes", "apply")
    assert "gke-provisioning" in indexer.editor_text
    assert indexer.last_command("dialog") == {"id": "recipes", "open": False}
    assert "Spot is reclaimed" in indexer.text("recipe-demos")
    indexer.undo()
    assert indexer.store.scenario == before
    assert indexer.text("recipe-demos") == ""


def test_an_empty_editor_gets_a_whole_workflow_and_failures_that_show_it(indexer):
    indexer.edit(indexer.store.scenario.manifest, "")
    choose(indexer, "more-memory")
    indexer.do("recipes", "answer", key="first", value="500 Mi")
    indexer.do("recipes", "answer", key="largest", value="1500Mi")
    indexer.do("recipes", "apply")
    indexer.do("recipe-demos", "show", position=0)
    assert [size for size, _ in indexer.plotted] == [500, 1000, 1500]
    assert 'aria-pressed="true"' in indexer.html["recipe-demos"]


def test_a_fresh_start_leaves_the_workflow_on_show_in_the_history(indexer):
    before = indexer.store.scenario
    choose(indexer, "pod-default", fresh=True)
    indexer.do("recipes", "apply")
    assert "my-job-" in indexer.editor_text
    assert indexer.store.scenario.failures == ()
    indexer.undo()
    assert indexer.store.scenario == before


def test_an_answer_that_cannot_be_read_is_kept_and_nothing_is_written(indexer):
    before = indexer.store.scenario
    choose(indexer, "time-limit")
    indexer.do("recipes", "answer", key="time", value="<soon>")
    indexer.do("recipes", "apply")
    assert 'value="&lt;soon&gt;"' in indexer.html["recipes"]
    assert "Give a time such as" in indexer.text("recipes")
    assert indexer.store.scenario == before


def test_a_click_straight_after_typing_writes_what_was_typed(indexer):
    choose(indexer, "time-limit")
    indexer.together(("recipes", "answer", {"key": "time", "value": "90m"}), ("recipes", "apply", {}))
    assert "maxDuration: 1h30m" in indexer.editor_text


def test_a_broken_manifest_is_left_alone_and_a_new_workflow_is_offered(indexer):
    indexer.edit("spec:", "spec: [")
    choose(indexer, "cluster-failures")
    assert "Start a new workflow" in indexer.text("recipes")
    indexer.do("recipes", "start_new")
    assert "It starts a small workflow" in indexer.text("recipes")


def test_a_workflow_that_does_not_start_is_not_said_to_be_checked(indexer):
    indexer.edit(
        "  templates:", "  templates:\n  - {name: lost, steps: [[{name: a, templateRef: {name: b, template: c}}]]}"
    )
    indexer.edit("entrypoint: build-index", "entrypoint: lost")
    choose(indexer, "time-limit")
    assert "Not checked in trial runs" in indexer.text("recipes")
