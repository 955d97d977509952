"""What is opened, pasted, saved and shared."""

from dataclasses import replace
from pathlib import Path

import pytest

import playground
from playground.app import lessons
from playground.scenario.file import links
from playground.scenario.file.format import dump, to_data

pytestmark = pytest.mark.usefixtures("no_trials")

PASTED = Path(__file__).parents[1] / "pasted"


def test_a_link_comes_before_the_tabs_draft_which_comes_before_what_was_served(new_visitor, example):
    link = "#" + links.encode(replace(example, title="link")).partition("#")[2]
    own, latest = to_data(replace(example, title="own")), to_data(replace(example, title="latest"))
    given = replace(example, title="given")
    visitors = [
        new_visitor(given).start(link, own, latest),
        new_visitor(given).start("", own, latest),
        new_visitor(given).start("", None, latest),
        new_visitor().start("", None, latest),
        new_visitor().start(),
    ]
    titles = [visitor.store.scenario.title for visitor in visitors]
    assert titles == ["link", "own", "given", "latest", lessons.opening().title]


def test_a_cut_off_link_leaves_the_draft_open_and_says_why(new_visitor, example):
    visitor = new_visitor().start(links.encode(example)[:-30], own=to_data(example))
    assert visitor.store.scenario == example
    assert visitor.last_command("toast")["error"]
    assert "cut off" in visitor.last_command("toast")["text"]


def test_a_damaged_draft_gives_way_to_the_opening_scenario(new_visitor):
    visitor = new_visitor().start(own={"scenario": 1, "manifest": "a", "failures": 7})
    assert visitor.store.scenario == lessons.opening()
    assert visitor.last_command("toast")["text"].startswith("Your draft was not opened.")


def test_an_emptied_editor_is_a_draft_too(new_visitor, example):
    visitor = new_visitor().start(own={**to_data(example), "manifest": ""})
    assert visitor.text("verdict").startswith("Paste a manifest")
    assert visitor.store.scenario.failures == example.failures


@pytest.mark.parametrize("name", ["clean.yaml", "markdown-fence.txt", "strategy-and-patch-only.txt"])
def test_another_workflow_keeps_the_failures_but_not_the_story(indexer, name):
    indexer.paste((PASTED / name).read_text(encoding="utf-8"))
    assert indexer.plotted[:3] == [(100, "OOM"), (200, "exit 1"), (300, "OOM")]
    assert indexer.text("brief") == ""
    assert ("made to run this text" in indexer.text("source")) == (name != "clean.yaml")


def test_a_broken_workflow_takes_over_once_it_is_mended(indexer):
    indexer.paste((PASTED / "wrong" / "helm-value.yaml").read_text(encoding="utf-8"))
    assert indexer.text("verdict").startswith("Line 10 cannot be read.")
    indexer.edit("{{ .Values.retries }}", "1")
    assert indexer.plotted == [(100, "OOM"), (200, "exit 1")]
    assert indexer.last_command("toast")["text"].startswith("The scripted failures now apply to work.")


def test_the_same_workflow_pasted_back_keeps_everything(indexer, example):
    text = example.manifest.replace("limit: 5", "limit: 6")
    indexer.paste(text)
    assert indexer.store.scenario == replace(example, manifest=text)


def test_a_pasted_scenario_file_opens_once_it_is_mended(indexer, example):
    text = dump(replace(example, argo="3.7"))
    indexer.paste(text.replace("failures:", "failurs:"))
    assert "failures" in indexer.store.error.message
    assert indexer.last_command("markers")["markers"][0]["line"] == text.splitlines().index("failures:") + 1

    indexer.edit("failurs:", "failures:")
    assert indexer.store.scenario == replace(example, argo="3.7")
    assert indexer.editor_text == example.manifest


def test_save_and_share_carry_the_whole_scenario(indexer, example):
    indexer.do("session", "save")
    assert indexer.last_command("download")["name"] == "memory-that-forgets.yaml"
    assert playground.load(indexer.last_command("download")["text"]) == example
    indexer.do("session", "share_link", base="https://example.com/play/")
    link = indexer.last_command("share")["text"]
    assert link.startswith("https://example.com/play/#1.")
    assert playground.load(link) == example
    indexer.do("session", "share_markdown", base="https://example.com/play/")
    assert link in indexer.last_command("share")["text"]
