"""Scenarios with `from`, symbolic links and huge folders."""

import json
import os

import pytest

from playground.disk import folders
from playground.scenario.file import links
from tests.cli.check.samples import MISSPELT, SETTINGS, SOUND, caller, library
from tests.helpers.runs import line_of, pod


def pointing_at(path, rest=""):
    return f"scenario: 1\nfrom: {json.dumps(path)}\nfailures: [{{sequence: [1, 1]}}]\nexpect: {{pods: 3}}\n{rest}"


@pytest.fixture
def repository(check, write):
    write("flows/wf.yaml", caller())
    write("lib/lib.yaml", library(pod(retryStrategy={"limit": 2})))
    write("tests/s.yaml", pointing_at("../flows/wf.yaml"))


def test_a_scenario_follows_the_real_files(check, write, repository):
    assert check("tests").status == 0
    write("lib/lib.yaml", library(pod(retryStrategy={"limit": 1})))
    assert check("tests").codes() == ["expect"]


def test_run_follows_from_with_the_settings(command, write, repository):
    write(SETTINGS, "argo: 3.6\n")
    result = json.loads(command("run", "tests/s.yaml", "--json").stdout)
    assert (result["argo"], result["phase"]) == ("3.6", "Succeeded")


def test_what_if_and_compare_follow_from(command, write, repository):
    write("tests/s.yaml", pointing_at("../flows/wf.yaml", 'compare: [{argo: "3.5"}]\n'))
    printed = command("run", "tests/s.yaml", "--what-if").stdout
    for words in ("What if the first pod of", "3.5", "[lib/lib.yaml:"):
        assert words in printed


def test_a_link_carries_the_files_in_place_of_from(command, repository):
    scenario = links.decode(command("link", "tests/s.yaml").stdout.strip())
    assert (scenario.source, scenario.manifest, list(scenario.files)) == (None, caller(), ["lib/lib.yaml"])


def test_a_finding_points_into_the_real_file(check, write):
    write("wf.yaml", MISSPELT)
    write("s.yaml", "scenario: 1\nfrom: wf.yaml\nexpect: {findings: []}\n")
    problem = check("s.yaml")["files"][0]["problems"][1]
    assert (problem["file"], problem["line"]) == ("wf.yaml", line_of(MISSPELT, "retryStratgy"))


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("absent.yaml", "There is no file"),
        ("../outside.yaml", "leads outside the repository"),
        ("link.yaml", "leads outside the repository"),
        ("ABSOLUTE", "takes the path of a YAML or JSON file"),
        ("notes.txt", "takes the path of a YAML or JSON file"),
        ("a\0.yaml", "takes the path of a YAML or JSON file"),
        ("s.yaml", "is a scenario"),
    ],
)
def test_from_names_a_manifest_in_the_repository(check, write, tmp_path, path, said):
    write("outside.yaml", SOUND)
    write("repo/notes.txt", SOUND)
    write("repo/s.yaml", pointing_at(path.replace("ABSOLUTE", str(tmp_path / "outside.yaml"))))
    (tmp_path / "repo/.git").mkdir()
    (tmp_path / "repo/link.yaml").symlink_to("../outside.yaml")
    report = check("repo/s.yaml")
    (problem,) = report["files"][0]["problems"]
    assert (report.status, problem["line"], said in problem["message"]) == (2, 2, True)


def test_symbolic_links(check, write, tmp_path):
    write("outside/wf.yaml", MISSPELT)
    write("repo/wf.yaml", SOUND)
    targets = {"again.yaml": "wf.yaml", "loop": ".", "out": "../outside", "out.yaml": "../outside/wf.yaml"}
    for name, target in {**targets, "self.yaml": "self.yaml"}.items():
        (tmp_path / "repo" / name).symlink_to(target)
    report = check("repo")
    assert report.statuses == {"repo/wf.yaml": "passed"}
    assert sorted(report["passedOver"]) == ["repo/out", "repo/out.yaml", "repo/self.yaml"]
    assert check("repo/out.yaml").codes() == ["unknown-field"]


def test_a_named_pipe_in_a_folder_is_not_opened(check, write):
    write("wf.yaml", SOUND)
    os.mkfifo("pipe.yaml")
    assert check(".").statuses == {"wf.yaml": "passed"}


@pytest.mark.parametrize(("limit", "most"), [("MAX_FILES", 5), ("MAX_ENTRIES", 5), ("MAX_TOTAL_CHARACTERS", 1000)])
def test_a_huge_folder_is_refused_until_part_of_it_is_excluded(command, write, monkeypatch, limit, most):
    monkeypatch.setattr(folders, limit, most)
    write("wf.yaml", SOUND)
    for number in range(10):
        write(f"data/{number}.json", f"[{' ' * 200}]")
    done = command("check", ".")
    assert (done.exit_code, "playground's limit" in done.stderr) == (2, True)
    write(SETTINGS, "exclude: [data]\n")
    assert command("check", ".").exit_code == 0


def test_a_scenario_says_that_a_library_stood_in(check, write):
    write("wf.yaml", caller("elsewhere"))
    write("s.yaml", "scenario: 1\nfrom: wf.yaml\nstandIns: true\nexpect: {phase: Succeeded}\n")
    report = check("s.yaml")
    assert (report.status, report.codes("notChecked")) == (0, ["missing-library"])
