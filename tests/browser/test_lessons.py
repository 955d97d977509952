"""Progress in the course, in a browser's real storage."""

from playwright.sync_api import expect


def test_progress_survives_a_reload_and_is_not_called_kept_when_storage_refuses(page):
    menu, lesson = page.locator("#lessons"), page.get_by_role("region", name="Lesson")

    def open_lesson(number):
        page.get_by_role("button", name="Lessons").click()
        menu.locator(".item").nth(number - 1).click()

    open_lesson(1)
    lesson.get_by_role("button", name="3 pods").click()
    expect(menu).to_contain_text("Kept in this browser.")
    page.reload()
    expect(lesson).to_contain_text("Right: 3 pods")
    expect(menu.locator(".item").first).to_contain_text("predicted right")

    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    open_lesson(2)
    lesson.get_by_role("button", name="20 s").click()
    expect(menu).to_contain_text("has not stored your progress")
    expect(menu).not_to_contain_text("Kept")
