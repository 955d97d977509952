"""The trace of one evaluation: the value of each part of an expression, and which parts decided the result.

The evaluators of expr and of `when` report to a `Recorder` as they run. Nothing here evaluates anything, so a trace
cannot differ from the real result.
"""

import json
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count, islice
from typing import Any

from playground.lang.go.fmt import format_value
from playground.lang.go.values import Stringer, printable

_PREVIEW_CHARACTERS = 300
_PREVIEW_ITEMS = 8
_PREVIEW_DEPTH = 2


class PartKind(Enum):
    AND = auto()
    OR = auto()
    NOT = auto()
    TERNARY = auto()  # its children are the condition and the two branches
    DEFAULT = auto()  # `a ?? b`
    OTHER = auto()


class PartState(Enum):
    EVALUATED = auto()
    FAILED = auto()
    SKIPPED = auto()  # by a short circuit, or as the branch not taken


@dataclass(frozen=True, eq=False)
class Part:
    """A subexpression and its value. Literal operands are left out of `children`, except in logic and branches."""

    text: str
    state: PartState
    kind: PartKind = PartKind.OTHER
    value: str = ""  # see `preview`
    truth: bool | None = None  # the value, if it is a bool
    children: tuple["Part", ...] = ()
    compares_string_with_number: bool = False


@dataclass(slots=True)
class Record:
    """The latest evaluation of one syntax node."""

    order: int  # when it began, among all the records
    state: PartState = PartState.FAILED  # until it returns
    value: Any = None
    snapshot: str | None = None  # the preview of a map, which sprig may change in place later

    def part(self, text: str, kind: PartKind, children: tuple[Part, ...], is_mismatch: bool = False) -> Part:
        return Part(
            text=text,
            state=self.state,
            kind=kind,
            value=(self.snapshot or preview(self.value)) if self.state is PartState.EVALUATED else "",
            truth=self.value if isinstance(self.value, bool) else None,
            children=children,
            compares_string_with_number=is_mismatch,
        )


class Recorder:
    """Collects a `Record` for each syntax node that an evaluator visits."""

    def __init__(self) -> None:
        self.records: dict[Hashable, Record] = {}
        self._order = count()

    def record(self, node: Hashable, evaluate: Callable[..., Any], *arguments: Any) -> Any:
        """Call `evaluate`, and keep its result as the value of the node."""
        record = self.records[node] = Record(next(self._order))
        record.value = value = evaluate(*arguments)
        record.state = PartState.EVALUATED
        if type(value) is dict:
            record.snapshot = preview(value)
        return value


def is_string_and_number(left: Any, right: Any) -> bool:
    """Whether one value is a string and the other a number. Neither language ever finds such a pair equal."""
    return any(
        isinstance(one, str) and isinstance(other, int | float) and not isinstance(other, bool)
        for one, other in ((left, right), (right, left))
    )


def preview(value: Any, depth: int = 0) -> str:
    """A value as short text. A string is quoted, so that "137" cannot be mistaken for 137."""
    if isinstance(value, str):
        cut = "…" if len(value) > _PREVIEW_CHARACTERS else ""
        return json.dumps(printable(value[:_PREVIEW_CHARACTERS]) + cut, ensure_ascii=False)
    if value is None:
        return "nil"
    if isinstance(value, int | float | Stringer):
        return format_value(value)
    if callable(value):
        return "function"
    shown = _PREVIEW_ITEMS if depth < _PREVIEW_DEPTH else 0
    more = ["…"] if len(value) > shown else []
    if isinstance(value, Mapping):
        pairs = [f"{preview(key)}: {preview(item, depth + 1)}" for key, item in islice(value.items(), shown)]
        return "{" + ", ".join(pairs + more) + "}"
    return "[" + ", ".join([preview(item, depth + 1) for item in islice(value, shown)] + more) + "]"


def deciding_parts(root: Part) -> list[Part]:
    """The parts that settled the result, in source order.

    Of a failure, that is the innermost part that failed. Of a condition, it is the clauses that made it true or false.
    Of any other value, it is the conditions that chose between its branches.
    """
    if root.state is PartState.FAILED:
        while failed := [child for child in root.children if child.state is PartState.FAILED]:
            root = failed[-1]
        return [root]
    return _choices(root) if root.truth is None else _clauses(root)


def _clauses(condition: Part) -> list[Part]:
    evaluated = [child for child in condition.children if child.state is PartState.EVALUATED]
    if condition.kind in (PartKind.AND, PartKind.OR):
        short_circuit = condition.kind is PartKind.OR
        if condition.truth is short_circuit:  # one operand was enough
            evaluated = [child for child in evaluated if child.truth is short_circuit][:1]
    elif condition.kind not in (PartKind.NOT, PartKind.TERNARY):
        return [condition]
    return [clause for child in evaluated for clause in _clauses(child)] or [condition]


def _choices(part: Part) -> list[Part]:
    evaluated = [child for child in part.children if child.state is PartState.EVALUATED]
    own: list[Part] = []
    if evaluated and part.kind is PartKind.TERNARY:
        own = _clauses(evaluated.pop(0))
    elif evaluated and part.kind is PartKind.DEFAULT:
        own = [evaluated.pop(0)]
    return own + [choice for child in evaluated for choice in _choices(child)]
