from collections import Counter

import playground
from playground.explain import breakdown, evaluations
from playground.model.reason_codes import ReasonCode
from tests.helpers.runs import CONFORMANCE, growing, line_of, manifest, pod, run, steps


def deciding(found):
    return [(row.text, row.value) for row in found.breakdown.parts if row.decided]


def after_first_attempt(expression, **fields):
    result = run(manifest(growing(expression=expression), **fields), [1])
    return evaluations.conditions(result, result.by_name["wf(0)"])


def test_a_retry_expression_with_a_tag():
    parameters = {"parameters": [{"name": "on", "value": "no"}]}
    (found,) = after_first_attempt("'{{workflow.parameters.on}}' == 'yes' && retries == '0'", arguments=parameters)
    assert (found.field, found.result, deciding(found)) == ("expression", False, [("'no' == 'yes'", "false")])


def test_a_misspelt_field_and_a_string_compared_with_a_number_are_pointed_out():
    (found,) = after_first_attempt("lastRetry.exitcode == '1' || lastRetry.exitCode == 1")
    assert "Did you mean `lastRetry.exitCode`?" in found.hints[0]
    assert [row.text for row in found.breakdown.parts if row.note] == ["lastRetry.exitCode == 1"]


def test_the_part_that_fails_is_marked():
    (found,) = after_first_attempt("retries == '0' && asInt(lastRetry.status) > 1")
    assert (found.result, deciding(found)) == (None, [("asInt(lastRetry.status)", "")])


def test_a_costly_expression_gets_no_breakdown():
    assert after_first_attempt("all(1..50000, # > 0) && retries == '0'") == []


def test_the_deciding_clause_is_kept_in_a_long_expression():
    (found,) = after_first_attempt(" || ".join(f"lastRetry.exitCode == '{code}'" for code in range(60, 0, -1)))
    assert deciding(found) == [("lastRetry.exitCode == '1'", "true")]
    assert (len(found.breakdown.parts), found.breakdown.left_out) == (breakdown.MAX_ROWS, 120 - breakdown.MAX_ROWS)


def test_each_item_of_a_loop_has_its_own_when():
    text = manifest(steps([{"name": "a", "withItems": [1, 2], "when": "{{item}} > 1 && x == x"}]), pod())
    result = run(text)
    (skipped,), (ran,) = (evaluations.conditions(result, result.by_name[f"wf[0].a({n}:{n + 1})"]) for n in (0, 1))
    assert (skipped.result, deciding(skipped), ran.result) == (False, [("1 > 1", "false")], True)
    assert [(use.tag, use.value) for use in ran.tags] == [("{{item}}", "2")]
    assert ran.location.line == line_of(text, "when")


def test_a_formula_in_an_argument_is_shown_with_the_callers_variables():
    formula = "{{=asInt(inputs.parameters.size) > len(steps.first.status)}}"
    call = {"name": "a", "arguments": {"parameters": [{"name": "size", "value": "2"}, {"name": "m", "value": formula}]}}
    main = steps(
        [{"name": "first", "template": "other"}], [call], inputs={"parameters": [{"name": "size", "value": "7"}]}
    )
    result = run(manifest(main, pod(inputs={"parameters": [{"name": "size"}, {"name": "m"}]}), pod("other")))
    found = evaluations.formulas(result, result.by_name["wf[1].a"])[formula]
    assert found.breakdown.parts[1].value == '"7"'


def test_a_formula_that_cannot_be_reproduced_gets_no_breakdown():
    result = run(manifest(growing()), [1])
    node = result.by_name["wf(1)"]
    (use,) = node.tags
    assert evaluations.formulas(result, node)[use.tag].breakdown.whole.value == "200"
    assert evaluations.formulas(result, node._replace(tags=(use._replace(value="300"),))) == {}


def test_every_decision_in_the_recordings_is_reproduced():
    seen = Counter()
    for path in sorted([*CONFORMANCE.glob("retry/*.yaml"), *CONFORMANCE.glob("flow/*.yaml")]):
        text = path.read_text(encoding="utf-8")
        if "expression" not in text and "when" not in text:
            continue
        result = playground.simulate(playground.load(text))
        for node in result.nodes:
            found = {one.field: one.result for one in evaluations.conditions(result, node)}
            if node.reason and node.reason.rule == ReasonCode.WHEN_FALSE:
                assert found["when"] is False, path.name
            decision = node.attempt and node.attempt.expression_ran and node.attempt.decision
            if decision and decision.action != "error":
                assert found["expression"] is (decision.action == "retry"), path.name
            seen.update(found.items())
    assert all(seen[field, value] > 5 for field in ("when", "expression") for value in (True, False))
