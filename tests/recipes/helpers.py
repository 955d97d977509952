"""Writing recipes into manifests, and running what comes of it."""

from dataclasses import replace

import playground
from playground.model.scenario import FailureRule, Scenario
from playground.recipes import RECIPES, drafting
from playground.support.work import run_to_end


def draft(key, scenario, template="work", **answers):
    """`scenario` may be a manifest's text. An empty one starts a workflow."""
    scenario = Scenario(scenario) if isinstance(scenario, str) else scenario
    result = playground.simulate(scenario) if key == "more-memory" and scenario.manifest else None
    request = drafting.Request(RECIPES[key], scenario, not scenario.manifest, template, answers, result)
    return run_to_end(drafting.draft(request))


def proposal(key, scenario, template="work", **answers):
    made = draft(key, scenario, template, **answers)
    assert made.proposal, made.refusal
    return made.proposal


def written(key, scenario, template="work", **answers):
    return proposal(key, scenario, template, **answers).after


def run(scenario, *sequence, template="work", **rule):
    return playground.simulate(replace(scenario, failures=(FailureRule(template, sequence=sequence, **rule),)))


def pods(result, template="work"):
    return [node.pod for node in result.nodes if node.pod and node.template == template]


def is_retried(scenario, outcome, template="work"):
    return run(scenario, outcome, template=template).phase == "Succeeded"
