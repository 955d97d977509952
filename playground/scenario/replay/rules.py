"""A recorded run turned into failure rules, and the comparison of its replay with the recording."""

import re
from collections.abc import Iterator
from dataclasses import replace

from playground.lang.go import duration
from playground.model.errors import ArgoError, ScenarioError
from playground.model.result import Result
from playground.model.scenario import DEFAULT_DURATION, SUCCESS, FailureRule, Kind, Outcome, Scenario
from playground.scenario.paste.classify import ClassifiedManifest, classify
from playground.scenario.replay.recorded import ENDING, RecordedNode, RecordedRun
from playground.support.words import truncate

_RETRY_INDEX = re.compile(r"\((\d{1,9})\)")  # a loop's suffix has a colon, and no brackets in its item
_STOPPED = re.compile(r"Pod was active on the node longer|Step exceeded its deadline|workflow shutdown with strategy")
_PREEMPTED = re.compile(r"shutdown|preempt", re.IGNORECASE)
_SCRIPTED = ("Pod", "HTTP", "Plugin")
_FINISHED = ("Succeeded", "Failed", "Error")
_TERMINATED = 143


def is_finished_run(text: str) -> bool:
    """Whether the manifest that runs carries the nodes of a run."""
    return _find(text) is not None


def as_scenario(text: str) -> Scenario:
    """A manifest, with the failures and the likely release of the run that it records, if any."""
    found = _find(text)
    return Scenario(text, found[1].release.name, failures=_rules(*found)) if found else Scenario(text)


def departure(text: str, result: Result) -> str | None:
    """Where `result` first departs from the recorded run. None if it matches, times and wording aside."""
    if not (found := _find(text)):
        return None
    run = found[1]
    if first := min(_differences(run, result), default=None):
        return first[-1]
    if run.phase in _FINISHED and run.phase != result.phase:
        return f"The real run was {run.phase}, and here it is {result.phase}."
    return None


def _find(text: str) -> tuple[ClassifiedManifest, RecordedRun] | None:
    try:
        found = classify(text) if "nodes" in text or "compressedNodes" in text else None
    except ScenarioError:
        return None  # reported when the manifest is decoded
    return (found, found.run) if found and found.run else None


def _rules(found: ClassifiedManifest, run: RecordedRun) -> tuple[FailureRule, ...]:
    """A rule for each call site of the recorded run, in order of start."""
    sites: dict[str, list[RecordedNode]] = {}
    for node in sorted(
        run.nodes, key=lambda node: (node.started_at or 0, [*map(int, _RETRY_INDEX.findall(node.name))])
    ):
        if node.type in (*_SCRIPTED, "Suspend"):
            sites.setdefault(_RETRY_INDEX.sub("", node.name), []).append(node)
    durations, timers = _Durations(run), _suspend_durations(found)
    rules = []
    for site, nodes in sites.items():
        last = nodes[-1]
        if last.type == "Suspend":
            waited = durations.of(last, None)
            if last.phase == "Succeeded" and waited < timers.get(last.template, waited + 1):
                rules.append(FailureRule(site=site, resume=waited, then=replace(SUCCESS, parameters=last.outputs)))
            continue
        played = (
            _outcome(node, durations.of(node, after)) for node, after in zip(nodes, [*nodes[1:], None], strict=True)
        )
        if sequence := tuple(filter(None, played)):
            rules.append(
                FailureRule(last.template or None, site=site, sequence=sequence, then=sequence[-1], assumed=True)
            )
    return tuple(rules)


def _suspend_durations(found: ClassifiedManifest) -> dict[str, int]:
    """The seconds after which each suspend template ends by itself."""
    timers = {}
    for template in (template for one in found.file.objects for template in one.spec.at("templates").items):
        try:
            written = template.at("suspend", "duration").text
            timers[template.at("name").text] = duration.parse(written) // duration.SECOND
        except ArgoError:
            continue
    return timers


