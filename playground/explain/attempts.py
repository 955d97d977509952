"""The attempts of a run as rows, one series per step, with the steps that went the same way grouped."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import NamedTuple

from playground.explain import cause, chains, endings, grouping, history, nodes, root_cause, rounds
from playground.explain.endings import Mark
from playground.explain.rounds import Round
from playground.model.location import Location
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase
from playground.model.records import Pod
from playground.model.result import Node, Result
from playground.support import words

_ROUND_KEY = " / before retry "  # in the key of a node that `argo retry` dropped or reset, after its name
_POD_KEY = " / pod "  # in the key of a replaced pod, after its attempt's key


class AttemptRow(NamedTuple):
    """One attempt: a pod, or one run of a steps or DAG template. Each pod that Argo made again has a row too."""

    node: Node
    number: int  # its position in the series, from 1
    caption: str  # the attempt's number within its round; `2a` and `2b` for the pods of one attempt
    key: str  # selects it; the node's name if `is_current`
    round: Round
    is_kept: bool  # a later `argo retry` left it as it was
    pod: Pod | None
    mark: Mark
    label: str  # `OOM`, `exit 1`, `no pod`
    needs: int | None  # bytes that the job needs, if a failure rule says so
    body_variables: Mapping[str, str]  # as the template's tags saw them; empty with no `retryStrategy`
    expression_variables: Mapping[str, str]  # as `retryStrategy.expression` saw them, or would have
    sentence: str
    location: Location | None  # of the field that decided
    waited: int  # seconds of backoff after it
    is_replaced: bool = False  # Argo made another pod for its node

    @property
    def request(self) -> int | None:
        """In bytes; None with no pod, or if the pod sets none."""
        return self.pod.memory_request if self.pod else None

    @property
    def limit(self) -> int | None:
        return self.pod.memory_limit if self.pod else None

    @property
    def is_current(self) -> bool:
        """Whether it is how a node of the final result ended."""
        return self.key == self.node.name

    @property
    def line(self) -> int | None:
        return self.location.line if self.location else None


class Attempted(NamedTuple):
    """An attempt, and the round in which it ran."""

    node: Node
    round: Round
    key: str


class AttemptedStep(NamedTuple):
    """One step with its attempts of all rounds."""

    head: Node  # its Retry node, or its first pod
    result: Result  # the last that has it
    attempts: list[Attempted]

    @property
    def title(self) -> str:
        title = nodes.title(self.result, self.head)
        outer = cause.retried_parent(self.result, self.head) if self.head.type == NodeType.RETRY else None
        if outer is None or outer.attempt is None:
            return title
        return f"{title}, in attempt {outer.attempt.index + 1} of {nodes.title(self.result, outer)}"


@dataclass(frozen=True)
class Series:
    """The attempts of one step. It stands for all steps that went the same way, and its rows are those of `shown`."""

    key: str  # the name of the first step's head
    title: str
    template: str
    steps: tuple[AttemptedStep, ...] = field(compare=False, repr=False)
    shown: AttemptedStep = field(compare=False, repr=False)
    rows: tuple[AttemptRow, ...]
    members: Mapping[str, AttemptedStep] = field(compare=False, repr=False)  # by a head's name, or an attempt's key
    round_count: int  # of the run

    @property
    def count(self) -> int:
        return len(self.steps)

    @property
    def has_pods(self) -> bool:
        """False for the attempts of a steps or DAG template."""
        return any(row.node.type == NodeType.POD for row in self.rows)

    @property
    def current_rows(self) -> list[AttemptRow]:
        """A row for each of the step's attempts in the final result."""
        return [row for row in self.rows if row.is_current]


