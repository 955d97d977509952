from dataclasses import replace

import pytest

import playground
from playground.model import causes
from playground.model.causes import CAUSES
from playground.model.scenario import FailureRule, Outcome, Scenario
from playground.scenario.file.writing import dump
from tests.helpers.runs import manifest, pod


@pytest.mark.parametrize("cause", CAUSES.values(), ids=CAUSES)
def test_the_endings_of_a_cause_are_distinct_and_can_be_saved(cause):
    outcomes = tuple(ending.outcome for ending in cause.endings)
    assert len({ending.label for ending in cause.endings}) == len({repr(one) for one in outcomes}) == len(outcomes)
    scenario = Scenario(manifest(pod()), failures=(FailureRule(sequence=outcomes),))
    assert playground.load(dump(scenario)).failures == scenario.failures


def test_an_ending_leads_back_to_its_causes_with_the_usual_one_first():
    found = causes.causes_of(replace(Outcome.of("lost"), duration=300))
    assert [cause for cause, _ in found] == [causes.NODE_DIES, causes.SPOT_RECLAIMED]


def test_a_pod_with_a_memory_limit_is_not_evicted_for_its_memory():
    kinds = {ending.outcome.kind for ending in causes.OUT_OF_MEMORY.endings_for(has_memory_limit=True)}
    assert kinds == {"oom", "exit"}
