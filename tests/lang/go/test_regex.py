import pytest

from playground.lang.go import regex
from playground.model.errors import ArgoError, OverBudget


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        ("exit code 13[79]", "OOMKilled (exit code 137)", True),
        (".*(OOM|Evicted).*", "main: OOMKilled (exit code 137)", True),
        ("(?i)oom", "OOMKilled", True),
        ("c$", "abc\n", False),
        ("(?m)c$", "abc\n", True),
        (r"^\d+\z", "٣", False),
        ("^.$", "é", True),
    ],
)
def test_search(pattern, text, found):
    assert regex.search(pattern, text) is found


def test_an_empty_match_right_after_another_does_not_count():
    assert list(regex.find_all("a*", "baé")) == ["", "a", ""]


def test_no_match_starts_inside_a_character():
    assert not regex.search(r"\B", "aéa")


def test_replace():
    assert "".join(regex.replace_all(r"(?P<n>\d+)Mi", "a 512Mi", "${n}M $1M $$")) == "a 512M  $"


def test_split():
    assert regex.split("a*", "abaabaccadaaae", 5) == ["", "b", "b", "c", "cadaaae"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("(", "missing closing ): `(`"),
        ("*OOM*", "missing argument to repetition operator: `*`"),
        ("(?!a)", "invalid or unsupported Perl syntax: `(?!`"),
        (r"a\C", r"invalid escape sequence: `\C`"),
        ("(?<=a)b", "invalid named capture: `(?<=a)b`"),
    ],
)
def test_a_bad_pattern_is_described_in_go_words(pattern, message):
    with pytest.raises(ArgoError) as raised:
        regex.check(pattern)
    assert raised.value.message == f"error parsing regexp: {message}"


def test_re2_is_not_troubled_by_nested_repetition():
    assert not regex.search("(a+)+$", "a" * 100_000 + "!")


def test_a_huge_search_is_over_budget():
    with pytest.raises(OverBudget):
        regex.search("a{1000}b", "a" * 1_000_000)
