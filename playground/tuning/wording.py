"""A tuning in words."""

from collections.abc import Sequence

from playground.chance import wording as odds_wording
from playground.chance.estimate import Estimate
from playground.lint.edits import ladder
from playground.tuning.choices import Choice
from playground.tuning.outcome import Tuning

_LEAST_SAVING = 0.015  # below this, two searches differ by their rounding alone
_LEAST_DELAY = 1.2

FAILS_SCRIPT = "The scripted run fails with this change. Tuning goes by the odds, not by the scripted failures."


def headline(tuning: Tuning) -> str:
    """`The present strategy fails one run in 9. The tuned one fails one run in 400 and reserves 38% less.`"""
    before, after = tuning.before, tuning.after
    present = f"The present strategy {_outcome(before)}"
    if before.causes and before.causes[0].runs * 2 > before.runs - before.successes:
        present += f" ({'mostly: ' if before.causes[1:] else ''}{before.causes[0].label})"
    if not tuning.is_changed:
        return f"{present}. Nothing that was found beats it."
    return f"{present}. The tuned one {_outcome(after)}{_difference(before, after)}{_delay(before, after)}."


def result(tuning: Tuning) -> str:
    """The `headline`, without the odds of the present strategy."""
    if not tuning.is_changed:
        return "Nothing that was found beats the present strategy."
    before, after = tuning.before, tuning.after
    return f"Tuned, it {_outcome(after)}{_difference(before, after)}{_delay(before, after)}."


def aim(tuning: Tuning) -> str:
    """Whether the aim is reached. The tuning's `obstacles` follow it."""
    wanted = f"{tuning.aim * 100:.10g}%"
    if not tuning.reaches_aim:
        return f"The aim of {wanted} is not reached."
    if tuning.is_changed and tuning.after.succeeded.low < tuning.aim < 1:
        worked_out = odds_wording.exact_percent(tuning.choice.success)
        return f"It meets the aim of {wanted} by calculation, at {worked_out}. The runs are too few to confirm that."
    return f"It meets the aim of {wanted}."


def changes(tuning: Tuning) -> list[str]:
    """What to know before taking the change."""
    return [*[FAILS_SCRIPT] * tuning.fails_script, *tuning.changes]


def sizes(in_bytes: Sequence[int]) -> str:
    """As the manifest has them: `2Gi, 4Gi, 8Gi`."""
    steps, unit = ladder.in_one_unit(in_bytes)
    return ", ".join(f"{step}{unit}" for step in steps)


def choice(chosen: Choice) -> str:
    """`2Gi, 4Gi, 8Gi; limit 5`."""
    return "; ".join(filter(None, [sizes(chosen.ladder), f"limit {chosen.limit}"]))


def cost(chosen: Choice) -> str:
    """Three digits."""
    return f"{float(f'{chosen.cost:.3g}'):,.10g}"


def saving(tuning: Tuning) -> str:
    """Empty where there is no ladder to choose."""
    if (found := tuning.saving) is None:
        return ""
    start = "The proposed `lastRetry.exitCodes`, which no release has, would save"
    if found.share < _LEAST_SAVING:
        return f"{start} next to nothing here."
    return (
        f"{start} about {found.share:.0%} over the best that a released Argo can do, by growing only after an exit 137 "
        f"({choice(found.proposed)})."
    )


def _outcome(estimate: Estimate) -> str:
    text = odds_wording.headline(estimate).removesuffix(".")
    failures = estimate.runs - estimate.successes - estimate.undecided
    has_verb = failures and estimate.successes and estimate.undecided <= failures
    return f"{'' if has_verb else 'has '}{text[0].lower()}{text[1:]}"


def _delay(before: Estimate, after: Estimate) -> str:
    """A small first size costs time."""
    old, new = (each.duration.mean if each.duration else 0 for each in (before, after))
    return f", but takes {new / old:.1f} times as long" if old and new >= old * _LEAST_DELAY else ""


def _difference(before: Estimate, after: Estimate) -> str:
    is_priced = before.cost and before.cost.mean
    old, new = (each.cost if is_priced else each.gib_hours for each in (before, after))
    if not (old and new and old.mean):
        return ""
    verb, ratio = "costs" if is_priced else "reserves", new.mean / old.mean
    if ratio >= 2:
        return f" and {verb} {ratio:.1f} times as much"
    if abs(ratio - 1) < 0.005:
        return f" and {verb} the same"
    return f" and {verb} {min(abs(ratio - 1), 0.99):.0%} {'less' if ratio < 1 else 'more'}"
