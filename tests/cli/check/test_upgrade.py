"""`check --upgrade-to`."""

from pathlib import Path

from tests.cli.check.samples import SOUND
from tests.helpers.runs import manifest, pod

MANIFESTS = Path(__file__).with_name("manifests")


def test_each_file_with_a_dropped_field_is_named(command, write):
    for name in ("a.yaml", "b.yaml"):
        write(name, (MANIFESTS / "removed-field.yaml").read_text())
    write("sound.yaml", SOUND)
    done = command("check", ".", "--argo", "3.7", "--upgrade-to", "4.0")
    assert done.exit_code == 1
    for words in ("✖ a.yaml", "✖ b.yaml", "✔ sound.yaml", "has no `schedule`", "has no `mutex`"):
        assert words in done.stdout


def test_a_run_that_would_hang(check, write):
    write("wf.yaml", (MANIFESTS / "hang.yaml").read_text())
    report = check(".", "--argo", "3.6", "--upgrade-to", "4.1")
    assert report.codes() == ["upgrade-changes-run"]
    assert "`hang` succeeds on Argo 3.6, and not on 4.1. Never ends" in report.messages()


def test_a_change_that_only_a_failure_shows(check, write):
    write("wf.yaml", manifest(pod(retryStrategy={"limit": 2, "backoff": {"duration": "1m", "factor": 9, "cap": "2m"}})))
    report = check(".", "--argo", "3.7", "--upgrade-to", "3.5")
    assert sorted(report.codes()) == ["upgrade-changes-run", "upgrade-drops-field"]


def test_the_release_to_start_from(command, write):
    write("wf.yaml", SOUND)
    assert "on Argo 3.7, for an upgrade to 4.0" in command("check", ".", "--upgrade-to", "4.0").stdout
    assert command("check", ".", "--argo", "4.0", "--upgrade-to", "4.0").exit_code == 2
