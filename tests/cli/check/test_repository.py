"""Files that are checked together: libraries, overlays, the controller's settings and repeated problems."""

import io
import json
import pickle

import pytest

from playground.cli.check import jobs
from playground.cli.check.batches import CheckOptions, find_batches
from playground.cli.check.running import run_jobs
from tests.cli.check.samples import BAD_BACKOFF, MISSPELT, SOUND, caller, library
from tests.helpers.runs import line_of, manifest, pod, steps


def test_a_librarys_problem_is_reported_once_in_its_own_file(check, write):
    text = write("lib/lib.yaml", library(pod(retryStrategy=BAD_BACKOFF)))
    write("a.yaml", caller())
    write("b.yaml", caller())
    report = check(".")
    assert report.statuses == {"a.yaml": "passed", "b.yaml": "passed", "lib/lib.yaml": "failed"}
    (problem,) = report["files"][2]["problems"]
    assert (problem["file"], problem["line"]) == ("lib/lib.yaml", line_of(text, "2d"))


def test_one_file_finds_its_libraries_in_the_repository(check, write):
    write("lib/lib.yaml", library(pod(retryStrategy=BAD_BACKOFF)))
    write("flows/wf.yaml", caller())
    report = check("flows/wf.yaml")
    assert (report.statuses, report.codes()) == ({"flows/wf.yaml": "failed"}, ["strategy-broken"])


def test_a_caller_answers_for_the_volume_that_it_lacks(check, write):
    work = pod()
    work["container"]["volumeMounts"] = [{"name": "data", "mountPath": "/data"}]
    write("lib.yaml", library(work))
    write("bad.yaml", caller())
    write("good.yaml", caller(volumes=[{"name": "data", "emptyDir": {}}]))
    report = check(".")
    assert report.statuses == {"bad.yaml": "failed", "good.yaml": "passed", "lib.yaml": "passed"}
    assert report.messages().startswith("In a run of `bad.yaml`: ")


def test_the_nearest_overlay_is_taken_and_named(command, write):
    write("base/lib.yaml", library(pod()))
    write("overlays/prod/lib.yaml", library(pod()))
    write("overlays/prod/wf.yaml", caller())
    said = " ".join(command("check", ".").stdout.split())
    assert "The nearest is used: `overlays/prod/lib.yaml`, not `base/lib.yaml`." in said


def test_the_controllers_defaults_come_from_helm_values(check, write):
    values = (
        "executor: {resources: {}, env: {}}\ncontroller:\n  workflowDefaults: {spec: {retryStrategy: {limit: 2}}}\n"
    )
    write("argo/values.yaml", values)
    write("wf.yaml", manifest(steps(["a"]), pod()))
    report = check(".")
    assert report.codes() == ["retries-multiply"]
    assert report.messages().startswith("In a run of `wf.yaml`: ")


def test_defaults_that_cannot_be_read_are_reported_once(check, write):
    write("values.yaml", "controller:\n  workflowDefaults: {spec: {volumes: 3}}\n")
    write("a.yaml", SOUND)
    write("b.yaml", SOUND)
    report = check(".")
    assert report.statuses == {"a.yaml": "incomplete", "b.yaml": "incomplete", "values.yaml": "unreadable"}


def test_a_dead_field_is_reported_once_with_its_count(command, write):
    for name in "abc":
        write(f"{name}.yaml", manifest(pod(resubmitPendingPods=True), pod("other", resubmitPendingPods=True)))
    for output_format in ("text", "github"):
        printed = command("check", ".", "--format", output_format).stdout
        assert (printed.count("unknown-field"), "6 times, in 3 files" in printed) == (1, True)


def test_the_summary_names_the_releases_that_ran(command, write):
    write("s.yaml", SOUND, argo="3.6", expect={"pods": 1})
    assert "checked on Argo 3.6:" in command("check", "s.yaml").stdout


def test_several_processes_give_the_same_report(check, write):
    write("lib.yaml", library(pod(retryStrategy=BAD_BACKOFF)))
    for number in range(16):
        write(f"wf-{number}.yaml", caller() if number % 4 else MISSPELT)
    assert check(".", "--jobs", 2) == check(".", "--jobs", 1)


def test_sarif(command, write):
    write("my flows/wf.yaml", MISSPELT)
    (run,) = json.loads(command("check", ".", "--format", "sarif").stdout)["runs"]
    (result,) = run["results"]
    where = result["locations"][0]["physicalLocation"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "unknown-field"
    assert where["artifactLocation"]["uri"] == "my%20flows/wf.yaml"
    assert where["region"]["startLine"] == line_of(MISSPELT, "retryStratgy")


def test_sarif_doubles_the_braces_of_a_tag(command, write):
    write("wf.yaml", manifest(pod(retryStrategy={"limit": 1, "expression": "'{{retries}}' == '0'"})))
    (run,) = json.loads(command("check", ".", "--format", "sarif").stdout)["runs"]
    assert any("`{{{{retries}}}}`" in result["message"]["text"] for result in run["results"])


def test_the_overview(check, command, write):
    text = write("lib.yaml", library(pod(retryStrategy={"limit": 2})))
    write("wf.yaml", caller().replace("name: wf", "generateName: wf-"))
    ((overview,),) = (file["overview"] for file in check("wf.yaml", "--overview")["files"])
    (row,) = overview["templates"]
    assert (overview["workflow"], row["mostPods"]["value"]) == ("wf", 3)
    assert (row["strategy"][0]["file"], row["strategy"][0]["line"]) == ("lib.yaml", line_of(text, "retryStrategy"))
    assert command("check", "wf.yaml", "--overview").stdout.startswith("wf.yaml: wf\nTEMPLATE ")


@pytest.mark.parametrize("arguments", [("--overview", "--format", "sarif"), ("--diff", "--format", "json")])
def test_options_that_do_not_go_together(command, write, arguments):
    write("wf.yaml", SOUND)
    assert command("check", ".", *arguments).exit_code == 2


def test_a_bug_of_ours_is_reported_for_its_file_alone(check, write, monkeypatch):
    def first_run(scenario):
        return real(scenario) if scenario.path == "a.yaml" else {}["bug"]

    real = jobs.first_run
    monkeypatch.setattr(jobs, "first_run", first_run)
    write("a.yaml", SOUND)
    write("b.yaml", SOUND)
    report = check(".")
    assert (report.status, report.statuses) == (2, {"a.yaml": "passed", "b.yaml": "unreadable"})


def test_a_batch_can_be_sent_to_a_process_that_is_not_forked(check, write):
    """macOS and Windows start processes in that way."""
    write("lib.yaml", library(pod(retryStrategy=BAD_BACKOFF)))
    write("wf.yaml", caller())
    (batch,) = find_batches(["."], CheckOptions())
    results = run_jobs(batch)
    assert run_jobs(pickle.loads(pickle.dumps(batch))) == results


def test_a_terminal_gets_a_progress_bar(check, write, monkeypatch):
    write("a.yaml", SOUND)
    write("b.yaml", SOUND)
    (batch,) = find_batches(["."], CheckOptions())
    for is_terminal in (True, False):
        stream = io.StringIO()
        monkeypatch.setattr(stream, "isatty", lambda answer=is_terminal: answer)
        monkeypatch.setattr("sys.stderr", stream)
        run_jobs(batch)
        assert ("2/2" in stream.getvalue(), bool(stream.getvalue())) == (is_terminal, is_terminal)
