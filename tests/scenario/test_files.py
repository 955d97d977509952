"""Scenarios with several files."""

from dataclasses import replace

import pytest

import playground
from playground.model.scenario import Alternative, FailureRule, Outcome, Scenario
from playground.scenario import reader
from playground.scenario.file import links
from playground.scenario.file.format import dump
from playground.scenario.files import pruned, with_source
from playground.scenario.outline import outline
from playground.scenario.prepare import prepare
from tests.helpers.repositories import call, library, pod, pods, steps, workflow
from tests.lint.helpers import finding_of

CALLER = workflow(steps(call("a", "lib")))
SCENARIO = Scenario(CALLER, files={"lib.yaml": library("lib"), "unused.yaml": library("unused")})


def test_files_and_selectors_survive_a_file_and_a_link():
    files = {"a b/é.yaml": "\ufeffx: 1\r\n\t ", "on": "", "010": "  indented\n\n"}
    scenario = Scenario(CALLER, files=files, path="p.yaml", workflow="flow", entrypoint="main", stand_ins=True)
    scenario = replace(scenario, compare=(Alternative(files={}, workflow="other"),))
    assert reader.read(dump(scenario)) == scenario == reader.read(links.encode(scenario))


@pytest.mark.parametrize(
    ("strategy", "code"), [({"retryPolicy": "Always"}, "no-limit"), ({"limt": "2"}, "unknown-field")]
)
def test_a_finding_and_its_fix_name_the_library(strategy, code):
    scenario = SCENARIO.with_text("lib.yaml", library("lib", pod(retryStrategy=strategy)))
    finding = finding_of(scenario, code)
    assert (finding.file, finding.to_dict()["file"], finding.fix.file) == ("lib.yaml",) * 3
    fixed = finding.fix.apply(scenario)
    assert (fixed.manifest, fixed.files["unused.yaml"]) == (CALLER, library("unused"))
    assert "limit: " in fixed.files["lib.yaml"]


def test_one_fix_can_change_two_files():
    scenario = SCENARIO.with_text(None, workflow(steps(call("a", "lib", retryStrategy={"limit": "2"}))))
    fixed = finding_of(scenario, "setting-has-no-effect").fix.apply(scenario)
    assert (fixed.manifest, "retryStrategy" in fixed.files["lib.yaml"]) == (CALLER, True)


@pytest.mark.parametrize("broken", ["\tx: 1", "  parallelism: many"])
def test_an_error_in_a_file_names_it(broken):
    scenario = SCENARIO.with_text("lib.yaml", library("lib") + broken)
    with pytest.raises(playground.ScenarioError, match=r"^lib\.yaml, line 11"):
        playground.simulate(scenario)
    saved = dump(scenario)
    with pytest.raises(playground.ScenarioError) as caught:
        playground.load(saved)
    assert saved.splitlines()[caught.value.line - 1].endswith(broken)


def test_workflow_chooses_a_document_of_the_manifest_or_of_a_file():
    stream = workflow(pod("a")) + "---\n" + workflow(pod("b"), name="second")
    scenario = Scenario(stream, files={"c.yaml": workflow(pod("c"), name="third")})
    runs = [playground.simulate(replace(scenario, workflow=name)) for name in (None, "second", "third")]
    assert [(pods(run)[0].template, pods(run)[0].place.location.file) for run in runs] == [
        ("a", None),
        ("b", None),
        ("c", "c.yaml"),
    ]
    with pytest.raises(playground.ScenarioError, match="`flow` and `second`"):
        playground.simulate(replace(scenario, workflow="fourth"))


def test_an_entrypoint_that_is_not_there_is_an_error_of_the_scenario():
    with pytest.raises(playground.ScenarioError, match="Did you mean `main`"):
        playground.simulate(replace(SCENARIO, entrypoint="mian"))


def test_from_is_kept_but_never_followed_by_the_core():
    text = "scenario: 1\nfrom: ../flow.yaml\n"
    scenario = reader.read(text)
    assert reader.read(dump(scenario)) == scenario
    with pytest.raises(playground.ScenarioError, match="only the commands") as caught:
        playground.load(text)
    assert caught.value.line == 2
    assert playground.simulate(with_source(scenario, workflow(pod()))).phase == "Succeeded"
    with pytest.raises(playground.ScenarioError, match="either `manifest` or `from`"):
        reader.read(text + "manifest: x")


def test_pruning_keeps_what_the_run_or_an_alternative_reaches():
    assert pruned(SCENARIO).files.keys() == {"lib.yaml"}
    other = Alternative(manifest=workflow(steps(call("a", "unused"))))
    assert pruned(replace(SCENARIO, compare=(other,))).files == SCENARIO.files
    own_files = Alternative(files=SCENARIO.files)
    assert pruned(replace(SCENARIO, compare=(own_files,))).compare[0].files.keys() == {"lib.yaml"}


def test_pruning_loses_nothing_while_a_text_is_broken():
    assert pruned(SCENARIO.with_text(None, "a: [")).files == SCENARIO.files


@pytest.mark.parametrize(("selector", "failed"), [("main", ["a", "b"]), ("lib/main", ["a"]), ("unused/main", ["b"])])
def test_templates_of_one_name_can_be_told_apart(selector, failed):
    both = {"name": "main", "steps": [[call("a", "lib"), call("b", "unused")]]}
    scenario = replace(SCENARIO, manifest=workflow(both), failures=(FailureRule(selector, then=Outcome.of("oom")),))
    result = playground.simulate(scenario)
    assert [node.step for node in pods(result) if node.phase == "Failed"] == failed
    assert [(node.template, node.qualified_template) for node in pods(result)] == [
        ("main", "lib/main"),
        ("main", "unused/main"),
    ]
    listed = [(one.name, one.steps) for one in outline(prepare(scenario)).templates]
    assert listed == [("main", ()), ("lib/main", ("a",)), ("unused/main", ("b",))]
