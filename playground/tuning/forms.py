"""The ways in which a `podSpecPatch` can choose an attempt's size from a list."""

from collections.abc import Sequence
from enum import StrEnum

from playground.lint.edits import ladder
from playground.model.releases import Release


class Form(StrEnum):
    """Named for the variable that it needs. In none of them does the memory ever fall."""

    RETRIES = "retries"
    """One size up after any failure."""
    LAST_EXIT_CODE = "lastRetry.exitCode"
    """The same, but one size behind unless the last attempt exited 137."""
    EXIT_CODES = "lastRetry.exitCodes"
    """One size up for each 137 so far."""

    def next_rung(self, attempt: int, rung: int, was_killed: bool) -> int:
        """The position in the list for the attempt after `attempt`, which stood at `rung`. Both count from 0."""
        if self is Form.RETRIES:
            return attempt + 1
        return (attempt if self is Form.LAST_EXIT_CODE else rung) + was_killed

    def text(self, sizes: Sequence[int]) -> str:
        """The quantity to write, with its tag."""
        steps, unit = ladder.in_one_unit(sizes)
        if self is Form.RETRIES or len(steps) == 1:
            return ladder.size_text(sizes)
        if self is Form.LAST_EXIT_CODE:
            rung = "max(asInt(retries) - (lastRetry.exitCode == '137' ? 0 : 1), 0)"
        else:
            rung = "count(split(lastRetry.exitCodes, ','), # == '137')"
        return f"{{{{={steps}[min({rung}, {len(steps) - 1})]}}}}{unit}"


RELEASED = (Form.RETRIES, Form.LAST_EXIT_CODE)


def usable(release: Release, has_quota: bool) -> tuple[Form, ...]:
    """The simplest first. A pod that waits for a quota is built again with another `lastRetry.exitCode`."""
    forms = RELEASED if release.binds_last_retry_in_body and not has_quota else RELEASED[:1]
    return (*forms, Form.EXIT_CODES) if release.binds_retry_history else forms
