"""A newcomer's way through a lesson, a fix, a comparison, the timeline and the console."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.journey import expect_outcomes, manifest, retype, verdict

TESTS = Path(__file__).parents[1]


def open_file(page, path, title):
    page.set_input_files("#file", TESTS / path)
    expect(page.locator("#brief")).to_contain_text(title)
    expect(page.get_by_role("region", name="Lesson")).to_have_count(0)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_newcomer_predicts_reads_why_and_solves_the_task(page):
    lesson = page.get_by_role("region", name="Lesson")
    button(page, "Lessons").click()
    page.locator("#lessons .item").first.click()
    expect(lesson).to_contain_text("Lesson 1 of")
    expect(verdict(page)).to_be_hidden()

    button(page, "2 pods").click()
    expect(lesson).to_contain_text("Not quite. The answer: 3 pods")
    expect(page.locator(".attempt")).to_have_count(3)
    button(page, "Try the task").click()
    expect(lesson.locator(".unmet").first).to_be_visible()
    for part in (".editor", "#failures", ".plot", "#attempt-1", "#attempt-2"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

    button(page, "Solution").click()
    expect(page.locator("#solution ins")).to_contain_text("limit: 4")
    button(page, "Apply it").click()
    expect(lesson).to_contain_text("Solved.")
    button(page.locator("#toast"), "Undo").click()
    expect(lesson).not_to_contain_text("Solved.")

    retype(page, "limit: 2", "limit: 4")
    button(page, "Go on").click()
    expect(lesson).to_contain_text("Lesson 2 of")


def test_a_finding_is_fixed_and_the_fix_is_compared_with_what_was_there(page):
    open_file(page, "app/index.yaml", "This job doubles")
    page.get_by_role("tab", name="Compare").click()
    button(page, "Keep this version").click()
    page.get_by_label("Name of alternative 1").fill("Before the fix")
    page.keyboard.press("Enter")
    expect(page.locator("#legend")).to_contain_text("Before the fix")

    page.get_by_role("tab", name="Findings").click()
    finding = page.locator(".finding", has_text="memory-falls")
    expect(finding).to_contain_text("Warning")
    expect(page.locator("#findings .stale")).to_have_count(0)
    before = manifest(page)
    finding.locator(".fix").dblclick()
    button(page, "Apply fix").dblclick()
    expect(finding).to_have_count(0)
    assert manifest(page) != before

    page.get_by_role("tab", name="Compare").click()
    expect(page.locator("#alternative-0")).to_contain_text("gets 2Gi instead of")
    button(page, "Swap in Before the fix").click()
    expect(page.get_by_label("Name of alternative 1")).to_have_value("Version 1")
    assert manifest(page) == before

    page.get_by_role("radio", name="All releases").click()
    expect(page.locator("#compare")).to_contain_text("on an upgrade from 3.6 to 3.7")
    page.get_by_role("tab", name="What if").click()
    button(page, "Load node under pressure").click()
    page.get_by_role("tab", name="Attempts").click()
    expect_outcomes(page, "evicted", "success")


def test_a_node_chosen_in_the_timeline_lends_its_variables_to_the_console(page):
    open_file(page, "conformance/flow/outer-retry-as-reported.yaml", "sees exit code -1")
    page.get_by_role("tab", name="Timeline").click()
    expect(page.locator(".track .backoff").first).to_be_visible()
    page.locator("#node-0").focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#node-1")).to_be_focused()
    expect(page.locator("#node-details")).to_contain_text("a steps template has no exit code")
    expect(page.locator(".line-chosen").first).to_be_attached()

    page.get_by_role("tab", name="Console").click()
    field, answer = page.get_by_role("textbox", name="Expression"), page.locator("#evaluation")
    field.fill("asInt()")
    expect(answer).to_contain_text("^")
    page.keyboard.press("ArrowLeft")
    page.locator(".variables").get_by_role("button", name="lastRetry.exitCode").click()
    expect(field).to_have_value("asInt(lastRetry.exitCode)")
    expect(answer.locator("samp")).to_have_text("-1")
    expect(answer.locator(".badge")).to_have_text("int")


def test_a_stop_and_a_retry_are_put_on_the_timeline_by_keyboard(page):
    page.get_by_role("tab", name="Timeline").click()
    page.get_by_role("button", name="Add argo stop").press("Enter")
    expect(page.locator("#action-0-time")).to_be_focused()
    page.locator("#action-0-time").fill("5m")
    expect(page.locator("#verdict")).to_contain_text("argo stop at 5 min ended")
    page.locator("#action-0-slider").press("ArrowRight")
    expect(page.locator("#action-0-time")).to_have_value("5m1s")
    expect(page.locator("#verdict")).to_contain_text("5 min 1 s")
    page.get_by_role("button", name="Add argo retry").press("Enter")
    expect(page.locator(".timeline .round")).to_have_count(2)
    page.get_by_role("button", name="Remove argo stop").press("Enter")
    expect(page.locator("#actions")).to_contain_text("Argo refused")
