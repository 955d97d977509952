"""`.retry-playground.yaml`, the flags that stand for its keys, and ignore comments."""

import pytest

from tests.cli.check.samples import BAD_BACKOFF, MISSPELT, SETTINGS, SOUND, caller, library
from tests.helpers.runs import growing, manifest, pod, steps

OLD_FIELD = manifest(pod(synchronization={"mutex": {"name": "m"}}))
DEFAULTS = "kind: ConfigMap\ndata:\n  workflowDefaults: |\n    spec: {retryStrategy: {limit: 2}}\n"


def test_the_release_comes_from_above_and_the_flag_wins(check, write):
    write("a/b/wf.yaml", OLD_FIELD)
    write(SETTINGS, "argo: 3.6\n")
    assert (check("a/b/wf.yaml").status, check("a/b/wf.yaml", "--argo", "4.0").status) == (0, 1)


def test_each_file_takes_its_nearest_settings(check, write):
    write("old/wf.yaml", OLD_FIELD)
    write("new/wf.yaml", OLD_FIELD)
    write(f"old/{SETTINGS}", 'argo: "3.6"\n')
    assert check(".").statuses == {"new/wf.yaml": "failed", "old/wf.yaml": "passed"}


def test_settings_outside_the_git_repository_do_not_apply(check, write, tmp_path):
    write(SETTINGS, "ignore: [unknown-field]\n")
    write("inner/wf.yaml", MISSPELT)
    (tmp_path / "inner/.git").mkdir()
    assert check("inner").status == 1


def test_an_assumed_release_is_said_when_something_fails(command, write):
    write("wf.yaml", OLD_FIELD)
    assert "No release is set" in command("check", ".").stdout
    assert "No release is set" not in command("check", ".", "--argo", "4.1").stdout


@pytest.mark.parametrize("controller", ["deploy/cm.yaml", "{workflowDefaults: {spec: {retryStrategy: {limit: 2}}}}"])
def test_the_controller(check, write, controller):
    write("deploy/cm.yaml", DEFAULTS if "deploy" in controller else "")
    write(SETTINGS, f"controller: {controller}\n")
    write("flows/wf.yaml", manifest(steps(["a"]), pod()))
    assert check("flows").codes() == ["retries-multiply"]


def test_the_cluster(check, write):
    write("wf.yaml", manifest(growing()))
    write(SETTINGS, "cluster: {nodeMemory: 250Mi}\n")
    assert check(".").codes() == ["outgrows-nodes"]


def test_parameters(check, write):
    strategy = {"limit": 2, "backoff": {"duration": "{{workflow.parameters.wait}}"}}
    write("wf.yaml", manifest(pod(retryStrategy=strategy), arguments={"parameters": [{"name": "wait"}]}))
    assert check(".").status == 0
    write(SETTINGS, "parameters: {wait: 2d}\n")
    assert (check(".").codes(), check(".", "-p", "wait=2m").codes()) == (["strategy-broken"], [])


def test_libraries_outside_the_repository(check, write, tmp_path):
    write("shared/lib.yaml", library(pod(retryStrategy=BAD_BACKOFF)))
    write("repo/wf.yaml", caller())
    (tmp_path / "repo/.git").mkdir()
    assert check("repo").codes("notChecked") == ["missing-library"]
    assert check("repo", "--library", "shared").codes() == ["strategy-broken"]
    write(f"repo/{SETTINGS}", "libraries: [../shared]\n")
    assert check("repo").codes() == ["strategy-broken"]


def test_exclude(check, write):
    write("wf.yaml", SOUND)
    write("old/wf.yaml", MISSPELT)
    write(SETTINGS, "exclude: [old/]\n")
    report = check(".")
    assert (report.status, report["passedOverReasons"]) == (0, [{"path": "old", "reason": "excluded", "line": None}])
    assert (check("old/wf.yaml", "--only-argo").status, check("old/wf.yaml").status) == (0, 1)


@pytest.mark.parametrize(
    ("settings", "flags", "comment"),
    [
        ("ignore: [unknown-field]", (), ""),
        ("", ("--ignore", "no-limit,unknown-field"), ""),
        ("", (), "  # retry-playground: ignore[unknown-field]"),
    ],
)
def test_what_is_ignored_is_counted(check, write, settings, flags, comment):
    write(SETTINGS, settings)
    write("wf.yaml", MISSPELT.replace("retryStratgy:", f"retryStratgy:{comment}"))
    report = check(".", *flags)
    assert (report.status, report["ignored"]) == (0, 1)


def test_fail_on(check, write):
    write("wf.yaml", MISSPELT)
    write(SETTINGS, "failOn: error\n")
    assert (check(".").status, check(".").codes()) == (0, ["unknown-field"])
    assert check(".", "--fail-on", "warning").status == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_as_windows_saves_them(check, write, tmp_path, encoding):
    write("wf.yaml", OLD_FIELD)
    (tmp_path / SETTINGS).write_bytes("# ours\r\nargo: 3.6\r\n".encode(encoding))
    assert check(".").status == 0


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("exlude: [a]", "Did you mean `exclude`?"),
        ("ignore: [no-limt]", "Did you mean `no-limit`?"),
        ("argo: 2.12", "2.12"),
        ("failOn: never", "`failOn` must be"),
        ("libraries: [absent]", "There is no folder `absent`"),
        ('libraries: ["a\\0b"]', "There is no folder"),
        ("controller: absent.yaml", "There is no file `absent.yaml`"),
        ("exclude: {a: b}", "must be a list of texts"),
    ],
)
def test_a_bad_setting_is_named_with_its_line(command, write, line, said):
    write("wf.yaml", SOUND)
    write(SETTINGS, f"# ours\n{line}\n")
    done = command("check", ".")
    assert (done.exit_code, f"{SETTINGS}:2: " in done.stderr, said in done.stderr) == (2, True, True)
