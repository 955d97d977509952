"""The recipe that retries a pod which the cluster ended, and none which failed by itself."""

from playground.argo import tags
from playground.lint.edits.strategies import CLUSTER_FAILURES
from playground.model import causes
from playground.model.releases import Release
from playground.model.scenario import Outcome
from playground.recipes import strategy
from playground.recipes.recipe import Answers, Caveat, Demonstration, Plan, Recipe, endings
from playground.recipes.target import Target
from playground.support import words
from playground.trials import inspection

LOST = (*endings(causes.SPOT_RECLAIMED, "lost"), *endings(causes.NODE_DIES))
"""The endings that `lost_pod` is about."""


def _plan(target: Target, answers: Answers) -> Plan:
    limit, keeps_ooms = answers["retries"], _has_memory_ladder(target)
    expressions = (CLUSTER_FAILURES, strategy.OUT_OF_MEMORY) if keeps_ooms else (CLUSTER_FAILURES,)
    effects = [
        f"A pod that is preempted, evicted, deleted or rejected, or cannot move its artifacts, is retried up to "
        f"{words.count(limit, 'time')}.",
        "An OOM is still retried, because the memory grows. Your own exit codes and a disk limit end the step."
        if keeps_ooms
        else "Your own exit codes, an OOM and a disk limit end the step.",
    ]
    if "expression" in (old := target.strategy or {}) and not strategy.is_from_a_recipe(old["expression"]):
        effects.append("This takes the place of the `expression` that applies now.")
    return Plan(
        strategy.write(target, {"limit": str(limit), **strategy.only(*expressions)}),
        effects,
        caveats(target.release, retries_ooms=keeps_ooms),
        (
            Demonstration("The node goes", (Outcome.of("preempted"), Outcome.of("deleted"))[:limit]),
            Demonstration("My code fails", (Outcome.of("exit"),)),
        ),
    )


def _has_memory_ladder(target: Target) -> bool:
    patch = target.data.get("podSpecPatch", "")
    grows = "memory" in patch and any(inspection.varies(tag, target.release) for tag in tags.find(patch))
    return grows and strategy.retries_all(target, strategy.active(target), [Outcome.of("oom")])


def caveats(release: Release, *, retries_ooms: bool = False) -> list[Caveat]:
    """Where `CLUSTER_FAILURES` cannot tell the cluster's failures from the job's."""
    killed = "Exit 137 and 143 are retried even if your code chose them: a drained node can look just the same."
    oom = (
        "An OOM is retried, with no more memory, if containerd reports a plain exit 137 or the node evicts the pod "
        "first."
    )
    return [
        Caveat(killed),
        *(
            []
            if retries_ooms
            else [Caveat(oom, endings(causes.OUT_OF_MEMORY, "plain exit 137", "evicted, low on memory"))]
        ),
        Caveat("A pod that cannot pull its image waits, and is not retried.", endings(causes.BAD_IMAGE)),
        *([Caveat(lost_pod(release))] if release.nodes_await_task_results else []),
    ]


def lost_pod(release: Release) -> str:
    return f"When a node dies, Argo {release.series} runs the same attempt again, and does not count it as a retry."


RECIPE = Recipe(
    key="cluster-failures",
    title="Retry what the cluster broke, never my code",
    promise="Spot reclaims, drains and evictions are retried. A bug fails at once.",
    questions=lambda target: [strategy.retries_question(target.strategy)],
    plan=_plan,
)
