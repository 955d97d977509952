import pytest

from playground.analysis import console
from playground.explain.variable_hints import as_expression
from tests.helpers.runs import growing, manifest, pod, run, steps

EXPRESSION = "asInt(retries) < {{workflow.parameters.base}}"
WORK = growing(expression=EXPRESSION) | {"inputs": {"parameters": [{"name": "chunk-size", "value": "512"}]}}
MAIN = steps(["first"], ["second"], ["third"], [{"name": "last", "when": "{{steps.first.status}} == Failed"}])
TEXT = manifest(MAIN, WORK, arguments={"parameters": [{"name": "base", "value": "3"}]})
RESULT = run(TEXT, {"step": "first", "sequence": ["oom", 3]})
FAILED, SUCCEEDED, SKIPPED = "wf[0].first(1)", "wf[0].first(2)", "wf[3].last"


def ask(source, key, name=FAILED, result=RESULT):
    return console.evaluate(source, result, result.by_name[name], key)


def test_the_retry_expression_and_the_tags_of_an_attempt_see_different_attempts():
    assert [ask("lastRetry.exitCode", key).value for key in ("expression", "tags")] == ['"3"', '"137"']
    assert [ask("now().Second()", key).value for key in ("expression", "tags")] == ["20", "10"]


@pytest.mark.parametrize("key", ["expression", "tags"])
@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("{{= asInt(workflow.parameters.base) * 2 ** asInt(retries) }}Gi", "6Gi"),
        ("{{inputs.parameters.chunk-size}}", "512"),
        (" {{ lastRetry.exitCode }}-{{retries}}", "137-1"),
    ],
)
def test_a_value_with_tags_is_replaced_as_in_the_template(source, text, key):
    answer = ask(source, key)
    assert (answer.value.strip(), answer.type) == (text, "text")


def test_a_retry_expression_has_its_tags_replaced_first():
    answer = ask(EXPRESSION, "expression")
    assert (answer.value, answer.type, answer.replaced) == ("true", "bool", "asInt(retries) < 3")


def test_a_when_sees_the_steps_before_it():
    answer = ask("{{steps.first.status}} == Succeeded && {{workflow.parameters.base}} > 5", "when", SKIPPED)
    assert (answer.value, answer.replaced) == ("false", "Succeeded == Succeeded && 3 > 5")
    assert [row.text for row in answer.breakdowns[-1].parts if row.decided] == ["3 > 5"]


def test_a_step_whose_variables_were_not_recorded_gets_no_answer():
    for source in ("{{steps.second.status}} == Failed", "{{=steps['second'].status == 'Failed'}}"):
        assert ask(source, "when", SKIPPED).problem == "not-recorded"


@pytest.mark.parametrize(
    ("source", "key", "hint"),
    [
        ("lastRetry.exitcode", "expression", "Did you mean `lastRetry.exitCode`?"),
        ("lastretry.exitCode == '1'", "expression", "Did you mean `lastRetry.exitCode`?"),
        ("{{=lastRetry.exitcode}}Mi", "tags", "Did you mean `lastRetry.exitCode`?"),
        ("{{inputs.parameters.chunksize}}", "tags", "Did you mean `inputs.parameters.chunk-size`?"),
        ("inputs.parameters.chunksize", "tags", "Did you mean `inputs.parameters['chunk-size']`?"),
        ("inputs.parameters.chunk-size", "tags", "write `inputs.parameters['chunk-size']`"),
        ("lastRetry.reason", "expression", "`lastRetry` has `exitCode`, `status`, `duration` and `message`."),
        ("lastRetry.exitCodes", "expression", "Only `proposal` has it."),
        ("workflow.parameters.base", "expression", "write `{{workflow.parameters.base}}`"),
        ("{{retries}} < 2", "expression", "reads it without braces"),
        ("{{retries}} < 2", "when", "It is known to the retry expression."),
    ],
)
def test_a_variable_that_is_not_there_is_explained(source, key, hint):
    assert hint in ask(source, key).hints[0]


@pytest.mark.parametrize(
    "source", ["let n = asInt(retries); n", "sprig.trim(lastRetry.message)", "lastRetry", "now().Unix()", "map([1], #)"]
)
def test_a_sound_expression_gets_no_hint(source):
    answer = ask(source, "expression")
    assert (answer.problem, answer.hints) == (None, ())


@pytest.mark.parametrize(
    ("source", "key", "name", "better"),
    [
        (EXPRESSION, "tags", FAILED, "expression"),
        ("{{steps.first.status}} == Failed", "expression", SKIPPED, "when"),
        ('{"memory": {{=retries}}Gi}', "expression", FAILED, "tags"),
        ("retries", "expression", SUCCEEDED, "tags"),
        ("retrys == 1", "expression", FAILED, None),
        ("retries", "expression", FAILED, None),
    ],
)
def test_a_scope_in_which_the_text_works_is_offered(source, key, name, better):
    assert console.better_scope(source, ask(source, key, name), RESULT, RESULT.by_name[name], key) == better


@pytest.mark.parametrize(
    ("source", "key", "problem"),
    [
        ("{{=1 +}}", "tags", "tag"),
        ("{{retries", "tags", "tag"),
        ("a ==", "when", "when"),
        ("{{=sprig.uuidv4()}}", "tags", "not-simulated"),
        ("(" * 100 + "1" + ")" * 100, "when", "budget"),
        ("1 +", "expression", "compile"),
    ],
)
def test_errors_are_part_of_the_answer(source, key, problem):
    answer = ask(source, key)
    assert answer.problem == problem
    assert answer.error


def test_the_release_decides_what_exists():
    result = run(manifest(growing()), ["oom"], argo="3.6")
    assert ask("retries", "tags", "wf(1)", result).value == '"1"'
    assert ask("lastRetry.exitCode", "tags", "wf(1)", result).problem == "compile"


def test_a_pod_with_no_strategy_has_no_retry_expression():
    result = run(manifest(pod()))
    assert ask("1 == 1", "expression", "wf", result).problem == "no-scope"
    assert ask("workflow.name", "tags", "wf", result).value == '"wf"'


def test_a_nodes_own_text_is_as_written():
    own = [
        console.own_text(RESULT, RESULT.by_name[name], key) for name, key in ((FAILED, "expression"), (SKIPPED, "when"))
    ]
    assert own == [EXPRESSION, "{{steps.first.status}} == Failed"]


def test_a_variable_with_a_hyphen_is_written_as_an_index():
    assert as_expression("steps.load-a.outputs.result") == "steps['load-a'].outputs.result"


@pytest.mark.parametrize(
    ("copied", "value"),
    [
        ("""  expression: "lastRetry.exitCode == '3'"  # mine""", "lastRetry.exitCode == '3'"),
        ("expression: >-   retries == '1'   || false", "retries == '1'   || false"),
        ("memory: '{{=retries == ''0'' ? 1 : 2}}Gi'", "{{=retries == '0' ? 1 : 2}}Gi"),
        ('"{{steps.a.status}} == Failed"', "{{steps.a.status}} == Failed"),
        ("'{{retries}}' == '1'", "'{{retries}}' == '1'"),
        ('"text"', '"text"'),
        ("true ? retries : 2", "true ? retries : 2"),
    ],
)
def test_a_line_can_be_copied_with_its_key_and_its_quotes(copied, value):
    assert console.without_yaml(copied) == value
