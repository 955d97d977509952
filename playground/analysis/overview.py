"""The overview: every pod template of a scenario against each cause of failure."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from playground.analysis import call_search, what_if
from playground.analysis.call_search import CallSearch
from playground.analysis.what_if import CauseRow, WhatIfTable
from playground.argo import workflow
from playground.argo.templates import POD_TYPES, template_type
from playground.explain import nodes
from playground.model.causes import CAUSES
from playground.model.document import Place
from playground.model.location import Location
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.support import words
from playground.support.work import Work
from playground.trials import call_groups
from playground.trials.call_groups import CallGroup, GroupSetup, Survey
from playground.trials.setup import TrialBudget

MAX_SLICES = 250
"""The budget for one row's cells, and again for its figures."""

MAX_SLICES_IN_WHOLE_WORKFLOW = 1_500
"""The budget of all the rows whose trials cannot run on an extracted path."""

MAX_ROWS_PER_TEMPLATE = 5


class Figure(NamedTuple):
    """The most that one call can come to."""

    value: int | None  # None if there is no bound
    is_bound: bool = True  # if not, the true figure is at least this


class StrategySource(NamedTuple):
    """One `retryStrategy` block that applies to a call."""

    label: str  # `the template`, `templateDefaults`, `the parent main`
    location: Location | None  # None if it is in the scenario's controller settings


@dataclass(frozen=True)
class OverviewRow:
    """The calls of one pod template that are retried alike."""

    key: str
    label: str
    location: Location | None
    steps: tuple[str, ...]
    calls: int  # in the run; 0 if that does not reach the template
    is_looped: bool
    table: WhatIfTable  # its `note` says what was made up, and its `scenario_of` gives a cell's run
    cells: tuple[CauseRow, ...]  # one for each of `CAUSES`
    strategy: tuple[StrategySource, ...] | None = None  # the strongest first; None if it is unknown
    pods: Figure | None = None  # of one call, with its parents' retries; None if it is unknown
    peak_memory: Figure | None = None  # None if no pod requests any, or it is unknown


@dataclass(frozen=True)
class Overview:
    rows: tuple[OverviewRow, ...]  # fan-outs first, then the rest of the run, then what it does not reach
    notes: tuple[str, ...]  # what was left out or made up, as sentences


def overview(scenario: Scenario, result: Result) -> Work[Overview]:
    """`result` is the scenario's own run."""
    return (yield from of_survey((yield from call_groups.survey(scenario, result)), result))


def of_survey(survey: Survey, result: Result) -> Work[Overview]:
    groups = [group for group in survey.groups if template_type(group.place.value) in POD_TYPES]
    labels, shown = survey.labels(), _within_row_limit(groups)
    whole_budget = TrialBudget(MAX_SLICES_IN_WHOLE_WORKFLOW)
    rows = []
    for number, group in enumerate(shown, 1):
        yield f"Trying template {number:,} of {len(shown):,}"
        rows.append((yield from _row(survey, group, labels[group], whole_budget)))
    left_out = Counter(group.template for group in groups) - Counter(group.template for group in shown)
    notes = [
        f"{words.count(count, 'more call')} of {words.code(template)}, each with other settings, "
        f"{'was' if count == 1 else 'were'} not tried."
        for template, count in left_out.items()
    ]
    rows.sort(key=lambda row: not (row.is_looped and row.calls))
    return Overview(tuple(rows), (*notes, *_run_notes(survey, result)))


def _within_row_limit(groups: list[CallGroup]) -> list[CallGroup]:
    seen: Counter[Place] = Counter()
    shown = []
    for group in groups:
        seen[group.place] += 1
        if seen[group.place] <= MAX_ROWS_PER_TEMPLATE:
            shown.append(group)
    return shown


def _run_notes(survey: Survey, result: Result) -> list[str]:
    if not result.nodes:
        cause = result.unfinished.message if result.unfinished else result.message
        return [f"The workflow does not start, so nothing was tried. {words.sentence(cause)}"]
    names = [fact.name for fact in survey.submission.made_up_values]
    names += (question.parameter or "result" for question in result.questions)
    if not names:
        return []
    listed = words.listing([words.code(name) for name in dict.fromkeys(names)])
    return [f"Values were made up for {listed}, so the real run may have other loops and conditions."]


def _row(survey: Survey, group: CallGroup, label: str, whole_budget: TrialBudget) -> Work[OverviewRow]:
    budget = TrialBudget(MAX_SLICES)
    prepared = yield from call_groups.set_up(survey.submission, group, budget)
    is_whole = not (isinstance(prepared, str) or prepared.is_extracted)
    allowance = min(whole_budget.left, what_if.MAX_SLICES) if is_whole else MAX_SLICES
    budget.left = allowance
    table = yield from what_if.tabulate(group, prepared, merge_alike=True)
    spent = allowance - budget.left
    tried = {row.cause.key: row for row in table.causes}
    strategy = pods = peak = None
    if not isinstance(prepared, str):
        budget.left = searching = min(allowance, MAX_SLICES)
        search = yield from call_search.explore(prepared, group.scripted)
        spent += searching - budget.left
        budget.left = searching
        pods, peak = yield from _figures(search)
        strategy = _strategy_sources(prepared)
    whole_budget.left -= spent if is_whole else 0
    return OverviewRow(
        key=group.key,
        label=label,
        location=group.place.location,
        steps=group.steps,
        calls=len(group.reach.pods) if group.reach else 0,
        is_looped=any(key.startswith("with") for link in group.path for key in link.call_data),
        table=table,
        cells=tuple(tried.get(key) or CauseRow(cause, (), table.note) for key, cause in CAUSES.items()),
        strategy=strategy,
        pods=pods,
        peak_memory=peak,
    )


def _figures(search: CallSearch) -> Work[tuple[Figure, Figure | None]]:
    most = peak = 0
    for path in (search.heaviest(lambda edge: len(edge.sizes))[0], *search.largest()):
        if trial := (yield from search.run(path)):
            pods = [run.pod for node in trial.pods for run in node.pod_runs]
            most, peak = max(most, len(pods)), max(peak, *(pod.memory_request or 0 for pod in pods), 0)
    is_bound = not search.gap()
    restarts = workflow.submit(search.setup.submission).max_pod_restarts
    unfinished = search.setup.baseline.result.unfinished
    is_endless = search.is_endless or (unfinished is not None and unfinished.reason == "endless")
    memory = Figure(None) if search.keeps_growing() else Figure(peak, is_bound)
    return Figure(None) if is_endless else Figure(most, is_bound and not restarts), memory if peak else None


def _strategy_sources(prepared: GroupSetup) -> tuple[StrategySource, ...]:
    """The blocks of the call's own strategy, and then the parents that have one which can retry."""
    result, pod = prepared.setup.baseline.result, prepared.setup.baseline.pods[0]
    call = nodes.call_of(result, pod)
    layers = call.strategy.layers if call.strategy else ()
    sources = [StrategySource(_origin(layer), layer.location) for layer in layers]
    for parent in nodes.ancestors(result, call):
        if parent.strategy and call_groups.can_retry(parent):
            name = parent.template or parent.step
            sources.append(StrategySource(f"parent {name}", parent.strategy.layers[0].location))
    return tuple(sources)


def _origin(layer: Place) -> str:
    if layer.document.kind == "workflowDefaults":
        return "controller defaults"
    return {"": "template", "spec": "workflow spec"}.get(layer.origin, layer.origin)
