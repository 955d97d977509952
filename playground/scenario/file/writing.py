"""Writing a scenario as plain data and as a file. Fields that have their default value are left out."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, TypeVar

import yaml

from playground.lang.go.duration import format_seconds
from playground.model.document import Json
from playground.model.scenario import (
    DEFAULT_DURATION,
    DEFAULT_EXIT_CODES,
    SUCCESS,
    Action,
    Alternative,
    Bounds,
    Case,
    ControllerSettings,
    Expect,
    FailureRule,
    Job,
    Lesson,
    Odds,
    Outcome,
    RandomFailure,
    Scenario,
    Spread,
    StepExpect,
)
from playground.scenario.file.reading import FORMAT
from playground.support.yaml.scalars import resolve

T = TypeVar("T")

_FLOW_WIDTH = 90
_ONE_LINE_KEYS = {
    *("min", "max", "memory", "nodeMemory", "nodes", "ephemeral-storage", "duration", "median", "p95"),
    *("outcome", "chance", "perHour", "gibHour", "cpuHour"),
}
# What a block scalar cannot hold, or holds only as a plain line break.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def to_data(scenario: Scenario) -> Json:
    return _given(
        scenario=FORMAT,
        title=scenario.title or None,
        notes=scenario.notes or None,
        argo=scenario.argo,
        **{"from": scenario.source},
        path=scenario.path,
        workflow=scenario.workflow,
        entrypoint=scenario.entrypoint,
        standIns=scenario.stand_ins or None,
        manifest=scenario.manifest if scenario.source is None else None,
        files=dict(scenario.files) or None,
        parameters=dict(scenario.parameters) or None,
        controller=_controller(scenario.controller) or None,
        cluster=_given(nodeMemory=scenario.node_memory, nodes=scenario.node_count) or None,
        failures=[_rule(rule) for rule in scenario.failures] or None,
        replay=scenario.replay
        and _given(digest=scenario.replay.digest, estimatedMemory=scenario.replay.estimated_memory or None),
        actions=[_action(action) for action in scenario.actions] or None,
        odds=scenario.odds and _odds(scenario.odds),
        compare=[_alternative(alternative) for alternative in scenario.compare] or None,
        expect=scenario.expect and expect_data(scenario.expect),
        lesson=scenario.lesson and _lesson(scenario.lesson),
        view={name: text for name, text in vars(scenario.view).items() if text} or None,
        typed=dict(scenario.typed) or None,
    )


def dump(scenario: Scenario) -> str:
    return dump_data(to_data(scenario))


def dump_data(data: Any) -> str:
    """Plain data as a person would write it in YAML."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30)


