"""The effects of a fix: what differs between two runs under the same failures, before and after it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from playground.argo.templates import LEAF_TYPES, template_type
from playground.explain import nodes
from playground.lint.common import memory
from playground.lint.engine.run_index import attempt_of, outcome_kind
from playground.model.document import Document, Json
from playground.model.findings import MemoryCurves
from playground.model.phases import Phase
from playground.model.result import Node, Result
from playground.model.submission import Submission
from playground.scenario.outline import spec_of
from playground.support import words


def changed_templates(before: Submission, after: Submission) -> set[str] | None:
    """The names of the pod templates that an edit changes. None if it changes anything else."""
    old, new = ([*one.documents, *filter(None, [one.workflow_defaults])] for one in (before, after))
    if [_without_pod_templates(one) for one in old] != [_without_pod_templates(one) for one in new]:
        return None
    pairs = (
        pair for one, other in zip(old, new, strict=True) for pair in zip(*map(_templates, (one, other)), strict=True)
    )
    return {one.get("name", "") for one, other in pairs if one != other}


def _templates(document: Document) -> list[Json]:
    return spec_of(document).at("templates").value or []


def _without_pod_templates(document: Document) -> object:
    if not isinstance(spec := spec_of(document).value, dict):
        return document.data
    others = [one.get("name") if template_type(one) in LEAF_TYPES else one for one in _templates(document)]
    return {**spec, "templates": others}


def lost_success(before: Result, after: Result) -> str | None:
    """A clause that says so, if a run that succeeded no longer does."""
    if before.phase != Phase.SUCCEEDED or after.phase == Phase.SUCCEEDED:
        return None
    failed = next((pods for pods in _calls(before).values() if any(map(_has_failed, pods))), None)
    if failed is None:
        return "the run no longer succeeds"
    return f"a run in which {words.code(nodes.title(before, failed[0]))} fails ({_story(failed)}) no longer succeeds"


def lost_memory(before: Result, after: Result) -> str | None:
    """A clause about the first attempt that follows an OOM and has less memory than it had."""
    for pods in _calls(before).values():
        first_oom = next((index for index, pod in enumerate(pods) if outcome_kind(pod) == "oom"), len(pods))
        for pod in pods[first_oom + 1 :]:
            if outcome_kind(pod) and (other := after.by_name.get(pod.name)) and other.pod:
                for old, new in zip(memory.sizes(pod), memory.sizes(other), strict=True):
                    if new < old:
                        attempt = attempt_of(pod).replace("Attempt", "attempt", 1)
                        return f"after an OOM, {attempt} gets {words.memory(new)} where it had {words.memory(old)}"
    return None


def curves(before: Result, after: Result, template: str) -> Iterator[MemoryCurves]:
    """The memory before and after, for each call of the template that was retried and whose pods set it."""
    old, new = _calls(before), _calls(after)
    for site, pods in new.items():
        earlier = old.get(site, [])
        if pods[0].template == template and len(pods) > 1:
            limits, requests = ([_series(one, part) for one in (earlier, pods)] for part in ("limit", "request"))
            is_limit_fixed = len({*limits[0], *limits[1]}) == 1 and len({*requests[0], *requests[1]}) > 1
            uses_requests = (
                is_limit_fixed or not any(limits[1]) or (limits[0] == limits[1] and requests[0] != requests[1])
            )
            shown = requests if uses_requests else limits
            if any(shown[1]):
                story = _story(max(earlier, pods, key=len))
                yield MemoryCurves(nodes.title(after, pods[0]), story, "request" if uses_requests else "limit", *shown)


def has_only_ooms(result: Result) -> bool:
    """Whether some pods failed, and all of them were OOM-killed."""
    return {outcome_kind(node) for node in result.nodes if _has_failed(node)} == {"oom"}


def _series(pods: Sequence[Node], part: str) -> tuple[int, ...]:
    return tuple(getattr(memory.sizes(pod), part) for pod in pods)


def _calls(result: Result) -> dict[str, list[Node]]:
    """The pods of each site."""
    sites: dict[str, list[Node]] = {}
    for node in result.nodes:
        if node.pod:
            sites.setdefault(node.site, []).append(node)
    return sites


def _has_failed(pod: Node) -> bool:
    return outcome_kind(pod) not in ("", "success")


def _story(pods: Sequence[Node]) -> str:
    """The failures of some pods, such as `OOM, then exit 1`. Repeats are counted."""
    outcomes = (pod.played.outcome for pod in filter(_has_failed, pods) if pod.played)
    runs = [(label, len(list(group))) for label, group in groupby(map(words.outcome, filter(None, outcomes)))]
    parts = [label if count == 1 else f"{label} × {count}" for label, count in runs]
    return ", then ".join(parts if len(parts) <= 5 else [*parts[:4], "more failures"])
