"""Tuning small scenarios."""

from dataclasses import replace

import playground
from playground.model.scenario import FailureRule, Outcome
from playground.support.words import MI
from playground.support.work import run_to_end
from playground.tuning.tuner import Tuner
from tests.chance.helpers import with_odds

# Nine jobs in ten are small
SKEWED = {"samples": [{"memory": size, "duration": "1h"} for size in ["1Gi"] * 9 + ["8Gi"]]}


def tuned(text, *jobs, success=1, attempts=4, template=None, runs=100, **fields):
    scenario = with_odds(text, *(jobs or [SKEWED]), runs=runs, **fields)
    return run_to_end(run_to_end(Tuner.start(scenario, template, attempts)).propose(success))


def sizes_after(scenario, *endings, template="work"):
    """The Mi that the real controller gives each pod, when pods end in these ways."""
    rule = FailureRule(template, sequence=tuple(map(Outcome.of, endings)))
    result = playground.simulate(replace(scenario, failures=(rule,)))
    pods = [node.pod for node in result.nodes if node.pod and node.template == template]
    assert all(pod.memory_request == pod.memory_limit for pod in pods)
    return [pod.memory_limit // MI for pod in pods]


def added(tuning):
    return [line[1:].strip() for line in tuning.diff().splitlines() if line[:1] == "+" and line[:3] != "+++"]
