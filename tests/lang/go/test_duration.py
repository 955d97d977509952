import contextlib
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.lang.go import duration
from playground.model.errors import ArgoError

RECORDED = Path(__file__).parents[2] / "conformance/vectors/duration.jsonl"
VECTORS = [json.loads(line) for line in RECORDED.read_bytes().splitlines()]


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: ascii(vector["source"]))
def test_agrees_with_argo_on_every_release(vector):
    try:
        answer = {"nanoseconds": str(duration.parse(vector["source"]))}
    except ArgoError as error:
        answer = {"error": error.message}
    for recorded in (vector["answer"], *vector.get("except", {}).values()):
        assert answer == recorded


def test_go_itself_refuses_bare_seconds():
    with pytest.raises(ArgoError, match='time: missing unit in duration "30"'):
        duration.parse_go("30")


@pytest.mark.parametrize("text", ["0s", "7ns", "1.5µs", "250ms", "1.5s", "1m0s", "-1m30s", "1h0m0.001s"])
def test_writes_as_go_does(text):
    assert duration.format_go(duration.parse_go(text)) == text


@pytest.mark.parametrize("text", ["9" * 100_000, "9" * 100_000 + "s", "9h" * 300_000], ids=["bare", "unit", "sum"])
def test_huge_numbers_are_invalid(text):
    with pytest.raises(ArgoError, match="invalid duration"):
        duration.parse(text)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text("0123456789.+-smhnµ \x00é", max_size=30))
def test_any_text_is_an_argo_error_or_a_duration_that_survives_writing(text):
    with contextlib.suppress(ArgoError):
        nanoseconds = duration.parse(text)
        assert duration.parse_go(duration.format_go(nanoseconds)) == nanoseconds
