"""Undo and Redo, pastes, and the text that is typed into fields."""

from dataclasses import replace

import pytest

from playground.app import lessons
from playground.app.state import history
from playground.model.scenario import Alternative, FailedPodRestart, Scenario
from playground.scenario.file.format import to_data

pytestmark = pytest.mark.usefixtures("no_trials")

OTHER = """\
kind: Workflow
metadata: {name: other}
spec:
  entrypoint: crunch
  arguments: {parameters: [{name: size, value: small}]}
  templates:
  - {name: crunch, retryStrategy: {limit: 9}, container: {image: alpine, command: [crunch]}}
"""


def keys(visitor, *texts):
    """Keystrokes with no pause between them."""
    revision = visitor.store.editor.revision
    visitor.together(*(("session", "edit", {"text": text, "revision": revision}) for text in texts))


def type_slowly(visitor, view, action, text, **args):
    for end in range(1, len(text) + 1):
        visitor.do(view, action, value=text[:end], **args)
        visitor.wait(seconds=5)


def test_quick_typing_is_one_step_and_a_pause_starts_another(indexer, example):
    text = example.manifest
    keys(indexer, text + "#", text + "# a")
    indexer.wait(seconds=5)
    keys(indexer, text + "# ab", text + "# abc")
    shown = []
    for action in ("undo", "undo", "undo", "redo"):
        indexer.do("history", action)
        shown.append(indexer.editor_text.removeprefix(text))
    assert shown == ["# a", "", "", "# a"]


def test_undo_steps_back_through_an_added_outcome_and_a_clear(indexer, example):
    indexer.do("failures", "clear")
    indexer.do("failures", "add", kind="oom")
    indexer.undo()
    assert indexer.store.scenario.failures == ()
    assert indexer.last_command("toast")["text"] == "Undid a change to the failures."
    indexer.undo()
    assert indexer.store.scenario == example


def test_the_oldest_steps_are_dropped_past_the_limits(indexer, example, monkeypatch):
    monkeypatch.setattr(history, "MAX_STEPS", 2)
    for release in ("3.5", "3.6", "3.7", "4.0"):
        indexer.do("header", "release", value=release)
    indexer.together(*[("history", "undo", {})] * 4)
    assert indexer.store.scenario.argo == "3.6"

    monkeypatch.setattr(history, "MAX_CHARACTERS", len(example.manifest))
    for old, new in (("nightly-index", "first"), ("first", "second")):
        indexer.wait(seconds=10)
        indexer.edit(f"name: {old}", f"name: {new}")
    indexer.together(*[("history", "undo", {})] * 4)
    assert "name: first" in indexer.store.scenario.manifest


def test_typing_that_crosses_an_opening_wins_and_undo_brings_the_opening_back(indexer, example):
    revision = indexer.store.editor.revision
    indexer.do("header", "lesson", name=lessons.lessons()[0].name)
    indexer.do("session", "edit", text=example.manifest + "# late", revision=revision)
    assert indexer.store.scenario == replace(example, manifest=example.manifest + "# late")
    indexer.undo()
    assert indexer.store.scenario == lessons.lessons()[0].scenario


def test_the_word_that_typing_overtook_a_change_outlasts_further_keys(indexer, example):
    revision = indexer.store.editor.revision
    indexer.do("header", "lesson", name=lessons.lessons()[0].name)
    edits = ({"text": example.manifest + typed, "revision": revision} for typed in ("#", "# a"))
    indexer.together(*(("session", "edit", edit) for edit in edits))
    toast = indexer.last_command("toast")
    assert ("is not applied" in toast["text"], toast["undo"]) == (True, False)


def test_a_remove_that_was_aimed_at_a_longer_list_does_nothing(new_visitor, example):
    visitor = new_visitor(replace(example, compare=(Alternative("A"), Alternative("B")))).start()
    visitor.together(*[("compare", "remove", {"place": 0, "length": 2})] * 2)
    visitor.together(*[("failures", "remove", {"position": 0, "length": 4})] * 2)
    assert visitor.store.scenario.compare == (Alternative("B"),)
    assert visitor.store.scenario.failures[0].sequence == example.failures[0].sequence[1:]


def test_a_first_paste_keeps_only_what_the_visitor_has_set_and_is_undone_whole(visitor):
    visitor.do("header", "release", value="3.7")
    before = visitor.store.scenario
    visitor.paste(OTHER)
    assert visitor.store.scenario == Scenario(OTHER, argo="3.7")
    visitor.undo()
    assert visitor.store.scenario == before


def test_a_revision_pasted_into_a_lesson_keeps_the_lesson_and_the_draft(visitor):
    before = visitor.store.history.current
    visitor.paste(before.scenario.manifest + "# revised\n")
    assert visitor.store.scenario == replace(before.scenario, manifest=before.scenario.manifest + "# revised\n")
    assert visitor.store.history.current.draft == before.draft


def test_pasting_the_same_text_leaves_no_step_and_no_draft(indexer, example):
    steps = []
    indexer.on_update = lambda update: steps.extend(update["steps"])
    indexer.paste(example.manifest)
    assert not indexer.store.history.can_undo
    assert steps[-1]["merged"] == steps[0]["key"]


