"""The what-if table and the risks of a template's first call."""

import playground
from playground.analysis import risks, what_if
from playground.support.work import run_to_end
from playground.trials import call_groups


def call_of(scenario, template):
    survey = run_to_end(call_groups.survey(scenario, playground.simulate(scenario)))
    return survey.submission, next(group for group in survey.groups if group.has_template(template))


def table(scenario, template="work"):
    return run_to_end(what_if.table(*call_of(scenario, template)))


def causes(scenario, template="work"):
    return {row.cause.key: row for row in table(scenario, template).causes}


def usual_endings(scenario, template="work"):
    return {key: row.endings[0] for key, row in causes(scenario, template).items()}


def risks_of(scenario, template="work", **options):
    return run_to_end(risks.search(*call_of(scenario, template), **options))
