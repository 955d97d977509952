import contextlib
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.cluster import quantity
from playground.model.errors import ArgoError, OverBudget

RECORDED = Path(__file__).parents[1] / "conformance/vectors/quantity.jsonl"
VECTORS = [json.loads(line) for line in RECORDED.read_bytes().splitlines()]


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: ascii(vector["source"]))
def test_agrees_with_kubernetes_on_every_release(vector):
    try:
        parsed = quantity.parse(vector["source"])
        answer = {"canonical": parsed.canonical, "value": str(parsed.value)}
    except ArgoError as error:
        answer = {"error": error.message}
    for recorded in (vector["answer"], *vector.get("except", {}).values()):
        assert answer == recorded


@pytest.mark.parametrize(
    ("written", "stored"),
    [("337.5Mi", "345600Ki"), ("0.1Gi", "107374182400m"), ("1e0", "1e0"), ("0.0001", "1m"), ("1e-7", "1e-3")],
)
def test_the_api_server_rounds_up_to_a_thousandth(written, stored):
    assert quantity.stored(written).canonical == stored


def test_a_sum_takes_the_family_of_its_first_part():
    assert quantity.total([quantity.parse(text) for text in ("0", "512Mi", "536870912")]).canonical == "1Gi"


@pytest.mark.parametrize("text", ["1e2000000000", "1e-2000000000", "9" * 100_000], ids=["large", "small", "long"])
def test_huge_numbers_are_over_budget(text):
    with pytest.raises(OverBudget):
        quantity.parse(text)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.from_regex(r"[+-]?[0-9]{0,6}(\.[0-9]{0,20})?([KMG]i?|[mknE ]|[eE][+-]?[0-9]{0,12})?", fullmatch=True))
def test_the_canonical_form_is_the_same_amount(text):
    with contextlib.suppress(ArgoError, OverBudget):
        parsed = quantity.parse(text)
        assert abs(parsed.nanos) >= 10**30 or quantity.parse(parsed.canonical).nanos == parsed.nanos


def test_a_stored_amount_too_large_for_64_bits_stays_large():
    assert quantity.stored("1e900").value == 2**63 - 1
