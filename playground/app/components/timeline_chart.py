"""The geometry of the timeline: a section for each round, with the bars of its nodes and locks on one scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from playground.explain import attempts, endings, nodes, rounds, tree, waits
from playground.explain.rounds import Round
from playground.explain.tree import TreeRow
from playground.model.phases import NodeType, Phase
from playground.model.reason_codes import ReasonCode
from playground.model.result import AppliedAction, Node, Result
from playground.model.timeline import Lock
from playground.support import words
from playground.support.work import Work

_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400)
_MAX_STEPS = 6
_UNITS = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))
_MAX_BARS = 100  # in one row
_MAX_LOCKS = 6
_MAX_SLOTS = 4  # rows for one semaphore
_ROUTINE = (ReasonCode.SUCCEEDED, ReasonCode.RETRY, ReasonCode.CACHE_HIT, ReasonCode.DAEMON_STOPPED)


class Bar(NamedTuple):
    """A stretch of time in a row."""

    style: str  # CSS classes
    start: int  # seconds from the first start
    end: int | None  # None while it goes on
    label: str = ""


class LockRow(NamedTuple):
    """A mutex, or one slot of a semaphore, with a bar for each holder."""

    name: str
    kind: str
    bars: list[Bar]
    note: str  # on what is not drawn


class Section(NamedTuple):
    """One round. Its axis starts with it, so that the pause before an `argo retry` takes no room."""

    round: Round
    stops: list[AppliedAction]
    locks: list[LockRow]
    account: str  # what its `argo retry` kept and ran again


@dataclass(frozen=True, eq=False)
class ChartRow:
    """One row of the tree."""

    row: TreeRow
    section: Section
    key: str  # selects its node
    mark: str
    label: str
    search_text: str

    @property
    def name(self) -> str:
        """Without the workflow's name in front of that of a hook."""
        return self.row.name.removeprefix(f"{self.section.round.result.name}.")

    @cached_property
    def bars(self) -> list[Bar]:
        """Those of all the nodes that it stands for."""
        if self.row.is_kept or self.mark == "skipped":
            return []
        result = self.section.round.result
        bars = [bar for node in self.row.alike for bar in _bars(tree.with_hidden_call(result, node))]
        return bars if self.row.count == 1 and len(bars) <= _MAX_BARS else _merged(bars)

    @cached_property
    def memory(self) -> str:
        """What its pods could use, unless they differ. It is called their limit if they request less."""
        sizes = {nodes.memory_of(node) for node in self.row.alike}
        if len(sizes) > 1 or not (size := sizes.pop()):
            return ""
        pod = nodes.last_pod(self.row.node)
        return f"{'limit ' if pod and pod.memory_request != size else ''}{words.memory(size)}"

    @property
    def note(self) -> str:
        """The sentences to show before the row is chosen: all but those on a success or a plain retry."""
        row = self.row
        if row.is_kept:
            return ""
        is_routine = row.reason is not None and row.reason.rule in _ROUTINE
        return f"{row.lead} {'' if is_routine else row.sentence}".strip()


