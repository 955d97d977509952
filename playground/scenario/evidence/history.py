"""Jobs for `odds` from finished Workflows, as `kubectl get wf -o json` or `argo list -o json` prints them."""

import json
import re
from collections import defaultdict
from typing import NamedTuple

from playground.model.errors import ScenarioError
from playground.scenario.evidence.estimate import Call, FittedJob, estimate
from playground.scenario.replay.rules import FinishedPod, finished_pods
from playground.support import words
from playground.support.work import Work
from playground.support.yaml import tree
from playground.support.yaml.tree import YamlNode

MAX_WORKFLOWS = 1_000
_FINISHED = ("Succeeded", "Failed", "Error")


class RunHistory(NamedTuple):
    """An estimate for each pod template that ran, with sentences on what was read and what was left out."""

    runs: int
    estimates: dict[str, FittedJob]
    notes: tuple[str, ...]


def is_workflows(text: str) -> bool:
    """Whether the text looks like JSON or like Kubernetes' YAML, and so is no table of measurements."""
    return re.search(r"\A\ufeff?\s*(\{|\[\s*[{\]])|^[- ]*(apiVersion|kind|items): ?", text, re.MULTILINE) is not None


def count_finished(text: str) -> int:
    """How many finished Workflows a readable manifest holds."""
    try:
        return sum(each.at("status", "phase").text in _FINISHED for each in _workflows(text))
    except ScenarioError:
        return 0


def read_history(text: str) -> Work[RunHistory]:
    """Takes JSON or YAML: a List, an array or a stream of Workflows. Raises ScenarioError."""
    workflows = _workflows(text)
    finished = [each for each in workflows if each.at("status", "phase").text in _FINISHED]
    calls: dict[str, list[Call]] = defaultdict(list)
    unread = 0
    for position, workflow in enumerate(finished):
        yield f"Reading run {position + 1:,} of {len(finished):,}"
        pods = finished_pods(json.dumps({"kind": "Workflow"} | workflow.plain(), ensure_ascii=False))
        unread += not pods
        for (template, _), call in _calls(pods).items():
            calls[template].append(call)
    if not calls:
        raise ScenarioError("No Workflow here has finished with pods in its `status.nodes`.")

    runs = len(finished) - unread
    notes = [f"Read {words.count(runs, 'finished run')}."]
    if unfinished := len(workflows) - len(finished):
        notes.append(f"Left out {words.count(unfinished, 'run')} that had not finished.")
    if unread:
        notes.append(f"Left out {words.count(unread, 'run')} with no pods in `status.nodes`.")
    return RunHistory(runs, {template: estimate(template, each) for template, each in calls.items()}, tuple(notes))


def _workflows(text: str) -> list[YamlNode]:
    """Each Workflow once, also where two exports overlap."""
    found: dict[tuple[str, ...], YamlNode] = {}
    for document in tree.parse(text).documents:
        for item in document.items or document.at("items").items or [document]:
            if item.at("spec").fields and item.at("kind").text in ("Workflow", ""):
                key = (*(item.at("metadata", field).text for field in ("namespace", "name", "uid")),)
                found[*key, item.at("status", "startedAt").text] = item
    if not found:
        raise ScenarioError("This holds no Workflows. Give it what `kubectl get wf -o json` prints.")
    if len(found) > MAX_WORKFLOWS:
        raise ScenarioError(f"This has more than the playground's limit of {MAX_WORKFLOWS:,} Workflows.")
    return list(found.values())


def _calls(pods: list[FinishedPod]) -> dict[tuple[str, str], list[FinishedPod]]:
    """The pods by template and call site. One that a deadline or a person stopped says nothing of the job."""
    calls = defaultdict(list)
    for pod in pods:
        if pod.node.template and pod.node.type == "Pod" and not pod.node.was_interrupted:
            calls[pod.node.template, pod.node.site].append(pod)
    return calls
