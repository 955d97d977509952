from dataclasses import replace

import playground
from playground.analysis import overview
from playground.cli import overview_report
from playground.scenario.prepare import prepare
from playground.support.words import MI
from playground.support.work import run_to_end
from tests.helpers.runs import growing, manifest, pod, recorded, scenario, steps

DEFAULTS = {"workflowDefaults": {"spec": {"templateDefaults": {"retryStrategy": {"limit": 2}}}}}
FAN_OUT = steps([{"name": "list", "template": "other"}], [{"name": "scan", "withItems": [1, 2, 3]}])


def of(given):
    return run_to_end(overview.overview(given, playground.simulate(given)))


def test_every_template_has_its_figures_and_the_source_of_its_strategy():
    rows = of(scenario(manifest(FAN_OUT, growing(3), pod("other"), pod("unused")), controller=DEFAULTS)).rows
    assert [(row.label, row.calls, row.pods.value, [one.label for one in row.strategy]) for row in rows] == [
        ("work", 3, 12, ["template", "controller defaults", "parent main"]),
        ("other", 1, 9, ["controller defaults", "parent main"]),
        ("unused", 0, 3, ["controller defaults"]),
    ]
    assert rows[0].peak_memory == (400 * MI, True)


def test_each_cell_agrees_with_the_run_that_it_opens():
    given = scenario(manifest(FAN_OUT, growing(retryPolicy="OnError"), pod("other")))
    for row in of(given).rows:
        for cell in row.cells:
            result = playground.simulate(row.table.scenario_of(cell.example, given))
            assert (result.phase == "Succeeded") == (cell.coverage == "all"), (row.label, cell.cause.key)


def test_fail_fast_on_a_parent_defeats_the_retry_here_too():
    row = next(row for row in of(recorded("flow/fail-fast-defeats-retry")).rows if row.label == "retried")
    assert (row.pods.value, row.cells[0].coverage) == (1, "none")


def test_restarts_outside_the_limit_leave_the_most_pods_open():
    given = scenario(manifest(growing()), controller={"failedPodRestart": {"enabled": True}})
    assert of(given).rows[0].pods == (4, False)
    assert of(replace(given, argo="3.5")).rows[0].pods == (4, True)


def test_the_report_lists_templates_that_are_retried_alike_together():
    found = of(scenario(manifest(FAN_OUT, pod(), pod("other"))))
    text = " ".join(" ".join("".join(part.text for part in line) for line in overview_report.lines(found)).split())
    assert "work (fan-out) 1 - none other 1 - none Only 1 of 4 endings: spot node reclaimed." in text
    assert overview_report.to_data(found)["templates"][0]["causes"]["node-drained"]["retried"] == "none"


def test_a_result_fits_its_scenario_however_many_others_have_been_read_since():
    given = scenario(manifest(FAN_OUT, pod(), pod("other")))
    result = playground.simulate(given)
    for number in range(40):
        prepare(scenario(manifest(pod(f"other-{number}"))))
    assert [row.label for row in run_to_end(overview.overview(given, result)).rows] == ["work", "other"]


def test_calls_that_start_later_under_the_workflows_deadline_share_a_row():
    text = manifest(FAN_OUT, growing(), pod("other"), spec="parallelism: 1\nactiveDeadlineSeconds: 3600\n")
    assert [(row.label, row.calls) for row in of(scenario(text)).rows] == [("work", 3), ("other", 1)]
