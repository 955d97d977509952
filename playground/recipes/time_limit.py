"""The recipe that ends a template's attempts, and the waits between them, after one span of time."""

from dataclasses import replace

from playground.lang.go.duration import format_seconds
from playground.lint.common.time_limits import seconds
from playground.lint.edits.changes import Change, Put, Remove
from playground.model import causes
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.scenario import Outcome
from playground.recipes import cluster_failures, strategy
from playground.recipes.recipe import Answers, Caveat, Demonstration, Plan, Question, Recipe, endings
from playground.recipes.target import Target
from playground.support import words

_HOUR = 3600
_SHORTEST, _LONGEST = 10, 2**31 - 1  # seconds; Kubernetes refuses a longer `activeDeadlineSeconds`


def _questions(target: Target) -> list[Question]:
    window = Question("time", "Time for all attempts", "duration", _present_window(target) or _HOUR)
    return [window] if "limit" in (strategy.active(target) or {}) else [window, strategy.retries_question(None)]


def _present_window(target: Target) -> int | None:
    return seconds((target.strategy or {}).get("backoff", {}).get("maxDuration"))


def _plan(target: Target, answers: Answers) -> Plan:
    window, old = answers["time"], strategy.active(target)
    if not _SHORTEST <= window <= _LONGEST:
        raise ScenarioError(f"Give a time from {_SHORTEST} seconds to 68 years.")
    # Without a `duration`, Argo ends the retries with an error.
    wait = {} if "duration" in (target.strategy or {}).get("backoff", {}) else {"duration": "1s"}
    fields: Json = {"limit": str(answers["retries"])} if "retries" in answers else {}
    fields |= {"retryPolicy": "Always"} if old is None else {}
    fields["backoff"] = wait | {"maxDuration": format_seconds(window)}

    effects = [f"No attempt runs later than {words.duration(window)} after the first one started."]
    if old is None:
        effects.append("Within that time any failure is retried.")
    changes: list[Change] = []
    deadline = seconds(target.data.get("activeDeadlineSeconds"))
    if deadline is None or deadline > window or deadline == _present_window(target):
        changes += [] if deadline == window else [Put(target.place.at("activeDeadlineSeconds"), window)]
        effects.append("`maxDuration` ends a retry but never the first attempt, so `activeDeadlineSeconds` ends that.")
    else:
        effects.append(f"Each attempt keeps its own limit of {words.duration(deadline)}.")
    if (seconds(target.data.get("timeout")) or 0) > window:
        is_own = "timeout" not in target.workflow.spec.get("templateDefaults", {})
        place = target.place.at("timeout")
        changes.append(Remove(place) if is_own else Put(place, format_seconds(window)))
        effects.append("The longer `timeout` goes, because it would overrule that.")

    failures = (Outcome.of("exit"), Outcome.of("preempted"), Outcome.of("deleted"), Outcome.of("oom"))
    retried = next((one for one in failures if strategy.retries_all(target, (old or {}) | fields, [one])), None)
    demonstrations = [Demonstration("The first attempt hangs", (Outcome.of("success", 2 * window),))]
    if retried:
        late = (replace(retried, duration=window * 2 // 3), Outcome.of("success", window * 2 // 3))
        demonstrations.insert(0, Demonstration("A retry runs out of time", late))
    return Plan([*changes, *strategy.write(target, fields)], effects, _caveats(target), demonstrations)


def _caveats(target: Target) -> list[Caveat]:
    waiting = (
        "Waiting for a node counts towards the time, but a pod is not ended while it waits. Only the workflow's "
        "`activeDeadlineSeconds` does that."
    )
    pulling = "A retry that cannot pull its image waits for a whole time limit of its own."
    caveats = [Caveat(waiting), Caveat(pulling, endings(causes.BAD_IMAGE))]
    if target.release.nodes_await_task_results:
        again = f"{cluster_failures.lost_pod(target.release)} A first attempt then has the whole time again."
        caveats.append(Caveat(again, cluster_failures.LOST))
    return caveats


RECIPE = Recipe(
    key="time-limit",
    title="One time limit over all attempts",
    promise="The attempts and the waits between them share one span of time.",
    questions=_questions,
    plan=_plan,
)
