"""Reading a scenario's `odds` and `expect.succeeds`."""

import math
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, TypeVar

from playground.cluster import quantity
from playground.model.scenario import (
    JOB_FIGURES,
    MAX_RUNS,
    Job,
    Odds,
    Prices,
    RandomFailure,
    Sample,
    ShareBounds,
    Spread,
)
from playground.scenario.file.outcomes import read_outcome
from playground.scenario.file.readers import (
    Reader,
    error_at,
    list_of,
    read_count,
    read_fields,
    read_flag,
    read_quantity,
    read_seconds,
    read_text,
    record,
    whole,
    wrong,
)
from playground.support.words import MI
from playground.support.yaml.tree import YamlNode

T = TypeVar("T")

MAX_SAMPLES = 50_000  # of one job
MAX_FAILURES = 50  # of one job

_NUMBER = re.compile(r"(?:[0-9]{1,15}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?")


def read_odds(node: YamlNode, name: str) -> Odds:
    return Odds(**read_fields(node, "`odds`", _ODDS))


def read_succeeds(node: YamlNode, name: str) -> ShareBounds:
    """A single value is the least chance that will do."""
    if not isinstance(node.value, dict):
        return ShareBounds(read_share(node, name))
    bounds = ShareBounds(**read_fields(node, f"`{name}`", {"min": read_share, "max": read_share}))
    if bounds == ShareBounds():
        raise error_at(node, f"`{name}` needs `min` or `max`, such as `min: 99%`.")
    if bounds.min is not None and bounds.max is not None and bounds.min > bounds.max:
        raise error_at(node, f"The `min` of `{name}` is above its `max`.")
    return bounds


def read_share(node: YamlNode, name: str) -> float:
    """`2%`, or the fraction `0.02`. A bare 1 could be either 1% or all, so it is refused."""
    text = read_text(node, name).strip()
    digits = text.removesuffix("%").rstrip()
    if not _NUMBER.fullmatch(digits) or Decimal(digits) > 100:
        raise wrong(node, name, "a percentage from 0% to 100%")
    if text.endswith("%"):
        return float(Decimal(digits).scaleb(-2))
    if float(digits) >= 1:
        raise error_at(node, f"`{name}` needs a percent sign. Did you mean `{digits}%`?")
    return float(digits)


def _number(node: YamlNode, name: str) -> float:
    if not _NUMBER.fullmatch(text := read_text(node, name)):
        raise wrong(node, name, "a number such as 0.05")
    return float(text)


def _rate(node: YamlNode, name: str) -> float:
    """`10%` an hour is taken as a rate of 0.1."""
    return read_share(node, name) if read_text(node, name).endswith("%") else _number(node, name)


def _memory(node: YamlNode, name: str) -> str:
    """No job runs in less than a mebibyte, so such a size has lost its unit or has `m` for `Mi`."""
    text = read_quantity(node, name)
    if 0 < quantity.parse(text).value < MI and not text.endswith(("k", "Ki")):
        raise error_at(node, f"`{name}: {text}` is less than 1Mi. Give it a unit, as in 512Mi or 4Gi.")
    return text


def _spread(read_value: Reader[T], size: Callable[[T], int]) -> Reader[Spread[T]]:
    def read(node: YamlNode, name: str) -> Spread[T]:
        if not isinstance(node.value, dict):
            return Spread(read_value(node, name))
        values = read_fields(node, f"`{name}`", {"median": read_value, "p95": read_value})
        if "median" not in values:
            raise error_at(node, f"`{name}` needs a `median`: the value that half of the jobs stay under.")
        spread: Spread[T] = Spread(**values)
        if spread.p95 is not None and size(spread.p95) < size(spread.median):
            raise error_at(node.at("p95"), f"The `p95` of `{name}` is below its `median`. Are they swapped?")
        if spread.p95 is not None and not size(spread.median):
            raise error_at(node.at("median"), f"With a `p95`, the `median` of `{name}` must be above 0.")
        return spread

    return read


def _sample(node: YamlNode, name: str) -> Sample:
    if not (values := read_fields(node, "a sample", {"memory": _memory, "duration": read_seconds})):
        raise error_at(node, "A sample needs a `memory`, a `duration` or both.")
    return Sample(**values)


def _failure(node: YamlNode, name: str) -> RandomFailure:
    values = read_fields(node, "a failure of a job", _FAILURE)
    if "outcome" not in values:
        raise error_at(node, "A failure of a job needs an `outcome`, such as `1` or `preempted`.")
    if ("chance" in values) == ("per_hour" in values):
        raise error_at(node, "A failure of a job needs either a `chance`, such as 2%, or a `perHour`, such as 0.1.")
    return RandomFailure(**values)


def _job(node: YamlNode, name: str) -> Job:
    for field, most in (("samples", MAX_SAMPLES), ("failures", MAX_FAILURES)):
        if len(node.at(field).items) > most:
            raise error_at(node.at(field), f"A job has more than the playground's limit of {most:,} `{field}`.")
    job = Job(**read_fields(node, "a job", _JOB))
    if (total := math.fsum(failure.chance or 0 for failure in job.failures)) > 1 + 1e-9:
        message = f"The chances of a job exclude each other, so they cannot add up to {total * 100:g}%."
        raise error_at(node.at("failures"), message)
    for field in ("memory", "duration"):
        if getattr(job, field) and job.samples and all(getattr(each, field) is not None for each in job.samples):
            raise error_at(node.at(field), f"This job's `samples` already give its `{field}`. Remove one of the two.")
    return job


def _figure(node: YamlNode, name: str) -> str:
    if (text := read_text(node, name)) not in JOB_FIGURES:
        raise wrong(node, name, f"one of {', '.join(JOB_FIGURES)}")
    return text


_FAILURE: Mapping[str, Reader[Any]] = {
    "outcome": read_outcome,
    "chance": read_share,
    "perHour": _rate,
    "madeUp": read_flag,
}
_JOB: Mapping[str, Reader[Any]] = {
    "template": read_text,
    "step": read_text,
    "item": read_count,
    "site": read_text,
    "duration": _spread(read_seconds, int),
    "memory": _spread(_memory, lambda text: quantity.parse(text).value),
    "samples": list_of(_sample),
    "oomAt": read_share,
    "failures": list_of(_failure),
    "madeUp": list_of(_figure),
    "notes": read_text,
}
_ODDS: Mapping[str, Reader[Any]] = {
    "runs": whole(1, MAX_RUNS),
    "seed": whole(0, 2**53),
    "prices": record(Prices, "`prices`", {"gibHour": _number, "cpuHour": _number}),
    "jobs": list_of(_job),
}
