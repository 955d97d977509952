import math

import pytest

from playground.lang.go.fmt import format_value, quote, sprintf
from playground.lang.go.values import Int64, Ints


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (None, "<nil>"),
        (True, "true"),
        (Int64(-3), "-3"),
        (2.0, "2"),
        (999999.0, "999999"),
        (1048576.0, "1.048576e+06"),
        (0.0001, "0.0001"),
        (0.00001, "1e-05"),
        (-0.0, "-0"),
        (math.inf, "+Inf"),
        (math.nan, "NaN"),
        (Ints([1, 2]), "[1 2]"),
        ({"b": [1, "x", None], "a": {}}, "map[a:map[] b:[1 x <nil>]]"),
    ],
)
def test_values_print_as_with_percent_v(value, text):
    assert format_value(value) == text


def test_quote_escapes_only_what_is_not_printable():
    assert quote("é'\"\\\n\x00\x7f\xa0\udcff") == r'''"é'\"\\\n\x00\x7f\u00a0\xff"'''


@pytest.mark.parametrize(
    ("template", "values", "text"),
    [
        ("shard-%03d", (7,), "shard-007"),
        ("%02X%%", (255,), "FF%"),
        ("%q %v", ("a", [1]), '"a" [1]'),
        ("%s", (1,), "%!s(int=1)"),
        ("%d", (), "%!d(MISSING)"),
        ("shard", (1,), "shard%!(EXTRA int=1)"),
        ("%s", (None,), "%!s(<nil>)"),
        ("%s", ([1, "a"],), "[%!s(int=1) a]"),
        ("%s", ({"a": True},), "map[a:%!s(bool=true)]"),
    ],
)
def test_sprintf(template, values, text):
    assert sprintf(template, *values) == text
