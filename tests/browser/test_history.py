"""Undo, double clicks, typed text, full storage and the Back button, in a real browser."""

import random
from dataclasses import replace

from playwright.sync_api import expect

from playground.model.scenario import Alternative
from playground.scenario.file import links
from tests.browser.journey import EXAMPLE, expect_memory, expect_outcomes, manifest, paste, retype

OTHER = (
    "kind: Workflow\nmetadata: {name: other}\nspec:\n  entrypoint: a\n  templates: [{name: a, container: {image: a}}]\n"
)
REFUSE_STORAGE = "() => { Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') } }"


def test_keys_and_buttons_move_through_one_history(visit, address):
    page = visit(links.encode(replace(EXAMPLE, compare=(Alternative("A"), Alternative("B"))), address))
    page.get_by_role("tab", name="Compare").click()
    page.get_by_role("button", name="Remove A").dblclick(delay=100)
    expect(page.locator("#toast")).to_contain_text("Removed A")
    page.get_by_role("tab", name="Attempts").click()
    needs = page.get_by_label("Memory it needs")
    needs.fill("5 Gi")
    expect_outcomes(page, *["OOM"] * 6)
    page.keyboard.press("ControlOrMeta+z")
    expect(needs).to_have_value("")
    expect(page.get_by_role("tab", name="Compare")).to_have_text("Compare 1")

    paste(page, OTHER)
    expect(page.locator("#toast")).to_contain_text("another workflow")
    page.keyboard.press("ControlOrMeta+z")
    expect(page.locator("#brief")).to_contain_text(EXAMPLE.title)
    assert manifest(page) == EXAMPLE.manifest
    page.get_by_role("button", name="Undo", exact=True).first.click()
    expect(page.get_by_role("tab", name="Compare")).to_have_text("Compare 2")
    page.get_by_role("button", name="Redo").dblclick()
    expect(page.locator("#brief")).to_be_empty()
    assert manifest(page) == OTHER


def test_a_slip_in_a_field_survives_a_reload_and_revisions_share_one_draft(indexer):
    page, slip = indexer, "# ours\nspec: ["
    for size in (5, 6):
        paste(page, EXAMPLE.manifest.replace("? 4", f"? {size}"))
        expect_memory(page, "2Gi", f"{size}Gi", "2Gi", f"{size}Gi", "2Gi")
    page.get_by_role("tab", name="Cluster").click()
    page.get_by_label("Workflow defaults").fill(slip)
    expect(page.locator("#defaults-error")).to_be_visible()
    page.reload()
    page.locator("#invalid-settings").get_by_role("button").click()
    expect(page.get_by_label("Workflow defaults")).to_have_value(slip)
    page.get_by_role("button", name="Drafts").click()
    expect(page.locator("#draft-list li")).to_have_count(1)


def test_refused_storage_is_reported_and_back_returns_to_the_edits(indexer, address):
    page = indexer
    page.evaluate(REFUSE_STORAGE)
    retype(page, "? 4", "? 9")
    expect(page.locator("#unstored")).to_be_visible()
    page.goto(links.encode(replace(EXAMPLE, failures=()), address))
    expect(page.locator("#toast")).to_contain_text("has not stored your edits")
    page.go_back()
    expect_memory(page, "2Gi", "9Gi", "2Gi", "9Gi", "2Gi")
    page.go_forward()
    expect_outcomes(page, "success")


def test_open_refuses_what_is_not_utf_8_text_and_share_warns_of_a_long_link(indexer):
    page = indexer
    long = f"{EXAMPLE.manifest}# {random.Random(0).randbytes(9_000).hex()}"
    for content, message in ((b"\x89PNG\r\n\x1a\n\0\0", "not a text file"), ("é: 1".encode("latin-1"), "not in UTF-8")):
        page.locator("#file").set_input_files({"name": "a", "mimeType": "", "buffer": content})
        expect(page.locator("#toast")).to_contain_text(message)
    page.locator("#file").set_input_files({"name": "a", "mimeType": "", "buffer": long.encode()})
    expect_outcomes(page, "success")
    page.get_by_role("button", name="Share").click()
    expect(page.locator("#share-warning")).to_contain_text("cut off")
