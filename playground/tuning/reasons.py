"""The sentences of a tuning: why something was changed, what stands in the way of the aim, and what to bear in mind."""

import math
from collections.abc import Iterator, Mapping, Sequence

from playground.argo.controller.retry.decision import describe_policy
from playground.chance import wording as odds_wording
from playground.chance.estimate import Estimate
from playground.chance.wording import exact_percent
from playground.lint.common.inheritance import origin
from playground.model.result import Result
from playground.model.scenario import Outcome
from playground.support import words
from playground.tuning import wording
from playground.tuning.choices import Choice
from playground.tuning.forms import Form
from playground.tuning.problem import IN_PLACE_OF_CERTAINTY, MOST_ATTEMPTS, Problem, nearly_meets
from playground.tuning.rest import Rest
from playground.tuning.target import Target
from playground.tuning.time_limits import TimeLimit

_BEYOND_CHANCE = 3  # standard deviations
_ON_ANY_NODE = 4 * words.GI


def changes(problem: Problem, choice: Choice, raised: Mapping[TimeLimit, int]) -> Iterator[str]:
    target, strategy = problem.target, problem.target.strategy
    name, is_edited = words.code(target.name), choice.limit + 1 != target.attempts or choice.policy.fields
    if strategy is None and choice.limit:
        yield f"{name} had no `retryStrategy`, and gets one."
    elif strategy and choice.policy.fields and choice.limit:
        cured = _outcomes([each for each in problem.policies[0].skipped if each not in choice.policy.skipped])
        fields = (
            [f"`retryPolicy: {choice.policy.fields['retryPolicy']}`"] if "retryPolicy" in choice.policy.fields else []
        )
        if "expression" in choice.policy.fields:
            fields.append("a wider `expression`" if strategy.data.get("expression") else "an `expression`")
        culprit = describe_policy(strategy.data) if "retryPolicy" in choice.policy.fields else "the `expression`"
        yield f"What stood in the way is {culprit}, which skips {cured}. The change has {words.listing(fields)}."
    if strategy and is_edited and all(layer.origin for layer in strategy.layers):
        yield f"{name} had its strategy from {origin(strategy.layers[0])}. It gets its own, so others keep theirs."
    for limit, seconds in raised.items():
        yield words.sentence(f"{_limit(limit)} ended too many runs, and is now {words.duration(seconds)}")
    if choice.form is Form.LAST_EXIT_CODE:
        yield "After a failure that is no exit 137, the size stays one step behind. It never falls."
    patch = target.place.at("podSpecPatch")
    if choice.ladder and patch.value and (span := patch.span):
        lines = patch.document.lines[max(span.first - 2, 0) : span.last]
        if any(line.lstrip().startswith("#") for line in lines):
            yield "The comment at the `podSpecPatch` was kept. See that it still holds."


def kept_time_limits(limits: Sequence[TimeLimit], kept: Choice, cheapest: Choice) -> str:
    return (
        f"There is no time for more sizes within {words.listing([_limit(limit) for limit in limits])}. With longer, "
        f"{wording.choice(cheapest)} would save about {max(1 - cheapest.cost / kept.cost, 0):.0%} more."
    )


def obstacles(problem: Problem, rest: Rest, choice: Choice, aim: float, after: Estimate) -> Iterator[str]:
    """Nothing if the aim is reached. The draws overrule what was worked out, where they are clear."""
    if aim < 1 and after.succeeded.low >= aim:
        return
    found = list(_of_template(problem, aim))
    if rest.success < aim and (blames := rest.blames.most_common(1)):
        share = odds_wording.chance(rest.share) if rest.success else "none"
        found.append(
            f"Even if {words.code(problem.target.name)} never failed, {share} of the runs would succeed. "
            f"The main cause is {odds_wording.clause(blames[0][0])}."
        )
    elif not found and not nearly_meets(choice.success, aim) and aim < 1:
        found.append(f"With the failures of the other templates, about {exact_percent(choice.success)} can be had.")
    if aim == 1 and (problem.has_spread or problem.has_failures or rest.has_risks):
        found.insert(0, _no_certainty(problem))
    allowed = after.runs * (1 - aim)
    if not found and after.runs - after.successes > allowed + _BEYOND_CHANCE * math.sqrt(allowed) + (aim < 1):
        found.append(f"In the drawn runs, the main cause is {after.causes[0].text}.")
    yield from found


