"""From a real run in which no job fails to the parts that other runs are put together from."""

import json
import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from playground.argo import tags
from playground.argo.controller.dag.graph import TaskGraph
from playground.argo.run import Accepted
from playground.argo.templates import with_defaults
from playground.chance import blame, parts
from playground.chance.calls import CallModel
from playground.chance.deciding import DecidingText
from playground.chance.draws import Jobs, Site
from playground.chance.tally import Usage
from playground.explain import nodes
from playground.model.document import Json, Place
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase
from playground.model.result import Node, Result
from playground.support import words

_SHARED_FIELDS = ("synchronization", "memoize", "failFast", "daemon", "containerSet")
_FOR_EVERY_POD = ("podSpecPatch", "retryStrategy", "templateDefaults", "affinity", "nodeSelector")
_CHANGES_BY_RUN = re.compile(
    r"workflow\W{1,4}(?:outputs|duration|failures)|\bnow\b|startedAt|finishedAt|hostNodeName|(?:pod|node)\.name|\.id\b"
)
_READS_DURATION = re.compile(r"lastRetry(?!\.(?:exitCode|status|message|memreq))|maxDuration")


class CallsMeet(Exception):
    """The workflow's calls affect each other. The message is a clause that says how."""


class Plan(NamedTuple):
    part: parts.Part
    width: int  # the most calls that can run at once


