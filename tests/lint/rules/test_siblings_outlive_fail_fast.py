from dataclasses import replace

from playground.model.scenario import FailureRule, Outcome
from tests.lint.helpers import (
    assert_found,
    codes,
    example,
)

CODE = "siblings-outlive-fail-fast"


def test_it_says_for_how_long():
    assert_found(CODE, example(CODE), "failFast", "after `leader` has failed, `peer` runs on for 59 min 55 s")


def test_tasks_that_end_together_are_not_reported():
    assert CODE not in codes(replace(example(CODE), failures=(FailureRule(then=Outcome.of("exit")),)))
