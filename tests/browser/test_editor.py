"""The editor: its keys, completion, hover, values and findings."""

from dataclasses import replace

from playwright.sync_api import expect

import playground
from playground.scenario.file import links
from tests.browser.journey import (
    EXAMPLE,
    choose,
    expect_memory,
    manifest,
    point_at,
    retype,
    select,
    verdict,
    write_a_ladder_by_completion,
    write_a_ladder_by_recipe,
)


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


def test_completion_leads_from_an_empty_editor_to_a_ladder(indexer):
    write_a_ladder_by_completion(indexer)


def test_a_recipe_leads_from_an_empty_editor_to_a_ladder_and_escape_leaves_its_dialog(indexer):
    page, door = indexer, indexer.get_by_role("button", name="Recipes", exact=True)
    door.press("Enter")
    expect(page.get_by_role("button", name="Retry what the cluster broke")).to_be_focused()
    page.keyboard.press("Escape")
    expect(door).to_be_focused()
    write_a_ladder_by_recipe(page)


def test_completion_works_while_the_yaml_is_broken_and_is_one_step_to_undo(indexer):
    page = indexer
    retype(page, "limit: 5", "limit: 5: 5")
    expect(verdict(page)).to_contain_text("cannot be read")
    select(page, "lastRetry.exitCode")
    choose(page, "lastRetry.status", typed="lastRetry.st")
    expect(page.locator(".cm-content")).to_contain_text("{{=lastRetry.status ==")
    page.keyboard.press("ControlOrMeta+z")
    expect(page.locator(".cm-content")).to_contain_text("{{=lastRetry.st ==")


def test_hover_gives_the_values_of_a_tag_and_the_lesson_of_a_field(indexer):
    page, tooltip = indexer, indexer.locator(".cm-tooltip-hover")
    retype(page, "Twice", "Twice 😀")  # two code units in the browser, and one character in Python
    expect(page.locator(".cm-editor:not(.values-stale) .formula-values")).to_have_attribute(
        "data-values", "2Gi, 4Gi, 2Gi, 4Gi, 2Gi"
    )
    point_at(page, "? 4")
    expect(tooltip.locator("samp")).to_have_text(["2", "4", "2", "4", "2"])

    page.mouse.move(0, 0)
    select(page, "limit")
    page.keyboard.press("F1")
    expect(tooltip).to_contain_text("three attempts")
    page.get_by_role("tab", name="Console").focus()
    expect(tooltip).to_have_count(0)
    select(page, "limit")
    page.keyboard.press("F1")
    expect(tooltip).to_be_visible()
    page.keyboard.press("F1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Lesson")).to_contain_text("What the limit counts")


def test_a_finding_underlines_its_tag_and_is_fixed_there_by_keyboard(indexer):
    page, underlined = indexer, indexer.locator(".cm-lintRange-warning")
    expect(underlined).to_have_text("{{=lastRetry.exitCode == '137' ? 4 : 2}}")
    expect(page.locator(".cm-lint-marker-info").first).to_be_visible()  # the trial runs are done
    select(page, "podSpecPatch")
    page.keyboard.press("F8")
    expect(page.get_by_role("button", name="Preview fix")).to_be_visible()
    page.keyboard.press("F1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Apply fix")).to_be_focused()
    expect(page.locator(".fix-curves").first).to_be_visible()
    page.keyboard.press("Enter")
    expect(underlined).to_have_count(0)
    page.keyboard.press("ControlOrMeta+z")
    expect(underlined).to_have_count(1)
    assert manifest(page) == EXAMPLE.manifest
