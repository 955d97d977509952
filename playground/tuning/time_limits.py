"""The time limits that can cut a template's attempts short, and the values that would leave room for them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from playground.chance.blame import Blame
from playground.chance.tally import Tally
from playground.model.document import Place
from playground.model.reason_codes import ReasonCode
from playground.tuning import workload
from playground.tuning.target import Target

UNLIMITED = 365 * 86_400
OF_WORKFLOW = frozenset({ReasonCode.DEADLINE, ReasonCode.WORKFLOW_DEADLINE})

_OF_RETRIES = frozenset({ReasonCode.CUT_OFF, ReasonCode.MAX_DURATION, ReasonCode.BACKOFF_EXCEEDS_MAX})
_OF_POD = frozenset({ReasonCode.POD_DEADLINE, ReasonCode.TIMEOUT})
_ROUND_MINUTES = (1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 90, *(60 * hours for hours in (2, 3, 4, 5, 6, 8, 10, 12, 16, 20)))
_HEADROOM = 1.1


class TimeLimit(NamedTuple):
    path: tuple[str, ...]  # from the template, or for the workflow's from its spec
    place: Place  # where it is written now
    reasons: frozenset[ReasonCode]  # those that are recorded when it runs out

    @property
    def is_of_workflow(self) -> bool:
        return self.reasons == OF_WORKFLOW

    def ended(self, blame: Blame, template: str) -> bool:
        is_concerned = self.is_of_workflow or blame.template == template
        return is_concerned and not self.reasons.isdisjoint((blame.fault, blame.stop))

    def written(self, seconds: int) -> int | str:
        if self.path[-1] == "activeDeadlineSeconds":
            return seconds
        return f"{seconds // 60}m" if seconds % 3600 else f"{seconds // 3600}h"


def of(target: Target) -> list[TimeLimit]:
    return [limit for limit in _possible(target) if limit.place.value]


def enough(limit: TimeLimit, target: Target, unlimited: Tally, share_beyond: float) -> int:
    """Round seconds that all but a share of the runs stay within. `unlimited` was drawn without the limit."""
    if limit.reasons == _OF_POD:
        calls = sum(target.calls.values())
        seconds = max(workload.longest_duration(job, share_beyond / calls) for job in target.calls)
    else:
        durations = sorted(unlimited.durations) or [UNLIMITED]
        seconds = durations[-1 - int(len(durations) * share_beyond)]
    minutes = seconds * _HEADROOM / 60
    return 60 * next((each for each in _ROUND_MINUTES if each >= minutes), math.ceil(minutes / 720) * 720)


def _possible(target: Target) -> Iterator[TimeLimit]:
    yield TimeLimit(("activeDeadlineSeconds",), target.workflow.place("activeDeadlineSeconds"), OF_WORKFLOW)
    for name in ("activeDeadlineSeconds", "timeout"):
        yield TimeLimit((name,), target.setting(name), _OF_POD)
    if target.strategy and "maxDuration" in target.strategy.data.get("backoff", {}):
        path = ("backoff", "maxDuration")
        yield TimeLimit(("retryStrategy", *path), target.strategy.place(*path), _OF_RETRIES)
