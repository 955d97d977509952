import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.argo import tags
from playground.lang.go.json import marshal
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.model.records import TagUse
from playground.model.releases import RELEASES

CONFORMANCE = Path(__file__).parent.parent / "conformance"
VARIABLES = json.loads((CONFORMANCE / "variables.json").read_text())
RELEASED = [name for name, release in RELEASES.items() if release.released]


def replace(source, variables=VARIABLES, argo="4.1", using=tags.replace, **options):
    return json.loads(using(marshal(source), variables, RELEASES[argo], **options))


def answer(source, argo, strict):
    try:
        return {"text": replace(source, argo=argo, strict=strict)}
    except ArgoError as error:
        return {"error": error.message}


@pytest.mark.parametrize("argo", RELEASED)
def test_every_recorded_tag_gets_argos_answer(argo):
    vectors = [json.loads(line) for line in (CONFORMANCE / "vectors/tags.jsonl").read_text().splitlines()]
    recorded = {each["source"]: each.get("except", {}).get(argo, each["answer"]) for each in vectors}
    ours = {
        source: {"lenient": answer(source, argo, False), "strict": answer(source, argo, True)} for source in recorded
    }
    assert len(recorded) > 200
    assert ours == recorded


def test_the_log_has_each_tag_as_written_with_its_value_or_real_fault():
    log = {}
    source = '{{ a }} {{b}} {{=a + "<"}} {{=retries}} {{=a * 2}} {{=asInt(a)}} {{=nil}}'
    replace(source, {"a": "x"}, log=log)
    assert [(use.tag, use.value, use.problem) for use in log.values()] == [
        ("{{ a }}", "x", ""),
        ("{{b}}", None, "unknown"),
        ('{{=a + "<"}}', "x<", ""),
        ("{{=retries}}", None, "late"),
        ("{{=a * 2}}", None, "compile"),
        ("{{=asInt(a)}}", None, "run"),
        ("{{=nil}}", None, "nil"),
    ]
    assert log["{{=a * 2}}"].detail.startswith("invalid operation: * (mismatched types string and int)")

    replace("{{=retries}}", {"retries": "1"}, log=log)
    assert log["{{=retries}}"] == TagUse("{{=retries}}", "1")


@pytest.mark.parametrize(("argo", "text"), [("3.6", "{{=inputs.parameters.retries}}"), ("3.7", "3")])
def test_older_releases_take_any_token_for_a_late_variable(argo, text):
    assert replace("{{=inputs.parameters.retries}}", {"inputs.parameters.retries": "3"}, argo) == text


def test_the_inner_tag_is_replaced_and_the_outer_one_left_for_the_next_pass():
    variables = {"which": "a", "values.a": "found"}
    once = replace("{{values.{{which}}}}", variables)
    assert (once, replace(once, variables)) == ("{{values.a}}", "found")


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("{{tasks.a.exitCode}}", "tasks.a.exitCode"),
        ("{{=item + tasks['a'].exitCode}}", "tasks.a.exitCode"),
        ("{{=steps.b.status ?? 'none'}}", "steps"),
    ],
)
def test_a_missing_reference_is_waited_for_from_3_7_and_left_as_text_before(source, name):
    scope = {"tasks.a.status": "Failed"}
    with pytest.raises(tags.MissingReference) as raised:
        replace(source, scope, "3.7", tags.replace_references)
    assert (raised.value.tag, raised.value.name) == (source, name)
    assert replace(source, scope, "3.6", tags.replace_references) == source


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("{{=tasks.a.exitCode ?? 'none'}}", "none"),
        ("{{=tasks.a?.exitCode == nil}}", "true"),
        ("{{tasks.a.outputs.artifacts.log}}", "{{tasks.a.outputs.artifacts.log}}"),
        ("{{item}} {{=asInt(other)}} {{tasksy.a}}", "{{item}} {{=asInt(other)}} {{tasksy.a}}"),
    ],
)
def test_guarded_and_foreign_names_are_not_waited_for(source, text):
    assert replace(source, {"tasks.a.status": "Failed"}, using=tags.replace_references) == text