class _Durations:
    """The durations of recorded nodes. Where `finishedAt` is empty, the next event that waited for it is used."""

    def __init__(self, run: RecordedRun) -> None:
        self._end = run.duration
        self._by_id = {node.id: node for node in run.nodes}
        self._parents = {child: node for node in run.nodes for child in node.children}

    def of(self, node: RecordedNode, next_attempt: RecordedNode | None) -> int:
        if (start := node.started_at) is None:
            return DEFAULT_DURATION
        if node.phase not in _FINISHED:
            return self._end - start + DEFAULT_DURATION
        if node.finished_at is not None:
            return max(node.finished_at - start, 0)
        followers = [next_attempt, *map(self._by_id.get, node.children)]
        holders = [self._parents.get(node.id), self._by_id.get(node.boundary)]
        times = [one.started_at for one in followers if one] + [one.finished_at for one in holders if one]
        return min((time for time in times if time is not None and time > start), default=self._end) - start


def _outcome(node: RecordedNode, seconds: int) -> Outcome | None:
    """How a pod must end for the controller to record it so. None where Argo failed before there was a pod."""
    code = duration.whole_number(node.exit_code or "")
    if node.phase == "Succeeded" or node.phase not in _FINISHED:
        return Outcome("success", 0, seconds, None, node.result, node.outputs)
    if node.type != "Pod":
        return Outcome("exit", 1, seconds, node.message or None, node.result, node.outputs)
    if ending := ENDING.fullmatch(node.message):
        container, reason, message = ending[1], ending[2], ending[4] or ""
        # Without a name, the exit code tells: it is `main`'s, which never starts if `init` fails.
        if container == "init" or (container is None and code is None and (node.phase == "Error" or ending[3] == "64")):
            return Outcome("init-error", None, seconds, message)
        if container == "wait" or (container is None and node.phase == "Error"):
            return Outcome("wait-error", code or 0, seconds, message)
        kind: Kind = "oom" if reason == "OOMKilled" else "exit"
        return Outcome(kind, int(ending[3]), seconds, message or None, node.result, node.outputs)
    if node.message == "pod deleted":
        return Outcome.of("deleted", seconds)
    if _STOPPED.match(node.message):  # it would have gone on, and the same deadline will stop it again
        return Outcome("exit", code or _TERMINATED, seconds + DEFAULT_DURATION)
    if node.phase == "Error" and code is None:
        return None
    if not node.message:
        return Outcome("exit", code or 1, seconds, None, node.result, node.outputs)
    return Outcome("preempted" if _PREEMPTED.search(node.message) else "evicted", code, seconds, node.message)


def _differences(run: RecordedRun, result: Result) -> Iterator[tuple[bool, int, int, str]]:
    """Each difference after its sort key: pods before their parents, then by time, then the innermost first."""
    for real in run.nodes:
        ours, name = result.by_name.get(real.name), f"`{truncate(real.name)}`"
        if ours is None:
            sentence, time = f"{name} is in the real run, and not here.", real.started_at
        elif real.phase in _FINISHED and (real.phase, real.exit_code) != (ours.phase, ours.exit_code):
            was, now = (
                _state(real.phase, real.exit_code, real.message),
                _state(ours.phase, ours.exit_code, ours.message),
            )
            sentence, time = f"In the real run {name} was {was}; here it is {now}.", real.finished_at
        else:
            continue
        yield real.type not in _SCRIPTED, time or 0, -len(real.name), sentence
    if run.phase in _FINISHED:
        names = {real.name for real in run.nodes}
        for extra in result.nodes:
            if extra.name not in names:
                sentence = f"`{truncate(extra.name)}` is here, and not in the real run."
                yield extra.type not in _SCRIPTED, extra.started_at or 0, -len(extra.name), sentence


def _state(phase: str, exit_code: str | None, message: str) -> str:
    if message:
        return f"{phase} ({truncate(message)})"
    return phase if exit_code is None else f"{phase} with exit code {exit_code}"
