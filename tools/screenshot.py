"""Take docs/playground.png: the page as a newcomer sees it. Run `uv run python -m tools.screenshot`."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.launch import chromium, serving

PATH = Path(__file__).parents[1] / "docs" / "playground.png"


def main() -> None:
    with serving() as (_, address), sync_playwright() as playwright:
        page = chromium(playwright).new_page(viewport={"width": 1366, "height": 768})
        page.goto(address)
        for part in (".plot canvas", ".formula-values", ".cm-lint-marker-warning"):
            page.wait_for_selector(part)
        page.wait_for_timeout(3000)  # the trial runs add their findings
        page.screenshot(path=PATH)


if __name__ == "__main__":
    main()
