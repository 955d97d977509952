"""Damaged input is read or refused with a ScenarioError, and with nothing else."""

import base64
import json
import random
import zlib
from pathlib import Path

import yaml

import playground
from playground.model.errors import ScenarioError
from playground.scenario import reader
from playground.scenario.file import format as file
from playground.scenario.file import links
from playground.scenario.outline import outline
from playground.scenario.prepare import prepare
from playground.scenario.repository import Repository

TESTS = Path(__file__).parents[1]
PASTES = [reader.decode(path.read_bytes()) for path in sorted((TESTS / "pasted").rglob("*.*"))]
SCENARIOS = [reader.read(path.read_text()) for path in sorted((TESTS / "conformance" / "flow").glob("*.yaml"))[::4]]
RUN = (TESTS / "conformance" / "finished" / "pipeline-backfill-days.yaml").read_text()
PIECES = [*"\n\t :-[]{}'\"|>&*!#?`“\u00a0\u2028\r\x00", "...", "```", "\n---\n", "{{", "}}", "<<: ", "\nkind: List\n"]
VALUES = [None, True, -1, 1.5, 2**70, "", "x", "{{x}}", [], [None], [[]], ["x"], [{}], {}, {"x": None}, {"name": 1}]
ROUNDS = 500


def is_read(text):
    try:
        scenario = reader.load(text)
    except ScenarioError as error:
        assert error.message
        assert error.line is None or error.line >= 1
        return False
    outline(prepare(scenario))
    assert file.from_data(file.to_data(scenario)) == scenario
    return True


def mangle_text(text, dice):
    lines = text.split("\n")
    start = dice.choice([0, dice.randrange(len(lines))])
    text = "\n".join(lines[start : start + dice.randint(1, 60)])
    for _ in range(dice.randint(0, 2)):
        at = dice.randint(0, len(text))
        text = text[:at] + dice.choice(PIECES) + text[at + dice.randint(0, 3) :]
    return text


def mangle_data(data, dice):
    """A copy with one value, at any depth, swapped for one of any type."""
    if not isinstance(data, dict | list) or not data or dice.random() < 0.1:
        return dice.choice(VALUES)
    keys = list(data if isinstance(data, dict) else range(len(data)))
    (key,) = dice.choices(keys, [10 if isinstance(data[key], dict | list) else 1 for key in keys])
    copy = data.copy()
    copy[key] = mangle_data(data[key], dice)
    return copy


def test_damaged_text():
    dice = random.Random(1)
    texts = [*PASTES, *map(file.dump, SCENARIOS)]
    assert {is_read(mangle_text(dice.choice(texts), dice)) for _ in range(ROUNDS * 2)} == {True, False}


def test_values_of_the_wrong_type_in_workflows_and_fragments():
    dice = random.Random(2)
    whole = [next(yaml.safe_load_all(scenario.manifest)) for scenario in SCENARIOS]
    trees = [
        *whole,
        *(workflow["spec"] for workflow in whole),
        *(workflow["spec"].get("templates") for workflow in whole),
    ]
    assert {is_read(json.dumps(mangle_data(dice.choice(trees), dice))) for _ in range(ROUNDS)} == {True, False}


def test_a_repository_of_damaged_files():
    dice, phases = random.Random(5), set()
    for _ in range(ROUNDS // 5):
        whole = [one for one in yaml.safe_load_all(dice.choice(SCENARIOS).manifest) if one]
        library = {**whole[0], "kind": "WorkflowTemplate"}
        files = {f"{number}.yaml": json.dumps(mangle_data(one, dice)) for number, one in enumerate([library, *whole])}
        repository = Repository(files | {"pasted.yaml": mangle_text(dice.choice(PASTES), dice)})
        for target in repository.covering_targets:
            try:
                phases.add(playground.simulate(repository.scenario(target)).phase)
            except ScenarioError as error:
                assert error.message
    assert {"Succeeded", "Failed"} <= phases


def test_damaged_runs():
    dice, run = random.Random(3), yaml.safe_load(RUN)
    texts = (json.dumps({**run, "status": mangle_data(run["status"], dice)}) for _ in range(ROUNDS // 5))
    assert set(map(is_read, texts)) == {True, False}


def test_damaged_links():
    dice, read = random.Random(4), set()
    for _ in range(ROUNDS // 2):
        scenario = dice.choice(SCENARIOS)
        packed = zlib.compress(json.dumps(mangle_data(file.to_data(scenario), dice)).encode())
        read.add(is_read("#1." + base64.urlsafe_b64encode(packed).decode()))
        read.add(is_read(mangle_text(links.encode(scenario), dice)))
    assert read == {True, False}
