"""The recipe that retries an OOM with twice the memory, and never goes back to a size that was too small."""

from contextlib import suppress

from playground.cluster import quantity
from playground.lint.edits import ladder
from playground.lint.edits.patch_text import PatchText
from playground.model import causes
from playground.model.errors import ArgoError, OverBudget, ScenarioError
from playground.model.scenario import Outcome
from playground.recipes import strategy
from playground.recipes.recipe import Answers, Caveat, Demonstration, Plan, Question, Recipe, endings
from playground.recipes.target import Target
from playground.support import words
from playground.tuning.forms import Form

_OOMS = [
    ending.outcome for ending in causes.OUT_OF_MEMORY.endings_for(has_memory_limit=True) if ending.outcome.exit_code
]
_OTHER_FAILURES = (Outcome.of("preempted"), Outcome.of("deleted"), Outcome.of("exit"))
_MAX_SIZES = 12


def _questions(target: Target) -> list[Question]:
    pod = target.first_pod
    first = (pod and (pod.memory_limit or pod.memory_request)) or _written_memory(target) or words.GI
    largest = min(4 * first, _node_memory(target) or 4 * first)
    return [
        Question("first", "First attempt", "size", words.memory(first)),
        Question("largest", "At most", "size", words.memory(largest)),
    ]


def _written_memory(target: Target) -> int | None:
    """The limit, or else the request, of a template that has had no pod. A size with a tag in it is passed over."""
    patch = PatchText(target.data.get("podSpecPatch", ""))
    resources = (target.main_container or {}).get("resources", {})
    for section in ("limits", "requests"):
        patched = patch.memory(section)
        with suppress(ArgoError, OverBudget):
            return quantity.parse(patched.text if patched else str(resources.get(section, {}).get("memory", ""))).value
    return None


def _node_memory(target: Target) -> int | None:
    size = target.submission.scenario.node_memory
    return quantity.parse(size).value if size else None


def _sizes(target: Target, answers: Answers) -> list[int]:
    """Doubling from the first size to the largest, in whole Mi."""
    first, largest = (-(-quantity.parse(answers[key]).value // words.MI) * words.MI for key in ("first", "largest"))
    if largest <= first:
        raise ScenarioError("“At most” has to be more than the first attempt gets.")
    if largest > (node := _node_memory(target) or largest):
        raise ScenarioError(f"The largest node has {words.memory(node)}, so a larger pod would never be scheduled.")
    sizes = [first]
    while sizes[-1] < largest:
        sizes.append(min(2 * sizes[-1], largest))
    if len(sizes) > _MAX_SIZES:
        raise ScenarioError(f"That takes more than {_MAX_SIZES} sizes. Start larger, or stop sooner.")
    return sizes


def _plan(target: Target, answers: Answers) -> Plan:
    if target.main_container is None:
        raise ScenarioError("This container set has no container named `main`, which is the one that the recipe sizes.")
    sizes = _sizes(target, answers)
    formula = (Form.EXIT_CODES if target.release.binds_retry_history else Form.RETRIES).text(sizes)
    patch = ladder.changes(target.place, formula, target.data.get("podSpecPatch", ""))
    if patch is None:
        raise ScenarioError(
            "The template's `podSpecPatch` is one tag, or lists containers and none is `main`, so the recipe cannot "
            f"add to it. Set the memory request and limit of `main` to `{formula}` yourself."
        )
    old = strategy.active(target) or {}
    is_tag = "limit" in old and strategy.limit_of(old) is None
    limit = max(strategy.limit_of(old) or 0, len(sizes) - 1)
    fields = ({} if is_tag else {"limit": str(limit)}) | strategy.also(target, _OOMS, strategy.OUT_OF_MEMORY)
    others = [one for one in _OTHER_FAILURES if strategy.retries_all(target, old | fields, [one])]

    effects = [f"The request and the limit go {', '.join(map(words.memory, sizes))}, and never fall."]
    replaced = (PatchText(target.data.get("podSpecPatch", "")).memory(section) for section in ("requests", "limits"))
    if any("parameters" in size.text for size in replaced if size):
        effects.append("The memory no longer follows a parameter.")
    elif "memory" in str(target.main_container.get("resources")):
        effects.append("The patch takes the place of the memory under `resources`.")
    effects.append("What was retried before still is." if others else "No other failure is retried.")
    caveats = _caveats(target, retries_others=bool(others))
    if is_tag:
        caveats.append(Caveat(f"`limit` is a tag, and is kept. The largest size needs at least {len(sizes) - 1}."))
    demonstrations = [Demonstration(f"The job needs {words.memory(sizes[-1])}", needs_memory=words.memory(sizes[-1]))]
    if others:
        demonstrations.append(Demonstration(f"An OOM, then {words.outcome(others[0])}", (_OOMS[0], others[0])))
    return Plan([*patch, *strategy.write(target, fields)], effects, caveats, demonstrations)


def _caveats(target: Target, *, retries_others: bool) -> list[Caveat]:
    unseen = "On cgroup v1 a worker can be OOM-killed while the pod succeeds. Argo retries nothing then."
    caveats = [Caveat(unseen, endings(causes.OUT_OF_MEMORY, "OOMKilled, exit 0"))]
    if target.release.binds_retry_history:
        counted = (
            "`lastRetry.exitCodes` is in no release of Argo. It counts exit 137: an eviction can have that too, and "
            "an OOM on cgroup v1 may not."
        )
        caveats.insert(0, Caveat(counted, endings(causes.OUT_OF_MEMORY, "OOMKilled, exit 1")))
    elif retries_others:
        forgets = (
            f"Argo {target.release.series} cannot count OOMs. To keep the memory, it has to grow with every retry, "
            "whatever the failure was."
        )
        caveats.insert(0, Caveat(forgets))
    return [
        *caveats,
        Caveat("`argo retry`, or a retry of a template around this one, starts from the first size again."),
    ]


RECIPE = Recipe(
    key="more-memory",
    title="More memory after an OOM, and keep it",
    promise="The memory doubles up to a size that you set, and never falls back.",
    questions=_questions,
    plan=_plan,
)
