"""Traces of expr and of `when`. In an outline, `*` marks a deciding part."""

import json
from pathlib import Path

import pytest

from playground.lang import expr, when
from playground.lang.trace import PartState, deciding_parts, preview
from playground.model.errors import ArgoError
from playground.model.releases import RELEASES

LATEST = RELEASES["4.1"]
CONFORMANCE = Path(__file__).parents[1] / "conformance"
VARIABLES = {"retries": "2", "lastRetry.exitCode": "1", "lastRetry.message": "node shutdown"}


def outline(root):
    deciding = deciding_parts(root)

    def lines(part, depth):
        value = part.value if part.state is PartState.EVALUATED else part.state.name.lower()
        yield f"{'  ' * depth}{part.text} -> {value}{' *' * (part in deciding)}"
        for child in part.children:
            yield from lines(child, depth + 1)

    return list(lines(root, 0))[1:]


def of_expr(source):
    return outline(expr.trace(source, VARIABLES, LATEST).root)


def sources(path):
    return [json.loads(line)["source"] for line in path.read_bytes().splitlines()]


def test_the_first_false_clause_decides_and_the_rest_is_skipped():
    assert of_expr("asInt(retries) < 3 && lastRetry.exitCode == '137' && retries != '0'") == [
        "  asInt(retries) < 3 -> true",
        "    asInt(retries) -> 2",
        '      retries -> "2"',
        "  lastRetry.exitCode == '137' -> false *",
        '    lastRetry.exitCode -> "1"',
        "  retries != '0' -> skipped",
    ]


@pytest.mark.parametrize(
    ("source", "deciding"),
    [
        ("retries == '0' || retries == '1'", ["retries == '0'", "retries == '1'"]),
        ("retries == '0' || retries == '2' || retries == '3'", ["retries == '2'"]),
        ("retries != '' && !(retries == '2' || retries == '3')", ["retries == '2'"]),
        ("retries != '' && (retries not in ['2'])", ["(retries not in ['2'])"]),
        ("0 < asInt(retries) < 2", ["asInt(retries) < 2"]),
        ("100 * (lastRetry.exitCode == '137' ? 2 : 1)", ["lastRetry.exitCode == '137'"]),
        ("retries == '2' ? retries == '0' : true", ["retries == '2'", "retries == '0'"]),
        ("asInt(lastRetry.size ?? '5') + 1", ["lastRetry.size"]),
        ("retries != '' && asInt(lastRetry.message) > 1", ["asInt(lastRetry.message)"]),
        ("100 * asInt(retries)", []),
    ],
)
def test_the_parts_that_decide(source, deciding):
    assert [part.text for part in deciding_parts(expr.trace(source, VARIABLES, LATEST).root)] == deciding


def test_the_branch_not_taken_is_skipped():
    assert of_expr("retries == '0' ? 4 : 2")[2:] == ["  4 -> skipped", "  2 -> 2"]


def test_clauses_that_the_optimiser_removes_are_still_shown():
    assert of_expr("'no' == 'yes' && retries == '2'") == ["  'no' == 'yes' -> false *", "  retries == '2' -> skipped"]
    assert of_expr("'yes' == 'yes' && retries == '0' && true") == [
        "  'yes' == 'yes' -> true",
        "  retries == '0' -> false *",
        '    retries -> "2"',
        "  true -> true",
    ]
    # expr never evaluates the left side here, so its error does not happen.
    assert of_expr("asInt('x') > 0 || 1 == 1") == ["  asInt('x') > 0 -> skipped", "  1 == 1 -> true *"]


def test_a_loop_shows_only_the_iteration_that_ended_it():
    assert of_expr("any(['OOM', 'node'], lastRetry.message contains #)")[-1] == '    # -> "node"'
    assert of_expr("any(['OOM'], lastRetry.message contains #)") == []
    assert of_expr("any([1, 5], # > 2 || # < 0)")[-1] == "    # < 0 -> skipped"


def test_a_fused_loop_shows_its_list():
    assert of_expr("len(filter(split(retries, ','), # == '2'))")[0] == """  split(retries, ',') -> ["2"]"""


def test_a_map_is_shown_as_it_was_before_sprig_changed_it():
    assert of_expr("let m = {a: retries}; sprig.set(m, 'a', 1)")[0] == '  {a: retries} -> {"a": "2"}'


def test_a_string_compared_with_a_number_is_flagged():
    flagged = [
        expr.trace(f"lastRetry.exitCode == {other}", VARIABLES, LATEST).root.compares_string_with_number
        for other in ("1", "'1'", "true")
    ]
    assert flagged == [True, False, False]
    assert [when.trace(text).root.compares_string_with_number for text in ("'1' == 1", "1 == 1")] == [True, False]


def test_what_did_not_run_has_no_parts():
    assert [expr.trace(source, {}, LATEST).root for source in ("1 +", "x", "sprig.uuidv4()")] == [None] * 3
    assert when.trace("a ==").root is None


def test_a_preview_is_short_however_large_the_value():
    shared = [1]
    for _ in range(60):
        shared = [shared, shared]
    assert preview(shared) == "[[[…], […]], [[…], […]]]"
    assert len(preview("x" * 10_000)) < 400


def test_the_parts_of_a_when():
    assert outline(when.trace("(Failed == Failed || 1 > 2) && !(1 + 1 in (2, 3)) && a == a").root) == [
        "  Failed == Failed || 1 > 2 -> true",
        "    Failed == Failed -> true",
        "    1 > 2 -> skipped",
        "  !(1 + 1 in (2, 3)) -> false",
        "    1 + 1 in (2, 3) -> true *",
        "      1 + 1 -> 2",
        "  a == a -> skipped",
    ]
    assert outline(when.trace("1 == 1 && a > 1").root)[-1] == "  a > 1 -> failed *"


def test_a_trace_has_the_result_of_a_plain_evaluation_on_every_vector():
    variables = json.loads((CONFORMANCE / "variables.json").read_text(encoding="utf-8"))
    every = sources(CONFORMANCE / "vectors/expr.jsonl") + sources(Path(__file__).parent / "expr/corners.jsonl")
    assert len(every) > 1000
    for source in every:
        evaluation, root = expr.trace(source, variables, LATEST)
        assert evaluation == expr.evaluate(source, variables, LATEST), source
        if root:
            assert root.state is (PartState.FAILED if evaluation.error else PartState.EVALUATED), source
            assert root.truth is (
                {"true": True, "false": False}[evaluation.text] if evaluation.type == "bool" else None
            )
            deciding_parts(root)


def test_a_traced_when_has_the_result_of_a_plain_one_on_every_vector():
    every = sources(CONFORMANCE / "vectors/when.jsonl")
    assert len(every) > 100
    for text in every:
        try:
            expected = when.should_execute(text), ""
        except ArgoError as error:
            expected = None, error.message
        assert when.trace(text)[:2] == expected, text