class Planner:
    """Makes the plans of one workflow. They share what has been learnt about its calls."""

    def __init__(self, accepted: Accepted, jobs: Jobs) -> None:
        self._accepted, self._jobs = accepted, jobs
        self._spec = accepted.workflow.spec
        self._settings = {key: self._spec[key] for key in _FOR_EVERY_POD if key in self._spec}
        self._models: dict[Hashable, CallModel] = {}
        self._templates: dict[Place, Json] = {}
        self._deciding: dict[Place, DecidingText] = {}
        self._tags: dict[Place, str] = {}

    def plan(self, result: Result, root: Node) -> parts.Part:
        """The plan of the entrypoint or the exit handler. Raises CallsMeet."""
        if obstacle := next(self._obstacles(result), None):
            raise CallsMeet(obstacle)
        plan = self._call(result, root)
        if self._spec.get("parallelism", plan.width + 1) <= plan.width:
            raise CallsMeet("the workflow's `parallelism` can hold pods back")
        return plan.part

    def _obstacles(self, result: Result) -> Iterator[str]:
        scenario = self._accepted.scenario
        if scenario.actions:
            yield "the scenario has `actions`"
        if scenario.node_count:
            yield "the scenario counts its `nodes`"
        if any(rule.shared for rule in scenario.failures):
            yield "a failure rule is `shared`"
        if self._accepted.workflow.pod_settings.quotas:
            yield "the pods share a ResourceQuota"
        steps = {node.call_place for node in result.nodes if node.parent and node.call_place}
        if self._spec.get("hooks", {}).keys() - {"exit"} or any(_has_hooks(place.value) for place in steps):
            yield "the workflow has hooks"
        templates = [self._template(place) for place in dict.fromkeys(node.place for node in result.nodes) if place]
        for template in templates:
            for name in _SHARED_FIELDS:
                if template.get(name):
                    yield f"{_name(template)} has `{name}`"
        if found := _CHANGES_BY_RUN.search(DecidingText([self._settings, *templates]).text):
            yield f"the run's course depends on `{found[0].removeprefix('.')}`"

    def _template(self, place: Place) -> Json:
        if place not in self._templates:
            workflow = self._accepted.workflow
            self._templates[place] = with_defaults(
                place.value or {}, self._spec.get("templateDefaults"), workflow.release
            )
        return self._templates[place]

    def _call(self, result: Result, node: Node) -> Plan:
        if node.phase in FAILED_OR_ERROR:
            raise CallsMeet(f"{words.code(nodes.title(result, node))} fails whatever is drawn")
        if node.type == NodeType.SKIPPED:
            return Plan(parts.Fixed(), 0)
        if node.type == NodeType.TASK_GROUP:
            children = result.children.get(node.name, ())
            items = [self._call(result, child) for child in children]
            running = sum(child.phase == Phase.SUCCEEDED for child in children)
            return Plan(parts.Loop([item.part for item in items], running), sum(item.width for item in items))
        attempts = nodes.attempts_of(result, node)
        if node.type in nodes.PARENT_TYPES:
            return self._template_of_calls(result, node)
        if attempts and attempts[0].type in nodes.PARENT_TYPES:
            body = self._call(result, attempts[0])
            return Plan(parts.Retried(body.part), body.width)
        return Plan(self._leaf(node, attempts or [node]), 1)

    def _template_of_calls(self, result: Result, node: Node) -> Plan:
        assert node.place
        template = self._template(node.place)
        plan = self._steps(result, node) if node.type == NodeType.STEPS else self._dag(result, node, template["dag"])
        if 0 < template.get("parallelism", 0) <= plan.width:
            raise CallsMeet(f"the `parallelism` of {_name(template)} can hold pods back")
        return Plan(plan.part, max(plan.width, 1))

    def _steps(self, result: Result, node: Node) -> Plan:
        groups, width = [], 0
        for group in result.children.get(node.name, ()):
            children = result.children.get(group.name, ())
            plans = [self._call(result, child) for child in children]
            groups.append([self._step(node, child, plan) for child, plan in zip(children, plans, strict=True)])
            width = max(width, sum(plan.width for plan in plans))
        return Plan(parts.Steps(groups), width)

    def _dag(self, result: Result, node: Node, dag: Json) -> Plan:
        if dag.get("target"):
            raise CallsMeet("a DAG has a `target`")
        graph, by_name = TaskGraph(dag), blame.tasks_of(result, node)
        if by_name.keys() != set(graph.names):
            raise CallsMeet("a DAG ends before all of its tasks")
        children = [by_name[name] for name in graph.names]
        plans = [self._call(result, child) for child in children]
        loops = {
            index
            for index, child in enumerate(children)
            if child.type == NodeType.TASK_GROUP
            and any(item.phase == Phase.SUCCEEDED for item in result.children[child.name])
        }
        tasks = [self._step(node, child, plan) for child, plan in zip(children, plans, strict=True)]
        part = parts.Dag(graph, tasks, [child.phase for child in children], loops, self._accepted.workflow.release)
        return Plan(part, sum(plan.width for plan in plans))

    def _step(self, parent: Node, node: Node, plan: Plan) -> parts.Step:
        assert parent.place
        if parent.place not in self._tags:
            template = self._template(parent.place)
            steps = json.dumps({key: value for key, value in template.items() if key != "outputs"})
            self._tags[parent.place] = "".join(tags.find(steps)) + json.dumps(template.get("outputs"))
        name = re.escape(node.step or "")
        is_read = re.search(rf"(?:steps|tasks)(?:\W{{1,4}}{name}(?![\w-])|(?![.\[]))", self._tags[parent.place])
        return parts.Step(plan.part, (node.call_place and node.call_place.value) or {}, bool(is_read))

    def _leaf(self, node: Node, attempts: list[Node]) -> parts.Part:
        assert node.place
        site = self._jobs.site_of(node)
        pods = [pod for attempt in attempts for pod in attempt.pod_runs]
        if site and attempts[0].type != NodeType.SUSPEND:
            if not node.template or len(attempts) > 1 or len(pods) != 1:
                raise CallsMeet(f"{_name(self._template(node.place))} is inline, or does not start with a pod")
            return parts.Drawn(site, self._model(node, node.place, site), node.call_place)
        if node.finished_at is None or any(pod.played.outcome and pod.played.outcome.kind == "lost" for pod in pods):
            raise CallsMeet("a scripted pod is lost")
        return parts.Fixed(node.finished_at - (node.started_at or 0), Usage.of(pods, node.finished_at))

    def _model(self, node: Node, place: Place, site: Site) -> CallModel:
        template = self._template(place)
        if place not in self._deciding:
            self._deciding[place] = DecidingText([self._settings, template])
        deciding = self._deciding[place]
        inputs = {name: value for name, value in node.inputs.items() if deciding.reads(name)}
        if any("{{" in value for value in inputs.values()):
            raise CallsMeet(f"an input of {_name(template)} holds a tag")
        key = (place, site.job.index, node.step if ".name" in deciding.text else "", *inputs.items())
        if key not in self._models:
            backoff = json.dumps(node.strategy.data.get("backoff")) if node.strategy else ""
            reads_time = bool(_READS_DURATION.search(deciding.text + (backoff if "{{" in backoff else "")))
            self._models[key] = CallModel(self._accepted, node, template, site.job, reads_time)
        return self._models[key]


def _has_hooks(step: object) -> bool:
    return isinstance(step, dict) and ("hooks" in step or "onExit" in step)


def _name(template: Json) -> str:
    return words.code(template["name"]) if template.get("name") else "an inline template"
