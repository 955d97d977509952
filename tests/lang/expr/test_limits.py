import random

import pytest

from playground.lang.expr import evaluate
from playground.lang.expr.functions import sprig
from playground.lang.expr.functions.loops import LOOPS
from playground.lang.expr.functions.table import BUILTINS
from playground.lang.expr.syntax.grammar import INFIX_RANKS
from playground.model.releases import RELEASES

LATEST = RELEASES["4.1"]


def doubled(first, step, last="X"):
    lets = "".join(f"let x{n + 1} = {step.replace('X', f'x{n}')}; " for n in range(60))
    return f"let x0 = {first}; {lets}{last.replace('X', 'x60')}"


@pytest.mark.parametrize(
    ("source", "stage", "message"),
    [
        ("+".join("1" * 5001), "compile", "compilation failed: expression exceeds maximum allowed nodes"),
        ("(" * 10_000, "compile", "unexpected token EOF"),
        ("1..1000000", "run", "memory budget exceeded"),
        ("repeat('x', 1000000000)", "run", "memory budget exceeded"),
    ],
    ids=["nodes", "open brackets", "range", "repeat"],
)
def test_exprs_own_limits_are_argos_verdict(source, stage, message):
    answer = evaluate(source, {}, LATEST)
    assert answer.stage == stage
    assert answer.error.startswith(message)


OVER_BUDGET = {
    "long": "1" + " " * 200_000,
    "many tokens": "(" * 40_000,
    "deep": "[" * 500 + "]" * 500,
    "shared nodes": "(" * 40 + "true" + " ?: true)" * 40,
    "doubling string": doubled("'a'", "X + X"),
    "doubling escapes": doubled("'\"'", "toJson(X)"),
    "doubling list": doubled("[1]", "sprig.concat(X, X)"),
    "shared lists": doubled("[1]", "[X, X]"),
    "comparing shared lists": doubled("[1]", "[X, X]", "X == X"),
    "cycle": "let d = {}; sprig.set(d, 'a', d)",
    "deep value": "reduce(1..5000, [#acc], [])",
    "nested loops": "let r = 1..9999; all(r, all(r, asInt('1') > 0))",
    "sprig.repeat": "sprig.repeat(1000000000, 'x')",
    "sprig.until": "sprig.until(1000000000)",
    "replace": "let s = repeat('a', 100000); replace(s, '', s)",
}


@pytest.mark.parametrize("name", OVER_BUDGET)
def test_our_limits_are_reported_as_ours(name):
    answer = evaluate(OVER_BUDGET[name], {}, LATEST)
    assert answer.stage == "budget"
    assert "playground" in answer.error


def test_ten_thousand_items_are_within_the_budget():
    source = "len(filter(fromJSON(items), string(.n) matches '^1' && .name != ''))"
    items = "[" + ",".join(f'{{"n":{n},"name":"shard-{n}"}}' for n in range(10_000)) + "]"
    assert evaluate(source, {"items": items}, LATEST).text == "1111"


VALUES = [
    *("nil", "true", "0", "-1", "3", "9223372036854775807", "1.5", "1e308", "1/0", "0/0", "asInt('2')", "a.b", "a.c"),
    *(
        "''",
        "'a,b'",
        "'é'[:1]",
        "'\\x00'",
        "'('",
        "'1h'",
        "'$..a'",
        "b'a'",
        "a.b[0]",
        "[]",
        "[1, 'a', nil]",
        "1..3",
        "{}",
    ),
    *("{k: [1]}", "toPairs(a)", "groupBy([1], #)", "now()", "now().Month()", "duration('1s')", "timezone('UTC')"),
    *("asInt", "sprig", "$env", "now().Add"),
]
NOISE = [*"()[]{},;:?#.|'\"`\\\n!=é\ud800", "?.", "let ", "if ", "else ", "not ", "1e", "0x", "/*"]
FUNCTIONS = [
    *BUILTINS,
    *LOOPS,
    "asFloat",
    "jsonpath",
    "toJson",
    *(f"sprig.{name}" for name in sprig.functions(LATEST.expr)),
]


def expression(choices, depth):
    if not depth:
        return choices.choice(VALUES)
    parts = [expression(choices, choices.randrange(depth)) for _ in range(3)]
    call = f"{choices.choice(FUNCTIONS)}({', '.join(parts[: choices.choice([0, 1, 1, 1, 2, 2, 3])])})"
    operation = f"({{}} {choices.choice(list(INFIX_RANKS))} {{}})"
    form = choices.choice([operation, operation, "({})[{}]", "({})[{}:{}]", "({})?.k", "({} ? {} : {})", "-{}"])
    # The checker does not look into the arguments of sprig, so there every mistake reaches the evaluator.
    return choices.choice([call, f"sprig.list({call})[0]", f"sprig.list({form.format(*parts)})[0]"])


@pytest.mark.parametrize("release", ["3.5", "4.1"])
def test_fuzzing_finds_no_traceback(release):
    choices, stages = random.Random(release), set()
    for _ in range(700):
        source = expression(choices, 2)
        if choices.random() < 0.25:
            at = choices.randrange(len(source))
            source = source[:at] + choices.choice(NOISE) + source[at + choices.randrange(3) :]
        stages.add(evaluate(source, {"a.b": "7"}, RELEASES[release]).stage)
    assert stages >= {None, "compile", "run", "not-simulated"}


@pytest.mark.parametrize("terms", [201, 202, 403])
def test_a_part_that_is_too_deep_is_never_answered(terms):
    answer = evaluate(f"({'+'.join('1' * terms)}) == nil", {}, LATEST)
    assert answer.error == "This expression passes the playground's limit of 200 levels."
