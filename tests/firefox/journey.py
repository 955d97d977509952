"""A short journey in Firefox, on the server and on the exported site.

The file's name keeps it out of a plain `pytest`. See "Checks" in docs/contributing.md.
"""

import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from marionette_driver.keys import Keys

import playground
from playground.scenario.file import links
from tests.browser.launch import serving
from tests.firefox.visitor import visiting
from tests.site.hosting import hosting

EXAMPLE = playground.load((Path(__file__).parents[1] / "app" / "index.yaml").read_text(encoding="utf-8"))
# The editor's last line is `limit`, so that the journey can type at the end of the text.
MANIFEST = """\
kind: Workflow
metadata: {name: nightly-index}
spec:
  entrypoint: build-index
  templates:
  - name: build-index
    container: {image: indexer, resources: {limits: {memory: 2Gi}}}
    retryStrategy:
      limit: 1"""
PATTERN = ".*OOMKilled.*|.*imminent node shutdown.*"
OUTCOMES = ".attempt .outcome"


@pytest.fixture(params=["server", "site"])
def address(request, tmp_path):
    if request.param == "server":
        with serving() as (_, address):
            yield address
    else:
        subprocess.run([sys.executable, "-m", "playground", "export", tmp_path / "site"], check=True)
        with hosting(tmp_path) as host:
            yield f"{host}site/"


@pytest.fixture
def visitor(tmp_path):
    with visiting() as visitor:
        yield visitor
        visitor.save_screenshot(tmp_path / "last.png")


def test_a_visitor_edits_comes_back_shares_and_opens_every_tab(address, visitor, tmp_path):
    visitor.client.navigate(links.encode(replace(EXAMPLE, manifest=MANIFEST), address))
    visitor.expect(OUTCOMES, "OOM", "exit 1")
    visitor.expect_within("#verdict", "Failed")

    type_a_higher_limit(visitor)
    complete_a_policy(visitor, tmp_path)
    add_a_failure_and_undo(visitor)

    visitor.client.refresh()
    visitor.expect(OUTCOMES, "OOM", "exit 1", "OOM", "exit 1", "success")
    visitor.expect_within(".cm-content", "retryPolicy: Always")
    assert visitor.errors() == []

    link = share(visitor)
    type_a_pattern(visitor)
    for name in visitor.client.execute_script("return [...document.querySelectorAll('[role=tab]')].map((x) => x.id)"):
        open_tab(visitor, name)
        visitor.save_screenshot(tmp_path / f"{name}.png")
    assert visitor.errors() == []

    visitor.client.navigate(link)
    visitor.expect_within("#verdict", "Succeeded on attempt 5 of 6")
    assert visitor.errors() == []


def go_to_the_end(visitor):
    visitor.click(".cm-content")
    visitor.press_with_control(Keys.END)


def type_a_higher_limit(visitor):
    go_to_the_end(visitor)
    visitor.type(Keys.BACK_SPACE, "5")
    visitor.expect_within("#verdict", "Succeeded on attempt 5 of 6")


def complete_a_policy(visitor, screenshots):
    visitor.type(Keys.ESCAPE, Keys.ENTER, "pol")
    for label in ("retryPolicy", "Always"):
        visitor.expect_within(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled) [aria-selected]", label)
        visitor.save_screenshot(screenshots / "completion.png")
        time.sleep(0.1)  # CodeMirror ignores an Enter that comes just as its list opens
        visitor.type(Keys.ENTER)
    visitor.expect_within(".cm-content", "retryPolicy: Always")


def add_a_failure_and_undo(visitor):
    visitor.click("[aria-label='Add out of memory']")
    visitor.expect(OUTCOMES, "OOM", "exit 1", "OOM", "exit 1", "OOM", "success")
    visitor.click("#undo")
    visitor.expect(OUTCOMES, "OOM", "exit 1", "OOM", "exit 1", "success")


def share(visitor):
    visitor.click("[popovertarget=share]")
    visitor.expect_within("#share-status", "Link copied")
    link = visitor.find("#share-text").get_property("value")
    visitor.type(Keys.ESCAPE)
    return link


def type_a_pattern(visitor):
    """The OOM matches and is retried. The exit code 1 after it does not."""
    go_to_the_end(visitor)
    visitor.type(Keys.ENTER, f"expression: lastRetry.message matches '{PATTERN}'")
    visitor.expect_within(".cm-content", f"matches '{PATTERN}'")
    visitor.expect(OUTCOMES, "OOM", "exit 1")
    visitor.expect_within("#verdict", "Failed")


def open_tab(visitor, name):
    visitor.click(f"#{name}")
    visitor.find(f"#{name}[aria-selected=true]")
    visitor.expect("#results .spinner, #results .stale")
    assert "playground itself failed" not in visitor.find("main").text
