"""The library leaves its caller's process as it found it."""

import subprocess
import sys
from pathlib import Path

from tests.helpers.runs import growing, manifest, shards

# Run in a new process, so that the import is watched too
WATCH_THE_COLLECTOR = """
import gc, sys

calls = []
for name in ("disable", "enable", "freeze", "unfreeze", "collect", "set_threshold"):
    setattr(gc, name, lambda *arguments, name=name: calls.append(name))

import playground

result = playground.simulate(playground.load(sys.stdin.read()))
print(result.phase, playground.evaluate("1 + 2").text, calls)
"""


def test_library_calls_leave_the_garbage_collector_alone():
    output = subprocess.check_output(
        [sys.executable, "-c", WATCH_THE_COLLECTOR],
        input=manifest(shards(50), growing()),
        cwd=Path(__file__).parents[1],
        text=True,
    )
    assert output.strip() == "Succeeded 3 []"
