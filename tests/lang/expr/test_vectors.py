"""Each expression gives what Argo's own libraries gave, word for word.

`corners.jsonl` has the form of the recorded vectors and comes from the same versions of expr, sprig and cast.
It holds the odd corners: the order of syntax errors, the optimiser's rewrites, time layouts and expr's own bugs.
"""

import json
from pathlib import Path

import pytest

from playground.lang.expr import evaluate
from playground.model.releases import RELEASES

CONFORMANCE = Path(__file__).parents[2] / "conformance"
VARIABLES = json.loads((CONFORMANCE / "variables.json").read_text(encoding="utf-8"))
FILES = {"recorded": CONFORMANCE / "vectors" / "expr.jsonl", "corners": Path(__file__).with_name("corners.jsonl")}


@pytest.mark.parametrize("release", [name for name, release in RELEASES.items() if release.released])
@pytest.mark.parametrize("file", FILES)
def test_answers(file, release):
    vectors = [json.loads(line) for line in FILES[file].read_text(encoding="utf-8").split("\n")[:-1]]
    recorded = {vector["source"]: vector.get("except", {}).get(release, vector["answer"]) for vector in vectors}
    assert len(recorded) > 500
    assert {source: evaluate(source, VARIABLES, RELEASES[release]).to_dict() for source in recorded} == recorded
