"""Merging repeated runs of a scenario into the recording beside it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tools.recorder import agreement
from tools.recorder.agreement import FieldKey
from tools.recorder.objects import ACTIVE, Json, documents

UNRELIABLE_FIELDS = Path(__file__).with_name("unreliable_fields.yaml")


class Entry(NamedTuple):
    """One entry of a recording: the releases that agree, and what they did."""

    releases: list[str]
    run: Json


def merge(scenario: Path, runs: Path) -> Iterator[str]:
    """Rewrites the entries of the releases that `runs` has, and yields a remark for each that is left without one.

    A release needs two runs. If their nodes or phases differ on any release, the scenario gets no recording at all.
    """
    found = _runs_by_release(scenario, runs)
    if not found:
        return
    target = scenario.with_suffix(".json")
    listed = documents(UNRELIABLE_FIELDS.read_text())[0].get(scenario.stem, {})
    unreliable = {(name, field) for name, fields in listed.items() for field in fields}
    settled = {}
    for release, repeats in found.items():
        valid = [run for run in repeats if not _is_abandoned(run) and not _lost_sight_of_a_pod(run, scenario)]
        if len(valid) < 2:
            yield f"{release} has {len(valid)} usable of {len(repeats)} runs, and needs 2"
        elif len(set(map(agreement.shape, valid))) > 1:
            yield f"the nodes or phases vary on {release}, so it has no recording"
            target.unlink(missing_ok=True)
            return
        else:
            settled[release] = agreement.common(valid)
            unreliable |= agreement.holders(valid[0]).keys() - agreement.holders(settled[release]).keys()
    entries = _entries_without(set(settled), target)
    for release, run in settled.items():
        _add(entries, release, _without(run, unreliable))
    if entries:
        target.write_text("[" + ",\n".join(map(_entry_text, entries)) + "]\n")


def _runs_by_release(scenario: Path, runs: Path) -> dict[str, list[Json]]:
    found: dict[str, list[Json]] = {}
    for path in sorted(runs.glob(f"*/*/{scenario.parent.name}/{scenario.stem}.json")):
        run = json.loads(path.read_text())
        for node in run["nodes"]:
            if _is_left_running(node) and run["phase"] != "Running":
                del node["phase"]  # Pending or Running, by chance
        found.setdefault(path.parents[1].name, []).append(run)
    return dict(sorted(found.items()))


def _is_left_running(node: Json) -> bool:
    return node["type"] == "Pod" and node["phase"] in ACTIVE and not node["message"]


def _is_abandoned(run: Json) -> bool:
    """The recorder gave up on a pod or a backoff, so this is no answer of Argo's."""
    if run["phase"] == "Unknown" or not all(node["name"] for node in run["nodes"]):
        return True
    waits = (node["message"].startswith("Backoff for") or _is_left_running(node) for node in run["nodes"])
    return run["phase"] == "Running" and any(waits)


def _lost_sight_of_a_pod(run: Json, scenario: Path) -> bool:
    """The hurried controller missed a finished pod that nobody had deleted."""
    is_scripted = re.search("deleted|lost", scenario.read_text())
    return not is_scripted and any(node["message"] == "pod deleted" for node in run["nodes"])


def _without(run: Json, fields: set[FieldKey]) -> Json:
    for key, holder in agreement.holders(run).items():
        if key in fields:
            del holder[key[1]]
    for node in run["nodes"]:
        if node["type"] != "Pod":
            node.pop("pod", None)
        if not node.get("inputs"):
            node.pop("inputs", None)
    return run


def _entries_without(releases: set[str], recording: Path) -> list[Entry]:
    written = json.loads(recording.read_text()) if recording.exists() else []
    entries = (Entry([each for each in run.pop("argo") if each not in releases], run) for run in written)
    return [entry for entry in entries if entry.releases]


def _add(entries: list[Entry], release: str, run: Json) -> None:
    for position, entry in enumerate(entries):
        if agreement.are_alike(entry.run, run):
            entries[position] = Entry(sorted([*entry.releases, release]), agreement.common([entry.run, run]))
            return
    entries.append(Entry([release], run))


def _entry_text(entry: Entry) -> str:
    """One line for each node, so that a change makes a small diff."""
    head = json.dumps({"argo": entry.releases} | {key: value for key, value in entry.run.items() if key != "nodes"})
    return head[:-1] + ', "nodes": [' + ",".join(f"\n  {json.dumps(node)}" for node in entry.run["nodes"]) + "]}"
