"""The script of the GitHub Action, run as the runner does."""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

from tests.cli.check.samples import MISSPELT

ROOT = Path(__file__).parents[3]


def test_the_action_annotates_writes_sarif_and_fails(write, tmp_path):
    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    write("temp/retry-playground/bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (tmp_path / "temp/retry-playground/bin/python").chmod(0o755)
    write("my flows/wf.yaml", MISSPELT)
    inputs = {"INPUT_PATHS": "my flows\n", "INPUT_ARGS": "--argo 3.6", "INPUT_SARIF_FILE": "out.sarif"}
    environment = {**os.environ, **inputs, "RUNNER_TEMP": str(tmp_path / "temp"), "PYTHONPATH": str(ROOT)}
    done = subprocess.run(["bash", "-e", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stdout.startswith("::warning file=my flows/wf.yaml,")
    assert "on Argo 3.6" in done.stdout
    assert len(json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]) == 1
