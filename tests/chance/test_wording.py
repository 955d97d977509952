import pytest

import playground
from playground.chance import wording
from playground.chance.estimate import Distribution, Share
from tests.chance.helpers import flaky, retried, with_odds


@pytest.mark.parametrize(
    ("count", "runs", "percent", "chance"),
    [
        (1778, 2000, "89%", "87% to 91%"),
        (1995, 2000, "99.8%", "99.4% to 99.9%"),
        (1999, 2000, "99.9%", "99.7% to 99.992%"),
        (2000, 2000, "over 99.8%", "over 99.8%"),
        (0, 2000, "under 0.2%", "under 0.2%"),
        (19, 20, "95%", "76% to 99.2%"),
    ],
)
def test_a_share_has_the_digits_that_the_runs_support(count, runs, percent, chance):
    share = Share.of(count, runs)
    assert (wording.percent(share), wording.chance(share)) == (percent, chance)


def test_no_number_of_runs_makes_a_chance_certain():
    for runs in (1, 2, 20, 300, 2000, 10**6):
        for count in {0, 1, runs - 1, runs}:
            said = f"{wording.percent(Share.of(count, runs))} {wording.chance(Share.of(count, runs))}".split()
            assert all(0 < float(word[:-1]) < 100 for word in said if word.endswith("%")), said


@pytest.mark.parametrize(
    ("count", "said"),
    [
        (222, "one run in 9"),
        (5, "one run in 400"),
        (3, "one run in 700"),
        (140, "one run in 14"),
        (800, "4 runs in 10"),
    ],
)
def test_frequencies(count, said):
    assert wording.frequency(count, 2000) == said


@pytest.mark.parametrize(
    ("chance", "headline"),
    [("0%", "No failure in 500 runs."), ("100%", "No success in 500 runs."), ("90%", "Succeeds only one run in 9.")],
)
def test_headlines(chance, headline):
    assert wording.headline(playground.odds(with_odds(retried(0), flaky(chance), runs=500))).startswith(headline)


def test_figures_are_rounded_to_their_error():
    sharp, rough, exact = (Distribution(0, 0, 0, error) for error in (0.01, 40, 0))
    assert [wording.amount(1283.456, of) for of in (sharp, rough)] == ["1,280", "1,300"]
    assert [wording.amount(value, sharp) for value in (1.2345, 3.0)] == ["1.23", "3"]
    assert wording.amount(1283, exact) == "1,283"
    assert [wording.time(4000.4, of) for of in (rough, exact)] == ["1 h 7 min", "1 h 6 min 40 s"]


def test_a_worked_out_share_is_not_rounded_to_all_or_none():
    shares = (0.731, 0.9963, 0.9999999, 1, 0.0004)
    assert [wording.exact_percent(each) for each in shares] == ["73%", "99.6%", "over 99.999%", "100%", "0.04%"]