def _given(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _outcome(outcome: Outcome) -> Json | str | int:
    if outcome.exit_code and outcome == Outcome("exit", outcome.exit_code):
        return outcome.exit_code
    if outcome == Outcome.of(outcome.kind):
        return outcome.kind
    data: Json = {"kind": outcome.kind}
    if outcome.kind == "exit" or outcome.exit_code != DEFAULT_EXIT_CODES[outcome.kind]:
        data["exitCode"] = outcome.exit_code
    return data | _given(
        duration=None if outcome.duration == DEFAULT_DURATION else format_seconds(outcome.duration),
        pending=format_seconds(outcome.pending) if outcome.pending else None,
        container=outcome.container,
        reason=outcome.reason,
        memory=outcome.memory,
        message=outcome.message,
        result=outcome.result,
        parameters=dict(outcome.parameters) or None,
    )


def _rule(rule: FailureRule) -> Json:
    return _given(
        template=rule.template,
        step=rule.step,
        item=rule.item,
        site=rule.site,
        sequence=[_outcome(outcome) for outcome in rule.sequence] or None,
        then=None if rule.then == SUCCESS else _outcome(rule.then),
        assumed=rule.assumed or None,
        needs=dict(rule.needs) or None,
        inheritNeeds=rule.inherits_needs or None,
        shared=rule.shared or None,
        resume=None if rule.resume is None else format_seconds(rule.resume),
    )


def _odds(odds: Odds) -> Json:
    prices = odds.prices
    return _given(
        runs=None if odds.runs == Odds.runs else odds.runs,
        seed=None if odds.seed == Odds.seed else odds.seed,
        prices=prices and _given(gibHour=prices.gib_hour or None, cpuHour=prices.cpu_hour or None),
        jobs=[_job(job) for job in odds.jobs] or None,
    )


def _job(job: Job) -> Json:
    samples = [
        _given(memory=memory, duration=None if seconds is None else format_seconds(seconds))
        for memory, seconds in job.samples
    ]
    return _given(
        template=job.template,
        step=job.step,
        item=job.item,
        site=job.site,
        duration=job.duration and _spread(job.duration, format_seconds),
        memory=job.memory and _spread(job.memory, str),
        oomAt=None if job.oom_at == Job.oom_at else _percent(job.oom_at),
        failures=[_random_failure(failure) for failure in job.failures] or None,
        madeUp=list(job.made_up) or None,
        notes=job.notes or None,
        samples=samples or None,
    )


def _spread(spread: Spread[T], write: Callable[[T], str]) -> Json | str:
    return write(spread.median) if spread.p95 is None else {"median": write(spread.median), "p95": write(spread.p95)}


def _random_failure(failure: RandomFailure) -> Json:
    how_often = _given(chance=_percent(failure.chance), perHour=failure.per_hour, madeUp=failure.made_up or None)
    return {"outcome": _outcome(failure.outcome), **how_often}


def _percent(share: float | None) -> str | None:
    """In decimal arithmetic, so that 0.07 is `7%` and reads back as the same number."""
    return None if share is None else f"{Decimal(repr(share)).scaleb(2):f}%"


def _controller(controller: ControllerSettings) -> Json:
    restart = controller.failed_pod_restart
    return _given(
        workflowDefaults=_as_dict(controller.workflow_defaults),
        transientErrorPattern=controller.transient_error_pattern or None,
        failedPodRestart=restart and {"enabled": restart.enabled, "maxRestarts": restart.max_restarts},
        mainContainer=_as_dict(controller.main_container),
        executor=_as_dict(controller.executor),
    )


def _as_dict(mapping: Mapping[str, Any] | None) -> Json | None:
    return None if mapping is None else dict(mapping)


def _action(action: Action) -> Json:
    if action.do != "retry":
        return {"do": action.do, "at": format_seconds(action.at)}
    return _given(
        do=action.do,
        after=format_seconds(action.after),
        parameters=dict(action.parameters) or None,
        restartSuccessful=action.restart_successful or None,
        nodeFieldSelector=action.node_field_selector or None,
    )


def _alternative(alternative: Alternative) -> Json:
    return _given(
        title=alternative.title or None,
        argo=alternative.argo,
        workflow=alternative.workflow,
        manifest=alternative.manifest,
        files=None if alternative.files is None else dict(alternative.files),
        parameters=None if alternative.parameters is None else dict(alternative.parameters),
        controller=alternative.controller and _controller(alternative.controller),
    )


def _bounds(bounds: Bounds | None) -> Any:
    if bounds is None:
        return None
    ends = _given(min=bounds.min, max=bounds.max)
    ends = {name: int(end) if str(resolve(end)) == end and end.isdecimal() else end for name, end in ends.items()}
    return ends["min"] if ends and bounds.min == bounds.max else ends


def expect_data(expect: Expect) -> Json:
    return _given(
        phase=expect.phase,
        pods=_bounds(expect.pods),
        duration=_bounds(expect.duration),
        peakMemory=_bounds(expect.peak_memory),
        gibHours=_bounds(expect.gib_hours),
        memory={template: list(requests) for template, requests in expect.memory.items()} or None,
        findings=None if expect.findings is None else list(expect.findings),
        succeeds=expect.succeeds and _given(min=_percent(expect.succeeds.min), max=_percent(expect.succeeds.max)),
        steps=[_step_expect(step) for step in expect.steps] or None,
        cases=[_case(case) for case in expect.cases] or None,
    )


def _step_expect(step: StepExpect) -> Json:
    return _given(
        title=step.title or None,
        template=step.template,
        step=step.step,
        item=step.item,
        under=step.under,
        pods=_bounds(step.pods),
        succeeded=_bounds(step.succeeded),
        atOnce=_bounds(step.at_once),
        waits=None if step.waits is None else [format_seconds(wait) for wait in step.waits],
        duration=_bounds(step.duration),
        finishedAt=_bounds(step.finished_at),
        memory=None if step.memory is None else list(step.memory),
        lastRequest=_bounds(step.last_request),
        lastLimit=_bounds(step.last_limit),
        inputs={name: list(values) for name, values in step.inputs.items()} or None,
    )


def _case(case: Case) -> Json:
    return _given(
        title=case.title,
        argo=case.argo,
        failures=None if case.failures is None else [_rule(rule) for rule in case.failures],
        actions=None if case.actions is None else [_action(action) for action in case.actions],
        expect=expect_data(case.expect),
    )


def _lesson(lesson: Lesson) -> Json:
    return _given(
        question=lesson.question or None,
        choices=list(lesson.choices) or None,
        answer=lesson.answer,
        why=lesson.why or None,
        task=lesson.task or None,
        hint=lesson.hint or None,
        solution=lesson.solution and _alternative(lesson.solution),
        keep=None if lesson.keep is None else list(lesson.keep),
        start=lesson.start and {name: value for name, value in to_data(lesson.start).items() if name != "scenario"},
    )


class _Dumper(yaml.SafeDumper):
    """Writes several lines as a block, a short run of scalars on one line, and no aliases."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def choose_scalar_style(self) -> Any:
        # PyYAML gives up on a block for a tab or a space at the end of a line, though a block holds both.
        event: Any = self.event
        return "|" if event.style == "|" and not self.simple_key_context else super().choose_scalar_style()

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = None
        if "\n" in data and not _NEEDS_ESCAPE.search(data) and data.lstrip("\n")[:1] not in ("", "\t"):
            style = "|"
        elif "\n" in data or _NEEDS_ESCAPE.search(data) or resolve(data) != data:
            style = '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        node = super().represent_list(data)
        node.flow_style = _fit_one_line(node.value)
        return node

    def represent_dict(self, data: Any) -> yaml.MappingNode:
        node = super().represent_dict(data)
        is_small = data.keys() <= _ONE_LINE_KEYS or "kind" in data or "do" in data
        node.flow_style = is_small and _fit_one_line([item for pair in node.value for item in pair])
        return node


def _fit_one_line(nodes: list[yaml.Node]) -> bool:
    on_one_line = all(isinstance(node, yaml.ScalarNode) and node.style != "|" for node in nodes)
    return on_one_line and sum(len(node.value) + 2 for node in nodes) <= _FLOW_WIDTH


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(list, _Dumper.represent_list)
_Dumper.add_representer(dict, _Dumper.represent_dict)
