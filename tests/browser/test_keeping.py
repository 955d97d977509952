"""Links, files and drafts: nothing is lost, and nothing leaks."""

from dataclasses import replace

from playwright.sync_api import expect

import playground
from playground.model.scenario import FailureRule, Outcome
from playground.scenario.file import links
from playground.scenario.file.format import dump
from tests.browser.journey import EXAMPLE, expect_memory, expect_outcomes, manifest, paste, retype, share, verdict
from tests.browser.launch import serving

MARKUP = "<img src=x onerror=window.ran=1><b class=made>b</b>"


def test_a_link_restores_everything_for_another_visitor_who_then_goes_their_own_way(indexer, visit):
    author = indexer
    retype(author, "? 4", "? 7")
    author.get_by_role("button", name="Remove outcome 4").click()
    author.get_by_role("radio", name="3.7.18").click()
    expect_memory(author, "2Gi", "7Gi", "2Gi", "7Gi")

    reader = visit(share(author))
    expect_memory(reader, "2Gi", "7Gi", "2Gi", "7Gi")
    expect(reader.get_by_role("radio", name="3.7.18")).to_be_checked()
    assert manifest(reader) == manifest(author)

    retype(reader, "? 7", "? 8")
    retype(author, "limit: 5", "limit: 1")
    expect_memory(reader, "2Gi", "8Gi", "2Gi", "8Gi")
    expect_memory(author, "2Gi", "7Gi")
    reader.reload()
    expect_memory(reader, "2Gi", "8Gi", "2Gi", "8Gi")


def test_a_draft_survives_a_reload_and_a_link_opened_over_it(indexer, address):
    page = indexer
    retype(page, "? 4", "? 9")
    page.get_by_role("button", name="Remove outcome 1").click()
    expect_memory(page, "2Gi", "2Gi", "9Gi", "2Gi")
    page.reload()
    expect_memory(page, "2Gi", "2Gi", "9Gi", "2Gi")

    link = links.encode(replace(EXAMPLE, title="From a colleague", failures=()), address)
    page.goto(link[:-20])
    expect(page.locator("#toast")).to_contain_text("The link was not opened")
    page.goto(link)
    expect_outcomes(page, "success")
    page.get_by_role("button", name="Drafts").click()
    page.get_by_role("list", name="Drafts").get_by_text(EXAMPLE.title).click()
    expect_memory(page, "2Gi", "2Gi", "9Gi", "2Gi")

    paste(page, link, over_everything=False)
    expect_outcomes(page, "success")
    page.get_by_role("button", name="Go back").click()
    expect_memory(page, "2Gi", "2Gi", "9Gi", "2Gi")


def test_two_tabs_on_one_draft_each_keep_their_own_text(indexer, address):
    retype(indexer, "? 4", "? 9")
    expect_memory(indexer, "2Gi", "9Gi", "2Gi", "9Gi", "2Gi")
    other = indexer.context.new_page()
    other.goto(address)
    other.get_by_role("button", name="Drafts").click()
    other.get_by_role("list", name="Drafts").get_by_text(EXAMPLE.title).click()
    expect(other.locator("#toast")).to_be_hidden()
    for page, size in ((other, "7"), (indexer, "8")):
        retype(page, "? 9", f"? {size}")
        expect_memory(page, "2Gi", f"{size}Gi", "2Gi", f"{size}Gi", "2Gi")
    kept = other.evaluate("import('./assets/js/drafts.js').then(({ all }) => all())")
    assert sorted(draft["scenario"]["manifest"] for draft in kept) == [manifest(other), manifest(indexer)]


def test_a_saved_file_opens_again_even_as_utf_16(indexer, tmp_path):
    page = indexer
    retype(page, "? 4", "? 5")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save", exact=True).click()
    saved = download.value.path().read_text(encoding="utf-8")
    assert playground.load(saved).manifest == manifest(page)

    file = tmp_path / "saved.yaml"
    file.write_text(saved.replace("? 5", "? 3"), encoding="utf-16")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open", exact=True).click()
    chooser.value.set_files(file)
    expect_memory(page, "2Gi", "3Gi", "2Gi", "3Gi", "2Gi")

    file.write_text("#" * 9_000_000)
    page.locator("#file").set_input_files(file)
    expect(page.locator("#toast")).to_contain_text("at most 8.0 MB")


def test_markup_stays_text(visit, address):
    scenario = replace(
        EXAMPLE,
        title=MARKUP,
        notes=f"{MARKUP} [click](javascript:window.ran=1) ![picture](https://example.com/a.png)",
        manifest=EXAMPLE.manifest.replace(
            "limit: 5", f"limit: 5\n      '{MARKUP}': 1\n      expression: lastRetry.message == 'other'"
        ),
        failures=(FailureRule(sequence=(replace(Outcome.of("exit"), message=MARKUP),)),),
    )
    page = visit(links.encode(scenario, address))
    expect(page.locator("#brief h2")).to_have_text(MARKUP)
    expect(page.locator("#brief a[href^=javascript]")).to_have_count(0)
    page.locator("#attempt-1").click()
    expect(page.locator("#attempt-details")).to_contain_text(MARKUP)

    page.locator(".cm-lint-marker-warning").first.hover()
    expect(page.locator(".cm-tooltip").filter(has_text="<img")).to_be_visible()
    expect(page.locator(".made")).to_have_count(0)
    box = page.locator(".plot").bounding_box()
    page.mouse.move(box["x"] + 58 + (box["width"] - 58) / 2, box["y"] + box["height"] * 0.7, steps=3)
    expect(page.locator(".bk-Tooltip")).to_contain_text("<img")
    expect(page.locator(".made, img[src=x]")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_a_session_cannot_be_named_in_the_address(browser, address):
    assert browser.new_context().request.get(f"{address}?bokeh-session-id=chosen").status == 403


def test_the_text_outlives_the_server(visit):
    with serving() as (server, address):
        page = visit(links.encode(EXAMPLE, address))
        retype(page, "? 4", "? 5")
        expect_memory(page, "2Gi", "5Gi", "2Gi", "5Gi", "2Gi")
        page.wait_for_load_state("networkidle")
        share(page)
        server.kill()
        expect(page.get_by_text("The server has gone away")).to_be_visible()
        page.get_by_label("Memory it needs").press_sequentially("7")
        expect(page.get_by_label("Memory it needs")).to_have_value("")
        retype(page, "? 5", "? 6")
        page.get_by_role("button", name="Share").click()
        expect(page.locator("#share-text")).to_have_value("")
        page.keyboard.press("Escape")
        with page.expect_download() as download:
            page.get_by_role("button", name="Save a file").click()
    saved = playground.load(download.value.path().read_text(encoding="utf-8"))
    assert "? 6" in saved.manifest
    assert saved.failures == EXAMPLE.failures
    expect(verdict(page)).to_be_visible()


def test_a_served_file_is_shown_only_under_a_known_name(visit, tmp_path):
    file = tmp_path / "private.yaml"
    file.write_text(dump(replace(EXAMPLE, title="Private")), encoding="utf-8")
    with serving("-m", "playground", "serve", str(file), "--port", "0", "--no-browser") as (_, address):
        expect(visit(address).locator("#brief h2")).to_have_text("Private")
        # Chromium takes every name under .localhost to be loopback.
        expect(visit(address.replace("localhost", "other.localhost")).locator("#brief")).not_to_contain_text("Private")
