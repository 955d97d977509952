"""Odds in words, with no more digits than the runs support."""

import math
from collections import Counter
from collections.abc import Callable

from playground.chance.blame import UNDECIDED, Blame
from playground.chance.estimate import Distribution, Estimate, Share
from playground.explain.root_cause import WHY_NOT_RETRIED
from playground.model.causes import CAUSES
from playground.model.reason_codes import ReasonCode
from playground.support import words

_FAULTS = {
    ReasonCode.DEADLINE: "the workflow's deadline",
    ReasonCode.POD_DEADLINE: "the pod's deadline",
    ReasonCode.CUT_OFF: "cut off by `maxDuration`",
    ReasonCode.TIMEOUT: "its `timeout`",
    ReasonCode.POD_REFUSED: "Kubernetes refuses the pod",
    ReasonCode.PATCH_BROKEN: "a broken `podSpecPatch`",
    ReasonCode.TAG_BROKEN: "a broken tag",
    ReasonCode.WHEN_BROKEN: "a broken `when`",
    ReasonCode.HOOK_BROKEN: "a broken hook",
    ReasonCode.OUTPUT_BROKEN: "an output with no value",
    ReasonCode.TOO_DEEP: "Argo's limit on nested calls",
    ReasonCode.SHUTDOWN: "stopped by a person",
    ReasonCode.INVALID_SPEC: "Argo turns the manifest down",
}
_WAITS = {
    ReasonCode.NO_ROOM: "no node has room for the pod",
    ReasonCode.NO_HOST: "no node is left for the pod",
    ReasonCode.IMAGE_PULL: "bad image",
    ReasonCode.QUOTA: "the quota has no room for the pod",
    ReasonCode.LOCK: "a lock that is never released",
    ReasonCode.MISSING_VALUE: "a value that never comes",
}
_UNFINISHED = {
    "hangs": "Argo gets stuck",
    "endless": "retries for ever",
    "suspended": "waits for a person to resume it",
    "budget": "stopped at a limit of the playground",
    "not-simulated": "comes to something that the playground does not simulate",
}
_STOPS = WHY_NOT_RETRIED | {
    ReasonCode.POLICY: WHY_NOT_RETRIED[ReasonCode.ERROR_PASSED_UP],
    ReasonCode.FAIL_FAST: "`failFast` allowed nothing more",
}
_SOURCES = {
    "code-fails": "errors in the job",
    "out-of-memory": "running out of memory",
    "spot-reclaimed": "reclaimed spot nodes",
    "node-drained": "drained nodes",
    "node-dies": "nodes that die",
    "node-pressure": "nodes under pressure",
    "disk-limit": "passing a disk limit",
    "node-full": "full nodes",
    "artifact-store-down": "the artifact store being down",
    "bad-image": "a bad image",
}
_NEVER_ENDING = "never ending"
_FAULT_SOURCES = {
    ReasonCode.DEADLINE: "the workflow's deadline",
    ReasonCode.POD_DEADLINE: "a pod's deadline",
    ReasonCode.CUT_OFF: "`maxDuration`",
    ReasonCode.TIMEOUT: "a `timeout`",
    ReasonCode.POD_REFUSED: "pods that Kubernetes refuses",
}
_TIME_STEPS = (1, 10, 60, 600, 3600, 86_400)


def headline(estimate: Estimate) -> str:
    """`Fails one run in 9.`"""
    runs, successes = estimate.runs, estimate.successes
    failures = runs - successes - estimate.undecided
    if estimate.undecided > failures:
        return f"No verdict for {estimate.undecided:,} of {words.count(runs, 'run')}."
    if estimate.is_certain:
        return f"Nothing is left to chance, and the run {'succeeds' if successes else 'does not succeed'}."
    if not failures or not successes:
        return f"No {'success' if failures else 'failure'} in {words.count(runs, 'run')}."
    if successes * 4 < runs:
        return f"Succeeds only {frequency(successes, runs)}."
    return f"Fails {frequency(failures, runs)}."


def headline_with_cause(estimate: Estimate) -> str:
    """`Fails one run in 9, mostly from drained nodes.` A cause is named if the runs show it behind most failures."""
    runs: Counter[str | None] = Counter()
    for cause in estimate.causes:
        runs[_source(cause.blame)] += cause.runs
    text = headline(estimate)
    for source, count in runs.most_common(1):
        if source and not estimate.is_certain and Share.of(count, runs.total()).low > 0.5:
            if source == _NEVER_ENDING:
                return f"{text} {'Most' if count < runs.total() else 'All'} that do not succeed never end."
            verb = "" if estimate.successes * 4 >= estimate.runs else ". It fails"
            return f"{text.removesuffix('.')}{verb or ','} {'mostly ' * (count < runs.total())}from {source}."
    return text


def _source(blame: Blame) -> str | None:
    if blame.ending != "failed":
        return None if blame.ending in UNDECIDED else _NEVER_ENDING
    if blame.fault:
        return _FAULT_SOURCES.get(blame.fault)
    return _SOURCES[blame.cause] if blame.exit_code is None else f"exit {blame.exit_code}"


