"""Features of a workflow under which the worst case that was found need not be the worst there is."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from playground.argo import workflow
from playground.explain import nodes
from playground.model.phases import FAILED_OR_ERROR, NodeType, Phase
from playground.model.reading import StandIn, StandInKind
from playground.model.result import Node, Result
from playground.model.submission import Submission
from playground.support import words
from playground.trials import call_groups, inspection
from playground.trials.references import References, of_submission

Measure = Literal["pods", "duration", "memory"]
MEASURES: tuple[Measure, ...] = ("pods", "duration", "memory")

_STEP_STATE = ("status", "exitCode", "startedAt", "finishedAt", "hostNodeName", "id")
_UNMODELLED_FIELDS = ("daemon", "memoize")


class Gap(NamedTuple):
    """A reason why some figures are only lower bounds."""

    sentence: str
    measures: tuple[Measure, ...] = MEASURES


def of_workflow(submission: Submission, baseline: Result) -> Iterator[Gap]:
    """The gaps of any search. `baseline` is the run in which no pod fails."""
    references = of_submission(submission)
    if baseline.unfinished:
        yield Gap("Even with no failure the run does not finish, so the figures leave out the rest of it.")
    if _branches_on_failure(submission, references, baseline):
        yield Gap("Failures decide which steps run or what they get, and not every combination was tried.")
    has_branches = any(node.item is not None or node.type == NodeType.SKIPPED for node in baseline.nodes)
    if has_branches and (baseline.questions or submission.made_up_values):
        yield Gap("Loops or conditions may read values that were made up. Script the outputs and set the parameters.")
    if any(isinstance(fact, StandIn) and fact.kind is StandInKind.TEMPLATE for fact in submission.facts):
        yield Gap("A template is not in the text, so its retries are unknown.")
    if restarts := workflow.submit(submission).max_pod_restarts:
        sentence = f"`failedPodRestart` can add up to {words.count(restarts, 'pod')} to each attempt."
        yield Gap(sentence, ("pods", "duration"))
    if any(run.pod.summary.in_place_retries.tries > 1 for run in baseline.pod_runs):
        yield Gap("A container set's own retries can make a pod last longer.", ("duration",))
    for field in _UNMODELLED_FIELDS:
        if any(node.place and node.place.at(field).value for node in baseline.nodes):
            yield Gap(f"The search does not cover all that `{field}` changes.")


def of_combination(submission: Submission, baseline: Result) -> Iterator[Gap]:
    """The further gaps when the worst sequences of several calls are searched one by one, and then combined."""
    references = of_submission(submission)
    parents = [node for node in baseline.nodes if node.attempt and node.type in nodes.PARENT_TYPES]
    if any(node.phase in FAILED_OR_ERROR for node in baseline.nodes):
        yield Gap("A step fails even when no failure is scripted.")
    if any(inspection.varies(use.tag, submission.release) for node in parents for use in node.tags):
        yield Gap("A retried steps or DAG template gives its steps other values on each attempt.")
    if "now" in references.builtins or references.reads("sprig.now", "workflow.duration"):
        yield Gap("The workflow reads the time, so one call's failures can change another's.")
    if any(document.kind == "ResourceQuota" for document in submission.documents):
        yield Gap("Under a ResourceQuota, one call's failures can change another's.")
    if baseline.locks or "parallelism" in references.fields:
        yield Gap("Calls wait for each other, so another order may take longer.", ("duration",))
    strategies = (nodes.call_of(baseline, node).strategy for node in parents)
    if any(one and "maxDuration" in one.data.get("backoff", ()) for one in strategies) or any(
        node.place and node.place.at("timeout").value for node in baseline.nodes if node.type in nodes.PARENT_TYPES
    ):
        yield Gap(
            "A steps or DAG template has a time limit, under which other failures may last longer.", ("duration",)
        )


def _branches_on_failure(submission: Submission, references: References, baseline: Result) -> bool:
    """Whether a failure can start a step that the baseline did not run, or change a step's inputs."""
    paths = [name.split(".") for name in references.variables]
    of_steps = [path for path in paths if path[0] in ("steps", "tasks")]
    if any(len(path) < 3 or path[2] in _STEP_STATE for path in of_steps):
        return True
    hooks = workflow.submit(submission).spec.get("hooks", {})
    calls = [node.call_place.value for node in baseline.nodes if node.call_place and not node.is_hook]
    if any("expression" in hook for hook in hooks.values()):
        return True
    if any(isinstance(call, dict) and ("hooks" in call or "onExit" in call) for call in calls):
        return True
    awaits_failure = any(
        node.type == NodeType.DAG and node.place and call_groups.awaited_failures(node.place) for node in baseline.nodes
    )
    if (awaits_failure or "continueOn" in references.fields) and (
        any("outputs" in path for path in paths) or any(node.phase == Phase.OMITTED for node in baseline.nodes)
    ):
        return True
    return references.reads("workflow.status", "workflow.failures") and any(
        _depends_on_values(submission, node) and any(one.is_hook for one in (node, *nodes.ancestors(baseline, node)))
        for node in baseline.nodes
    )


def _depends_on_values(submission: Submission, node: Node) -> bool:
    """Whether a tag can decide if the node runs, how often, or with what memory."""
    template = node.place.value if node.place else {}
    settings = References(submission.release)
    settings.add([template.get("retryStrategy"), template.get("podSpecPatch")])
    return node.type == NodeType.SKIPPED or node.item is not None or bool(settings.variables - {"retries"})