class Chart(NamedTuple):
    sections: list[Section]
    lines: list[ChartRow]
    span: int  # seconds along the axis
    step: int  # seconds between ticks
    has_groups: bool

    def percent(self, seconds: int) -> str:
        """A length of time as a CSS percentage of the axis."""
        return f"{100 * min(max(seconds, 0), self.span) / self.span:.2f}%"

    def position(self, bar: Bar, section: Section) -> str:
        """The CSS that places a bar."""
        origin = section.round.started_at
        start, end = max(bar.start, origin), origin + self.span if bar.end is None else bar.end
        return f"left:{self.percent(start - origin)};width:{self.percent(min(end, origin + self.span) - start)}"

    def ticks(self) -> list[tuple[int, str]]:
        """The ticks whose label has room, all in one unit to keep the labels short."""
        size, unit = next((size, unit) for size, unit in _UNITS if self.step % size == 0)
        later = range(self.step, self.span * 9 // 10 + 1, self.step)
        return [(0, "0"), *((tick, f"{tick // size:,} {unit}") for tick in later)]


def build(result: Result, grouped: bool) -> Work[Chart]:
    yield "Drawing the tree"
    sections, lines = [], []
    for this in rounds.of(result):
        locks = [row for lock in this.result.locks[:_MAX_LOCKS] for row in _lock_rows(this, lock)]
        sections.append(section := Section(this, this.stops, locks, rounds.account(this)))
        for row in tree.rows(this, grouped):
            lines.append(_line(row, section, result))
            yield ""
    span = max(1, *map(_length, sections))
    step = next((step for step in _STEPS if span <= step * _MAX_STEPS), _STEPS[-1])
    while span > step * _MAX_STEPS:
        step *= 2
    return Chart(sections, lines, span, step, any(line.row.count > 1 for line in lines))


def _length(section: Section) -> int:
    """A round's length, with room after a stop to drag it into, and after a stall to show what goes on."""
    start, result = section.round.started_at, section.round.result
    moments = [stop.at for stop in section.stops] + [result.duration] * bool(result.unfinished)
    return max([result.duration - start, *((moment - start) * 3 // 2 + 1 for moment in moments)])


def _line(row: TreeRow, section: Section, final: Result) -> ChartRow:
    node = row.node
    is_skipped = node.phase in (Phase.SKIPPED, Phase.OMITTED)
    mark, label = ("skipped", node.phase.lower()) if is_skipped else endings.mark(node)
    search_text = f"{node.name} {node.phase} {label}{' kept' * row.is_kept}".lower()
    return ChartRow(row, section, attempts.row_key(node, section.round, final), mark, label, search_text)


def _bars(member: tuple[Node, ...]) -> Iterator[Bar]:
    node = member[-1]
    for run in node.pod_runs:
        if run.scheduled_at is not None:
            mark = endings.pod_mark(run)[0] if run.replaced else endings.mark(node)[0]
            end = nodes.ended_at(node) if run.finished_at is None else run.finished_at
            yield Bar(f"bar mark-{mark}", run.scheduled_at, end)
    if not node.pod_runs and node.started_at is not None and not (node.waits and node.phase == Phase.PENDING):
        is_whole = node.type in (NodeType.RETRY, *nodes.PARENT_TYPES, *nodes.GROUP_TYPES)
        yield Bar("bar whole" if is_whole else "bar", node.started_at, nodes.ended_at(node))
    for wait in (wait for one in member for wait in one.waits):
        yield Bar("wait", wait.started_at, nodes.ended_at(node) if wait.ended_at is None else wait.ended_at, wait.kind)
    if backoff := nodes.backoff_after(node):
        yield Bar("wait backoff", *backoff, "backoff")


def _merged(bars: list[Bar]) -> list[Bar]:
    """One bar for each stretch of time that bars of one kind cover, or for the whole if those are too many."""
    by_kind: dict[tuple[str, str], list[Bar]] = {}
    for bar in sorted(bars, key=lambda bar: bar.start):
        stretches = by_kind.setdefault((bar.style, bar.label), [])
        last = stretches[-1] if stretches else None
        if last is None or (last.end is not None and last.end < bar.start):
            stretches.append(bar._replace(style=f"{bar.style} of-group"))
        elif last.end is not None and (bar.end is None or bar.end > last.end):
            stretches[-1] = last._replace(end=bar.end)
    kinds = (each if len(each) <= _MAX_BARS else [each[0]._replace(end=each[-1].end)] for each in by_kind.values())
    return [bar for each in kinds for bar in each]


def _lock_rows(this: Round, lock: Lock) -> list[LockRow]:
    slots: list[list[Bar]] = []
    left_out = 0
    for hold in lock.holds:
        if hold.acquired_at < this.started_at:
            continue
        bar = Bar("hold", hold.acquired_at, hold.released_at, waits.holder_title(this.result, hold.holder))
        free = next((slot for slot in slots if slot[-1].end is not None and slot[-1].end <= bar.start), None)
        if free is None and len(slots) < _MAX_SLOTS:
            slots.append([bar])
        elif free is not None and len(free) < _MAX_BARS:
            free.append(bar)
        else:
            left_out += 1
    note = f"{words.count(left_out, 'more holder')} not drawn." if left_out else ""
    return [
        LockRow(
            lock.label, lock.kind if lock.limit == 1 else f"slot {n} of {lock.limit}", slot, note * (n == len(slots))
        )
        for n, slot in enumerate(slots, 1)
    ]
