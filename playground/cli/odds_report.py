"""What `odds` prints."""

from collections.abc import Iterator, Sequence

from playground.chance import wording
from playground.chance.estimate import Distribution, Estimate, Share
from playground.chance.ladder import Ladder
from playground.cli import terminal
from playground.cli.terminal import Line, Text
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.support import words

Alternatives = Sequence[tuple[str, Estimate | ScenarioError]]

_MOST_CAUSES = 8


def to_data(estimate: Estimate, ladders: Sequence[Ladder], alternatives: Alternatives) -> Json:
    data = estimate.to_dict()
    data["ladders"] = [
        {"template": each.template, "rungs": [rung._asdict() for rung in each.rungs]} for each in ladders
    ]
    data["compare"] = [
        {"title": title, **(other.to_dict() if isinstance(other, Estimate) else {"error": other.message})}
        for title, other in alternatives
    ]
    return data


def lines(
    estimate: Estimate, ladders: Sequence[Ladder], alternatives: Alternatives, evidence: Sequence[str]
) -> list[Line]:
    notes = [*estimate.notes, *filter(None, [wording.slowness(estimate)])]
    sections = [
        [[Text(wording.headline(estimate), bold=True)], *_paragraph(wording.basis(estimate))],
        _figures(estimate),
        list(_causes(estimate)),
        [line for each in ladders if each.rungs for line in _paragraph(_ladder(each))],
        _comparison(estimate, alternatives) if alternatives else [],
        *(_paragraph(text) for text in evidence),
        [line for note in notes for line in _paragraph(note, dim=True)],
    ]
    return terminal.separated(sections)


def _paragraph(text: str, dim: bool = False) -> list[Line]:
    return terminal.paragraph(Text(words.plain(text), dim=dim))


def _figures(estimate: Estimate) -> list[Line]:
    rows = [
        terminal.cells(name, *(write(value, figure) for value in (figure.mean, figure.p50, figure.p95)))
        for name, figure, write in (
            ("Time", estimate.duration, wording.time),
            ("Pods", estimate.pods, wording.amount),
            ("GiB-hours", estimate.gib_hours, wording.amount),
            ("Cost", estimate.cost, wording.amount),
        )
        if figure and figure.mean
    ]
    return terminal.columns(("Per run", "Mean", "Median", "95% stay under"), rows) if rows else []


def _causes(estimate: Estimate) -> Iterator[Line]:
    if estimate.causes and not estimate.is_certain:
        rows = [
            terminal.cells(
                f"{cause.runs:,}", wording.percent(Share.of(cause.runs, estimate.runs)), words.plain(cause.text)
            )
            for cause in estimate.causes[:_MOST_CAUSES]
        ]
        yield from terminal.columns(("Runs", "Share", "Why they did not succeed"), rows)
        if rest := estimate.causes[_MOST_CAUSES:]:
            runs = words.count(sum(cause.runs for cause in rest), "run")
            yield [Text(f"And {words.count(len(rest), 'rarer cause')}, in {runs}.", dim=True)]
        yield [Text("With --json, each cause has a scenario that plays one such run.", dim=True)]
    elif estimate.causes:
        yield from _paragraph(f"Why: {estimate.causes[0].text}.")


def _ladder(ladder: Ladder) -> str:
    rungs = [f"{words.memory(rung.memory)} holds {wording.exact_percent(rung.holds)}" for rung in ladder.rungs]
    rungs[0] += " of the jobs"
    return f"Memory of {words.code(ladder.template)}: {words.listing(rungs, 8)}."


def _comparison(estimate: Estimate, alternatives: Alternatives) -> list[Line]:
    def mean(figure: Distribution | None, is_time: bool = False) -> str:
        return (wording.time if is_time else wording.amount)(figure.mean, figure) if figure else ""

    rows = []
    for title, each in (("As it is", estimate), *alternatives):
        if isinstance(each, Estimate):
            usage = mean(each.cost if estimate.cost else each.gib_hours)
            cells = wording.percent(each.succeeded), mean(each.duration, is_time=True), usage, wording.headline(each)
        else:
            cells = "", "", "", words.plain(each.message)
        rows.append(terminal.cells(words.shorten(title, 40), *cells))
    header = ("On the same draws", "Succeeds", "Mean time", "Cost" if estimate.cost else "GiB-hours", "")
    return terminal.columns(header, rows)