def test_a_failure_with_every_name_known_is_an_error_unless_validations_stand_in_is_in_scope():
    source, scope = "{{=asInt(tasks.a.status)}}", {"tasks.a.status": "Failed"}
    with pytest.raises(tags.TagError, match=r"^failed to evaluate expression: invalid operation: int\(Failed\)"):
        replace(source, scope, using=tags.replace_references)
    scope["other"] = RELEASES["4.1"].placeholder_prefix + "1"
    assert replace(source, scope, using=tags.replace_references) == source


def test_an_absent_output_fails_a_simple_tag_and_is_nil_to_an_expression():
    scope = {"steps.a.outputs.result": None}
    with pytest.raises(tags.TagError, match="output is an absent optional") as raised:
        replace("{{steps.a.outputs.result}}", scope, using=tags.replace_references)
    assert not isinstance(raised.value, tags.MissingReference)
    assert replace("{{=steps.a.outputs.result ?? 'none'}}", scope, using=tags.replace_references) == "none"


def test_go_quotes_a_control_character_in_a_way_that_is_not_json():
    with pytest.raises(tags.TagError, match="the result was invalid JSON") as raised:
        replace("{{colour}}", {"colour": "\x1b[31m"})
    assert raised.value.tag == "{{colour}}"
    assert replace("{{=colour}}", {"colour": "\x1b[31m"}) == "\x1b[31m"


@pytest.mark.parametrize(
    ("argo", "message"),
    [("3.6", "the result was invalid JSON"), ("3.7", "invalid character '>' in string escape code")],
)
def test_a_leftover_comparison_breaks_text_that_is_escaped_twice(argo, message):
    with pytest.raises(tags.TagError, match=message):
        replace(marshal("{{=retries > 1}}"), {}, argo)


def test_a_rehearsal_leaves_what_is_not_simulated():
    source = "{{=sprig.randInt(0, 9)}}"
    with pytest.raises(NotSimulated):
        replace(source)
    assert replace(source, using=tags.replace_for_validation) == source


def test_text_that_doubles_at_each_step_meets_the_limit():
    text = "x"
    with pytest.raises(OverBudget, match="the playground's limit"):
        for _ in range(40):
            text = replace("{{a}}{{a}}", {"a": text})
    assert tags.MAX_TEXT / 4 <= len(text) <= tags.MAX_TEXT


def test_many_costly_expressions_in_one_text_meet_the_limit():
    costly = "{{=len(sprig.repeat(1000000, 'x'))}}"
    assert replace(costly) == "1000000"
    with pytest.raises(OverBudget, match="The expressions of one template"):
        replace(costly * 1000)


def test_a_great_many_open_braces_are_one_fault():
    with pytest.raises(tags.TagError, match=r"^Cannot find end tag"):
        replace("{{a}}" + "{{ " * 300_000)
    assert tags.find("{{a}} {{= b }}" + "{{ " * 300_000) == ["{{a}}", "{{= b }}"]


FRAGMENTS = ["{{", "{{=", "}}", "{", "}", '"', "'", "\\", "\\u003c", "<", "\n", " ", ".", "??", "(", ")", "1", "+"]
FRAGMENTS += ["retries", "item", "steps.a", "gone", "odd", "sprig.int", "inputs.parameters", "é"]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join), st.sampled_from(RELEASED), st.booleans())
def test_any_text_gives_json_or_one_of_argos_errors(source, argo, strict):
    variables = {**VARIABLES, "gone": None, "odd": '"\\\x07{{'}
    try:
        text = replace(source, variables, argo, strict=strict, log={})
    except tags.TagError as error:
        assert error.tag.startswith("{{")
    else:
        assert text == source or "{{" in source
