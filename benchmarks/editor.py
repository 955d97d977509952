"""How soon the editor lists completions, and how soon a key is answered, in a short manifest and in one of 3,000 lines.

Run `python -m benchmarks.editor`. Times are taken in the browser.
"""

import statistics

from playwright.sync_api import expect, sync_playwright

from benchmarks.page import PROBE, SELECT_DIGIT
from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.scenario.file import links
from tests.browser.journey import in_editor
from tests.browser.launch import chromium, serving

KEYS = 15

HEAD = """\
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: pipeline
spec:
  entrypoint: main
  templates:
  - name: main
    dag:
      tasks:
"""
TASK = """\
      - name: task-{number}
        template: job-{number}
"""
TEMPLATE = """\
  - name: job-{number}
    retryStrategy:
      limit: 3
      retryPolicy: Always
    podSpecPatch: |
      containers:
      - name: main
        resources:
          limits:
            memory: "{{{{=retries != '0' ? 4 : 2}}}}Gi"
    container:
      image: alpine
      command: [job, "{number}"]
"""

# Presses Ctrl+Space, and gives the milliseconds until a frame has the list.
TIME_COMPLETION = """async (view) => {
  const start = performance.now();
  view.contentDOM.dispatchEvent(new KeyboardEvent("keydown", { key: " ", keyCode: 32, ctrlKey: true }));
  do await new Promise(requestAnimationFrame);
  while (!view.dom.querySelector(".cm-tooltip-autocomplete li"));
  return performance.now() - start;
}"""
GO_INTO_A_TAG = """(view) => {
  view.focus();
  view.dispatch({ selection: { anchor: view.state.doc.toString().indexOf("{{=") + 3 }, scrollIntoView: true });
}"""


def pipeline(tasks):
    """A DAG in which each task has a template of its own, and the first is OOM-killed once."""
    parts = [text.format(number=number) for text in (TASK, TEMPLATE) for number in range(tasks)]
    return Scenario(HEAD + "".join(parts), failures=(FailureRule(template="job-0", sequence=(Outcome.of("oom"),)),))


def measure(browser, link):
    """The medians of Ctrl+Space to the list, and of a key to the repainted plot and table."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.add_init_script(PROBE)
        page.goto(link)
        page.wait_for_function("times.first", polling=100)
        completions = []
        for key in range(KEYS):
            in_editor(page, SELECT_DIGIT)
            page.wait_for_timeout(150)
            page.keyboard.press(str(5 + key % 5))
            page.wait_for_function("count => times.keys.length > count", arg=key, polling=50)
            in_editor(page, GO_INTO_A_TAG)
            completions.append(in_editor(page, TIME_COMPLETION))
            page.keyboard.press("Escape")
            expect(page.locator(".cm-tooltip-autocomplete")).to_have_count(0)
        return statistics.median(completions), statistics.median(page.evaluate("times.keys"))


def main():
    with sync_playwright() as playwright, serving() as (_, address):
        browser = chromium(playwright)
        for scenario in (pipeline(1), pipeline(200)):
            completion, key = measure(browser, links.encode(scenario, address))
            lines = scenario.manifest.count("\n")
            print(f"{lines:5,} lines: completion {completion:.0f} ms, key to repaint {key:.0f} ms (medians)")


if __name__ == "__main__":
    main()
