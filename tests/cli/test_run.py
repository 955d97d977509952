import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import playground
from playground.support.yaml.tree import MAX_CHARACTERS
from tests.helpers.runs import CONFORMANCE, growing, line_of, manifest, pod, shards, steps

ROOT = Path(__file__).parents[2]
CLEAN = ROOT / "tests/pasted/clean.yaml"
UNDECODABLE = manifest(pod(), parallelism="many")


def flowing(text):
    return " ".join(text.split())


def test_it_prints_the_verdict_the_tree_and_the_attempts(command, write):
    text = write("wf.yaml", manifest(growing(1)))
    done = command("run", "wf.yaml", "--fail", "oom,1")
    assert done.exit_code == 0
    assert done.stdout.startswith("✖ Failed after 20 s: `work` exited with code 1 on attempt 2 of 2")
    shown = flowing(done.stdout)
    assert "├─✖ wf(0) work 0 s 10 s main: OOMKilled (exit code 137) │ Retry 1 of 1" in shown
    assert f"this was the last. [line {line_of(text, 'limit: 1')}]" in shown
    assert '2 200Mi 200Mi exit 1 template "1" "137" "Failed" "10"' in shown


def test_the_expressions_variables_are_shown_where_there_is_one(command, write):
    write("wf.yaml", manifest(growing(expression="true")))
    assert 'expression "0" "-1" "Error"' in flowing(command("run", "wf.yaml", "--fail", "deleted").stdout)


def test_json_is_the_result(command, write):
    text = write("s.yaml", manifest(growing()), failures=[{"sequence": ["oom"]}])
    printed = json.loads(command("run", "s.yaml", "--json", "--argo", "3.6").stdout)
    simulated = playground.simulate(playground.load(text), "3.6").to_dict()
    assert {**printed, "findings": None} == {**simulated, "findings": None}


def test_parameter_options_override_the_scenarios(command, write):
    arguments = {"parameters": [{"name": "a"}, {"name": "b"}]}
    work = {
        "name": "work",
        "container": {"image": "i", "command": ["c"], "args": ["{{workflow.parameters.a}} {{workflow.parameters.b}}"]},
    }
    write("s.yaml", manifest(work, arguments=arguments), parameters={"a": "1", "b": "2"})
    printed = json.loads(command("run", "s.yaml", "-p", "b=x=y", "--json").stdout)
    assert printed["nodes"][0]["pod"]["args"] == ["1 x=y"]


def test_standard_input_a_link_and_utf_16_read_alike(command):
    expected = command("run", str(CLEAN)).stdout
    assert command("run", "-", input=CLEAN.read_bytes()).stdout == expected
    assert command("run", command("link", str(CLEAN)).stdout.strip()).stdout == expected
    assert command("run", "-", input=CLEAN.read_text().encode("utf-16")).stdout == expected


def test_findings_have_lines_of_the_file(command, write):
    text = write("s.yaml", manifest(pod(retryStratgy={})), title="Misspelt")
    assert f"warning Line {line_of(text, 'retryStratgy')}:" in flowing(command("run", "s.yaml").stdout)
    (finding,) = json.loads(command("run", "s.yaml", "--json").stdout)["findings"]
    assert finding["line"] == line_of(text, "retryStratgy") - 2


def test_the_comparison(command, write):
    alternatives = [{"title": "One retry", "manifest": manifest(growing(1))}, {"title": "Broken", "manifest": "a: ["}]
    write("s.yaml", manifest(growing()), failures=[{"sequence": [1, 1]}], compare=alternatives)
    shown = flowing(command("run", "s.yaml").stdout)
    assert "100Mi 200Mi After 20 s, attempt 3 of `work` does not run." in shown
    assert "Broken Cannot be read Line 1:" in shown


def test_a_replay_says_whether_it_matches(command, write):
    text = (CONFORMANCE / "finished/backoff-cap.yaml").read_text()
    write("real.yaml", text)
    write("edited.yaml", text.replace("limit: '3'", "limit: '1'"))
    match, departure = "This replay matches the real run.", "This replay departs from the real run."
    assert match in command("run", "real.yaml").stdout
    assert departure in command("run", "edited.yaml").stdout
    with_other_failures = command("run", "real.yaml", "--fail", "oom")
    assert with_other_failures.exit_code == 0
    assert match not in with_other_failures.stdout
    assert departure not in with_other_failures.stdout


