"""`check --overview`: how each pod template of a workflow is retried, in a form that a process can hand back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from playground.analysis.overview import Overview, overview
from playground.cli import overview_report
from playground.cli.check.batches import Batch
from playground.cli.terminal import Line
from playground.model.document import Json
from playground.model.location import Location
from playground.model.result import Result
from playground.model.scenario import Scenario
from playground.scenario.outline import written_name
from playground.scenario.prepare import prepare
from playground.support.work import run_to_end

_Move = Callable[[Location | None], Location | None]


class RenderedOverview(NamedTuple):
    title: str
    lines: list[Line]
    data: Json


def render_overviews(
    batch: Batch, key: str, runs: Sequence[tuple[Scenario, Result]], in_file: _Move = lambda location: location
) -> Iterator[RenderedOverview]:
    """The overviews of the runs of one object. A template that one of them reaches is not also shown as unreached."""

    def named(location: Location | None) -> Location | None:
        moved = in_file(location)
        return moved and moved._replace(file=batch.name(moved.file or key))

    found = [(scenario, _moved(run_to_end(overview(scenario, result)), named)) for scenario, result in runs]
    shown = {row.location for _, one in found for row in one.rows if row.calls}
    for scenario, one in found:
        rows = tuple(row for row in one.rows if row.calls or row.location is None or row.location not in shown)
        if one.rows and not rows:
            continue
        shown.update(row.location for row in rows)
        name, kept = written_name(prepare(scenario).main), replace(one, rows=rows)
        yield RenderedOverview(
            f"{name}, from {scenario.entrypoint}" if scenario.entrypoint else name,
            list(overview_report.lines(kept)),
            {"workflow": name, "entrypoint": scenario.entrypoint, **overview_report.to_data(kept)},
        )


def _moved(found: Overview, move: _Move) -> Overview:
    rows = []
    for row in found.rows:
        strategy = row.strategy and tuple(one._replace(location=move(one.location)) for one in row.strategy)
        rows.append(replace(row, location=move(row.location), strategy=strategy))
    return replace(found, rows=tuple(rows))
