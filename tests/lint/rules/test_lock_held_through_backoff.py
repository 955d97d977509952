from dataclasses import replace

import playground
from playground.model.scenario import FailureRule, Outcome
from tests.lint.helpers import (
    assert_found,
    codes,
    example,
    replacement,
)

CODE = "lock-held-through-backoff"


FIRST_FAILS = (FailureRule(item=0, sequence=(Outcome.of("exit"),) * 2),)


def test_it_adds_up_the_backoffs_in_which_others_wait():
    assert_found(CODE, replace(example(CODE), failures=FIRST_FAILS), "synchronization", "others wait 10 min for it")


def test_with_the_remedy_the_other_item_runs_during_the_backoff():
    def second_item_ends(case):
        result = playground.simulate(replace(case, failures=FIRST_FAILS))
        return next(node.finished_at for node in result.nodes if node.pod and node.item == 1)

    assert second_item_ends(replacement(CODE)) < 60 < second_item_ends(example(CODE))


def test_a_lock_that_nobody_waits_for_is_not_reported():
    case = example(CODE)
    assert CODE not in codes(replace(case, manifest=case.manifest.replace("[north, south]", "[north]")))
