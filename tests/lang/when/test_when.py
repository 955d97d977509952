import json
import random
from collections import Counter
from pathlib import Path

import pytest

from playground.lang.when import should_execute
from playground.model.errors import ArgoError, OverBudget

RECORDED = Path(__file__).parents[2] / "conformance/vectors/when.jsonl"
VECTORS = [json.loads(line) for line in RECORDED.read_bytes().splitlines()]


def answer(text):
    try:
        return {"value": should_execute(text)}
    except ArgoError as error:
        return {"error": error.message}


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: ascii(vector["source"]))
def test_agrees_with_argo_on_every_release(vector):
    ours = answer(vector["source"])
    for recorded in (vector["answer"], *vector.get("except", {}).values()):
        assert "error" in ours if "panic" in recorded else ours == recorded


@pytest.mark.parametrize(
    "text",
    [
        "2 ** 3 ** 2 == 64",
        "1 / 0 > 1000 && 0 / 0 != 0 / 0",
        "1 << 64 == 0",
        "(false ? 1 : 2) == 2",
        "(true) whatever == follows",
        "'2024-01-01T01+0100' == '2024-01-01'",
        "'Thu Jan  1 00:01:00 1970' == 60",
        "'2023-02-29' + '' == [2023-02-29]",
    ],
)
def test_quirks_that_govaluate_finds_true(text):
    assert should_execute(text) is True


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("a =~ 'x' + 1", "Value 'x' cannot be used with the modifier '+', it is not a number"),
        ("a =~ 'x' ? true : false", "Cannot transition token types from PATTERN [x] to TERNARY [?]"),
        ("true ? , 1", "Unable to plan token kind: 'SEPARATOR', value: ','"),
        ("a =~ ('(')", "Unable to compile regexp pattern '(': error parsing regexp: missing closing ): `(`"),
    ],
)
def test_errors_in_govaluates_words(text, ending):
    assert answer(text)["error"].endswith(ending)


def test_a_long_list_of_alternatives_is_not_deep():
    assert should_execute(" || ".join(f"x == y{number}" for number in range(2000)) + " || x == x")


@pytest.mark.parametrize(
    "text",
    ["(" * 10_000 + "true" + ")" * 10_000, "-(" * 200 + "1" + ")" * 200, "1 + " * 10_000 + "1", "a" * 400_000],
    ids=["brackets", "prefixes", "terms", "characters"],
)
def test_too_much_is_over_budget(text):
    with pytest.raises(OverBudget):
        should_execute(text)


def test_random_text_gives_a_bool_or_an_argo_error():
    operands = [
        "a",
        "a.B",
        "true",
        "false",
        "0",
        "2.5",
        "9" * 300,
        "0xF",
        "'x'",
        "'2024-01-01'",
        "()",
        "(0-1)",
        "\\",
        "(",
    ]
    operators = "== != < >= =~ in && || + - * / % ** & ^ << >> ? : ?? , ) ! [".split()  # noqa: SIM905
    chance = random.Random(1)
    seen = Counter()
    for _ in range(3000):
        words = [chance.choice(group) for _ in range(chance.randint(2, 4)) for group in (operators, operands)]
        seen.update(type(value) for value in answer(" ".join(words[1:])).values())
    assert set(seen) == {bool, str}
