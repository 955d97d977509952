import json
import shlex
from pathlib import Path

import pytest
import yaml

from tests.helpers.runs import growing, line_of, manifest, pod, steps

SOUND = manifest(pod(retryStrategy={"limit": 2}))
MISSPELT = manifest(pod(retryStratgy={"limit": 2}))
FAILURES = [{"sequence": ["oom", "oom"]}]


def checked(command, *arguments):
    done = command("check", *arguments, "--format", "json")
    return done.exit_code, json.loads(done.stdout)


def problems(report):
    return [(one["code"], one["line"]) for file in report["files"] for one in file["problems"]]


def test_a_scenario_that_meets_its_expect(command, write):
    write("s.yaml", SOUND, failures=FAILURES, expect={"phase": "Succeeded", "pods": 3})
    done = command("check", "s.yaml")
    assert (done.exit_code, done.stdout) == (
        0,
        "✔ s.yaml  2 of 2 expectations met.\n\n1 file checked on Argo 4.1: 1 passed.\n",
    )


def test_a_missed_expectation_points_at_its_own_line(command, write):
    text = write("s.yaml", SOUND, failures=FAILURES, expect={"phase": "Succeeded", "pods": {"max": 2}})
    done = command("check", "s.yaml")
    assert done.exit_code == 1
    assert f"s.yaml:{line_of(text, 'pods:')}: error expect\n    Pods: expected at most 2, got 3." in done.stdout
    assert checked(command, "s.yaml")[1]["files"][0]["checks"] == [
        {"field": "phase", "expected": "Succeeded", "actual": "Succeeded", "passed": True},
        {"field": "pods", "expected": "at most 2", "actual": "3", "passed": False},
    ]


def test_a_scenarios_warnings_count_only_under_findings(command, write):
    write("silent.yaml", MISSPELT, expect={"phase": "Succeeded"})
    write("accepted.yaml", MISSPELT, expect={"findings": ["unknown-field"]})
    write("nothing.yaml", MISSPELT, title="No expect")
    text = write("strict.yaml", MISSPELT, expect={"findings": []})
    assert command("check", "silent.yaml", "accepted.yaml", "nothing.yaml").exit_code == 0
    status, report = checked(command, "strict.yaml")
    assert status == 1
    assert problems(report) == [("expect", line_of(text, "findings")), ("unknown-field", line_of(text, "retryStratgy"))]


def test_a_plain_manifest_may_have_no_warning(command, write):
    write("sound.yaml", SOUND)
    write("misspelt.yaml", MISSPELT)
    assert command("check", "sound.yaml").exit_code == 0
    status, report = checked(command, "misspelt.yaml")
    assert (status, problems(report)) == (1, [("unknown-field", line_of(MISSPELT, "retryStratgy"))])


def test_a_manifest_that_argo_rejects_fails(command, write):
    write("wf.yaml", manifest(steps([{"name": "a", "template": "absent"}])))
    status, report = checked(command, "wf.yaml")
    assert (status, [one["severity"] for one in report["files"][0]["problems"]]) == (1, ["error"])


@pytest.mark.parametrize(("limit", "status"), [(2, 0), (1, 1)])
def test_a_lesson_is_checked_through_its_solution(command, write, limit, status):
    lesson = {"task": "Make it succeed.", "solution": {"manifest": manifest(growing(limit))}}
    write("lesson.yaml", manifest(growing(0)), failures=FAILURES, expect={"phase": "Succeeded"}, lesson=lesson)
    assert command("check", "lesson.yaml").exit_code == status


def test_a_folder_passes_over_what_is_not_argos(command, write, tmp_path):
    write("repo/a/wf.yml", SOUND)
    write("repo/s.yaml", SOUND, expect={"pods": 1})
    write("repo/app.yaml", "apiVersion: argoproj.io/v1alpha1\nkind: Application\n")
    write("repo/kustomization.yaml", "patches:\n- target: {group: argoproj.io, kind: Workflow}\n")
    write("repo/chart.yaml", "{{- if .Values.x }}\nkind: Service\n")
    write("repo/.git/wf.yaml", MISSPELT)
    write("repo/notes.txt", MISSPELT)
    (tmp_path / "repo/latin.yaml").write_bytes(b"name: caf\xe9")
    status, report = checked(command, "repo")
    assert (status, [Path(file["path"]).name for file in report["files"]]) == (0, ["s.yaml", "wf.yml"])
    assert len(report["passedOver"]) == 4
    assert "Passed over 4 files" in command("check", "repo").stdout


def test_a_broken_workflow_is_bad_input_and_the_rest_is_still_checked(command, write):
    write("repo/broken.yaml", SOUND + "\tbad")
    write("repo/misspelt.yaml", MISSPELT)
    status, report = checked(command, "repo", "absent.yaml")
    assert (status, [file["status"] for file in report["files"]]) == (2, ["unreadable", "failed", "unreadable"])


def test_nothing_to_check_is_bad_input(command, write):
    write("repo/values.yaml", "replicas: 1\n")
    assert command("check", "repo").exit_code == 2
    assert command("check", "repo/values.yaml").exit_code == 2


def test_the_pre_commit_hook_takes_any_yaml(command, write):
    (hook,) = yaml.safe_load((Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text())
    _, *arguments = shlex.split(hook["entry"])
    write("values.yaml", "replicas: 1\n")
    write("misspelt.yaml", MISSPELT)
    assert command(*arguments, "values.yaml").exit_code == 0
    assert command(*arguments, "values.yaml", "misspelt.yaml").exit_code == 1


def test_github_annotations(command, write):
    write("a,b.yaml", MISSPELT)
    annotation, total = command("check", "a,b.yaml", "--format", "github").stdout.splitlines()
    line = line_of(MISSPELT, "retryStratgy")
    assert annotation.startswith(f"::warning file=a%2Cb.yaml,line={line},title=unknown-field::")
    assert total == "1 file checked on Argo 4.1: 1 failed."


def test_a_scenario_that_passes_because_its_failures_are_misspelt_says_so(command, write):
    rules = [{"template": "wrok", "then": "oom"}]
    write("s.yaml", "name: work\ncontainer: {image: a, command: [b]}\n", failures=rules, expect={"phase": "Succeeded"})
    assert "Did you mean `work`?" in command("check", "s.yaml").stdout


def test_a_lesson_whose_solution_cannot_be_read(command, write):
    lesson = {"task": "Fix it.", "solution": {"manifest": "kind: Workflow\nspec: ["}}
    write(
        "lesson.yaml", json.dumps({"scenario": 1, "manifest": manifest(pod()), "expect": {"pods": 1}, "lesson": lesson})
    )
    done = command("check", "lesson.yaml")
    assert done.exit_code == 2
    assert "The solution cannot be read." in done.output
