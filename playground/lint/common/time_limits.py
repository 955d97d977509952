"""Wording for the rules about a time limit that ends the retries early."""

from playground.lang.go import duration
from playground.lint.engine.run_index import Retry
from playground.model.errors import ArgoError
from playground.support import words


def retries_made(made: int, limit: int) -> str:
    return f"{made or 'none'} of the {words.count(limit, 'retry', 'retries')} that `limit` allows"


def given_duration(retry: Retry) -> str:
    """The start of a sentence, which says how long the first attempt took."""
    first = retry.attempts[0]
    if first.started_at is None or first.finished_at is None:
        return "Here"
    return f"When the first attempt fails after {words.duration(first.finished_at - first.started_at)},"


def seconds(written: object) -> int | None:
    """A duration or a number of seconds as a manifest has it. None if it is not set, is a tag, or does not parse."""
    try:
        return duration.parse(str(written)) // duration.SECOND
    except ArgoError:
        return None
