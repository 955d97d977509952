"""The Odds tab: its inputs, its figures, evidence, Tune, and the odds in Compare."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

import playground
from playground.chance import sampler, wording
from playground.model.scenario import Sample, Spread
from playground.scenario.file import links
from playground.scenario.file.format import dump
from playground.support.work import run_to_end

HISTORY = Path(__file__).parents[1] / "scenario" / "evidence" / "nightly-scan.json"
SCAN = """
scenario: 1
manifest: |
  apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  metadata: {name: nightly}
  spec:
    entrypoint: main
    templates:
    - name: main
      steps:
      - - {name: shard, template: scan, withItems: [a, b]}
      - - {name: send, template: report}
    - name: scan
      retryStrategy: {limit: 1}  # once more
      container: {image: scanner, command: [scan], resources: {limits: {memory: 4Gi}}}
    - name: report
      container: {image: mailer, command: [send]}
failures:
- {template: scan, needs: {memory: 2Gi}, sequence: [3], then: {kind: success, duration: 20m}}
odds:
  runs: 200
"""
JOBS = """\
  jobs:
  - template: scan
    duration: 20m
    memory: {median: 1Gi, p95: 2Gi}
    failures: [{outcome: deleted, perHour: 0.3}, {outcome: 1, chance: 10%}]
"""


@pytest.fixture
def on_odds(new_visitor, monkeypatch, no_trials):
    monkeypatch.setattr("playground.tuning.tuner._AIMS", (0.9,))  # the whole curve takes seconds

    def start(text=SCAN):
        visitor = new_visitor(playground.load(text)).start()
        visitor.do("results", "tab", name="odds")
        return visitor

    return start


def tag(visitor, id):
    return re.search(rf'<input id="{id}"[^>]*>', visitor.html["results"])[0]


def shown(visitor, id):
    return re.search(r'value="([^"]*)"', tag(visitor, id))[1]


def type_figure(visitor, measure, point, text):
    visitor.do("odds-inputs", "figure", job=0, measure=measure, point=point, value=text)


def job_of(visitor, index=0):
    return visitor.store.scenario.odds.jobs[index]


def figures(scenario):
    estimate = run_to_end(sampler.estimate(scenario))
    return f"{wording.headline_with_cause(estimate)} Chance of success {wording.chance(estimate.succeeded)}"


def test_the_inputs_start_from_the_scenario_and_mark_what_is_made_up(on_odds):
    visitor = on_odds()
    assert (shown(visitor, "odds-duration-median-0"), shown(visitor, "odds-memory-median-0")) == ("20m", "2Gi")
    assert "data-made-up" not in tag(visitor, "odds-duration-median-0") + tag(visitor, "odds-memory-median-0")
    assert all("data-made-up" in tag(visitor, id) for id in ("odds-memory-p95-0", "odds-failure-0-0"))
    assert "Exit 3" in visitor.text("results")
    assert "Rests on made-up values" in visitor.text("results")
    assert visitor.store.scenario.odds.jobs == ()  # looking changes nothing


def test_nothing_is_drawn_while_the_tab_is_closed(new_visitor, monkeypatch):
    started = []
    start = sampler.Sampler.start
    monkeypatch.setattr(sampler.Sampler, "start", lambda *arguments: started.append(1) or start(*arguments))
    visitor = new_visitor(playground.load(SCAN + JOBS)).start()
    visitor.edit("limit: 1", "limit: 2")
    assert not started
    visitor.do("results", "tab", name="odds")
    assert started


def test_an_edit_is_one_step_and_travels_with_what_is_still_made_up(on_odds, new_visitor):
    visitor = on_odds()
    type_figure(visitor, "memory", "median", "4 Gi")
    assert job_of(visitor).memory == Spread("4Gi", "6Gi")  # a made-up p95 follows
    visitor.do("odds-inputs", "chance", job=0, place=0, value="lots")

    link = links.encode(visitor.store.with_view(visitor.store.scenario), "")
    other = new_visitor().start(link=link[link.index("#") :])
    assert (shown(other, "odds-memory-median-0"), shown(other, "odds-failure-0-0")) == ("4 Gi", "lots")
    assert "data-made-up" in tag(other, "odds-memory-p95-0")
    assert "Give a number such as 2 or 0.05. The run still uses 2." in other.text("results")
    assert playground.load(dump(visitor.store.scenario)) == visitor.store.scenario

    visitor.undo()
    visitor.undo()
    assert visitor.store.scenario == playground.load(SCAN)


def test_a_p95_below_the_median_is_kept_as_typed_until_it_suits(on_odds):
    visitor = on_odds(SCAN + JOBS)
    type_figure(visitor, "memory", "median", "3Gi")
    assert (job_of(visitor).memory, shown(visitor, "odds-memory-p95-0")) == (Spread("3Gi"), "2Gi")
    assert "cannot be below the median" in visitor.text("results")
    type_figure(visitor, "memory", "median", "1500Mi")
    assert job_of(visitor).memory == Spread("1500Mi", "2Gi")
    assert "cannot be below" not in visitor.text("results")


def test_causes_are_added_and_removed_and_their_chances_stay_within_the_whole(on_odds):
    visitor = on_odds(SCAN + JOBS)
    visitor.do("odds-inputs", "add_failure", job=0, cause="artifact-store-down")
    visitor.do("odds-inputs", "chance", job=0, place=2, value="95")
    assert "cannot add up to more than 100%" in visitor.text("results")
    visitor.do("odds-inputs", "chance", job=0, place=2, value="0,5 %")
    for _ in range(2):  # the second click was made on the same list
        visitor.do("odds-inputs", "remove_failure", job=0, place=0, length=3)
    kept = [(one.outcome.kind, one.chance, one.made_up) for one in job_of(visitor).failures]
    assert kept == [("exit", 0.1, False), ("init-error", 0.005, False)]


def test_jobs_that_the_inputs_cannot_express_are_shown_and_kept(on_odds):
    special = "  - {item: 1, samples: [{memory: 1Gi}], failures: [{outcome: {kind: oom, exitCode: 0}, chance: 1%}]}\n"
    visitor = on_odds(SCAN + JOBS + special + "  - {template: gone}\n")
    before = visitor.store.scenario.odds.jobs
    assert "scan item 1 gone (no pod) report (no odds)" in visitor.text("results")
    type_figure(visitor, "duration", "median", "5m")
    assert visitor.store.scenario.odds.jobs[1:] == before[1:]
    visitor.do("odds-inputs", "choose", value="job-1")
    assert "Drawn from only 1 measured run" in visitor.text("results")
    visitor.do("odds-inputs", "choose", value="new-report")
    visitor.do("odds-inputs", "add_job")
    assert job_of(visitor, 3).template == "report"
    assert "data-made-up" in tag(visitor, "odds-duration-median-3")


def test_the_figures_are_the_samplers_and_a_cause_loads_a_run_that_leaves_them_as_they_are(on_odds):
    visitor = on_odds(SCAN + JOBS)
    before, said = visitor.store.scenario, figures(visitor.store.scenario)
    assert "mostly from drained nodes" in said
    assert said in visitor.text("results")
    assert "4Gi 99.95%" in visitor.text("results")

    for cause in run_to_end(sampler.estimate(before)).causes[1::-1]:
        visitor.do("odds", "cause", text=cause.text)
        assert visitor.store.result_tab == "attempts"
        assert visitor.store.run.result.phase != "Succeeded"
        visitor.do("results", "tab", name="odds")
        assert said in visitor.text("results")
    assert any(node.message == "pod deleted" for node in visitor.store.run.result.nodes)
    assert len(visitor.store.scenario.failures) == 3
    visitor.undo()
    visitor.undo()
    assert visitor.store.scenario == before


def test_a_cause_shows_the_step_that_failed_though_another_had_more_attempts(on_odds):
    jobs = """\
  jobs:
  - {item: 0, failures: [{outcome: deleted, chance: 100%}]}