def test_another_workflow_keeps_the_need_and_its_parameters_and_names_what_it_drops(new_visitor, example):
    rule = replace(example.failures[0], needs={"memory": "3Gi"})
    visitor = new_visitor(replace(example, parameters={"size": "large", "gone": "1"}, failures=(rule,))).start()
    visitor.paste(OTHER)
    assert visitor.store.scenario.parameters == {"size": "large"}
    assert visitor.store.scenario.failures == (replace(rule, template="crunch"),)
    assert "parameters" in visitor.last_command("toast")["text"]


def test_a_scenario_file_that_is_typed_or_mended_after_a_reload_can_be_opened(new_visitor):
    text = "scenario: 1\ntitle: Typed\nmanifest: 'retryStrategy: {limit: 1}'\nfailurs: []\n"
    visitor = new_visitor().start(own=to_data(Scenario(text)))
    assert visitor.store.error.line == 4
    visitor.edit("failurs", "failures")
    assert 'id="scenario-file"' in visitor.html["source"]
    visitor.do("source", "open_scenario_file")
    assert (visitor.store.run.scenario.title, visitor.editor_text) == ("Typed", "retryStrategy: {limit: 1}")


def test_a_scenario_with_from_asks_for_its_manifest(visitor):
    visitor.open("scenario: 1\ntitle: Mine\nfrom: other.yaml\nexpect: {pods: 1}")
    assert "other.yaml" in visitor.last_command("toast")["text"]
    visitor.paste(OTHER)
    assert (visitor.store.run.scenario.title, visitor.store.run.result.name) == ("Mine", "other")


def test_a_size_typed_slowly_is_never_taken_for_bytes(indexer):
    indexer.do("source", "tab", name="cluster")
    sizes = []
    indexer.store.param.watch(lambda event: sizes.append(event.new.node_memory), "scenario")
    type_slowly(indexer, "source", "node_memory", "16 Gi")
    assert sizes == [None, None, None, "16G", "16Gi"]
    assert 'value="16 Gi"' in indexer.html["source"]


def test_invalid_text_says_what_the_run_uses_and_shows_on_the_other_tabs(indexer):
    indexer.do("source", "tab", name="cluster")
    type_slowly(indexer, "source", "node_memory", "3GB")
    assert "The run still uses 3G." in indexer.text("source")
    indexer.do("source", "tab", name="manifest")
    assert 'id="invalid-settings"' in indexer.html["source"]


def test_typed_text_gives_way_when_the_value_was_changed_elsewhere(new_visitor, example):
    visitor = new_visitor(replace(example, node_memory="8Gi", typed={"cluster.nodeMemory": "16 Gi"})).start()
    visitor.do("source", "tab", name="cluster")
    assert 'value="8Gi"' in visitor.html["source"]


def test_text_typed_for_an_outcome_moves_and_goes_with_it(indexer):
    indexer.do("failures", "duration", position=1, value="soon")
    indexer.do("failures", "duration", position=2, value="2 min")
    indexer.do("failures", "move", position=2, to=0)
    indexer.do("failures", "remove", position=2, length=4)
    assert indexer.store.scenario.typed == {"failures[build-index].0.duration": "2 min"}
    assert indexer.store.scenario.failures[0].sequence[0].duration == 120


@pytest.mark.parametrize(
    ("action", "text", "read", "expected"),
    [
        ("node_count", "3", lambda scenario: scenario.node_count, 3),
        ("restarts", "2", lambda scenario: scenario.controller.failed_pod_restart, FailedPodRestart(True, 2)),
        ("main_container", "image: a  # b", lambda scenario: scenario.controller.main_container, {"image": "a"}),
        ("executor", "{image: a}", lambda scenario: scenario.controller.executor, {"image": "a"}),
    ],
)
def test_a_cluster_setting_is_set_shown_and_cleared(indexer, example, action, text, read, expected):
    indexer.do("source", "tab", name="cluster")
    indexer.do("source", action, value=text)
    assert read(indexer.store.scenario) == expected
    assert f'value="{text}"' in indexer.html["source"] or f"{text}</textarea>" in indexer.html["source"]
    indexer.do("source", action, value="")
    assert indexer.store.scenario == example


def test_a_draft_of_the_first_release_opens_whole(new_visitor):
    """As that release stored it: the file's fields, as JSON."""
    draft = {
        "scenario": 1,
        "argo": "3.6",
        "manifest": "",
        "controller": {"workflowDefaults": {"spec": {"parallelism": 2}}},
        "cluster": {"nodeMemory": "16"},
        "failures": [{"sequence": [300, "oom"], "needs": {"memory": "3Gi"}}],
    }
    assert to_data(new_visitor().start(own=draft).store.scenario) == draft


def test_closing_a_lesson_leaves_its_draft_whole(visitor):
    visitor.do("header", "lesson", name=lessons.lessons()[0].name)
    before, steps = visitor.store.history.current, []
    visitor.on_update = lambda update: steps.extend(update["steps"])
    visitor.do("lesson", "leave")
    assert [(step["key"] == before.draft, "lesson" in step["settings"]) for step in steps] == [(False, False)]
    visitor.undo()
    assert visitor.store.history.current == before


def test_a_fragment_pasted_over_another_leaves_that_one_its_draft(visitor):
    visitor.paste("retryStrategy:\n  limit: 2\n")
    first = visitor.store.history.current.draft
    visitor.paste("retryStrategy:\n  retryPolicy: Always\n")
    assert visitor.store.history.current.draft != first
