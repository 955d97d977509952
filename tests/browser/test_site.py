"""The exported site, under a sub-path of a plain static host, with every other address blocked."""

import inspect
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

import playground
from playground.app import lessons
from playground.chance import sampler, starting, wording
from playground.model.scenario import Odds, PageView
from playground.scenario.file import links
from playground.scenario.file.format import dump
from playground.site import downloads
from playground.support.work import run_to_end
from tests.browser import core_answers
from tests.browser.embedding import try_other_failures
from tests.browser.journey import (
    EXAMPLE,
    embed_code,
    expect_memory,
    expect_outcomes,
    manifest,
    paste,
    retype,
    share,
    verdict,
    write_a_ladder_by_completion,
    write_a_ladder_by_recipe,
)
from tests.site.hosting import hosting

pytestmark = pytest.mark.xdist_group("site")  # one export serves them all

CONFORMANCE = Path(__file__).parents[1] / "conformance"
STARTING = 180_000  # milliseconds
WORKER = "**/assets/site/worker.js"

EVALUATE = "import json, playground; lambda source: json.dumps(playground.evaluate(source).to_dict())"
# A browser has 32-bit sizes and a short stack, whose overflow ends Python.
EDGES = [
    "[1][5000000000]",
    "'abc'[0:5000000000]",
    "date('2100-01-01').Unix()",
    "'OOMKilled (exit code 137)' matches '(?i)oom.*\\\\d+'",
    "split('a,b', ',', 5000000000)",
    "replace('aa', 'a', 'b', 5000000000)",
    "+".join("1" * 199),
    "+".join("1" * 4000),
    "+".join("1" * 5001),
    "(" * 10_000 + "1" + ")" * 10_000,
    "fromJSON(repeat('[', 20000) + repeat(']', 20000))",
    "len(toJSON(fromJSON(repeat('[', 190) + repeat(']', 190))))",
    "len(fromJSON(repeat('[', 399) + repeat(']', 399)))",
    "abs(" * 190 + "1" + ")" * 190,
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("host")
    subprocess.run([sys.executable, "-m", "playground", "export", root / "team" / "retries"], check=True)
    with hosting(root) as address:
        yield f"{address}team/retries/"


@contextmanager
def confined(browser, site):
    """A new visitor's page, and a list of its errors and of its requests to anywhere else."""
    faults = []
    options = {"viewport": {"width": 1366, "height": 768}, "permissions": ["clipboard-read", "clipboard-write"]}
    with browser.new_context(**options) as context:
        context.route(
            lambda url: not url.startswith(site), lambda route: (faults.append(route.request.url), route.abort())
        )
        context.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        yield context.new_page(), faults


def wait_until_ready(page):
    page.locator("body:not([data-state=loading]), #startup.failed").first.wait_for(timeout=STARTING)
    expect(page.locator("#startup")).to_be_hidden()


def in_python(page, function, argument):
    script = "([source, argument]) => pyodide.runPython(source)(argument)"
    return json.loads(page.workers[-1].evaluate(script, [function, argument]))


@pytest.fixture(scope="module")
def started(browser, site):
    with confined(browser, site) as (page, faults):
        page.goto(site)
        wait_until_ready(page)
        yield page, faults


@pytest.fixture
def running(started):
    """One page for many tests, since it takes seconds to start."""
    page, faults = started
    yield page
    found, faults[:] = faults[:], []
    assert found == []


def test_every_tab_the_search_box_and_a_lesson_work(running):
    page = running
    assert manifest(page) == lessons.opening().manifest
    for tab in page.locator("#results [role=tab]").all():
        tab.click()
        expect(tab).to_have_attribute("aria-selected", "true")
        expect(page.locator("#results .spinner, #results .stale")).to_have_count(0)
        expect(page.locator("#results")).not_to_contain_text("playground itself failed")
    page.get_by_role("tab", name="Attempts").click()
    page.locator(".cm-scroller").click()
    page.keyboard.press("ControlOrMeta+f")
    expect(page.locator(".cm-search")).to_be_visible()
    first = lessons.lessons()[0].scenario
    page.get_by_role("button", name="Lessons").click()
    page.locator("#header").get_by_text(first.title).click()
    expect(page.locator("#brief")).to_contain_text(first.title)
    assert manifest(page) == first.manifest


def test_links_cross_between_the_server_and_the_site(running, indexer, visit, site, address):
    page = running
    retype(indexer, "? 4", "? 7")
    page.goto(share(indexer).replace(address, site))
    expect_memory(page, "2Gi", "7Gi", "2Gi", "7Gi", "2Gi")

    retype(page, "? 7", "? 8")
    page.get_by_role("button", name="Remove outcome 4").click()
    expect_memory(page, "2Gi", "8Gi", "2Gi", "8Gi")
    link = share(page)
    assert link.startswith(f"{site}#")
    expect_memory(visit(link.replace(site, address)), "2Gi", "8Gi", "2Gi", "8Gi")


def test_completion_leads_from_an_empty_editor_to_a_ladder(running, site):
    paste(running, links.encode(EXAMPLE, site), over_everything=False)
    expect_memory(running, "2Gi", "4Gi", "2Gi", "4Gi", "2Gi")
    write_a_ladder_by_completion(running)


def test_a_recipe_leads_from_an_empty_editor_to_a_ladder(running):
    write_a_ladder_by_recipe(running)


def test_another_site_embeds_a_run(running, browser, site, tmp_path):
    paste(running, links.encode(EXAMPLE, site), over_everything=False)
    expect_memory(running, "2Gi", "4Gi", "2Gi", "4Gi", "2Gi")
    running.goto(try_other_failures(browser, embed_code(running), tmp_path, timeout=STARTING))
    expect_outcomes(running, "OOM", "success")


def test_a_saved_file_opens_again(running, site, tmp_path):
    page = running
    paste(page, links.encode(replace(EXAMPLE, failures=()), site), over_everything=False)
    expect_outcomes(page, "success")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save", exact=True).click()
    saved = download.value.path().read_text(encoding="utf-8")
    assert playground.load(saved).manifest == EXAMPLE.manifest

    (tmp_path / "saved.yaml").write_text(saved.replace(" : 2", " : 3"), encoding="utf-8")
    page.locator("#file").set_input_files(tmp_path / "saved.yaml")
    expect_memory(page, "3Gi")


def test_the_core_answers_in_the_browser_as_it_does_here(running):
    """Set SITE_SAMPLE=1 to compare every recording and vector, which takes some minutes."""
    cases = core_answers.cases(CONFORMANCE, every=int(os.environ.get("SITE_SAMPLE", 23)))
    assert {kind for kind, *_ in cases} == {"scenario", "expr", "tags", "when", "duration", "quantity", "regex"}
    request = json.dumps([json.loads((CONFORMANCE / "variables.json").read_text(encoding="utf-8")), cases])
    in_browser = in_python(running, inspect.getsource(core_answers) + "answers", request)
    here = json.loads(core_answers.answers(request))
    assert [(case, one, other) for case, one, other in zip(cases, in_browser, here, strict=True) if one != other] == []


def test_the_browser_has_the_same_edges(running):
    answers = [in_python(running, EVALUATE, source) for source in EDGES]
    assert answers == [playground.evaluate(source).to_dict() for source in EDGES]


def test_the_pinned_magic_number_is_that_of_the_runtime(running):
    function = "import importlib.util; lambda _: str(list(importlib.util.MAGIC_NUMBER))"
    assert bytes(in_python(running, function, "")) == downloads.MAGIC_NUMBER


def test_a_draft_outlives_python_and_is_never_mistaken_for_the_example(started, site):
    page, faults = started
    paste(page, links.encode(EXAMPLE, site), over_everything=False)
    expect_memory(page, "2Gi", "4Gi", "2Gi", "4Gi", "2Gi")
    page.workers[-1].evaluate("setTimeout(() => pyodide.runPython('import os; os.abort()'))")
    expect(page.locator("#startup")).to_contain_text("The playground has stopped")
    retype(page, "? 4", "? 9")
    page.locator("#startup").get_by_role("button", name="Reload").click()
    expect(page.locator("#loading")).to_be_visible()
    expect(page.locator(".attempt, .preview")).to_have_count(0)
    wait_until_ready(page)
    expect_memory(page, "2Gi", "9Gi", "2Gi", "9Gi", "2Gi")
    faults.clear()  # Pyodide logs its crash


def test_before_python_starts_a_newcomer_sees_the_example_and_a_link_does_not(browser, site):
    with confined(browser, site) as (page, faults):
        page.context.route(WORKER, lambda route: route.fulfill(body="", content_type="text/javascript"))
        page.goto(site)
        expect(verdict(page)).to_contain_text("Succeeded")
        expect(page.locator(".editor .preview")).to_have_text(lessons.opening().manifest)
        expect(page.locator("#brief")).to_contain_text("Paste my workflow")
        expect(page.locator(".plot canvas").first).to_be_visible()
        expect(page.get_by_role("progressbar")).to_be_visible()

        for arrive in (lambda: page.goto(links.encode(EXAMPLE, site)), page.reload):
            arrive()
            expect(page.locator("#loading")).to_be_visible()
            expect(page.locator(".attempt, .preview")).to_have_count(0)
    assert faults == []


def test_a_missing_runtime_is_reported(browser, site):
    with confined(browser, site) as (page, _):
        page.context.route("**/*.wasm.packed", lambda route: route.fulfill(status=404))
        page.goto(site)
        expect(page.locator("#startup")).to_contain_text(re.compile("could not start.*wasm.*answered 404", re.DOTALL))


def test_the_manual_is_there(browser, site):
    with confined(browser, site) as (page, faults):
        page.goto(f"{site}docs/")
        page.get_by_role("navigation").get_by_role("link", name="Hosting").click()
        expect(page.get_by_role("heading", name="Hosting", exact=True)).to_be_visible()
    assert faults == []


def test_the_odds_are_those_of_the_server(running):
    jobs = run_to_end(starting.start(EXAMPLE)).jobs
    scenario = replace(EXAMPLE, odds=Odds(jobs, runs=300), view=PageView(tab="odds"))
    estimate = run_to_end(sampler.estimate(scenario))
    paste(running, dump(scenario))
    figures = running.locator("#odds-estimate[aria-busy=false]")
    expect(figures).to_contain_text(wording.headline_with_cause(estimate), timeout=STARTING)
    expect(figures).to_contain_text(f"{wording.chance(estimate.succeeded)}, from 300 runs")
    expect(figures).to_contain_text(wording.amount(estimate.gib_hours.mean, estimate.gib_hours))
    running.get_by_role("tab", name="Attempts").click()
