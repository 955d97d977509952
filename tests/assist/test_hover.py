import pytest

from playground.app import lessons
from playground.assist.field_help import FIELD_HELP
from playground.assist.hover import hover
from playground.assist.schema import FieldType
from playground.assist.value_completion import CHOICES
from playground.model.scenario import Scenario
from tests.assist.carets import in_template


def hovered(text, argo="4.1"):
    plain = text.replace("‸", "")
    found = hover(plain, text.index("‸"), Scenario("", argo=argo))
    return found and (plain[found.start : found.end], found)


def test_one_key_means_different_things_in_different_places():
    assert hovered(in_template("retry‸Strategy: {}"))[1].help == FIELD_HELP["Template.retryStrategy"]
    assert hovered("spec:\n  retry‸Strategy: {}")[1].help == FIELD_HELP["WorkflowSpec.retryStrategy"]


def test_a_field_inside_a_json_patch():
    word, found = hovered(in_template("""podSpecPatch: '{"containers":[{"resources":{"lim‸its":{}}}]}'"""))
    assert (word, found.help.lesson) == ('"limits"', "request-and-limit")


def test_a_field_that_the_release_lacks_says_so():
    text = "backoff:\n  ‸cap: 1m"
    assert hovered(text, "3.6")[1].availability == "Argo 3.6 does not have this field. It is in 3.7 to 4.1."
    assert hovered(text, "3.7")[1].availability == ""


def test_retries_means_another_attempt_in_the_expression_than_in_a_tag():
    in_expression = hovered(in_template("retryStrategy:\n  expression: asInt(ret‸ries) < 2"))
    in_tag = hovered(in_template("retryStrategy: {}\ntimeout: '{{=ret‸ries}}'"))
    assert in_expression[0] == in_tag[0] == "retries"
    assert "just failed" in in_expression[1].help.text
    assert "this attempt" in in_tag[1].help.text


def test_a_function_shows_its_types_in_the_release():
    text = "expression: as‸Int(retries) > 1"
    assert [hovered(text, argo)[1].title for argo in ("3.6", "4.1")] == ["asInt(any) int64", "asInt(any) any"]


def test_a_choice_is_explained():
    assert hovered("retryPolicy: On‸Error  # note")[0] == "OnError"


@pytest.mark.parametrize(
    "text", ["# li‸mit: 2", "limit: 2\n‸\n", "retryStrategy:\n  lim‸t: 2", "spec:\n  onExit: '{{ret‸ries}}'"]
)
def test_what_is_not_known_there_has_no_hover(text):
    assert hovered(text) is None


def test_help_and_choices_are_for_real_fields():
    def exists(name):
        struct, _, key = name.partition(".")
        spellings = {"WorkflowStep": "DAGTask", "Container": "ScriptTemplate"}.get(struct, struct)
        return FieldType(spellings, is_kubernetes=struct == "PodSpec").of_field(key).name

    assert [name for name in (*FIELD_HELP, *CHOICES) if not exists(name)] == []


def test_every_field_of_a_strategy_has_help():
    assert all(
        f"{struct}.{key}" in FIELD_HELP for struct in ("RetryStrategy", "Backoff") for key in FieldType(struct).fields
    )


def test_every_linked_lesson_exists():
    linked = {each.lesson for each in FIELD_HELP.values()} - {""}
    assert len(linked) > 10
    assert linked <= {example.name for example in lessons.lessons()}


def test_an_operator_that_is_a_word():
    word, found = hovered(in_template("retryStrategy:\n  expression: lastRetry.message mat‸ches 'OOM'"))
    assert (word, "regular expression" in found.help.text) == ("matches", True)
