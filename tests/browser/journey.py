"""What a visitor does and sees, for the browser tests."""

from pathlib import Path

from playwright.sync_api import expect

import playground

EXAMPLE = playground.load((Path(__file__).parents[1] / "app" / "index.yaml").read_text(encoding="utf-8"))

DOCUMENT = "Bokeh.documents.find((doc) => doc.get_model_by_name('bridge'))"  # the site's preview has one too
_EDITOR = f"Bokeh.index.find_one({DOCUMENT}.get_model_by_name('editor'))._editor"
_BARS = f"{DOCUMENT}.get_model_by_name('bars').data"


def manifest(page):
    return page.evaluate(f"{_EDITOR}.getValue()")


def retype(page, old, new):
    """Select the first `old` in the editor, and type over it."""
    assert page.evaluate(f"text => {{ const e = {_EDITOR}; e.focus(); e.gotoLine(1); return !!e.find(text) }}", old)
    page.keyboard.type(new)


def paste(page, text, over_everything=True):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.locator(".ace_scroller").click()
    if over_everything:
        page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+v")


def share(page):
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_text("Link copied")).to_be_visible()
    page.keyboard.press("Escape")
    return page.evaluate("navigator.clipboard.readText()")


def verdict(page):
    return page.locator(".verdict")


def expect_memory(page, *sizes):
    """Wait until the table and the plot both show these requests."""
    expect(page.locator(".attempt .memory")).to_have_text(list(sizes))
    page.wait_for_function(f"sizes => {_BARS}.caption.join() == sizes.join()", arg=list(sizes))


def expect_outcomes(page, *labels):
    expect(page.locator(".attempt .outcome")).to_have_text(list(labels))
