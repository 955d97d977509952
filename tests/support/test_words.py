import pytest

from playground.model.scenario import Outcome
from playground.support import words


@pytest.mark.parametrize(
    ("size", "text"),
    [
        (0, "0"),
        (100, "100 B"),
        (64 * 2**10, "64Ki"),
        (500_000, "500k"),
        (300 * 2**20, "300Mi"),
        (345_600 * 2**10, "337.5Mi"),
        (1100 * 2**20, "1100Mi"),
        (1536 * 2**20, "1.5Gi"),
        (2 * 2**30, "2Gi"),
        (8_375_186_228, "7.8Gi"),
        (500 * 10**6, "500M"),
        (2 * 10**9, "2G"),
    ],
)
def test_memory_is_in_the_unit_of_the_manifest(size, text):
    assert words.memory(size) == text


@pytest.mark.parametrize(("seconds", "text"), [(0, "0 s"), (90, "1 min 30 s"), (7200, "2 h"), (86401, "1 d 1 s")])
def test_duration(seconds, text):
    assert words.duration(seconds) == text


def test_outcomes_and_counts():
    assert [words.outcome(one) for one in (Outcome.of("oom"), Outcome("exit", 3))] == ["OOM", "exit 3"]
    assert [words.count(1, "pod"), words.count(1500, "retry", "retries")] == ["1 pod", "1,500 retries"]


def test_a_long_list_is_cut_short():
    assert [words.listing("abc"[:length]) for length in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert words.listing("abcdefg", most=3) == "a, b and 5 more"


def test_a_small_amount_is_not_rounded_to_nothing():
    assert [words.decimal(value) for value in (0, 0.00001, 0.0234, 10, 12.345)] == [
        "0",
        "<0.001",
        "0.023",
        "10",
        "12.35",
    ]


def test_text_marked_as_code_cannot_end_its_own_marks():
    sentence = f"Its name is {words.code('a`b` c')}."
    assert words.spans(sentence) == [("Its name is ", False), ("a'b' c", True), (".", False)]
