import pytest

from tests.lint.helpers import assert_found, codes, example, scenario
from tests.lint.manifests import with_expression

CODE = "cause-partly-covered"


def test_it_names_the_cause_and_the_endings_that_are_missed():
    said = "“node drained” can also end as `plain exit 143` and `plain exit 137`"
    assert_found(CODE, example(CODE), "expression", said)


@pytest.mark.parametrize("source", ["lastRetry.exitCode == '137'", "lastRetry.exitCode != '1'", "false"])
def test_an_expression_that_is_about_something_else_is_not_reported(source):
    assert CODE not in codes(scenario(with_expression(source)))
