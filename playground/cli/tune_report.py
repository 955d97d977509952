"""What `tune` prints."""

from collections.abc import Sequence

from playground.chance import wording as odds_wording
from playground.chance.estimate import Estimate
from playground.cli import terminal
from playground.cli.terminal import Line, Text
from playground.lint.edits import ladder
from playground.model.document import Json
from playground.support import words
from playground.tuning import wording
from playground.tuning.choices import Choice
from playground.tuning.outcome import Tuning


def to_data(tuning: Tuning, curve: Sequence[Choice], evidence: Sequence[str]) -> Json:
    saving, original = tuning.saving, tuning.original
    return {
        "manifest": tuning.scenario.manifest,
        "files": {name: text for name, text in tuning.scenario.files.items() if text != original.files[name]},
        "template": tuning.template,
        "ladder": _quantities(tuning.ladder),
        "changed": tuning.is_changed,
        "reached": tuning.reaches_aim,
        "before": tuning.before.to_dict(),
        "after": tuning.after.to_dict(),
        "changes": [*map(words.plain, wording.changes(tuning))],
        "obstacles": [*map(words.plain, tuning.obstacles)],
        "notes": [*map(words.plain, tuning.notes)],
        "evidence": [*map(words.plain, evidence)],
        "curve": [_choice_data(choice) for choice in curve],
        "exitCodes": saving
        and {
            "saves": saving.share,
            "released": _choice_data(saving.released),
            "proposed": _choice_data(saving.proposed),
        },
    }


def show(tuning: Tuning, curve: Sequence[Choice], is_priced: bool, evidence: Sequence[str]) -> None:
    verdict = " ".join([wording.aim(tuning), *tuning.obstacles])
    _show_sections(
        [*terminal.paragraph(Text(words.plain(wording.headline(tuning)), bold=True)), *_paragraphs([verdict])],
        _figures(tuning, is_priced),
        _paragraphs([f"{words.code(tuning.template)}: {wording.choice(tuning.choice)}.", *wording.changes(tuning)])
        * tuning.is_changed,
    )
    if tuning.is_changed:
        terminal.show_verbatim(f"\n{tuning.diff()}")
    terminal.write("")
    _show_sections(
        _curve(curve, is_priced),
        _paragraphs([wording.saving(tuning)]),
        _paragraphs([*evidence, *tuning.notes], dim=True),
    )


def _show_sections(*sections: list[Line]) -> None:
    terminal.show(terminal.separated(sections))


def _paragraphs(texts: Sequence[str], dim: bool = False) -> list[Line]:
    return [line for text in texts for line in terminal.paragraph(Text(words.plain(text), dim=dim))]


def _figures(tuning: Tuning, is_priced: bool) -> list[Line]:
    def row(title: str, estimate: Estimate) -> list[Line]:
        figures = (estimate.pods, estimate.gib_hours, *[estimate.cost] * is_priced)
        time = odds_wording.time(estimate.duration.mean, estimate.duration) if estimate.duration else ""
        means = (odds_wording.amount(figure.mean, figure) if figure else "" for figure in figures)
        return terminal.cells(title, odds_wording.chance(estimate.succeeded), time, *means)

    header = (f"{tuning.after.runs:,} runs", "Succeeds", "Mean time", "Pods", "GiB-hours", *["Cost"] * is_priced)
    rows = [row("As it is", tuning.before), row("Tuned", tuning.after)]
    return terminal.columns(header, rows[: 1 + tuning.is_changed])


def _curve(curve: Sequence[Choice], is_priced: bool) -> list[Line]:
    rows = [
        terminal.cells(
            f"{choice.aim * 100:.10g}%",
            odds_wording.exact_percent(choice.success),
            wording.cost(choice),
            wording.choice(choice),
        )
        for choice in curve
    ]
    header = ("--success", "Succeeds", "Cost" if is_priced else "GiB-hours", "Worked out, without time limits")
    return terminal.columns(header, rows) if rows[1:] else []


def _choice_data(choice: Choice) -> Json:
    figures = {"aim": choice.aim, "success": choice.success, "cost": choice.cost}
    return {**figures, "ladder": _quantities(choice.ladder), "limit": choice.limit, "keyedOn": str(choice.form)}


def _quantities(sizes: Sequence[int]) -> list[str]:
    return [ladder.size_text([size]) if size % words.MI == 0 else str(size) for size in sizes]
