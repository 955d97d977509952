"""A replay's report in words."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from playground.explain import rounds
from playground.model.replay import GuessKind, MemoryBounds, ReplayReport, Rerun, RetryPreview, SiteMemory
from playground.support import words

_MOST_LISTED = 4
_GUESSES: dict[GuessKind, str] = {
    "still-running": "How {} would end. Success is assumed.",
    "interrupted": "How {} would have ended if not stopped. Success is assumed, at a made-up time.",
    "extra-attempt": "How further attempts of {} would end. Each is assumed to end as the last real one did.",
    "never-ran": "How {} would end, which the real run never started. Success is assumed, unless you script it.",
    "renamed": "How {} would end: the recorded failures are those of another step name. Success is assumed.",
    "cleared": "How {} would end, which failed in the real run. You cleared that, so success is assumed.",
    "no-limit": "Whether a node has enough memory for {}, which now asks for none. Success is assumed.",
    "oom-at-unknown-size": "With how much memory {} was OOM-killed. That repeats at any size, until you state a need.",
    "disk": "How much disk {} needs. Its evictions are replayed as they came, whatever `ephemeral-storage` it gets.",
}


class ReplayNotice(NamedTuple):
    tone: Literal["good", "note", "warning"]
    title: str
    detail: str
    known: list[str]
    unknown: list[str]
    depends: str  # a sentence on what decides the run's phase, or empty


def notice(report: ReplayReport) -> ReplayNotice:
    by_hand = (
        " It had been retried with `argo retry`, which erased the failed attempts before that." * report.was_retried
    )
    if report.state == "matches":
        return ReplayNotice("good", "This replay matches the real run.", by_hand.strip(), [], [], "")
    if report.state == "running":
        title, detail = (
            f"The real run was still {report.recorded_phase or 'Running'}.",
            "What happens after that is a guess.",
        )
    elif report.state == "departs":
        title = "This replay departs from the real run."
        detail = f"{report.departure} Check the release and the cluster's settings."
    elif report.state == "unverified":
        title = "This replay may have been edited."
        detail = "It was saved without the memory of its pods. Paste the real run again to have that."
    else:
        title = "This is an edited replay, not the real run."
        detail = f"That one ended as {report.recorded_phase}." if report.recorded_phase else ""
    if report.has_own_failures:
        detail += " Other failures have replaced the recorded ones, so this run ignores what the real jobs needed."
    if report.is_memory_estimated:
        detail += (
            " The manifest does not give its pods the memory that `resourcesDuration` shows, so what they had is "
            "estimated from that. For exact figures, load the run unedited."
        )
    known, unknown = list(_known(report.memory)), list(_unknown(report))
    tone: Literal["note", "warning"] = "note" if report.is_certain else "warning"
    return ReplayNotice(tone, title, (detail + by_hand).strip(), known, unknown, _depends(report))


def qualifier(report: ReplayReport) -> str:
    """The words to put before a verdict that the recording does not settle; empty if it does."""
    if report.state == "running":
        return "Still running. If all else goes well:"
    if report.phase_at_most_need:
        doubted = _doubted(report)
        sizes = {site.assumed_enough or 0 for site in doubted}
        size = words.memory(sizes.pop()) if len(sizes) == 1 else "the memory"
        return f"If {size} is enough for {_names([one.label for one in doubted], 2)}:"
    return "" if report.is_certain else "Partly a guess:"


def what_is_guessed(report: ReplayReport) -> str:
    """A clause on why a run that the recording does not settle proves nothing, and on what would settle it."""
    if doubted := _doubted(report):
        return f"the replay guesses the memory need of {_names([one.label for one in doubted], 2)} (state its `needs`)"
    if report.guesses:
        return f"the replay guesses the ending of {_names([one.label for one in report.guesses], 2)} (script it)"
    return "the real run had not ended"


def need(bounds: MemoryBounds) -> str:
    """Such as `more than 2Gi and at most 4Gi`."""
    ends = (("more than", bounds.more_than), ("at most", bounds.at_most))
    return " and ".join(f"{relation} {words.memory(size)}" for relation, size in ends if size)


def retry_sentences(preview: RetryPreview) -> list[str]:
    if preview.refusal:
        return [preview.refusal]
    kept = f"It keeps {words.count(len(preview.kept), 'pod')} that succeeded." if preview.kept else "It keeps no pod."
    alike = groupby(sorted(preview.reruns, key=_sizes), key=_sizes)
    sentences = [kept, *(_first([_rerun_sentence(list(reruns)) for _, reruns in alike]) or ["It runs no pod again."])]
    if preview.left_failed:
        sentences.append(f"It leaves {_names(preview.left_failed)} failed. {rounds.WHY_LEFT_FAILED}")
    if preview.left_without_pod:
        sentences.append(f"It leaves {_names(preview.left_without_pod)} failed. {rounds.WHY_LEFT_WITHOUT_POD}")
    return sentences


def _sizes(rerun: Rerun) -> tuple[tuple[int, ...], int, bool]:
    return rerun.memory[:1], rerun.memory_before or 0, rerun.is_too_little


def _rerun_sentence(reruns: list[Rerun]) -> str:
    first, text = reruns[0], f"It runs {_names([rerun.label for rerun in reruns])} again"
    if not first.memory:
        return f"{text}."
    text += f", starting at {words.memory(first.memory[0])}"
    if first.memory_before and first.memory_before > first.memory[0]:
        text += f": `retries` is 0 again, so the {words.memory(first.memory_before)} of the last attempt is forgotten"
    return f"{text}." + " The real run shows that this is too little." * first.is_too_little


def _doubted(report: ReplayReport) -> list[SiteMemory]:
    return [site for site in report.memory if site.assumed_enough]


def _known(sites: Sequence[SiteMemory]) -> Iterator[str]:
    alike: dict[tuple[MemoryBounds, int | None], list[str]] = {}
    for site in sorted(sites, key=lambda site: not site.assumed_enough):
        if any(site.bounds):
            conflicts = site.stated_need is not None and not site.bounds.allows(site.stated_need)
            alike.setdefault((site.bounds, site.stated_need if conflicts else None), []).append(site.label)
    yield from _first(
        [
            f"{_names(labels)} needed {need(bounds)}."
            + (f" This run uses the {words.memory(stated)} that you state instead." if stated is not None else "")
            for (bounds, stated), labels in alike.items()
        ]
    )


def _unknown(report: ReplayReport) -> Iterator[str]:
    alike: dict[int, list[str]] = {}
    for site in _doubted(report):
        alike.setdefault(site.assumed_enough or 0, []).append(site.label)
    yield from _first(
        [
            f"Whether {words.memory(size)} is enough for {_names(labels)}. This run assumes so."
            for size, labels in alike.items()
        ]
    )
    for kind, sentence in _GUESSES.items():
        if labels := [guess.label for guess in report.guesses if guess.kind == kind]:
            yield sentence.format(_names(labels))


def _depends(report: ReplayReport) -> str:
    doubted = _doubted(report)
    if not doubted:
        return ""
    if report.phase_at_most_need is None:
        return "The run ends in the same phase with the greatest need that the recording allows."
    short = [site for site in doubted if (site.most_given or 0) < (site.bounds.at_most or float("inf"))] or doubted
    phase = report.phase_at_most_need
    ending = "never ends" if phase == "Running" else f"ends as {phase}"
    if len(sizes := {site.most_given for site in short}) == 1 and (size := sizes.pop()):
        limit = f"more than {words.memory(size)}, the most that an attempt gets"
    else:
        limit = "more than their last attempts get"
    verb = "needs" if len(short) == 1 else "need"
    return f"If {_names([site.label for site in short])} {verb} {limit}, the run {ending}."


def _names(labels: Sequence[str], most: int = 3) -> str:
    return words.listing([words.code(label, 60) for label in dict.fromkeys(labels)], most)


def _first(sentences: list[str]) -> list[str]:
    if len(sentences) <= _MOST_LISTED:
        return sentences
    return [*sentences[: _MOST_LISTED - 1], f"And {len(sentences) - _MOST_LISTED + 1:,} more like these."]
