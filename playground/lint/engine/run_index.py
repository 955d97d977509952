"""One run, sorted for the checks in a single pass. Shards that went the same way are kept once."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from playground.argo import templates, workflow
from playground.explain import nodes
from playground.lint.edits.changes import strings_in
from playground.lint.engine.placeholders import Guesses
from playground.model.document import Json, Place
from playground.model.records import Reason, Strategy, TagUse
from playground.model.result import Node, Result
from playground.model.submission import Submission
from playground.support import words

_ROUTINE = frozenset(("child-failed", "omitted", "empty-loop", "when-false"))
_SPEC_FIELDS = ("podSpecPatch", "templateDefaults", "retryStrategy", "arguments", "hooks")


class Retry(NamedTuple):
    node: Node
    strategy: Strategy
    attempts: list[Node]

    @property
    def limit(self) -> int | None:
        """None if there is none, or it is no number."""
        allowed = nodes.allowed_attempts(self.node)
        return None if allowed is None else allowed - 1

    @property
    def line(self) -> int | None:
        """That of its template."""
        return self.node.place.line if self.node.place else None


class Call(NamedTuple):
    """A step or task as it is written, in a template that the run entered."""

    data: Json
    place: Place
    holder: Node


class RunIndex:
    def __init__(self, submission: Submission, result: Result) -> None:
        self.submission = submission
        self.release = submission.release
        self.result = result
        self.guesses = Guesses(submission, result)

        reasons: dict[Hashable, tuple[Node, Reason]] = {}
        tags: dict[Hashable, tuple[Node, TagUse]] = {}
        parents: dict[Place, Node] = {}
        attempts: dict[str | None, list[Node]] = {}
        unscheduled: dict[Place | None, Node] = {}
        retry_nodes = []
        for node in result.nodes:
            if node.attempt:
                attempts.setdefault(node.parent, []).append(node)
            if node.strategy:
                retry_nodes.append((node, node.strategy))
            elif node.type in nodes.PARENT_TYPES and node.place:
                parents.setdefault(node.place, node)
            if (reason := node.reason) and reason.rule not in _ROUTINE:
                reasons.setdefault((reason.rule, reason.place, reason.values.get("tag")), (node, reason))
            if node.played and node.played.override == "no-room":
                unscheduled.setdefault(node.place, node)
            for use in node.tags:
                if use.value is None or use.tag[2] == "=":
                    tags.setdefault((use.tag, use.problem, node.template, node.step, not node.pod), (node, use))

        retries: dict[Hashable, Retry] = {}
        for node, strategy in retry_nodes:
            own = attempts.get(node.name, [])
            settings = strategy.data.get("limit"), strategy.data.get("expression")
            if (course := (node.place, settings, *map(_course, own))) not in retries:
                retries[course] = Retry(node, strategy, own)

        self.reasons = list(reasons.values())
        self.tags = list(tags.values())  # the expressions, and the plain tags that were left as text
        self.parents = parents  # the first node of each steps or DAG template
        self.unscheduled = list(unscheduled.values())
        self.retries = list(retries.values())

    @cached_property
    def strategies(self) -> list[Retry]:
        """One Retry node for each strategy."""
        distinct: dict[Hashable, Retry] = {}
        for retry in self.retries:
            distinct.setdefault((retry.strategy.layers, retry.strategy.data.get("expression")), retry)
        return list(distinct.values())

    @cached_property
    def calls(self) -> list[Call]:
        return [
            Call(data, place, holder)
            for template, holder in self.parents.items()
            for data, place in templates.calls(template.value or {}, template)
        ]

    @cached_property
    def layers(self) -> tuple[Place, ...]:
        """The specs that make up the running workflow, strongest first."""
        return workflow.submit(self.submission).layers

    def locate(self, node: Node, text: str) -> Iterator[Place]:
        """The fields that hold `text` and bear on the node, nearest first."""
        inherited = (layer.at(field) for layer in self.layers for field in _SPEC_FIELDS)
        callers = (parent.call_place for parent in nodes.ancestors(self.result, node))
        for places in ((node.call_place, node.place), inherited, callers):
            for place in filter(None, places):
                yield from (field for field, value in strings_in(place) if text in value)


def name_of(node: Node) -> str:
    """The node's template, marked as code. An inline one goes by its step."""
    return words.code(node.template or node.step or node.display_name)


def attempt_of(node: Node) -> str:
    """The same, with the number of the attempt if the node is one. It starts a sentence."""
    return f"Attempt {node.attempt.index + 1} of {name_of(node)}" if node.attempt else name_of(node)


def is_read(node: Node, place: Place) -> bool:
    """Of a step that was skipped, Argo has used only the `when`."""
    return node.phase not in ("Skipped", "Omitted") or place.path[-1] == "when"


def kind_of(node: Node) -> str:
    """The kind of outcome that the node's pod took, if it took one."""
    return node.played.outcome.kind if node.played and node.played.outcome else ""


def _course(attempt: Node) -> Hashable:
    """All that the checks read of an attempt, apart from its times."""
    pod, played, record = attempt.pod, attempt.played, attempt.attempt
    return (
        pod and (pod.memory_request, pod.memory_limit),
        played and played.outcome and (played.outcome.kind, played.override),
        attempt.exit_code,
        record and record.decision and record.decision.reason.rule,
    )
