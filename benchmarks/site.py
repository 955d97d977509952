"""How large the static site is, how soon it shows something and is ready, and how soon it repaints after a key.

Run `python -m benchmarks.site`, with the folder of an export if there is one already. The host is on loopback and
compresses nothing, and each visit starts with an empty cache.
"""

import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.page import KEYS, PROBE, SELECT_DIGIT
from playground.site import export
from tests.browser.journey import in_editor
from tests.browser.launch import chromium
from tests.site.hosting import hosting

VISITS = 3

# Notes when a verdict is first on the screen, and when Python has first drawn the page.
MILESTONES = """
window.milestones = {};
const watch = () => {
  if (document.querySelector(".verdict .sign")) milestones.shown ??= performance.now();
  if (document.body?.dataset.state === "ready") milestones.ready = performance.now();
  else if (milestones.shown) setTimeout(watch, 20);
  else requestAnimationFrame(watch);
};
watch();
"""


def visit(browser, address):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        sizes = []
        context.on("response", lambda response: sizes.append(int(response.headers.get("content-length", 0))))
        page = context.new_page()
        page.add_init_script(MILESTONES)
        page.goto(address)
        page.wait_for_function("milestones.ready", polling=250, timeout=180_000)
        page.wait_for_timeout(2000)
        page.evaluate(f"() => {{ {PROBE} }}")
        for key in range(KEYS):
            in_editor(page, SELECT_DIGIT)
            page.wait_for_timeout(150)
            page.keyboard.press(str(5 + key % 5))
            page.wait_for_function("count => times.keys.length > count", arg=key, polling=50)
        return {
            **page.evaluate("milestones"),
            "key": statistics.median(page.evaluate("times.keys")),
            "size": sum(sizes),
        }


def measure(folder):
    with hosting(folder) as address, sync_playwright() as playwright:
        browser = chromium(playwright)
        visits = [visit(browser, address) for _ in range(VISITS)]
    shown, ready, key, size = (
        statistics.median(one[name] for one in visits) for name in ("shown", "ready", "key", "size")
    )
    stored = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    print(f"{size / 1e6:.1f} MB fetched of {stored / 1e6:.1f} MB stored")
    print(f"example shown in {shown / 1000:.2f} s, ready in {ready / 1000:.1f} s (medians)")
    print(f"key to repaint {key:.0f} ms")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(Path(sys.argv[1]))
    else:
        with TemporaryDirectory() as scratch:
            export(Path(scratch))
            measure(Path(scratch))
