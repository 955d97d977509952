"""Every recording of a real controller, on every release that it was made with."""

from pathlib import Path

import pytest

from tests.conformance import compare

RECORDINGS = Path(__file__).with_name("conformance")
SCENARIOS = sorted(path for path in RECORDINGS.glob("*/*.yaml") if path.parent.name != "undecodable")


def test_the_recordings_are_found():
    assert len(SCENARIOS) > 400


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_agrees_with_argo(path):
    found = {release: [text for _, text in differences()] for _, release, differences in compare.checks(path)}
    assert found
    assert found == {release: [] for release in found}
