"""What the regions around the run show."""

from dataclasses import replace
from pathlib import Path

import pytest

from playground.app import lessons, manual
from playground.app.components.plot import MemoryPlot
from playground.app.templating import markdown, prose
from playground.model.scenario import Alternative, FailureRule, Outcome
from playground.scenario.file import links

TESTS = Path(__file__).parents[1]
FALLING_BACK = [(2048, "OOM"), (4096, "exit 1"), (2048, "OOM"), (4096, "exit 1"), (2048, "success")]


def test_a_broken_manifest_keeps_the_last_good_run(indexer):
    indexer.edit("limit: 5", "limit: [5]")
    assert indexer.state == "broken"
    assert indexer.text("verdict").startswith("Line 10 cannot be read. Below is the last good run.")
    assert indexer.plotted == FALLING_BACK


def test_a_success_is_shown_with_its_gravest_finding(indexer):
    assert indexer.text("verdict").startswith("Succeeded on attempt 5 of 6")
    assert "Warning:" in indexer.text("verdict")
    indexer.edit("? 4", "? 2")
    assert "Warning:" not in indexer.text("verdict")


def test_a_warning_about_the_earlier_text_is_dimmed_until_the_findings_are_new(indexer):
    assert "detail stale" not in indexer.html["verdict"]
    shown = []
    indexer.on_update = lambda update: shown.append(update["regions"].get("verdict", ""))
    indexer.edit("? 4 : 2", "? 4 : 4")
    warnings = [html for html in shown if "Warning" in html]
    assert warnings
    assert all("detail stale" in html for html in warnings)


def test_a_broken_patch_shows_its_real_fault_and_is_not_plotted_as_zero(indexer):
    indexer.edit("}}Gi", "}}Gigs")
    indexer.do("attempts", "toggle", name="nightly-index(0)")
    assert 'memory: "2Gigs"' in indexer.text("results")
    assert "The real fault:" in indexer.text("results")

    plot = MemoryPlot(on_select=print)
    plot.show(indexer.renderer.plot_data)
    bars = plot.figure.select_one({"name": "bars"}).data
    assert bars["caption"] == ["no pod"]
    assert bars["y"][0] > 0

    indexer.do("attempts", "toggle", name="nightly-index(0)")
    assert "The real fault:" not in indexer.text("results")


def test_a_long_table_is_cut_but_keeps_its_last_attempt(new_visitor, example):
    manifest = example.manifest.replace("limit: 5", "limit: 59")
    visitor = new_visitor(replace(example, manifest=manifest, failures=(FailureRule(then=Outcome.of("oom")),))).start()
    assert "34 attempts left out" in visitor.text("results")
    assert 'id="attempt-60"' in visitor.html["results"]
    visitor.do("attempts", "more")
    assert visitor.html["results"].count('class="attempt"') == 60


def test_alternatives_are_drawn_as_named_curves(new_visitor, example):
    other = Alternative("Bigger", manifest=example.manifest.replace("? 4", "? 8"))
    visitor = new_visitor(replace(example, compare=(other,))).start()
    (curve,) = visitor.renderer.plot_data.curves
    assert [point.request // 2**30 for point in curve.points] == [2, 8, 2, 8, 2]
    assert "Bigger" in visitor.text("legend")


def test_cluster_settings_change_the_run_and_keep_their_layout(indexer):
    indexer.do("source", "tab", name="cluster")
    indexer.do("source", "pattern", value="(")
    assert "missing closing )" in indexer.text("source")
    indexer.do("source", "defaults", value="spec: {activeDeadlineSeconds: 300}  # ours")
    assert indexer.store.run.result.duration == 300
    assert "# ours" in indexer.html["source"]
    indexer.do("source", "node_memory", value="1Gi")
    assert indexer.plotted[0] == (2048, "no room")


@pytest.mark.parametrize("file", sorted((TESTS / "conformance" / "flow").glob("*.yaml"))[::12], ids=lambda f: f.stem)
def test_each_series_of_a_recorded_workflow_can_be_shown(no_trials, indexer, file):
    indexer.open(file.read_text(encoding="utf-8"))
    plot = MemoryPlot(on_select=print)
    for series in indexer.store.run.series[:4]:
        indexer.do("attempts", "show", name=series.rows[-1].node.name)
        plot.show(indexer.renderer.plot_data)
        assert "As Argo reports it" in indexer.text("results")
    assert indexer.state == "ready"


@pytest.mark.parametrize(("name", "scenario"), lessons.lessons(), ids=[name for name, _ in lessons.lessons()])
def test_a_lesson_opens_from_the_menu_with_no_complaint_from_the_builder(no_trials, indexer, name, scenario):
    assert scenario.title in indexer.text("header")
    indexer.do("header", "lesson", name=name)
    assert indexer.editor_text == scenario.manifest
    assert indexer.store.run.unmatched_rules == {}
    assert indexer.renderer.views["failures"].context()["notice"] == ""


@pytest.mark.parametrize(
    "text",
    ["<script>x</script>", "![a](https://example.com/a.png)", "[a](javascript:x)", "[a](data:text/html,x)", "[a](//x)"],
)
def test_notes_cannot_run_or_fetch_anything(text):
    html = markdown(text)
    assert not any(part in html for part in ("<script", "<img", 'href="javascript', 'href="data', 'href="//'))


def test_notes_and_sentences_have_their_own_markup():
    assert '<a href="https://example.com" target="_blank" rel="noopener noreferrer">' in markdown(
        "<https://example.com>"
    )
    assert prose("<b> and `<i>`") == "&lt;b&gt; and <code>&lt;i&gt;</code>"


def test_the_manual_opens_a_lesson_in_the_playground(tmp_path, monkeypatch):
    (tmp_path / "index.md").write_text("[lesson](../examples/18-memory-that-forgets.yaml)")
    monkeypatch.setattr(manual, "DOCS", tmp_path)
    link = links.encode(lessons.lesson("memory-that-forgets"), "../")
    assert f'href="{link}"' in manual.render_page("index")


def test_the_manuals_index_lists_every_page_once():
    assert sorted(["index", *(entry.name for entry in manual.contents())]) == manual.pages()


def test_the_manual_links_to_its_own_pages_and_headings(tmp_path, monkeypatch):
    (tmp_path / "index.md").write_text("# One\n\n## What `run` does\n\n[two](two.md#top)\n\n| a |\n| - |\n| b |\n")
    monkeypatch.setattr(manual, "DOCS", tmp_path)
    html = manual.render_page("index")
    assert all(part in html for part in ('id="what-run-does"', 'href="two.html#top"', "<td>b</td>"))
