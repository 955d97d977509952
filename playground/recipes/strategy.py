"""Changing a template's `retryStrategy` without undoing what its author, or an earlier recipe, has written there."""

import re
from collections.abc import Iterable, Iterator, Sequence

from playground.argo.controller.retry.decision import policy_of
from playground.cluster.merge import strategic_merge
from playground.lang.go import duration
from playground.lint.common import coverage
from playground.lint.edits.changes import Change, Folded, Put, Splice
from playground.lint.edits.strategies import CLUSTER_FAILURES
from playground.model.document import Json, Place
from playground.model.errors import ScenarioError
from playground.model.scenario import Outcome
from playground.recipes.recipe import Question
from playground.recipes.target import Target
from playground.support import words

DEFAULT_LIMIT = 3
MAX_LIMIT = 100

OUT_OF_MEMORY = ("lastRetry.message matches 'OOMKilled|exit code 137'",)
"""The lines of an expression for an OOM. An eviction exits with 137 too, but has the kubelet's message."""

_KNOWN_EXPRESSIONS = {" ".join(lines): lines for lines in (CLUSTER_FAILURES, OUT_OF_MEMORY)}
_POLICY_TESTS = {"OnFailure": "lastRetry.status == 'Failed'", "OnError": "lastRetry.status == 'Error'"}
_LAST_ATTEMPT = re.compile(r"\{\{=asInt\(retries\) < (\d+) \? '[\w-]+' : '[\w-]+'\}\}")


def limit_of(strategy: Json | None) -> int | None:
    """None if there is none, or it is a tag."""
    return duration.whole_number(str((strategy or {}).get("limit")))


def retries_question(strategy: Json | None) -> Question:
    return Question("retries", "Retries", "count", min(max(limit_of(strategy) or DEFAULT_LIMIT, 1), MAX_LIMIT))


def active(target: Target) -> Json | None:
    """The template's strategy, unless `limit: 0` turns it off."""
    return None if limit_of(target.strategy) == 0 else target.strategy


def retries_all(target: Target, strategy: Json | None, outcomes: Iterable[Outcome]) -> bool:
    return strategy is not None and all(coverage.runs_again(strategy, one, target.submission) for one in outcomes)


def is_from_a_recipe(expression: str) -> bool:
    both = (only(CLUSTER_FAILURES, OUT_OF_MEMORY)["expression"], only(OUT_OF_MEMORY, CLUSTER_FAILURES)["expression"])
    return " ".join(expression.split()) in (*_KNOWN_EXPRESSIONS, *both)


def only(*expressions: Sequence[str]) -> Json:
    """The fields of a strategy that retries just what any of these expressions accepts."""
    first, *others = expressions
    lines = [*first, *(line for other in others for line in (f"|| {other[0]}", *other[1:]))]
    return {"retryPolicy": "Always", "expression": Folded(lines)}


def also(target: Target, outcomes: Sequence[Outcome], expression: Sequence[str]) -> Json:
    """The fields to set so that `outcomes`, which `expression` accepts, are retried as well as all that is now."""
    strategy = active(target)
    if strategy is None:
        return only(expression)
    if retries_all(target, strategy, outcomes):
        return {}
    policy, written = policy_of(strategy), " ".join(strategy.get("expression", "").split())
    if policy == "OnFailure" and written in ("", "true"):
        return {"retryPolicy": "Always"}
    if policy not in ("Always", *_POLICY_TESTS):
        raise ScenarioError(
            f"No expression can stand for {words.code(f'retryPolicy: {policy}')}, so nothing can be added to what it "
            "retries. Write “Retry what the cluster broke, never my code” first, which replaces it."
        )
    if policy == "Always" and written in _KNOWN_EXPRESSIONS:
        return only(_KNOWN_EXPRESSIONS[written], expression)
    tests = (_POLICY_TESTS.get(policy), written and f"({strategy['expression'].strip()})")
    return only(" && ".join(filter(None, tests)).splitlines(), expression)


def last_attempt_tag(limit: int, before: str, last: str) -> str:
    """A tag that gives `last` from the last attempt on. `write` keeps it in step with the limit."""
    return f"{{{{=asInt(retries) < {limit} ? '{before}' : '{last}'}}}}"


def write(target: Target, fields: Json) -> list[Change]:
    """The changes that give the template's strategy these fields, and leave its others as they apply now.

    A `limit` is written even if the template inherits the same, since the rest of a recipe counts on it.
    """
    current = target.strategy or {}
    changed = {key: value for key, value in fields.items() if key == "limit" or not _is_same(current.get(key), value)}
    if changed and "retryStrategy" not in target.data:
        changed = strategic_merge(current, changed)  # a strategy of its own takes nothing from `spec.retryStrategy`
    return [*_follow_limit(target, changed), *put(target.place.at("retryStrategy"), changed)]


def put(place: Place, fields: Json) -> Iterator[Change]:
    """Set fields of a mapping, at any depth. The mapping is added if it is not there."""
    if not place.value:
        yield from [Put(place, fields)] if fields else ()
        return
    for key, value in reversed(fields.items()):  # each new one goes below the mapping's first
        if isinstance(value, dict):
            yield from put(place.at(key), value)
        elif not _is_same(place.at(key).value, value):
            yield Put(place.at(key), value)


def _is_same(written: object, wanted: object) -> bool:
    if isinstance(written, dict) and isinstance(wanted, dict):
        return all(_is_same(written.get(key), value) for key, value in wanted.items())
    return str(written) == str(wanted)


def _follow_limit(target: Target, changed: Json) -> Iterator[Change]:
    selector = target.place.at("nodeSelector")
    for key, value in (selector.value or {}).items() if "limit" in changed else ():
        if (found := _LAST_ATTEMPT.fullmatch(value)) and int(found[1]) == limit_of(target.strategy) != limit_of(
            changed
        ):
            yield Splice(selector.at(key), *found.span(1), str(changed["limit"]))
