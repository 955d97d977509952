"""Editing the manifest and the failures, and what the page shows for it."""

from playwright.sync_api import expect

from tests.browser.journey import DOCUMENT, expect_memory, expect_outcomes, manifest, paste, retype, verdict

OTHER_WORKFLOW = """\
kind: Workflow
metadata: {name: other}
spec:
  entrypoint: crunch
  arguments: {parameters: [{name: size}]}
  templates:
  - name: crunch
    retryStrategy: {limit: 9}
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"memory":"{{workflow.parameters.size}}"}}}]}'
    container: {image: alpine, command: [crunch]}
"""


def test_a_newcomer_sees_a_whole_run_on_a_small_laptop(page):
    expect(page.locator(".attempt .outcome").first).to_have_text("OOM")
    for part in (".editor", "#failures", ".plot", "#attempt-1", "#attempt-2"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_typing_and_switching_release_change_the_run(indexer):
    page = indexer
    retype(page, "? 4", "? 6")
    expect_memory(page, "2Gi", "6Gi", "2Gi", "6Gi", "2Gi")
    page.locator("#attempt-2").click()
    expect(page.locator("#attempt-details")).to_contain_text('memory: "6Gi"')
    expect(page.locator(".line-chosen")).to_have_count(1)

    page.get_by_role("radio", name="3.6.19").click()
    expect_outcomes(page, "no pod")
    page.get_by_role("radio", name="proposal").click()
    expect(page.get_by_text("In no Argo release")).to_be_visible()
    expect(page.get_by_role("columnheader", name=".exitCodes")).to_be_visible()


def test_a_broken_edit_keeps_the_last_run_in_place_under_the_error(indexer):
    page = indexer
    plot = page.locator(".plot").bounding_box()
    line = manifest(page).splitlines().index("      limit: 5") + 1
    retype(page, "limit: 5", "limit: 5: 5")
    expect(verdict(page)).to_contain_text(f"Line {line} cannot be read")
    expect(page.locator(".cm-line:has(.cm-lintRange-error)")).to_contain_text("limit: 5: 5")
    expect(page.locator(".run")).to_have_css("opacity", "0.45")
    expect_memory(page, "2Gi", "4Gi", "2Gi", "4Gi", "2Gi")
    assert page.locator(".plot").bounding_box() == plot

    retype(page, "5: 5", "1")
    expect(verdict(page)).to_contain_text("no retries were left")
    expect(page.locator(".cm-lint-marker-error")).to_have_count(0)
    assert page.locator(".plot").bounding_box() == plot


def test_failures_are_built_by_mouse_and_by_keyboard(indexer):
    page = indexer
    page.get_by_role("button", name="Clear").click()
    expect_outcomes(page, "success")
    for kind in ("out of memory", "exit 1", "another cause"):
        page.get_by_role("button", name=f"Add {kind}").click()
    page.get_by_role("button", name="node under pressure").click()
    expect(page.locator("#endings")).to_contain_text("Retried")
    page.get_by_role("button", name="Done").click()
    expect_outcomes(page, "OOM", "exit 1", "evicted", "success")
    page.locator("#chip-2").drag_to(page.locator("#chip-0"))
    expect_outcomes(page, "evicted", "OOM", "exit 1", "success")

    expect(page.locator("#chip-0")).to_be_focused()
    page.keyboard.press("Shift+ArrowRight")
    expect_outcomes(page, "OOM", "evicted", "exit 1", "success")
    page.keyboard.press("Delete")
    expect_outcomes(page, "OOM", "exit 1", "success")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Cause", exact=True)).to_be_focused()
    page.get_by_label("Exit code", exact=True).fill("x")
    expect(page.get_by_text("Give a whole number.")).to_be_visible()
    page.get_by_label("Exit code", exact=True).fill("42")
    page.keyboard.press("Escape")
    expect_outcomes(page, "OOM", "exit 42", "success")
    expect(page.get_by_role("button", name="Outcome 2: exit 42")).to_be_focused()

    page.get_by_label("Memory it needs").fill("5Gi")
    expect_outcomes(page, *["OOM"] * 6)
    expect(page.locator("#legend")).to_contain_text("needs 5Gi")
    expect(page.get_by_label("Memory it needs")).to_be_focused()


def test_a_pasted_workflow_takes_over_the_failures_and_asks_for_its_parameter(indexer):
    page = indexer
    paste(page, OTHER_WORKFLOW)
    page.get_by_role("button", name="Give it one").click()
    page.get_by_label("size", exact=True).fill("3Gi")
    expect_memory(page, *["3Gi"] * 5)
    expect(page.locator("#brief")).to_be_empty()

    page.get_by_role("tab", name="Cluster").click()
    page.get_by_label("Memory of the largest node").fill("2Gi")
    expect_outcomes(page, "no room")


def test_a_narrow_dark_window_has_no_sideways_scrolling(visit):
    page = visit(viewport={"width": 390, "height": 800}, color_scheme="dark")
    expect(verdict(page)).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.get_by_role("tabpanel").last.evaluate("panel => panel.scrollWidth") <= 390
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "light")


def test_the_plot_follows_the_theme(page):
    colours = f"""() => [...{DOCUMENT}.get_model_by_name('plot').references()].flatMap(
        (model) => (model.tags[0] ?? []).map(([property]) => JSON.stringify(model[property])))"""
    light = page.evaluate(colours)
    page.get_by_role("button", name="Switch between light and dark").click()
    assert page.evaluate(colours) != light
    page.get_by_role("button", name="Switch between light and dark").click()
    assert page.evaluate(colours) == light
