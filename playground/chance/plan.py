"""From a real run in which no job fails to the parts that other runs are put together from."""

import json
import math
import re
from collections.abc import Hashable, Iterator, Set
from typing import NamedTuple

from playground.argo import tags
from playground.argo.controller.dag.graph import TaskGraph
from playground.argo.controller.retry.decision import PHASES_BY_POLICY, policy_of
from playground.argo.run import Accepted
from playground.argo.templates import with_defaults
from playground.chance import blame, parts, queues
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
_READS_STATUS = re.compile(r"workflow\W{1,4}status")
_READS_DURATION = re.compile(r"lastRetry(?!\.(?:exitCode|status|message|memreq))|maxDuration")


class CallsMeet(Exception):
    """The workflow's calls affect each other. The message is a clause that says how."""


class Plan(NamedTuple):
    part: parts.Part
    width: int  # the most pods that can run at once, but for those that already heed the workflow's `parallelism`


class Planner:
    """Makes the plans of one workflow. They share what has been learnt about its calls."""

    def __init__(self, accepted: Accepted, jobs: Jobs) -> None:
        self._accepted, self._jobs = accepted, jobs
        self._spec = accepted.workflow.spec
        self._workflow_limit: float = self._spec.get("parallelism", math.inf)
        self._settings = {key: self._spec[key] for key in _FOR_EVERY_POD if key in self._spec}
        self._models: dict[Hashable, CallModel] = {}
        self._templates: dict[Place, Json] = {}
        self._deciding: dict[Place, DecidingText] = {}
        self._tags: dict[Place, str] = {}

    def plan(self, result: Result, root: Node) -> parts.Part:
        """The plan of the entrypoint or the exit handler. Raises CallsMeet."""
        if obstacle := next(self._obstacles(result), None):
            raise CallsMeet(obstacle)
        plan = self._call(result, root, is_alone=True)
        if plan.width >= self._workflow_limit:
            raise CallsMeet("the workflow's `parallelism` holds back more than one group of pods")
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
        for template in self._templates_in(result):
            for name in _SHARED_FIELDS:
                if template.get(name):
                    yield f"{_name(template)} has `{name}`"
        if found := _CHANGES_BY_RUN.search(self._deciding_in(result)):
            yield f"the run's course depends on `{found[0].removeprefix('.')}`"

    def heeds_status(self, result: Result) -> bool:
        """Whether `workflow.status` can change what the exit handler does."""
        return bool(_READS_STATUS.search(self._deciding_in(result)))

    def _deciding_in(self, result: Result) -> str:
        return DecidingText([self._settings, self._spec.get("hooks", {}), *self._templates_in(result)]).text

    def _templates_in(self, result: Result) -> list[Json]:
        return [self._template(place) for place in dict.fromkeys(node.place for node in result.nodes) if place]

    def _template(self, place: Place) -> Json:
        if place not in self._templates:
            workflow = self._accepted.workflow
            self._templates[place] = with_defaults(
                place.value or {}, self._spec.get("templateDefaults"), workflow.release
            )
        return self._templates[place]

    def _call(self, result: Result, node: Node, is_alone: bool) -> Plan:
        """`is_alone` says that nothing else in the workflow can run meanwhile."""
        if node.phase in FAILED_OR_ERROR:
            raise CallsMeet(f"{words.code(nodes.title(result, node))} fails whatever is drawn")
        if node.type == NodeType.SKIPPED:
            return Plan(parts.Fixed(), 0)
        if node.type == NodeType.STEPS:
            return self._steps(result, node, is_alone)
        if node.type == NodeType.DAG:
            return self._dag(result, node, is_alone)
        attempts = nodes.attempts_of(result, node)
        if not attempts or attempts[0].type not in nodes.PARENT_TYPES:
            return Plan(self._leaf(node, attempts or [node]), 1)
        body = self._call(result, attempts[0], is_alone)
        return body._replace(part=parts.Retried(body.part, _heeded_phases(node)))

    def _steps(self, result: Result, node: Node, is_alone: bool) -> Plan:
        groups, width = [], 0
        for step_group in result.children.get(node.name, ()):
            children = result.children.get(step_group.name, [])
            group, plans, group_width = self._group(result, node, children, is_alone)
            groups.append((group, [self._step(node, *pair) for pair in zip(children, plans, strict=True)]))
            width = max(width, group_width)
        return Plan(parts.Steps(groups), width)

    def _group(
        self, result: Result, parent: Node, children: list[Node], is_alone: bool
    ) -> tuple[parts.Group, list[Plan], int]:
        """Calls that start side by side, their plans, and their width as far as the workflow's limit must allow it."""
        called = [child for child in children if child.type != NodeType.SKIPPED]
        plans = [self._call(result, child, is_alone and len(called) == 1) for child in children]
        members, width = [plan.part for plan in plans], sum(plan.width for plan in plans)
        limit, workflow_limit = self._limit_of(parent), self._workflow_limit if is_alone else math.inf
        pods = [part for part in members if isinstance(part, parts.Drawn | parts.Fixed)]
        is_of_pods = len(pods) == len(members) and all(_has_one_pod(result, child) for child in called)
        if is_of_pods and len(called) > min(limit, workflow_limit):
            return queues.PodQueue(pods, limit, workflow_limit), plans, 0 if is_alone else width
        if is_of_pods or len(called) < limit:
            return queues.AllAtOnce(members), plans, 0 if is_of_pods and is_alone else width
        if len(pods) + len(called) > len(members):
            raise _held_back(self._template_of(parent))
        widest = sorted(plan.width for plan in plans)[-int(limit) :]
        return queues.TemplateQueue(members, int(limit)), plans, sum(widest)

    def _dag(self, result: Result, node: Node, is_alone: bool) -> Plan:
        template = self._template_of(node)
        if template["dag"].get("target"):
            raise CallsMeet("a DAG has a `target`")
        graph, by_name = TaskGraph(template["dag"]), blame.tasks_of(result, node)
        if by_name.keys() != set(graph.names):
            raise CallsMeet("a DAG ends before all of its tasks")
        children = [by_name[name] for name in graph.names]
        called = [index for index, child in enumerate(children) if child.type != NodeType.SKIPPED]
        is_limited = min(self._limit_of(node), self._workflow_limit) < math.inf
        plans, loops, side_by_side = [], set(), 0
        for index, child in enumerate(children):
            is_apart = is_limited and all(
                other == index or graph.is_ancestor(other, index) or graph.is_ancestor(index, other) for other in called
            )
            items = result.children.get(child.name, []) if child.type == NodeType.TASK_GROUP else []
            running = sum(item.phase == Phase.SUCCEEDED for item in items)
            side_by_side += 0 if is_apart or child.type == NodeType.SKIPPED else max(running, 1)
            if running:
                loops.add(index)
            if items:
                group, _, width = self._group(result, node, items, is_alone and is_apart)
                plans.append(Plan(parts.Loop(group, running), width))
            else:
                plans.append(self._call(result, child, is_alone and is_apart))
        if side_by_side >= self._limit_of(node):
            raise _held_back(template)
        tasks = [self._step(node, child, plan) for child, plan in zip(children, plans, strict=True)]
        part = parts.Dag(graph, tasks, [child.phase for child in children], loops, self._accepted.workflow.release)
        return Plan(part, sum(plan.width for plan in plans))

    def _template_of(self, node: Node) -> Json:
        assert node.place
        return self._template(node.place)

    def _limit_of(self, node: Node) -> float:
        """A template's `parallelism`. Its children see it only if it is written in a template that has a name."""
        template = self._template_of(node)
        if (limit := template.get("parallelism", 0)) <= 0:
            return math.inf
        if not (node.template and node.place and node.place.at("parallelism").value):
            raise _held_back(template)
        return int(limit)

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
        # Under `parallelism` Argo may see late that a call is over, so a single pod is timed by itself.
        seconds = node.finished_at - (node.started_at or 0)
        if len(attempts) == len(pods) == 1 and pods[0].finished_at is not None:
            seconds = pods[0].finished_at - pods[0].created_at
        return parts.Fixed(seconds, Usage.of(pods, node.finished_at))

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


def _heeded_phases(retry: Node) -> Set[Phase]:
    """Those of an attempt after which the strategy may do more than stop. A backoff comes before any other rule."""
    strategy = retry.strategy.data if retry.strategy else {}
    if "backoff" in strategy:
        return FAILED_OR_ERROR
    if nodes.allowed_attempts(retry) == 1 or strategy.get("expression") == "false":
        return frozenset()
    return PHASES_BY_POLICY.get(policy_of(strategy), FAILED_OR_ERROR)


def _has_one_pod(result: Result, call: Node) -> bool:
    attempts = nodes.attempts_of(result, call) or [call]
    return len(attempts) == len(attempts[0].pod_runs) == 1


def _held_back(template: Json) -> CallsMeet:
    return CallsMeet(f"the `parallelism` of {_name(template)} holds back more than one kind of call")


def _has_hooks(step: object) -> bool:
    return isinstance(step, dict) and ("hooks" in step or "onExit" in step)


def _name(template: Json) -> str:
    return words.code(template["name"]) if template.get("name") else "an inline template"
