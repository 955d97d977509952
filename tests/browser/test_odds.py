"""From a CSV to a tuned manifest, in the Odds tab."""

from dataclasses import replace

from playwright.sync_api import expect

from playground.model.scenario import Odds
from playground.scenario.file import links
from tests.browser.journey import EXAMPLE, manifest

CSV = "Peak memory;Duration\n" + "".join(f"{size};10m\n" for size in (900, 950, 1000, 1000, 1100, 2900, 7000))


def test_a_visitor_gives_measurements_and_tunes_by_keyboard(visit, address):
    page = visit(links.encode(replace(EXAMPLE, odds=Odds(runs=200)), address))
    original = manifest(page)
    tab = page.get_by_role("tab", name="Odds")
    place = tab.bounding_box()["y"]
    tab.click()
    expect(page.locator("figure.needs")).to_be_in_viewport(ratio=1)
    assert tab.bounding_box()["y"] == place
    expect(page.get_by_text("Rests on made-up values")).to_be_visible()
    page.get_by_label("My code fails", exact=True).fill("0")
    page.get_by_label("Node drained", exact=True).fill("0")

    page.get_by_role("radio", name="Use past runs").check()
    with page.expect_file_chooser() as chooser:
        page.locator("#odds").get_by_role("button", name="Open a file").click()
    chooser.value.set_files({"name": "runs.txt", "mimeType": "text/plain", "buffer": CSV.encode("utf-16")})
    page.get_by_role("button", name="MiB", exact=True).click()
    page.get_by_role("button", name="Use these runs").click()
    expect(page.locator("#odds")).to_contain_text("Drawn from only 7 measured runs")
    expect(page.locator("#odds-estimate h3")).to_contain_text("from running out of memory")
    expect(page.get_by_text("Rests on made-up values")).to_be_hidden()

    page.get_by_role("radio", name="Tune", exact=True).check()
    page.get_by_label("Most attempts").fill("2")
    page.keyboard.press("Tab")
    expect(page.locator("#tune-proposal[aria-busy=false]")).to_be_visible()
    expect(page.locator("#odds .spinner")).to_have_count(0)
    points = page.get_by_role("radiogroup", name="Strategies").get_by_role("radio")
    points.first.check()
    expect(page.locator("#tune-aim")).not_to_have_value("99")
    page.keyboard.press("ArrowLeft")  # round to the safest
    expect(points.last).to_be_focused()
    expect(page.locator("#tune-proposal[aria-busy=false] h3")).to_contain_text("no failure in 200 runs")
    page.get_by_role("button", name="Write it into the manifest").click()
    expect(page.locator("#odds-estimate h3")).to_have_text("No failure in 200 runs.")
    assert manifest(page) != original

    page.locator("#toast").get_by_role("button", name="Undo").click()
    expect(page.locator("#odds-estimate h3")).to_contain_text("from running out of memory")
    assert manifest(page) == original
