"""The real page in a real browser. Every test also fails on an outside request or an error in the console."""

import pytest
from playwright.sync_api import expect, sync_playwright

from playground.scenario.file import links
from tests.browser.journey import EXAMPLE
from tests.browser.launch import chromium, serving

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def address():
    with serving() as (_, address):
        yield address


@pytest.fixture(scope="module")
def browser():
    """Not one for the whole session: while Playwright runs, no other test can run an event loop."""
    with sync_playwright() as playwright:
        yield chromium(playwright)


@pytest.fixture
def visit(browser, address):
    """Opens a link, by default the page's own, as a new visitor with nothing stored."""
    contexts, faults = [], []

    def visit(link=address, **options):
        options = {"viewport": {"width": 1366, "height": 768}, **options}
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
        contexts.append(context)
        own = (link.partition("#")[0], "blob:", "data:")
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        page = context.new_page()
        page.goto(link)
        expect(page.locator(".verdict .sign")).to_be_attached()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(visit):
    """A newcomer, on the opening scenario."""
    return visit()


@pytest.fixture
def indexer(visit, address):
    """A visitor on a scenario of the tests' own, so that the lessons are free to change."""
    return visit(links.encode(EXAMPLE, address))
