import pytest

from playground.model.releases import RELEASES
from playground.trials.references import References


def references_in(value):
    references = References(RELEASES["4.1"])
    references.add(value)
    return references


@pytest.mark.parametrize(
    ("value", "reads"),
    [
        ({"args": ["{{ lastRetry.duration }}"]}, True),
        ({"args": ["{{=asFloat(lastRetry['duration']) * 2}}"]}, True),
        ({"retryStrategy": {"expression": "lastRetry.duration != '0'"}}, True),
        ({"args": ["{{=toJson(lastRetry)}}"]}, True),
        ({"args": ["{{=lastRetry.exitCode}}"]}, False),
        ({"args": ["echo lastRetry.duration"]}, False),
        ({"args": ["{{='lastRetry.duration'}}"]}, False),
    ],
)
def test_only_tags_and_expressions_read_a_variable(value, reads):
    assert references_in(value).reads("lastRetry.duration") == reads


def test_a_word_in_a_value_is_not_a_field():
    assert references_in({"container": {"args": ["backoff"]}}).fields == {"container", "args"}


def test_parameters_are_those_declared_or_read():
    template = {"inputs": {"parameters": [{"name": "a"}]}, "name": "b", "args": ["{{workflow.parameters.c}}"]}
    assert references_in(template).parameters == {"a", "c"}
