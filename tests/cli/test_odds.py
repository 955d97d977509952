"""The `odds` command, and `expect.succeeds` in `check`."""

import json

import pytest

from playground.cli import odds as odds_command
from tests.chance.helpers import flaky, retried
from tests.helpers.runs import growing, line_of, manifest, shards

ODDS = {"runs": 200, "jobs": [flaky("10%", memory={"median": "100Mi", "p95": "300Mi"})]}
FAN_OUT = manifest(shards(3), growing())


def test_json(command, write):
    write("s.yaml", FAN_OUT, odds=ODDS | {"prices": {"gibHour": 2}}, compare=[{"argo": "3.7"}, {"manifest": "a: ["}])
    data = json.loads(command("odds", "s.yaml", "--runs", "100", "--json").stdout)
    assert data["runs"] == 100
    assert data["succeeded"]["low"] < data["succeeded"]["share"] < data["succeeded"]["high"]
    assert all(data[name].keys() == {"mean", "p50", "p95"} for name in ("duration", "pods", "gibHours", "cost"))
    assert data["cost"]["mean"] == pytest.approx(2 * data["gibHours"]["mean"])
    assert [rung["memory"] // 2**20 for rung in data["ladders"][0]["rungs"]] == [100, 200, 300, 400]
    assert data["compare"][0]["succeeded"] == data["succeeded"] and "error" in data["compare"][1]
    played = command("run", "-", "--json", input=json.dumps(data["causes"][0]["scenario"]))
    assert json.loads(played.stdout)["phase"] == "Failed"


def test_the_answer_is_the_same_on_any_number_of_cores(command, write, monkeypatch):
    write("s.yaml", FAN_OUT, odds=ODDS)
    alone = command("odds", "s.yaml", "--json", "-j", "1").stdout
    for name, seconds in (("_ALONE", 0.001), ("_WORTH_A_PROCESS", 1e-6), ("_TASK", 0.05)):
        monkeypatch.setattr(odds_command, name, seconds)
    assert command("odds", "s.yaml", "--json", "-j", "2").stdout == alone


def test_a_manifest_with_no_odds_is_not_called_safe(command, write):
    write("wf.yaml", FAN_OUT)
    printed = command("odds", "wf.yaml").stdout
    assert (
        "Nothing is left to chance" in printed and "no odds.jobs" in printed and "%" not in printed.replace("95%", "")
    )


def test_bad_input_names_its_line(command, write):
    text = write("s.yaml", FAN_OUT, odds={"jobs": [flaky("often")]})
    assert f"s.yaml:{line_of(text, 'often')}:" in command("odds", "s.yaml").stderr
    text = write("s.yaml", FAN_OUT.replace("entrypoint: main", "entrypoint: [main]"), odds=ODDS)
    assert f"s.yaml:{line_of(text, 'entrypoint')}:" in command("odds", "s.yaml").stderr
    write("s.yaml", FAN_OUT, odds=ODDS)
    for flags, said in ((["--template", "scan"], "They have `work`"), (["--runs", "2000000"], "1,000,000")):
        result = command("odds", "s.yaml", *flags)
        assert result.exit_code == 2 and said in result.stderr


@pytest.mark.parametrize(
    ("chance", "succeeds", "said"),
    [
        ("10%", {"min": "80%"}, None),
        ("10%", {"min": "99%"}, "exit 1, and no retries were left"),
        ("10%", {"min": "89%"}, "too close to tell"),
        ("10%", {"max": "50%"}, "expected at most 50%"),
        ("0%", {"min": "99.9%"}, "too close to tell"),
        ("0%", {"min": "100%"}, None),
        ("1%", {"min": "100%"}, "expected at least 100%"),
    ],
)
def test_check_holds_the_whole_interval_to_the_bounds(command, write, chance, succeeds, said):
    text = write("s.yaml", retried(0), odds={"runs": 500, "jobs": [flaky(chance)]}, expect={"succeeds": succeeds})
    result = command("check", "s.yaml")
    assert result.exit_code == (1 if said else 0)
    if said:
        assert said in " ".join(result.stdout.split()) and f"s.yaml:{line_of(text, 'succeeds')}" in result.stdout


def test_check_does_not_pass_odds_whose_jobs_match_nothing(command, write):
    write("s.yaml", retried(0), odds={"jobs": [flaky("50%", template="typo")]}, expect={"succeeds": "99%"})
    result = command("check", "s.yaml")
    assert result.exit_code == 1 and "matched no pod" in " ".join(result.stdout.split())
