from tests.lint import manifests as m
from tests.lint.helpers import assert_found, codes, example, finding_of, scenario
from tests.lint.manifests import workflow

CODE = "parent-repeats-successes"


def test_it_names_what_ran_again():
    assert_found(CODE, example(CODE), "retryStrategy", "`publish(1:us)` had succeeded, and ran again")


def test_steps_in_sequence_are_reported_before_any_has_been_repeated():
    case = scenario(workflow(m.STEPS + "\nretryStrategy: {limit: 1}", m.WORK))
    assert "Put the strategy on the templates of the pods" in finding_of(case, CODE).message


def test_a_wrapper_around_one_pod_and_an_inherited_strategy_are_not_reported():
    wrapper = "name: main\nretryStrategy: {limit: 2}\nsteps: [[{name: only, template: work}]]"
    assert CODE not in codes(scenario(workflow(wrapper, m.WORK))) | codes(scenario(m.MULTIPLIED))
