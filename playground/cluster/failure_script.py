"""The scenario's `failures` as the pods of one run use them up: the rule that a pod follows, and its next outcome."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from playground.cluster import quantity
from playground.model.scenario import FailureRule, Outcome

_NO_RULE = FailureRule()
_WORKFLOW_NAME = re.compile(r"^[^.\[(]*")


class Cursor(NamedTuple):
    """One call site's view of the rule that it follows."""

    rule_index: int | None  # into `failures`; None if no rule matches
    rule: FailureRule
    site: str | None  # None if the rule is shared


class FailureScript:
    """The rules, with each call site's position in its sequence."""

    def __init__(self, rules: Sequence[FailureRule]) -> None:
        self._rules = rules
        self._positions: dict[tuple[int | None, str | None], int] = {}

        # A replay has a rule for every call site, so rules are looked up by their selectors and never scanned.
        self._first_with: dict[tuple[object, ...], int] = {}
        for index, rule in enumerate(rules):
            self._first_with.setdefault(
                (rule.template, rule.step, rule.item, rule.site and call_path(rule.site)), index
            )
        self._selector_sets = {tuple(each is not None for each in selectors) for selectors in self._first_with}

    def find(self, template: str, step: str | None, item: int | None, site: str) -> Cursor:
        """The first rule whose selectors all match. If `template` is `LIBRARY/NAME`, a rule for `NAME` does too."""
        names = {template, template.rpartition("/")[2]}
        keys = (
            (
                name if by_template else None,
                step if by_step else None,
                item if by_item else None,
                call_path(site) if by_site else None,
            )
            for by_template, by_step, by_item, by_site in self._selector_sets
            for name in names
        )
        matches = sorted({self._first_with[key] for key in keys if key in self._first_with})
        rule = self._with_inherited_needs(matches) if matches else _NO_RULE
        return Cursor(matches[0] if matches else None, rule, None if rule.shared else site)

    def _with_inherited_needs(self, matches: Sequence[int]) -> FailureRule:
        rule = self._rules[matches[0]]
        if matches[1:] and (rule.inherits_needs or rule.assumed):
            return replace(rule, needs={**self._with_inherited_needs(matches[1:]).needs, **rule.needs})
        return rule

    def peek(self, cursor: Cursor) -> tuple[Outcome, int | None]:
        """The next outcome and its position in the sequence, which is None once `then` applies."""
        position = self._positions.get((cursor.rule_index, cursor.site), 0)
        sequence = cursor.rule.sequence
        return (sequence[position], position) if position < len(sequence) else (cursor.rule.then, None)

    def advance(self, cursor: Cursor, position: int | None) -> None:
        """Use up the outcome that `peek` gave at `position`."""
        if position is not None:
            self._positions[cursor.rule_index, cursor.site] = position + 1

    def peek_at_size(self, cursor: Cursor, memory: int | None) -> tuple[Outcome, int | None]:
        """As `peek`, for a pod with this much memory. Recorded OOMs that say nothing about such a pod are passed over.

        Where the real run ended in one, the pod is taken to succeed.
        """
        while True:
            outcome, position = self.peek(cursor)
            if not _is_superseded(outcome, cursor.rule, memory):
                return outcome, position
            if position is None:
                return Outcome("success", 0, outcome.duration, None, outcome.result, outcome.parameters), None
            self.advance(cursor, position)


def call_path(site: str) -> str:
    """What a `site` selects by: all but the workflow's name, so that rules outlast a change of that."""
    return _WORKFLOW_NAME.sub("", site)


def recorded_memory(outcome: Outcome) -> int | None:
    """The bytes that the real pod had."""
    return None if outcome.memory is None else quantity.stored(outcome.memory).value


def known_oom(rule: FailureRule, position: int | None, memory: int | None) -> Outcome | None:
    """A recorded OOM before `position` which shows that this much memory is too little."""
    if not rule.sequence:
        return None
    outcome = rule.then if position is None else rule.sequence[position]
    if memory is None or "memory" in rule.needs or recorded_memory(outcome) == memory or outcome.is_main_oom:
        return None
    earlier = rule.sequence[:position]
    return next((one for one in earlier if one.is_main_oom and memory <= (recorded_memory(one) or -1)), None)


def _is_superseded(outcome: Outcome, rule: FailureRule, memory: int | None) -> bool:
    """Whether it is a recorded OOM that gives way to a stated need, or to more memory than the real pod had."""
    if not outcome.is_main_oom:
        return False
    had = recorded_memory(outcome)
    if "memory" in rule.needs:
        return had is not None or rule.assumed
    return had is not None and (memory is None or memory > had)
