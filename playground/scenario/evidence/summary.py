"""What a history of runs showed, in words."""

from collections.abc import Iterator, Sequence

from playground.cluster import quantity
from playground.scenario.evidence.estimate import FittedJob
from playground.scenario.evidence.history import RunHistory
from playground.support import words


def paragraphs(history: RunHistory, used: Sequence[str]) -> Iterator[str]:
    """One on the runs, and one for each template that is used."""
    others = [words.code(template) for template in history.estimates if template not in used]
    unused = [f"Left out {words.listing(others)}, which the workflow does not run."] if others else []
    yield " ".join([*history.notes, *unused])
    for template in used:
        yield " ".join([heading(history.estimates[template]), *history.estimates[template].notes])


def heading(estimate: FittedJob) -> str:
    """Its template, how many pods it rests on, and its median memory and duration."""
    basis = f"{words.code(estimate.job.template or '')}, from {words.count(estimate.pods, 'pod')}"
    return f"{basis}: {', '.join(_figures(estimate))}."


def _figures(estimate: FittedJob) -> Iterator[str]:
    if memory := estimate.job.memory:
        median, *p95 = (words.memory(quantity.parse(size).value) for size in (memory.median, memory.p95) if size)
        yield f"needs {median}" + (f" (p95 {p95[0]})" if p95 else "")
    if duration := estimate.job.duration:
        yield f"takes {words.duration(duration.median)}" + (
            f" (p95 {words.duration(duration.p95)})" if duration.p95 else ""
        )