"""
    visitor = on_odds(SCAN + jobs)
    (cause,) = run_to_end(sampler.estimate(visitor.store.scenario)).causes
    visitor.do("odds", "cause", text=cause.text)
    assert [row.node.message for row in visitor.store.series.rows] == ["pod deleted"]


def test_figures_show_before_all_runs_are_drawn_and_a_slow_workflow_says_so(on_odds, monkeypatch):
    monkeypatch.setattr("playground.app.state.jobs._PROGRESS_INTERVAL", 0.001)
    visitor, seen = on_odds(SCAN + JOBS), []
    visitor.on_update = lambda update: seen.append(update["regions"].get("results", ""))
    visitor.edit("  entrypoint: main", "  entrypoint: main\n  synchronization: {mutexes: [{name: one}]}")
    visitor.edit("  - name: scan\n", "  - name: scan\n    synchronization: {mutexes: [{name: two}]}\n")
    assert any(re.search(r"from \d+ runs of 200", html) for html in seen)
    assert "takes longer" in visitor.text("results")


def test_a_csv_asks_for_its_unit_and_replaces_the_made_up_spreads(on_odds):
    visitor = on_odds()
    visitor.do("odds", "part", value="evidence")
    visitor.do("odds-evidence", "text", value="memory;duration\n2100;14m\n3300;20m\n")
    assert "evidence-use" not in visitor.html["results"]
    assert "MiB" in visitor.text("results")
    visitor.do("odds-evidence", "answer", topic="memory-unit", choice="MiB")
    visitor.do("odds-evidence", "use")
    assert job_of(visitor).samples == (Sample("2100Mi", 840), Sample("3300Mi", 1200))
    assert (job_of(visitor).memory, job_of(visitor).made_up) == (None, ())
    assert "Drawn from only 2 measured runs" in visitor.text("results")


def test_an_answer_about_the_decimal_mark_is_repeated_in_words(on_odds):
    visitor = on_odds()
    visitor.do("odds", "part", value="evidence")
    visitor.do("odds-evidence", "text", value="memory (MiB);duration\n1,536;14m\n")
    visitor.do("odds-evidence", "answer", topic="decimal-mark", choice=".")
    assert "You answered the point." in visitor.text("results")


def test_bad_evidence_gets_a_message_and_stays_in_its_field(on_odds):
    visitor = on_odds()
    visitor.do("odds", "part", value="evidence")
    visitor.do("odds-evidence", "text", value="memory,duration\n2Gi,1m\n<b>,2m")
    assert "line 3" in visitor.text("results").lower()
    assert "&lt;b&gt;,2m</textarea>" in visitor.html["results"]
    visitor.do("odds-evidence", "use")
    assert visitor.store.scenario.odds.jobs == ()


def test_finished_runs_in_the_editor_are_offered_as_evidence(visitor):
    listed = json.loads(HISTORY.read_text(encoding="utf-8"))
    visitor.paste(json.dumps(listed | {"items": listed["items"][:2]}))
    assert "The editor holds 2 finished runs." in visitor.text("verdict")
    visitor.do("odds-evidence", "from_editor")
    assert "so it is rough" in visitor.text("results")
    visitor.do("odds-evidence", "use")
    assert re.search(r"From \d+ pods of 2 runs", visitor.text("results"))
    assert not job_of(visitor).has_made_up_values


def test_tune_writes_what_it_showed_and_undo_takes_it_back(on_odds):
    visitor = on_odds(SCAN + JOBS)
    before = visitor.store.scenario
    visitor.together(("odds-tune", "attempts", {"value": "1"}), ("odds", "part", {"value": "tune"}))
    assert "The aim of 99% is not reached." in visitor.text("results")
    visitor.do("odds-tune", "attempts", value="4")
    visitor.do("odds-tune", "aim", value="all")
    assert shown(visitor, "tune-aim") == "all"
    visitor.do("odds-tune", "point", value="0.9")
    assert shown(visitor, "tune-aim") == "90"
    assert "lastRetry.exitCodes" in visitor.text("results")
    promised = re.search(r"Chance of success (.*?) in 200 runs", visitor.text("results"))[1]

    visitor.do("odds-tune", "write")
    assert "retryPolicy" in visitor.store.scenario.manifest
    assert "# once more" in visitor.store.scenario.manifest
    assert f"Chance of success {promised}," in visitor.text("results")
    visitor.undo()
    assert visitor.store.scenario == before


def test_tune_has_no_curve_where_nothing_is_reserved(on_odds):
    visitor = on_odds(SCAN.replace(", resources: {limits: {memory: 4Gi}}", "").replace("needs: {memory: 2Gi}, ", ""))
    visitor.do("odds", "part", value="tune")
    assert "Chance of success" in visitor.text("results") and "GiB-hours of a run" not in visitor.text("results")


def test_tune_does_not_write_over_a_newer_edit(on_odds):
    visitor = on_odds(SCAN + JOBS)
    visitor.together(("odds-tune", "attempts", {"value": "2"}), ("odds", "part", {"value": "tune"}))
    text = visitor.store.scenario.manifest + "# mine\n"
    edit = ("session", "edit", {"text": text, "revision": visitor.store.editor.revision})
    visitor.together(edit, ("odds-tune", "write", {}))
    assert visitor.store.scenario.manifest == text


def test_compare_gives_each_alternative_its_odds(on_odds):
    visitor = on_odds(SCAN + JOBS)
    kept = visitor.store.scenario
    visitor.do("results", "tab", name="compare")
    visitor.do("compare", "keep")
    visitor.edit("{limit: 1}", "{limit: 1, retryPolicy: Always}")
    headlines = [figures(one).partition(" Chance")[0] for one in (replace(visitor.store.scenario, compare=()), kept)]
    assert headlines[0] != headlines[1]
    assert re.findall(r"Odds (Fails .*?\.) ", visitor.text("results")) == headlines


def test_another_workflow_does_not_inherit_jobs_that_cannot_apply(on_odds, example):
    visitor = on_odds(SCAN + JOBS)
    visitor.paste(example.manifest)
    assert "odds" in visitor.last_command("toast")["text"]
    assert "Rests on made-up values" in visitor.text("results")
