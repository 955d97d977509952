import pytest

from playground.assist.underlines import underline
from playground.model.location import Location


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('  memory: "‸{{=a ? 4 : 2}}Gi"', "{{=a ? 4 : 2}}"),
        ("  ‸retryPolicy: OnError  # why", "retryPolicy: OnError"),
        ("  ‸retryStrategy:", "retryStrategy:"),
        ("  ‸podSpecPatch: |", "podSpecPatch:"),
        ("backoff: {‸cap: soon, factor: 2}", "cap: soon"),
        ("‸when: 'a, b'", "when: 'a, b'"),
        ("expression: ‸lastRetry.exitCode != 2", "lastRetry.exitCode"),
        ("limit: 5‸: 5", ":"),
        ("limit: [‸", ""),
        ("  - name: a#1  # no column is known", "- name: a#1"),
    ],
)
def test_the_underlined_characters(line, expected):
    plain = line.replace("‸", "")
    _, start, end = underline([plain], Location(1, line.find("‸") + 1 or None))
    assert plain[start:end] == expected


def test_a_position_past_the_text_is_its_last_line():
    assert underline(["a: 1", ""], Location(9, 4)) == (2, 0, 0)
