"""The scenario's `failures` as the pods of one run use them up: the rule that a pod follows, and its next outcome."""

from collections.abc import Sequence
from typing import NamedTuple

from playground.model.scenario import FailureRule, Outcome

_NO_RULE = FailureRule()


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
            self._first_with.setdefault((rule.template, rule.step, rule.item, rule.site), index)
        self._selector_sets = {tuple(each is not None for each in selectors) for selectors in self._first_with}

    def find(self, template: str, step: str | None, item: int | None, site: str) -> Cursor:
        """The first rule whose selectors all match. If `template` is `LIBRARY/NAME`, a rule for `NAME` does too."""
        names = {template, template.rpartition("/")[2]}
        keys = (
            (
                name if by_template else None,
                step if by_step else None,
                item if by_item else None,
                site if by_site else None,
            )
            for by_template, by_step, by_item, by_site in self._selector_sets
            for name in names
        )
        first = min((self._first_with[key] for key in keys if key in self._first_with), default=None)
        rule = _NO_RULE if first is None else self._rules[first]
        return Cursor(first, rule, None if rule.shared else site)

    def peek(self, cursor: Cursor) -> tuple[Outcome, int | None]:
        """The next outcome and its position in the sequence, which is None once `then` applies."""
        position = self._positions.get((cursor.rule_index, cursor.site), 0)
        sequence = cursor.rule.sequence
        return (sequence[position], position) if position < len(sequence) else (cursor.rule.then, None)

    def advance(self, cursor: Cursor, position: int | None) -> None:
        """Use up the outcome that `peek` gave at `position`."""
        if position is not None:
            self._positions[cursor.rule_index, cursor.site] = position + 1
