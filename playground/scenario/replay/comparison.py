"""The comparison of a simulated run with a recorded one."""

from collections.abc import Iterator

from playground.model.result import Result
from playground.scenario.replay.recorded import FINISHED, SCRIPTED, RecordedRun
from playground.support.words import truncate


def departure(run: RecordedRun, result: Result) -> str | None:
    """Where `result` first departs from the recorded run. None if it matches, times and wording aside."""
    if first := min(_differences(run, result), default=None):
        return first[-1]
    if run.phase in FINISHED and run.phase != result.phase:
        return f"The real run was {run.phase}, and here it is {result.phase}."
    return None


def _differences(run: RecordedRun, result: Result) -> Iterator[tuple[bool, int, int, str]]:
    """Each difference after its sort key: pods before their parents, then by time, then the innermost first."""
    for real in run.nodes:
        ours, name = result.by_name.get(real.name), f"`{truncate(real.name)}`"
        if ours is None:
            sentence, time = f"{name} is in the real run, and not here.", real.started_at
        elif real.phase in FINISHED and (real.phase, real.exit_code) != (ours.phase, ours.exit_code):
            was, now = (
                _state(real.phase, real.exit_code, real.message),
                _state(ours.phase, ours.exit_code, ours.message),
            )
            sentence, time = f"In the real run {name} was {was}; here it is {now}.", real.finished_at
        else:
            continue
        yield real.type not in SCRIPTED, time or 0, -len(real.name), sentence
    if run.phase in FINISHED:
        names = {real.name for real in run.nodes}
        for extra in result.nodes:
            if extra.name not in names:
                sentence = f"`{truncate(extra.name)}` is here, and not in the real run."
                yield extra.type not in SCRIPTED, extra.started_at or 0, -len(extra.name), sentence


def _state(phase: str, exit_code: str | None, message: str) -> str:
    if message:
        return f"{phase} ({truncate(message)})"
    return phase if exit_code is None else f"{phase} with exit code {exit_code}"