def test_an_output_that_nobody_scripted_is_asked_for(command, write):
    reader = {"name": "b", "template": "work", "when": "'{{steps.a.outputs.result}}' == 'go'"}
    write("wf.yaml", manifest(steps(["a"], [reader]), pod()))
    assert "reads the output `result` of `a`" in command("run", "wf.yaml").stdout


def test_what_if(command, write):
    write("wf.yaml", manifest(growing(2)))
    shown = flowing(command("run", "wf.yaml", "--what-if").stdout)
    assert "out of memory Retried 0 s 200Mi 200Mi" in shown
    assert "node drained Only 2 of 5 endings" in shown
    assert "Most pods 3" in shown


@pytest.mark.parametrize("text", [manifest(shards(200), growing()), manifest(growing(250))])
def test_large_runs_stay_short(command, write, text):
    write("s.yaml", text, failures=[{"then": "oom"}])
    assert len(command("run", "s.yaml").stdout.splitlines()) < 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.yaml"], "absent.yaml: No such file"),
        (["."], "This is a folder"),
        (["broken.yaml"], "broken.yaml:2: "),
        (["undecodable.yaml"], f"undecodable.yaml:{line_of(UNDECODABLE, 'parallelism') + 2}: "),
        (["http://localhost:5006/#1.eJw"], "link: "),
        (["wf.yaml", "--fail", "oom,crash"], "--fail: There is no outcome `crash`"),
        (["wf.yaml", "-p", "a"], "NAME=VALUE"),
        (["wf.yaml", "--argo", "3.4"], "'3.4' is not one of"),
        (["wf.yaml", "--template", "job"], "It has pods of `work`"),
        (["wf.yaml", "--what-if", "--json"], "does not go with --json"),
    ],
)
def test_bad_input(command, write, arguments, message):
    write("wf.yaml", manifest(pod()))
    write("broken.yaml", "kind: Workflow\n\tspec: {}")
    write("undecodable.yaml", UNDECODABLE, title="In a scenario")
    done = command("run", *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_input_past_the_limit_is_refused(command):
    done = command("run", "-", input=b"#" * (MAX_CHARACTERS + 1))
    assert done.exit_code == 2
    assert "limit" in done.stderr


def test_an_internal_error_gives_a_message_and_status_2(command, monkeypatch):
    monkeypatch.setattr("playground.cli.full_run.simulate", lambda scenario: 1 / 0)
    done = command("run", str(CLEAN))
    assert done.exit_code == 2
    assert "ZeroDivisionError" in done.stderr


def test_as_a_process_it_does_not_import_panel_and_survives_a_closed_pipe():
    closed, pipe = os.pipe()
    os.close(closed)
    arguments = [sys.executable, "-X", "importtime", "-m", "playground", "run", str(CLEAN)]
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(arguments, stdout=pipe, stderr=subprocess.PIPE, text=True, cwd=ROOT, env=environment)
    os.close(pipe)
    assert done.returncode == 0
    assert all(line.startswith("import time:") for line in done.stderr.splitlines())
    assert not {"panel", "bokeh"} & set(done.stderr.split())


@pytest.mark.parametrize("name", ["run", "check"])
def test_yaml_in_a_message_keeps_its_lines(command, write, name):
    write("w.yaml", "container: {image: a, resources: {limits: {memory: '{{retries}}Gi'}}}")
    shown = command(name, "w.yaml").output.splitlines()
    assert [line.strip() for line in shown if "podSpecPatch: |" in line] == ["podSpecPatch: |"]


def test_a_text_that_argo_quotes_in_full_is_cut_in_the_middle(command, write):
    write("w.yaml", f"- - {{name: a, template: x, when: '{'(' * 9000}'}}")
    shown = command("run", "w.yaml").stdout
    assert len(shown) < 6000
    assert "Unbalanced" in shown


def test_what_if_with_no_pod(command, write):
    write("wf.yaml", manifest({"name": "wait", "suspend": {"duration": "5"}}))
    assert "The run has no pod, so there is no failure to try." in command("run", "wf.yaml", "--what-if").stdout


def test_the_attempts_of_many_steps_are_cut_short(command, write):
    write("wf.yaml", manifest(steps([f"s{number}" for number in range(10)]), growing()))
    assert "… and the attempts of 2 more" in command("run", "wf.yaml", "--fail", "oom").stdout
