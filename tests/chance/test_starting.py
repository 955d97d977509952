"""The jobs that the Odds tab starts from."""

from playground.chance import starting
from playground.support.work import run_to_end
from tests.helpers.runs import growing, manifest, scenario


def job_for(*sequence):
    return run_to_end(starting.start(scenario(manifest(growing()), list(sequence)))).jobs[0]


def test_one_scripted_failure_takes_no_other_cause_away():
    assert job_for(1).failures == job_for().failures


def test_the_need_starts_at_the_largest_recorded_oom():
    assert job_for({"kind": "oom", "memory": "100Mi"}, {"kind": "oom", "memory": "300Mi"}).memory.median == "300Mi"
