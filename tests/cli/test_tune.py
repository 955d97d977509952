"""The `tune` command."""

import json

import pytest

from tests.chance.helpers import retried

CSV = "memory,duration\n" + "1Gi,1h\n" * 9 + "8Gi,1h\n"


def test_json(command, write):
    write("w.yaml", retried(0, "8Gi"))
    write("runs.csv", CSV)
    flags = ("--samples", "runs.csv", "--runs", "100", "--json")
    data = json.loads(command("tune", "w.yaml", "--success", "100%", "--attempts", "4", *flags).stdout)
    assert (data["ladder"], data["changed"], data["reached"]) == (["1Gi", "8Gi"], True, True)
    assert data["before"]["gibHours"]["mean"] == 8
    assert (data["curve"][-1]["success"], data["curve"][-1]["cost"]) == pytest.approx((1, 1.8))
    odds = json.loads(command("odds", "-", *flags, input=data["manifest"]).stdout)
    assert data["after"] == {name: odds[name] for name in data["after"]}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "Give --samples, --history"),
        (["--success", "99"], "Did you mean `99%`?"),
        (["--success", "101%"], "a percentage"),
        (["--samples", "runs.csv", "--success", "0%"], "above 0%"),
        (["--attempts", "0"], "--attempts"),
    ],
)
def test_bad_input(command, write, flags, message):
    write("w.yaml", retried(0, "8Gi"))
    write("runs.csv", CSV)
    result = command("tune", "w.yaml", *flags)
    assert result.exit_code == 2 and message in result.stderr
