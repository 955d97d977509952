"""A reader of another site's page, which has the playground in an iframe."""

from contextlib import contextmanager

from playwright.sync_api import expect

from tests.browser.journey import verdict
from tests.site.hosting import hosting

# The iframe starts with its lower half out of view, where a stolen focus would scroll to.
_HOST_PAGE = '<link rel="icon" href="data:,"><input id="own"><div style="height: 500px"></div>{}'
_FORBID_STORAGE = """
for (const name of ["localStorage", "sessionStorage", "indexedDB", "cookie"]) {
  const report = () => console.error(`${name} was used`);
  Object.defineProperty(name === "cookie" ? document : window, name, { get: report, set: report });
}"""


@contextmanager
def _reading(browser, iframe, folder):
    (folder / "index.html").write_text(_HOST_PAGE.format(iframe), encoding="utf-8")
    faults = []
    with hosting(folder) as host, browser.new_context(viewport={"width": 900, "height": 700}) as context:
        context.add_init_script(_FORBID_STORAGE)
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        page = context.new_page()
        page.goto(host, wait_until="domcontentloaded")
        yield page
        assert context.cookies() == []
    assert faults == []


def try_other_failures(browser, iframe, folder, timeout=None):
    """Clear the embedded run's failures and add one. Returns the link to the full page."""
    with _reading(browser, iframe, folder) as host:
        host.locator("#own").focus()
        frame = host.frame_locator("iframe")
        expect(verdict(frame).locator(".sign")).to_be_attached(timeout=timeout)
        expect(host.locator("#own")).to_be_focused()
        assert host.evaluate("scrollY") == 0

        host.locator("iframe").scroll_into_view_if_needed()
        for part in (".verdict", ".plot", "#adders", "#bar a"):
            expect(frame.locator(part)).to_be_in_viewport(ratio=0.99)
        frame.get_by_role("button", name="Clear").click()
        expect(frame.get_by_label("Failures of")).to_be_focused()
        frame.get_by_role("button", name="Add out of memory").press("Enter")
        expect(frame.locator("#attempts .outcome")).to_have_text(["OOM", "success"])
        return frame.get_by_role("link", name="Open with these failures").evaluate("link => link.href")