def series(result: Result) -> list[Series]:
    """All series of a run, in the order in which they began."""
    every_round = rounds.of(result)
    steps = _steps(every_round)
    alike: dict[Hashable, list[AttemptedStep]] = {}
    for step in steps:
        endings_key = ((one.round.number, chains.outcome_key(one.node)) for one in step.attempts)
        alike.setdefault((step.head.qualified_template, step.head.step, step.head.is_hook, *endings_key), []).append(
            step
        )
    groups = [group for same in alike.values() for group in grouping.by_duration(same, _seconds_at_work)]
    position = {step.head.name: index for index, step in enumerate(steps)}
    groups.sort(key=lambda group: position[group[0].head.name])
    return [_series(group, len(every_round)) for group in groups]


def main_series(among: Sequence[Series]) -> Series | None:
    """The series to show first: one of pods, with failures, changing memory and many attempts, in that priority."""

    def priority(one: Series) -> tuple[int, ...]:
        has_failure = any(row.mark != "success" for row in one.rows)
        failed = one.rows[-1].mark != "success"
        sizes = len({row.request for row in one.rows if row.request is not None})
        return one.has_pods, has_failure, sizes > 1, len(one.rows), failed, sizes, one.rows[0].node.attempt is not None

    return max(among, key=priority, default=None)


def series_of(among: Sequence[Series], result: Result, key: str) -> Series | None:
    """The series that shows a node or a row: its own, else the main one below it, else the nearest one above it."""
    name = key.partition(_ROUND_KEY)[0]
    if own := _showing(among, [key, name]):
        return own
    node = result.by_name.get(name)
    if node is None:
        return None
    below, stack = [], [node]
    while stack:
        below.append((top := stack.pop()).name)
        stack += reversed(result.children.get(top.name, ()))
    names = set(below)
    if main := main_series([one for one in among if not names.isdisjoint(one.members)]):
        return _showing([main], below)
    return _showing(among, [above.name for above in nodes.ancestors(result, node)])


def caption_with_round(row: AttemptRow) -> str:
    """The row's caption, for a table that has no heading for each round."""
    return f"{row.caption} (round {row.round.number + 1})" if row.round.number else row.caption


def row_key(node: Node, this: Round, final: Result) -> str:
    """The key that selects a node of a round: its name, unless a later `argo retry` dropped or reset it."""
    retries = [applied for applied in final.actions if applied.before]
    for number, applied in enumerate(retries[this.number :], this.number + 1):
        if node.name in applied.deleted or node.name in applied.reset:
            return f"{node.name}{_ROUND_KEY}{number}"
    return node.name


def _showing(among: Sequence[Series], keys: Sequence[str]) -> Series | None:
    """The series that has the first of `keys`, with the rows of that very step."""
    for key in keys:
        for one in among:
            if step := one.members.get(key.partition(_POD_KEY)[0]):
                return one if step is one.shown else replace(one, shown=step, rows=_rows(step, one.round_count))
    return None


def _steps(every_round: list[Round]) -> list[AttemptedStep]:
    final, steps = every_round[-1].result, dict[Hashable, AttemptedStep]()
    for this in every_round:
        for key, (head, attempts) in chains.of(this.result).items():
            earlier = steps[key].attempts if key in steps else []
            new = [Attempted(node, this, row_key(node, this, final)) for node in attempts if not this.kept(node)]
            steps[key] = AttemptedStep(head, this.result, earlier + new)
    return [step for step in steps.values() if step.attempts]


def _seconds_at_work(step: AttemptedStep) -> int:
    return sum(nodes.seconds_at_work(one.node) for one in step.attempts)


def _series(group: list[AttemptedStep], round_count: int) -> Series:
    first = group[0]
    return Series(
        key=first.head.name,
        title=_title(group),
        template=first.head.qualified_template,
        steps=tuple(group),
        shown=first,
        rows=_rows(first, round_count),
        members={key: step for step in group for key in (step.head.name, *(one.key for one in step.attempts))},
        round_count=round_count,
    )


def _title(group: list[AttemptedStep]) -> str:
    """Steps of one site are the same step, run again because a template around it was retried."""
    first = group[0]
    if len(group) == 1:
        return first.title
    title, others = nodes.title(first.result, first.head), len({step.head.site for step in group}) - 1
    if not others:
        return f"{title} and its " + ("rerun" if len(group) == 2 else f"{len(group) - 1:,} reruns")
    reruns = len(group) - others - 1
    return f"{title} and {others:,} more like it" + (f", with {words.count(reruns, 'rerun')}" if reruns else "")


