"""What a visitor does and sees, for the browser tests."""

from pathlib import Path

from playwright.sync_api import expect

import playground

EXAMPLE = playground.load((Path(__file__).parents[1] / "app" / "index.yaml").read_text(encoding="utf-8"))

DOCUMENT = "Bokeh.documents.find((doc) => doc.get_model_by_name('bridge'))"  # the site's preview has one too
_BARS = f"{DOCUMENT}.get_model_by_name('bars').data"


def in_editor(page, function, argument=None):
    """Call a JavaScript function with CodeMirror's view and `argument`."""
    script = f"""async (element, argument) => {{
        const {{ EditorView }} = await import("./assets/vendor/codemirror.js");
        return ({function})(EditorView.findFromDOM(element), argument);
    }}"""
    return page.locator(".cm-editor").evaluate(script, argument)


def manifest(page):
    return in_editor(page, "(view) => view.state.doc.toString()")


def select(page, text):
    """Focus the editor, and select the first `text` in it."""
    function = """(view, text) => {
        const anchor = view.state.doc.toString().indexOf(text);
        view.focus();
        view.dispatch({ selection: { anchor, head: anchor + text.length }, scrollIntoView: true });
    }"""
    assert text in manifest(page)
    in_editor(page, function, text)


def retype(page, old, new):
    select(page, old)
    page.keyboard.type(new)


def point_at(page, text):
    """Move the pointer onto the first `text` in the editor."""
    box = in_editor(page, "(view, text) => view.coordsAtPos(view.state.doc.toString().indexOf(text))", text)
    page.mouse.move(0, 0)
    page.mouse.move(box["left"] + 10, (box["top"] + box["bottom"]) / 2)


def choose(page, label, typed=""):
    """Type a few letters, wait until completion puts `label` first, and accept it."""
    page.keyboard.type(typed)
    expect(page.locator(".cm-tooltip-autocomplete [aria-selected] .cm-completionLabel")).to_have_text(label)
    expect(page.locator(".cm-tooltip-autocomplete-disabled")).to_have_count(0)
    page.wait_for_timeout(100)  # CodeMirror ignores an Enter that comes just as its list opens
    page.keyboard.press("Enter")


def write_a_ladder_by_completion(page):
    """From an empty editor to a workflow that survives three OOM kills, with no syntax typed."""
    keyboard = page.keyboard
    page.locator(".cm-content").focus()
    keyboard.press("ControlOrMeta+a")
    keyboard.press("Delete")
    expect(page.locator(".cm-placeholder")).to_contain_text("Ctrl+Space")
    keyboard.press("Control+Space")
    for label in ("Workflow", "retryStrategy", "limit", "3"):
        choose(page, label)
    keyboard.press("Enter")
    choose(page, "retryPolicy", typed="pol")
    choose(page, "Always")
    keyboard.press("Enter")
    keyboard.press("Backspace")
    choose(page, "podSpecPatch: memory", typed="memory")
    choose(page, "Double on each retry")

    page.get_by_role("button", name="Clear").click()
    expect_outcomes(page, "success")
    page.get_by_label("Memory it needs").fill("6Gi")
    expect_memory(page, "1Gi", "2Gi", "4Gi", "8Gi")
    expect_outcomes(page, "OOM", "OOM", "OOM", "success")
    expect(page.locator(".formula-values")).to_have_attribute("data-values", "1Gi, 2Gi, 4Gi, 8Gi")
    expect(page.locator(".cm-lint-marker-warning, .cm-lint-marker-error")).to_have_count(0)


def write_a_ladder_by_recipe(page):
    """From an empty editor to a workflow that survives two OOM kills, by keyboard and with no syntax typed."""
    keyboard = page.keyboard

    def tab_to(locator, key="Tab"):
        expect(locator).to_be_visible()
        for _ in range(8):
            if locator.evaluate("element => element === document.activeElement"):
                return
            keyboard.press(key)
        raise AssertionError(f"{key} does not lead to {locator}")

    page.locator(".cm-content").focus()
    for key in ("ControlOrMeta+a", "Delete", "Escape"):
        keyboard.press(key)
    tab_to(page.get_by_role("button", name="Recipes", exact=True), "Shift+Tab")
    keyboard.press("Enter")
    dialog = page.get_by_role("dialog")
    tab_to(dialog.get_by_role("button", name="More memory after an OOM"))
    keyboard.press("Enter")
    tab_to(dialog.get_by_label("At most"))
    keyboard.type("3Gi")
    expect(dialog.get_by_role("group", name="The lines that change")).to_contain_text("[1, 2, 3]")
    expect(dialog).to_contain_text("no new warning")
    keyboard.press("Enter")
    expect(dialog.locator("#apply-recipe")).to_be_focused()
    keyboard.press("Enter")

    expect(page.get_by_role("button", name="The job needs 3Gi")).to_be_focused()
    keyboard.press("Enter")
    expect_memory(page, "1Gi", "2Gi", "3Gi")
    expect_outcomes(page, "OOM", "OOM", "success")
    expect(page.locator(".cm-lint-marker-warning, .cm-lint-marker-error")).to_have_count(0)


def paste(page, text, over_everything=True):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.locator(".cm-content").focus()
    if over_everything:
        page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+v")


def open_folder(page, folder):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(folder)
    expect(page.get_by_label("Search workflows and templates")).to_be_focused()


def share(page):
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_text("Link copied")).to_be_visible()
    page.keyboard.press("Escape")
    return page.evaluate("navigator.clipboard.readText()")


def embed_code(page):
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Embed", exact=True).click()
    expect(page.get_by_text("Embed code copied")).to_be_visible()
    page.keyboard.press("Escape")
    return page.evaluate("navigator.clipboard.readText()")


def verdict(page):
    return page.locator(".verdict")


def expect_memory(page, *sizes):
    """Wait until the table and the plot both show these requests."""
    expect(page.locator(".attempt .memory")).to_have_text(list(sizes))
    page.wait_for_function(f"sizes => {_BARS}.caption.join() == sizes.join()", arg=list(sizes))


def expect_outcomes(page, *labels):
    expect(page.locator(".attempt .outcome")).to_have_text(list(labels))
