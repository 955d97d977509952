"""The recipe that gives every pod of a workflow one strategy, and keeps it off the steps and DAG templates."""

from collections.abc import Iterator

from playground.argo.controller.retry.decision import policy_of
from playground.lint.edits.changes import Change, Put, Remove
from playground.lint.edits.strategies import CLUSTER_FAILURES
from playground.model.document import Json
from playground.model.scenario import Outcome
from playground.recipes import cluster_failures, strategy
from playground.recipes.recipe import Answers, Caveat, Demonstration, Plan, Question, Recipe
from playground.recipes.target import Target, all_of
from playground.support import words

_AS_NOW, _CLUSTER, _ANY = "What the default does now", "What the cluster broke", "Any failure"
_NO_RETRIES = ('retryStrategy: {limit: "0"}  # keeps the default off this template',)


def _lent(target: Target) -> Json:
    """The strategy of `templateDefaults`, which goes under each template's own."""
    lent: Json = target.workflow.spec.get("templateDefaults", {}).get("retryStrategy", {})
    return lent


def _present(target: Target) -> Json:
    return _lent(target) or target.workflow.spec.get("retryStrategy", {})


def _questions(target: Target) -> list[Question]:
    choices = (_AS_NOW, _CLUSTER, _ANY) if _present(target) else (_CLUSTER, _ANY)
    return [strategy.retries_question(_present(target)), Question("retried", "Retry", "choice", choices[0], choices)]


def _plan(target: Target, answers: Answers) -> Plan:
    limit, present, spec = answers["retries"], _present(target), target.workflow.layers[0]
    default = present | {"limit": str(limit)}
    if answers["retried"] == _CLUSTER:
        default |= strategy.only(CLUSTER_FAILURES)
    elif answers["retried"] == _ANY:
        default |= {"retryPolicy": "Always"} | ({"expression": "true"} if "expression" in present else {})

    templates = all_of(target.submission)
    wrappers = [one for one in templates if not one.is_pod and "retryStrategy" not in one.place.value]
    with_own = [one for one in templates if "retryStrategy" in one.place.value and strategy.active(one) is not None]
    changes: list[Change] = [Put(one.place.at("retryStrategy"), {"limit": "0"}, _NO_RETRIES) for one in wrappers]
    pinned = [change for one in with_own for change in _keep_own(one, default)]
    changes += [*pinned, *strategy.put(spec.at("templateDefaults"), {"retryStrategy": default})]

    effects = [f"Every pod with no strategy of its own is retried up to {words.count(limit, 'time')}."]
    if spec.at("retryStrategy").value is not None:
        changes.append(Remove(spec.at("retryStrategy")))
        effects.append("`templateDefaults` takes the place of `spec.retryStrategy`, which nothing would read any more.")
    if wrappers:
        effects.append(f"{_names(wrappers)} will not start again from the top.")
    if with_own:
        effects.append(f"{_names(with_own)} will go on retrying the same failures as now.")
    return Plan(
        changes,
        effects,
        [
            *_caveats(target, with_own, default),
            *(cluster_failures.caveats(target.release) if answers["retried"] == _CLUSTER else ()),
        ],
        list(_demonstrations(target, default, limit)),
    )


def _keep_own(template: Target, default: Json) -> Iterator[Change]:
    """Write out the policy and the expression that a template would otherwise take from the new default."""
    now = template.strategy or {}
    after = default | template.place.value["retryStrategy"]
    fields = {}
    if policy_of(after) != policy_of(now):
        fields["retryPolicy"] = policy_of(now)
    if after.get("expression") != now.get("expression"):
        fields |= {"retryPolicy": policy_of(now), "expression": now.get("expression", "true")}
    return strategy.put(template.place.at("retryStrategy"), fields)


def _caveats(target: Target, with_own: list[Target], default: Json) -> Iterator[Caveat]:
    yield Caveat('Argo has no default for pods alone: a steps or DAG template that you add needs its own `limit: "0"`.')
    if parents := [one for one in with_own if not one.is_pod]:
        yield Caveat(f"The strategy on {_names(parents)} is kept, so its retries multiply with those of the pods.")
    if with_own and "backoff" in default and "backoff" not in _lent(target):
        yield Caveat("A template with a strategy of its own now takes the default's `backoff`, unless it sets one.")
    if target.submission.main.kind.endswith("WorkflowTemplate"):
        yield Caveat("A workflow that calls these templates with `templateRef` does not get the default.")


def _demonstrations(target: Target, default: Json, limit: int) -> Iterator[Demonstration]:
    failures = (Outcome.of("preempted"), Outcome.of("deleted"), Outcome.of("oom"), Outcome.of("exit"))
    if failure := next((one for one in failures if strategy.retries_all(target, default, [one])), None):
        yield Demonstration("One pod fails once", (failure,))
        yield Demonstration("It fails every time", (failure,) * (limit + 1))


def _names(templates: list[Target]) -> str:
    return words.listing([words.code(one.name) for one in templates])


RECIPE = Recipe(
    key="pod-default",
    title="One default for pods only",
    promise="Every pod gets one strategy, and no steps or DAG template starts again.",
    questions=_questions,
    plan=_plan,
    is_for_workflow=True,
)
