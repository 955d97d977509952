"""How soon the page paints its first plot, and how soon it repaints after a key, beside an empty Panel page.

Run `python -m benchmarks.page`. Times are taken in the browser, and the two pages take turns.
"""

import socket
import statistics
import sys

from playwright.sync_api import sync_playwright

from tests.browser.journey import in_editor
from tests.browser.launch import chromium, serving

VISITS = 5
KEYS = 12  # in each visit

# Notes when the plot is first painted with data, and then how long after each key it is painted with new data.
PROBE = """
window.times = { first: null, keys: [] };
const look = () => {
  const doc = window.Bokeh?.documents?.at(-1); // the static site's first is its preview
  const plot = doc && [...Bokeh.index.all_views()].find((view) => view.repainted);
  if (!plot) return setTimeout(look, 5);
  const bars = doc.get_model_by_name("bars");
  const table = () => document.querySelector(".attempts")?.textContent ?? Math.random();
  let pressed = null;
  addEventListener("keydown", (event) => (pressed = { at: event.timeStamp, data: bars.data, table: table() }), true);
  const painted = () => {
    if (bars.get_length()) times.first ??= performance.now();
    if (!pressed || bars.data === pressed.data || table() === pressed.table) return;
    times.keys.push(performance.now() - pressed.at);
    pressed = null;
  };
  plot.repainted.connect(painted);
  if (plot.has_finished()) painted();
};
look();
"""
SELECT_DIGIT_IN_ACE = """() => {
  const editor = [...Bokeh.index.all_views()].find((view) => view._editor)._editor;
  editor.focus();
  editor.find(/\\d(?= : 2)/, { regExp: true, wrap: true });
}"""
SELECT_DIGIT = """(view) => {
  const anchor = view.state.doc.toString().search(/\\d : 2/);
  view.focus();
  view.dispatch({ selection: { anchor, head: anchor + 1 }, scrollIntoView: true });
}"""


def serve_empty_page():
    """An editor and a plot, with Panel's defaults and no work between them."""
    import panel as pn
    from bokeh.models import ColumnDataSource
    from bokeh.plotting import figure

    def page():
        source = ColumnDataSource({"x": [1, 2], "top": [1, 4]}, name="bars")
        plot = figure(height=200)
        plot.vbar("x", top="top", width=0.5, source=source)
        editor = pn.widgets.CodeEditor(value="4 : 2", language="yaml")
        editor.param.watch(lambda event: source.update(data={"x": [1, 2], "top": [1, int(event.new[0])]}), "value")
        return pn.Row(editor, plot)

    pn.extension("codeeditor")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = pn.serve(page, port=port, address="127.0.0.1", show=False, start=False, verbose=False)
    server.start()
    print(f"http://localhost:{port}/", flush=True)
    server.io_loop.start()


def visit(browser, address):
    """Milliseconds to the first plot with an empty cache, and from each key to the next."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.add_init_script(PROBE)
        page.goto(address)
        page.wait_for_function("times.first", polling=100)
        page.wait_for_timeout(500)
        for key in range(KEYS):
            if page.locator(".ace_editor").count():
                page.evaluate(SELECT_DIGIT_IN_ACE)
            else:
                in_editor(page, SELECT_DIGIT)
            page.wait_for_timeout(150)
            page.keyboard.press(str(5 + key % 5))
            page.wait_for_function("count => times.keys.length > count", arg=key, polling=50)
        return page.evaluate("times")


def main():
    with sync_playwright() as playwright, serving() as (_, ours), serving(__file__, "--empty") as (_, empty):
        browser = chromium(playwright)
        visits = [(visit(browser, ours), visit(browser, empty)) for _ in range(VISITS)]
    medians = []
    for name, times in zip(("playground", "empty Panel page"), zip(*visits, strict=True), strict=True):
        first = statistics.median(one["first"] for one in times)
        medians.append(statistics.median(key for one in times for key in one["keys"]))
        print(f"{name:17} first plot {first / 1000:.2f} s, key to repaint {medians[-1]:.0f} ms (medians)")
    print(f"ratio {medians[0] / medians[1]:.2f}")


if __name__ == "__main__":
    serve_empty_page() if "--empty" in sys.argv else main()