def _rows(step: AttemptedStep, round_count: int) -> tuple[AttemptRow, ...]:
    rows: list[AttemptRow] = []
    made = dict[int, int]()  # attempts so far, by round
    for one in step.attempts:
        made[one.round.number] = made.get(one.round.number, 0) + 1
        count = one.node.attempt.index + 1 if one.node.attempt else made[one.round.number]
        is_kept = one.key == one.node.name and one.round.number < round_count - 1
        rows += _rows_of_pods(_row(one, len(rows) + 1, str(count), is_kept))
    return tuple(rows)


def _row(attempted: Attempted, number: int, caption: str, is_kept: bool) -> AttemptRow:
    node, this, key = attempted
    attempt, decision, deciding = node.attempt, nodes.decision_after(node), endings.deciding_reason(node)
    mark, label = endings.mark(node)
    return AttemptRow(
        node=node,
        number=number,
        caption=caption,
        key=key,
        round=this,
        is_kept=is_kept,
        pod=nodes.last_pod(node),
        mark=mark,
        label=label,
        needs=node.played.needs_memory if node.played else None,
        body_variables=attempt.body_variables if attempt else {},
        expression_variables=(attempt.expression_variables if attempt else None) or {},
        sentence=_sentence(this, node),
        location=deciding.location if deciding else None,
        waited=decision.waited if decision else 0,
    )


def _rows_of_pods(last: AttemptRow) -> Iterator[AttemptRow]:
    """The row of an attempt, after one for each pod that Argo replaced. Their `lastRetry` is not recorded."""
    replaced = last.node.pod_runs[:-1]
    for index, run in enumerate(replaced):
        mark, label = endings.pod_mark(run)
        yield last._replace(
            number=last.number + index,
            caption=_pod_caption(last.caption, index),
            key=f"{last.key}{_POD_KEY}{index + 1}",
            pod=run.pod,
            mark=mark,
            label=label,
            body_variables={name: value for name, value in last.body_variables.items() if name == "retries"},
            expression_variables={},
            sentence=run.replaced.text if run.replaced else "",
            location=run.replaced.location if run.replaced else None,
            waited=0,
            is_replaced=True,
        )
    count = len(replaced)
    yield last._replace(number=last.number + count, caption=_pod_caption(last.caption, count)) if count else last


def _pod_caption(attempt: str, index: int) -> str:
    return attempt + (ascii_lowercase[index] if index < len(ascii_lowercase) else f".{index + 1}")


def _sentence(this: Round, node: Node) -> str:
    result = this.result
    call = nodes.call_of(result, node)
    is_first = call is not node and node.attempt is not None and not node.attempt.index
    sentences = [history.before_the_end(result, call) if is_first else "", history.before_the_end(result, node)]
    return " ".join(filter(None, [*sentences, _ending(this, node)]))


def _ending(this: Round, node: Node) -> str:
    result, explanation = this.result, history.ending(this, node)
    if node.phase not in FAILED_OR_ERROR:
        return explanation or ("Succeeded." if node.phase == Phase.SUCCEEDED else "Still under way when the run ended.")
    if not node.attempt and not root_cause.is_shutdown(node):
        if node.place and node.place.is_stand_in:
            return f"{explanation} The template is not in the text, so no retry is assumed.".strip()
        own = " of its own" if any(above.attempt for above in nodes.ancestors(result, node)) else ""
        return f"{explanation} Not retried: the template has no `retryStrategy`{own}.".strip()
    if node.type in nodes.PARENT_TYPES and (culprit := cause.trace(result, node)[-1]) is not node:
        return f"{nodes.code_title(result, culprit)} {endings.verb_phrase(culprit)}. {explanation}".strip()
    return explanation or "Argo never came back to decide on this attempt."
