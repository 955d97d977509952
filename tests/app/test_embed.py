"""The compact page for an iframe, and the code that Share gives for it."""

import html
import re
from dataclasses import replace

import pytest

from playground.app.embed import EmbedRenderer
from playground.app.state.jobs import JobContext
from playground.scenario.file import links
from playground.support import words


@pytest.fixture
def embedded(new_visitor):
    def embedded(link):
        reader = new_visitor()
        reader.renderer = EmbedRenderer(JobContext(reader.update_soon))
        reader.store = reader.renderer.store
        reader.do("bar", "start", link=link)
        return reader

    return embedded


def attribute(name, markup):
    return html.unescape(re.search(f'{name}="([^"]*)"', markup)[1])


def test_share_gives_an_iframe_that_holds_the_scenario_and_keeps_its_title_as_text(new_visitor, example):
    scenario = replace(example, title='"><script>')
    visitor = new_visitor(scenario).start()
    visitor.do("session", "share_embed", base="https://example.com/retries/index.html")
    shared = visitor.last_command("share")
    link = attribute("src", shared["text"])
    assert link.startswith("https://example.com/retries/embed.html#")
    assert (links.decode(link), attribute("title", shared["text"])) == (scenario, scenario.title)
    assert "this machine" not in shared["note"]

    visitor.do("session", "share_embed", base="http://localhost:5006/")
    assert "this machine" in visitor.last_command("share")["note"]


def test_the_link_to_the_full_page_follows_the_readers_failures_until_they_reset(embedded, example):
    reader = embedded(links.encode(example))
    before = reader.plotted
    reader.do("failures", "clear")
    assert reader.plotted == [(2048, "success")]
    assert links.decode(attribute("href", reader.html["bar"])) == replace(example, failures=())

    reader.do("bar", "reset")
    assert reader.plotted == before
    assert "Reset" not in reader.text("bar")


def test_what_was_assumed_is_listed(embedded, example):
    reader = embedded(links.encode(replace(example, manifest="retryStrategy: {limit: 1}", failures=())))
    assert words.plain(reader.store.run.assumptions[0].message) in reader.text("bar")


def test_a_clicked_bar_is_explained(embedded, example):
    reader = embedded(links.encode(example))
    reader.do("attempts", "show", name=reader.renderer.plot_data.points[1].key)
    assert re.search(r'class="chosen">\s*<span class="muted">2<', reader.html["attempts"])


@pytest.mark.parametrize(("cut", "said"), [(-20, "cut off"), (2, "holds no scenario")])
def test_a_damaged_link_is_named_and_no_other_run_stands_in_for_it(embedded, example, cut, said):
    reader = embedded(links.encode(example, "")[:cut])
    assert said in reader.text("bar")
    assert reader.store.run is None