def notes(problem: Problem, sizes: Sequence[int], old_sizes: Sequence[int], templates: Sequence[str]) -> Iterator[str]:
    target, name = problem.target, words.code(problem.target.name)
    rows = sum(need is not None for job in target.calls for need, _ in job.samples)
    if rows and sizes and max(sizes) >= problem.largest_need:
        yield (
            f"The last size holds all {words.count(rows, 'sample')}. "
            f"About one new job in {rows + 1:,} needs more than the largest of them."
        )
    if sizes and problem.largest is None and max(sizes) > max([*old_sizes, _ON_ANY_NODE]):
        yield (
            f"Check that a node has room for {wording.sizes([max(sizes)])}, or that attempt would wait for ever. "
            "`cluster.nodeMemory` keeps the sizes within your nodes."
        )
    if target.needs_memory and target.pod and not old_sizes:
        yield f"{name} has no memory request or limit now, so as it is it costs nothing and never runs out of memory."
    if not problem.has_failures:
        yield f"The odds give {name} no failure but too little memory, so no attempt was set aside for another."
    if not target.needs_memory:
        yield f"The odds do not say how much memory {name} needs, so its sizes stay as they are."
    pod = target.pod
    if target.needs_memory and pod and (pod.memory_request or 0) < (pod.memory_limit or 0):
        yield (
            f"{name} requests less than its memory limit now. That counts as cheap, but relies on spare memory on the "
            "node. Tuned sizes are both request and limit."
        )
    if target.is_retried_from_above:
        yield f"A template around {name} is retried too. The search does not count on that, but the drawn runs have it."
    if others := [words.code(each) for each in templates if each != target.name]:
        yield f"Only {name} was tuned. {words.listing(others)} can be tuned too."


def not_followed(target: Target, sizes: Sequence[int], wanted: Sequence[int], result: Result) -> str:
    if sizes and sizes[0] != wanted[0]:
        what = f"its pod gets {words.memory(sizes[0])}, so something else sets its memory"
    else:
        what = f"its pods do not follow them. {result.message}".strip()
    return words.sentence(f"{words.code(target.name)} cannot be tuned: with the sizes {wording.sizes(wanted)}, {what}")


def _of_template(problem: Problem, aim: float) -> Iterator[str]:
    name = words.code(problem.target.name)
    aim = problem.searched_aim(aim) - 1e-9
    if problem.most_success(problem.attempts) >= aim:
        return
    if (with_many := problem.most_success(MOST_ATTEMPTS)) >= aim:
        needed = next(
            count for count in range(problem.attempts, MOST_ATTEMPTS + 1) if problem.most_success(count) >= aim
        )
        yield f"With {words.count(problem.attempts, 'attempt')}, {name} fails too often at any size. It takes {needed}."
        return
    yield from list(_incurable(problem, with_many)) or [f"{name} fails too often even for {MOST_ATTEMPTS} attempts."]


def _incurable(problem: Problem, with_many: float) -> Iterator[str]:
    name, largest, calls = words.code(problem.target.name), problem.largest, problem.target.calls
    if largest and problem.target.needs_memory:
        beyond = sum(count * (1 - job.share_that_fits(largest.size)) for job, count in calls.items())
        if beyond > (1 - with_many) / 10:
            yield (
                f"Of the jobs of {name}, {exact_percent(beyond / sum(calls.values()))} need more than "
                f"{words.memory(largest.size)}, which is the most that {largest.source}."
            )
    if skipped := problem.policies[-1].skipped:
        yield f"No strategy retries {name} after {_outcomes(skipped)}."


def _no_certainty(problem: Problem) -> str:
    causes = ["a spread has no largest need"] * problem.has_spread
    causes += ["every attempt can meet a random failure"] * problem.has_failures
    if not causes:
        return "100% cannot be promised, as other templates are left to chance."
    aim = exact_percent(IN_PLACE_OF_CERTAINTY)
    return f"100% cannot be promised: {words.listing(causes)}. The search aimed at {aim}."


def _outcomes(outcomes: Sequence[Outcome]) -> str:
    return words.listing([f"“{words.outcome(each)}”" for each in outcomes])


def _limit(limit: TimeLimit) -> str:
    owner = "the workflow's " if limit.is_of_workflow else "" if limit.path[1:] else "the template's "
    return f"{owner}{words.code(f'{limit.path[-1]}: {limit.place.value}')}"
