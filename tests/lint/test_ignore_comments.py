import pytest

from playground.lint.ignore_comments import is_ignored
from playground.model.location import Location
from playground.model.scenario import Scenario
from tests.lint.helpers import scenario, warnings_and_errors
from tests.lint.manifests import UNBOUNDED

IGNORE = "# retry-playground: ignore[a-code, other]"


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"a: 1\nb: 2  {IGNORE}\nc: 3", [2]),
        (f"{IGNORE}\n\n# why\na: 1\nb: 2", [4]),
        (f"a:  {IGNORE}\n  b: 2", [1]),
        (f"- patch: |  {IGNORE}\n    one\n\n    two\n  next: 1", [1, 2, 3, 4]),
        (f"{IGNORE}\r\na: >-\r\n  one\r\nb: 2", [2, 3]),
        ("a: 1  # retry-playground: ignore[a-code-2]\nb: 2  # retry-playground: ignore", []),
    ],
)
def test_the_lines_that_a_comment_covers(text, lines):
    assert [line for line in range(1, 7) if is_ignored(Scenario(text), "a-code", Location(line))] == lines


def test_a_comment_silences_only_its_own_code():
    for code, left in (("no-limit", set()), ("memory-falls", {"no-limit"})):
        manifest = UNBOUNDED.replace("retryStrategy:", f"retryStrategy:  # retry-playground: ignore[{code}]")
        assert warnings_and_errors(scenario(manifest)) == left
