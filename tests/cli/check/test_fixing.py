"""`check --fix` and `--diff`."""

import subprocess
from pathlib import Path

import pytest

from tests.cli.check.samples import BAD_BACKOFF, MISSPELT, SOUND, caller, library
from tests.helpers.runs import manifest, pod


@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
)
def test_a_fix_keeps_the_encoding_and_the_line_ends(check, mark, encoding):
    text = f"{mark}# café\n{manifest(pod(retryStrategy={'retryPolicy': 'Always'}))}".replace("\n", "\r\n")
    Path("wf.yaml").write_bytes(text.encode(encoding))
    report = check(".", "--fix")
    assert (report.status, [one["code"] for one in report["fixed"]]) == (0, ["no-limit"])
    assert Path("wf.yaml").read_bytes() == f'{text}      limit: "3"\r\n'.encode(encoding)


def test_several_problems_of_one_file_are_fixed(check, write):
    templates = pod(retryStrategy=BAD_BACKOFF), pod("other", retryStratgy={"limit": 1})
    text = write("lib.yaml", library(*templates))
    assert check(".", "--fix").status == 0
    assert Path("lib.yaml").read_text() == text.replace("2d", "48h").replace("retryStratgy", "retryStrategy")


def test_only_the_files_that_are_checked_are_changed(check, write):
    text = write("lib.yaml", library(pod(retryStrategy=BAD_BACKOFF)))
    write("wf.yaml", caller())
    assert (check("wf.yaml", "--fix").status, Path("lib.yaml").read_text()) == (1, text)
    assert (check(".", "--fix").status, Path("lib.yaml").read_text()) == (0, text.replace("2d", "48h"))


def test_what_is_ignored_is_not_fixed(check, write):
    write("wf.yaml", MISSPELT)
    check(".", "--fix", "--ignore", "unknown-field")
    assert Path("wf.yaml").read_text() == MISSPELT


@pytest.mark.parametrize("name", ["wf.yaml", "my flows/café.yaml"])
def test_a_diff_changes_nothing_and_git_applies_it(command, write, name):
    write(name, MISSPELT.rstrip())
    done = command("check", ".", "--diff")
    assert (done.exit_code, Path(name).read_text()) == (1, MISSPELT.rstrip())
    subprocess.run(["git", "apply"], input=done.stdout_bytes, check=True)
    assert Path(name).read_text() == SOUND.rstrip()
    again = command("check", ".", "--diff")
    assert (again.exit_code, again.stdout) == (0, "")
