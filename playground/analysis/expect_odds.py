"""The check of a scenario's odds against its `expect.succeeds`."""

from playground.analysis.expect import ExpectationCheck
from playground.chance import sampler, wording
from playground.chance.estimate import Estimate
from playground.model.errors import ScenarioError
from playground.model.scenario import Expect, Scenario, ShareBounds
from playground.support import words
from playground.support.work import Work


def check(expect: Expect, scenario: Scenario) -> Work[list[ExpectationCheck]]:
    """One check if `succeeds` is set, and else none."""
    if (bounds := expect.succeeds) is None:
        return []
    try:
        actual, passed = _compare(bounds, (yield from sampler.estimate(scenario)))
    except ScenarioError as error:
        actual, passed = f"no answer. {words.plain(error.message).removesuffix('.')}", False
    return [ExpectationCheck(("succeeds",), "Chance of success", _expected(bounds), actual, passed)]


def _compare(bounds: ShareBounds, estimate: Estimate) -> tuple[str, bool]:
    """The whole interval must be within the bounds. No interval reaches 100% or 0%, so those ask it of every run."""
    share, least, most = estimate.succeeded, bounds.min or 0, 1 if bounds.max is None else bounds.max
    is_above = share.share == 1 if least == 1 else share.low >= least
    is_below = estimate.successes + estimate.undecided == 0 if most == 0 else share.high <= most
    if estimate.is_certain:
        unmatched = words.plain(" ".join(estimate.notes[:1])).removesuffix(".")
        return f"no odds, as nothing is left to chance. {unmatched}".removesuffix(". "), False
    actual = f"{wording.chance(share)} ({estimate.successes:,} of {words.count(estimate.runs, 'run')})"
    if is_above and is_below:
        return actual, True
    if estimate.undecided:
        actual += f", with no verdict for {estimate.undecided:,}"
    elif share.low < most and share.high > least and least < 1 and most > 0:
        actual += ", which is too close to tell. Raise `odds.runs`"
    if estimate.causes and not is_above:
        actual += f". Most often, {words.plain(estimate.causes[0].text)}"
    return actual, False


def _expected(bounds: ShareBounds) -> str:
    least, most = (None if end is None else f"{end * 100:.10g}%" for end in (bounds.min, bounds.max))
    if least and most:
        return f"{least} to {most}"
    return f"at least {least}" if least else f"at most {most}"
