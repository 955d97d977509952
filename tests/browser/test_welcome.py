"""A newcomer's first minute, the panes' sizes, and a run that is embedded in another site."""

from urllib.request import urlopen

from playwright.sync_api import expect

from tests.browser.embedding import try_other_failures
from tests.browser.journey import EXAMPLE, embed_code, expect_memory, expect_outcomes, verdict
from tests.site.hosting import hosting

IS_UNCOVERED = """tab => {
  const { right, top } = tab.getBoundingClientRect();
  return tab.contains(document.elementFromPoint(right - 2, top + 10));
}"""


def test_a_newcomer_pastes_their_own_makes_room_comes_back_and_embeds_it(page, browser, tmp_path):
    page.evaluate("text => navigator.clipboard.writeText(text)", EXAMPLE.manifest)
    page.get_by_role("button", name="Paste my workflow").press("Enter")
    expect(verdict(page)).to_contain_text("Paste a manifest")
    expect(page.locator(".cm-content")).to_be_focused()
    page.keyboard.press("ControlOrMeta+v")
    expect_outcomes(page, "success")
    page.get_by_role("button", name="Add exit 1").click()
    expect_outcomes(page, "exit 1", "success")

    width, height = (page.get_by_role("separator", name=name) for name in ("of the editor", "of the plot"))
    width.hover()
    page.mouse.down()
    page.mouse.move(683, 300)
    page.mouse.up()
    height.press("ArrowDown")
    page.reload()
    expect_outcomes(page, "exit 1", "success")
    expect(page.get_by_role("region", name="Ways to start")).to_have_count(0)
    expect(width).to_have_attribute("aria-valuenow", "50")
    expect(height).to_have_attribute("aria-valuenow", "27")
    for x in (0, 1365):
        width.hover()
        page.mouse.down()
        page.mouse.move(x, 300)
        page.mouse.up()
        for tab in page.get_by_role("tab").all():
            assert tab.evaluate(IS_UNCOVERED), tab.inner_text()
    width.press("Enter")
    expect(width).to_have_attribute("aria-valuenow", "40")

    page.goto(try_other_failures(browser, embed_code(page), tmp_path))
    expect_memory(page, "2Gi", "4Gi")


def test_the_manual_answers_and_other_sites_may_frame_only_the_embedded_page(address):
    def policy(path):
        with urlopen(address + path) as response:
            return response.headers["Content-Security-Policy"]

    assert {policy(path) for path in ("", "docs", "docs/")} == {"frame-ancestors 'self'"}
    assert policy("embed.html") is None


def test_a_sandbox_that_is_too_strict_is_named(browser, address, tmp_path):
    iframe = f'<iframe sandbox="allow-scripts" src="{address}embed.html"></iframe>'
    (tmp_path / "index.html").write_text(iframe, encoding="utf-8")
    with hosting(tmp_path) as host, browser.new_context() as context:
        page = context.new_page()
        page.goto(host, wait_until="domcontentloaded")
        expect(page.frame_locator("iframe").get_by_text("needs allow-same-origin")).to_be_visible()
        expect(verdict(page.frame_locator("iframe"))).to_be_hidden()
