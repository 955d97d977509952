import pytest

from playground.lang.go import regex
from playground.model.errors import ArgoError, NotSimulated, OverBudget


@pytest.fixture
def without_re2(monkeypatch):
    monkeypatch.setattr(regex, "re2", None)
    regex._compile.cache_clear()
    yield
    regex._compile.cache_clear()


@pytest.fixture(params=["re2", "re"])
def either_engine(request):
    if request.param == "re":
        request.getfixturevalue("without_re2")


@pytest.mark.usefixtures("either_engine")
class TestBothEngines:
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
    def test_search(self, pattern, text, found):
        assert regex.search(pattern, text) is found

    def test_an_empty_match_right_after_another_does_not_count(self):
        assert list(regex.find_all("a*", "baé")) == ["", "a", ""]

    def test_replace(self):
        assert "".join(regex.replace_all(r"(?P<n>\d+)Mi", "a 512Mi", "${n}M $1M $$")) == "a 512M  $"

    def test_split(self):
        assert regex.split("a*", "abaabaccadaaae", 5) == ["", "b", "b", "c", "cadaaae"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("(", "missing closing ): `(`"),
        ("*OOM*", "missing argument to repetition operator: `*`"),
        ("(?!a)", "invalid or unsupported Perl syntax: `(?!`"),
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


@pytest.mark.usefixtures("without_re2")
@pytest.mark.parametrize(
    "pattern",
    ["(a+)+$", "(a|a)*b", "((a*))*b", ".*.*.*.*.*.*.*b", "a?" * 40, "[[:alpha:]]", r"\pL", "(?=a)", "a++", "("],
)
def test_re_refuses_what_is_slow_or_means_something_else(pattern):
    with pytest.raises(NotSimulated):
        regex.search(pattern, "a" * 100 + "!")
