"""The index of one run that every rule's check receives."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from playground.argo import templates, workflow
from playground.argo.templates import Library
from playground.argo.validation import validate_in_slices
from playground.explain import nodes
from playground.lint.engine.placeholders import Placeholders
from playground.model.document import Json, Place
from playground.model.errors import ArgoError, NotSimulated, OverBudget
from playground.model.phases import Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Decision, Reason, Strategy, TagUse
from playground.model.result import Node, Result
from playground.model.submission import Submission
from playground.scenario.objects import LIBRARY_KINDS
from playground.support import words
from playground.support.work import run_to_end
from playground.trials import inspection
from playground.trials.references import strings_in

_ROUTINE = frozenset((ReasonCode.CHILD_FAILED, ReasonCode.OMITTED, ReasonCode.EMPTY_LOOP, ReasonCode.WHEN_FALSE))
_SPEC_FIELDS = ("podSpecPatch", "templateDefaults", "retryStrategy", "arguments", "hooks")


class Retry(NamedTuple):
    """A Retry node, with its strategy and its attempts."""

    node: Node
    strategy: Strategy
    attempts: list[Node]

    @property
    def limit(self) -> int | None:
        """None if there is none, or it is no number."""
        allowed = nodes.allowed_attempts(self.node)
        return None if allowed is None else allowed - 1

    @property
    def last_decision(self) -> Decision | None:
        attempt = self.attempts[-1].attempt if self.attempts else None
        return attempt.decision if attempt else None


class WrittenCall(NamedTuple):
    """A step or task as it is written, in a template that the run entered."""

    data: Json
    place: Place
    parent: Node  # the first node of the steps or DAG template


class RunIndex:
    """A run's records, grouped for the rules in one pass. Loop items that went the same way are kept once."""

    def __init__(self, submission: Submission, result: Result) -> None:
        self.submission = submission
        self.release = submission.release
        self.result = result
        self.placeholders = Placeholders(submission, result)
        self.refusal = None if result.nodes else result.reason  # why the workflow ended before it had a node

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
                reasons.setdefault((reason.rule, reason.place, reason.details.tag), (node, reason))
            if node.played and node.played.override == "no-room":
                unscheduled.setdefault(node.place, node)
            for use in node.tags:
                if use.value is None or inspection.is_expression(use.tag):
                    tags.setdefault(
                        (use.tag, use.problem, node.qualified_template, node.step, not node.pod), (node, use)
                    )

        retries: dict[Hashable, Retry] = {}
        for node, strategy in retry_nodes:
            own = attempts.get(node.name, [])
            settings = strategy.data.get("limit"), strategy.data.get("expression")
            if (signature := (node.place, settings, *map(_signature, own))) not in retries:
                retries[signature] = Retry(node, strategy, own)

        self.reasons = list(reasons.values())  # why nodes failed or stopped, each with the first such node
        self.tags = list(tags.values())  # the expressions, and the plain tags that were left as text
        self.parents = parents  # the first node of each steps or DAG template
        self.unscheduled = list(unscheduled.values())  # the pods that no cluster node has room for
        self.retries = list(retries.values())

    @cached_property
    def strategies(self) -> list[Retry]:
        """One Retry node for each strategy."""
        distinct: dict[Hashable, Retry] = {}
        for retry in self.retries:
            distinct.setdefault((retry.strategy.layers, retry.strategy.data.get("expression")), retry)
        return list(distinct.values())

    @cached_property
    def waits(self) -> list[Reason]:
        """What an unfinished run waits for, with the first wait for each field and tag."""
        return list({(wait.place, wait.details.tag): wait for wait in reversed(self.result.waits)}.values())

    @cached_property
    def calls(self) -> list[WrittenCall]:
        """The steps and tasks of the templates that the run entered."""
        return [
            WrittenCall(data, place, parent)
            for template, parent in self.parents.items()
            for data, place in templates.calls(template.value or {}, template)
        ]

    @cached_property
    def layers(self) -> tuple[Place, ...]:
        """The specs that make up the running workflow, strongest first."""
        return () if self.refusal else workflow.submit(self.submission).layers

    @cached_property
    def is_valid_library(self) -> bool:
        """Whether the workflow is a library that a caller completes, and that passes Argo's validation of those."""
        if self.submission.main.kind not in LIBRARY_KINDS or not self.submission.scenario.stand_ins:
            return False
        try:
            submitted = workflow.submit(self.submission)
            run_to_end(validate_in_slices(submitted, Library(submitted), as_library=True))
        except (ArgoError, OverBudget, NotSimulated):
            return False
        return True

    def fields_with(self, node: Node, text: str) -> Iterator[Place]:
        """The fields that hold `text` and bear on the node, nearest first."""
        inherited = (layer.at(field) for layer in self.layers for field in _SPEC_FIELDS)
        callers = (parent.call_place for parent in nodes.ancestors(self.result, node))
        for places in ((node.call_place, node.place), inherited, callers):
            for place in filter(None, places):
                yield from (field for field, value in strings_in(place) if text in value)


def name_of(node: Node) -> str:
    """The node's template, marked as code. An inline one goes by its step."""
    return words.code(node.qualified_template or node.step or node.display_name)


def attempt_of(node: Node) -> str:
    """`name_of`, with the attempt's number if the node is an attempt. For the start of a sentence."""
    return f"Attempt {node.attempt.index + 1} of {name_of(node)}" if node.attempt else name_of(node)


def is_read(node: Node, place: Place) -> bool:
    """Whether Argo used the field for this node. Of a skipped step it uses only the `when`."""
    return node.phase not in (Phase.SKIPPED, Phase.OMITTED) or place.path[-1] == "when"


def outcome_kind(node: Node) -> str:
    """The kind of outcome that the node's pod took, if it took one."""
    return node.played.outcome.kind if node.played and node.played.outcome else ""


def _signature(attempt: Node) -> Hashable:
    """All that the checks read of an attempt, apart from its times."""
    pod, played, record = attempt.pod, attempt.played, attempt.attempt
    return (
        pod and (pod.memory_request, pod.memory_limit),
        played and played.outcome and (played.outcome.kind, played.override),
        attempt.exit_code,
        record and record.decision and record.decision.reason.rule,
    )
