"""The editor: its keys, completion, hover, values and findings."""

from dataclasses import replace

from playwright.sync_api import expect

import playground
from playground.scenario.file import links
from tests.browser.journey import EXAMPLE, expect_memory, manifest, retype, select


def test_tab_indents_but_never_traps_the_keyboard(indexer):
    page, editor = indexer, indexer.get_by_role("textbox", name="Manifest")
    select(page, "limit: 5")
    page.keyboard.press("End")
    page.keyboard.press("Tab")
    assert "        limit: 5" in manifest(page)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(editor).not_to_be_focused()
    page.keyboard.press("Shift+Tab")
    expect(editor).to_be_focused()
    page.keyboard.press("Shift+Tab")
    expect(editor).not_to_be_focused()
    assert manifest(page) == EXAMPLE.manifest


def test_ctrl_z_undoes_and_ctrl_y_redoes(indexer):
    retype(indexer, "4 : 2", "6")
    indexer.keyboard.press("ControlOrMeta+z")
    expect(indexer.locator(".cm-content")).to_contain_text("? 4 : 2}}")
    indexer.keyboard.press("Control+y")
    expect(indexer.locator(".cm-content")).to_contain_text("? 6}}")


def test_windows_line_breaks_survive_an_edit(visit, address):
    text = EXAMPLE.manifest.replace("\n", "\r\n")
    page = visit(links.encode(replace(EXAMPLE, manifest=text), address))
    retype(page, "? 4", "? 6")
    expect_memory(page, "2Gi", "6Gi", "2Gi", "6Gi", "2Gi")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save", exact=True).click()
    assert playground.load(download.value.path().read_bytes().decode()).manifest == text.replace("? 4", "? 6")
