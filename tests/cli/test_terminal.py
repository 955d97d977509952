"""Users' text stays text: it neither drives the terminal nor gives orders to a CI runner."""

import json
import re

import pytest

from playground.cli import terminal
from playground.cli.terminal import Text
from tests.helpers.runs import manifest, pod, steps

HOSTILE = "::error::a\x1b[2J\x9b\u202e\r\n::add-mask::b ##[error]c %0A"
RAW = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "s.yaml"],
        ["run", "s.yaml", "--json"],
        ["run", "s.yaml", "--what-if"],
        ["run", "s.yaml", "--fail", HOSTILE],
        ["run", "s.yaml", HOSTILE],
        ["run", HOSTILE],
        ["link", "s.yaml", "--base", HOSTILE],
        *(["check", "s.yaml", HOSTILE, "--format", form] for form in ("text", "json", "github")),
    ],
)
def test_no_command_prints_it_raw(command, write, arguments):
    step = {"name": "a", "template": "work", "withItems": [HOSTILE]}
    failures = [{"then": {"kind": "evicted", "message": HOSTILE}}]
    text = manifest(steps([step]), pod(retryStrategy={"limit": 1}, **{HOSTILE: 1}))
    write(
        "s.yaml",
        text,
        title=HOSTILE,
        failures=failures,
        expect={"findings": []},
        compare=[{"title": HOSTILE, "argo": "3.6"}],
    )
    output = command(*arguments).output
    assert "error" in output
    assert not RAW.search(output)
    assert "##[" not in output
    orders = [line for line in output.split("\n") if line.lstrip().startswith("::")]
    assert all("github" in arguments and re.match("::(error|warning) file=", line) for line in orders)


def test_json_keeps_the_text_itself(capsys):
    terminal.show_json([HOSTILE])
    assert json.loads(capsys.readouterr().out) == [HOSTILE]


def test_colour_does_not_shift_the_columns(capsys, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    terminal.show(terminal.columns(["A", "B"], [[[Text("long", "red")], [Text("x")]]]))
    assert capsys.readouterr().out == "\x1b[2mA\x1b[0m     \x1b[2mB\x1b[0m\n\x1b[31mlong\x1b[0m  x\n"


def test_large_json_is_not_indented(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "MOST_INDENTED", 8)
    terminal.show_json([1])
    terminal.show_json(["##[error]"])
    assert capsys.readouterr().out == '[\n  1\n]\n["##\\u005berror]"]\n'