def basis(estimate: Estimate) -> str:
    """The sentence under the headline: the chance of success, and how far the runs tell it."""
    share = estimate.succeeded
    if estimate.is_certain:
        return f"No job of the odds matches a pod, so every run is the same on Argo {estimate.argo}."
    counted = f"{estimate.successes:,} of {words.count(estimate.runs, 'run')} succeeded on Argo {estimate.argo}"
    if estimate.undecided:
        counted += f", and {estimate.undecided:,} more still could"
    made_up = " It rests on values that are marked `madeUp`." * estimate.is_made_up
    return f"{counted}. The chance of success is {chance(share)}, with 95% confidence.{made_up}"


def slowness(estimate: Estimate) -> str:
    runs = "Every run is" if estimate.slow_share == 1 else f"{estimate.slow_share:.0%} of the runs are"
    return estimate.why_slow and f"{runs} played pod by pod, which takes longer, because {estimate.why_slow}."


def chance(share: Share) -> str:
    """The interval alone: `87% to 91%`, `over 99.8%` or `under 0.2%`. It is rounded outwards."""
    if share.low == share.high:
        return f"{share.share:.0%}"
    low, high = _ends(share)
    if (share.low == 0) != (share.high == 1):
        return f"over {low}" if share.low else f"under {high}"
    return f"{low} to {high}"


def exact_percent(share: float, digits: int = 1) -> str:
    """A share that was worked out or given, with so many digits of its distance from 0 or 100%."""
    distance = 100 * min(share, 1 - share)
    if 0 < distance < 0.001:
        return "over 99.999%" if share > 0.5 else "under 0.001%"
    decimals = max(0, digits - 1 - math.floor(math.log10(distance))) if distance else 0
    text = f"{share * 100:.{decimals}f}"
    return f"{text.rstrip('0').rstrip('.') if decimals else text}%"


def frequency(count: int, runs: int) -> str:
    """`one run in 9`, `one run in 400`, or for what is common `4 runs in 10`. `count` is above 0."""
    if count * 10 >= runs * 3 and (tenths := min(round(10 * count / runs), 9)) != 5:
        return f"{tenths} runs in 10"
    one_in = runs / count
    digits = 2 if count >= 100 or f"{one_in:e}"[0] == "1" else 1
    return f"one run in {round(float(f'{one_in:.{digits}g}')):,}"


def percent(share: Share) -> str:
    """`89%` or `99.7%`. What was seen in every run or in none is `over 99.8%` or `under 0.2%`."""
    if share.share in (0, 1):
        return chance(share)
    decimals = _decimals(share)
    unit = 10**-decimals
    return f"{min(max(share.share * 100, unit), 100 - unit):.{decimals}f}%"


def amount(value: float, of: Distribution) -> str:
    """A mean or percentile of pods, GiB-hours or cost."""
    if not value or (not of.error and value == int(value)):
        return f"{value:,.0f}"
    decimals = -math.floor(math.log10(min(max(3 * of.error, value / 100), value)))
    text = f"{round(value, decimals):,.{max(decimals, 0)}f}"
    return text.partition(".")[0] if value == int(value) else text


def time(seconds: float, of: Distribution) -> str:
    coarsest = min(max(10 * of.error, seconds / 50), seconds / 2) if of.error else 1
    step = max(step for step in _TIME_STEPS if step <= max(coarsest, 1))
    return words.duration(round(seconds / step) * step)


def label(blame: Blame) -> str:
    """`out of memory`, `exit 3`, `the workflow's deadline`."""
    if blame.ending != "failed":
        return (_WAITS.get(blame.fault) if blame.fault else None) or _UNFINISHED[blame.ending]
    if blame.fault:
        return _FAULTS.get(blame.fault, "an error in Argo")
    return CAUSES[blame.cause].label if blame.exit_code is None else f"exit {blame.exit_code}"


def clause(blame: Blame) -> str:
    """The template, the `label`, and why no retry followed."""
    where = f"{words.code(blame.template, 80)}: " if blame.template else ""
    if blame.ending == "hangs":
        return f"{where}{label(blame)}, so the run never ends"
    why = _STOPS.get(blame.stop) if blame.stop else None
    if blame.cause and not blame.stop:
        why = "it has no `retryStrategy` of its own"
    is_final = blame.fault in (ReasonCode.DEADLINE, ReasonCode.CUT_OFF)
    return f"{where}{label(blame)}" + (f", and {why}" if why and not is_final else "")


def _decimals(share: Share) -> int:
    return max(0, math.ceil(-math.log10(50 * (share.high - share.low))))


def _ends(share: Share) -> tuple[str, str]:
    """An end that is not 0 or 1 takes more digits, where it would be rounded to that."""

    def end(value: float, outwards: Callable[[float], int]) -> str:
        for decimals in range(_decimals(share), 8):
            rounded = outwards(round(value * 100 * 10**decimals, 6)) / 10**decimals
            if 0 < rounded < 100 or value in (0, 1):
                break
        return f"{rounded:.10g}%"

    return end(share.low, math.floor), end(share.high, math.ceil)
