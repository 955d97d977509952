"""Cases that the recorded vectors lack. The answers follow the documentation of Go, sprig and JSONPath."""

import pytest

from playground.lang.expr import evaluate
from playground.model.releases import RELEASES

VARIABLES = {"doc": '{"a": [10, 20, 30, 40], "b": {"x": 1, "y": 2}}'}


def answer(source):
    return evaluate(source, VARIABLES, RELEASES["4.1"])


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("date('2024-02-05 15:04:05').Format('Mon Jan _2 06, 3PM, day 002')", "Mon Feb  5 24, 3PM, day 036"),
        ("date('2024-02-05 03:04:05').Format('January, Monday, 03pm')", "February, Monday, 03am"),
        ("date('2024-02-05').Weekday()", "Monday"),
        ("duration('90s').Round(duration('0s'))", "1m30s"),
        ("split('a,b', ',', 0) == nil", "true"),
        ("jsonpath(doc, '$.a[1:3]')", "[20 30]"),
        ("jsonpath(doc, '$.a[0,3]')", "[10 40]"),
        ("""jsonpath(doc, "$.b['y','x']")""", "[2 1]"),
    ],
)
def test_values(source, text):
    assert answer(source).text == text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("sprig.repeat(-1, 'a')", "strings: negative Repeat count"),
        ("sprig.slice([1], 0, 2)", "slice index out of bounds"),
        ("sortBy([1], #, 'up')", "unknown order, use asc or desc"),
        ("now().In(nil)", "time: missing Location in call to Time.In"),
    ],
)
def test_errors(source, message):
    assert message in answer(source).error


@pytest.mark.parametrize(
    "source",
    ["sprig.chunk(0, [1])", "sprig.snakecase('é')", "sprig.semverCompare('^1.2', '1.2.3')", "date('036', '002')"],
)
def test_arguments_that_are_not_simulated(source):
    assert answer(source).stage == "not-simulated"
