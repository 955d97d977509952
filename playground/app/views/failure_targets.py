"""Which pods the failure builder edits: its menu, the target that a selected node stands for, and a notice."""

import json

from playground.analysis import failure_rules
from playground.analysis.failure_rules import PodSelector
from playground.app.state.run import Run
from playground.app.state.store import Store
from playground.model.result import Node
from playground.support import words

_MAX_LISTED = 150


def shown_target(store: Store) -> PodSelector:
    """The rule that the plotted pods follow, or their template. A shard that the visitor chose stands for itself."""
    series, targets = store.series, [PodSelector.of(rule) for rule in store.scenario.failures]
    pod = _selected_pod(store) or (series.rows[0].node if series and series.has_pods else None)
    shown = PodSelector.of(pod) if pod else None
    followed = next((target for target in targets if shown and target.covers(shown)), None)
    if followed is None and targets and store.node is None:
        return targets[0]
    target = followed or (PodSelector(shown.template or None) if shown else PodSelector())
    # Outside the timeline, choosing a node of a group of shards chooses the group.
    is_one_shard = store.node and series and (series.count == 1 or store.result_tab == "timeline")
    if is_one_shard and shown and shown.item is not None and target.site is None:
        return target._replace(template=shown.template or None, item=shown.item)
    return target


def _selected_pod(store: Store) -> Node | None:
    """The selected node if it is a pod, or its first attempt if that is."""
    if not (store.run and (node := store.node)):
        return None
    attempts = (child for child in store.run.result.children.get(node.name, ()) if child.attempt)
    return next((one for one in (node, *attempts) if one.played), None)


def menu(store: Store, current: PodSelector) -> list[tuple[str, list[tuple[str, PodSelector]]]]:
    """The option groups of the target menu, each option with its value."""
    templates = failure_rules.scriptable(store.run.outline) if store.run else []
    # Among a replay's many rules, those with a failure in them come first.
    failing_first = sorted(
        store.scenario.failures, key=lambda rule: all(one.kind == "success" for one in (*rule.sequence, rule.then))
    )
    groups = {
        "Scripted": [PodSelector.of(rule) for rule in failing_first],
        "Templates": [*(PodSelector(template.name) for template in templates if template.name), PodSelector()],
        "Steps and tasks": [
            PodSelector(template.name or None, step) for template in templates for step in template.steps
        ],
        "Chosen": [current],
    }
    seen: set[PodSelector] = set()
    listed = []
    for title, targets in groups.items():
        fresh = [target for target in dict.fromkeys(targets) if target not in seen][:_MAX_LISTED]
        seen.update(fresh)
        if fresh:
            listed.append((title, [(json.dumps(target), target) for target in fresh]))
    return listed


def notice(run: Run, pods: list[Node], index: int | None) -> str:
    """A notice for when the selected pods do not follow the rule at `index`, which the builder shows."""
    if not run.result.nodes or index in run.unmatched_rules:
        return ""
    if not pods:
        return "" if index is None else "No pod of this run is selected by this, so these failures do not happen."
    followed = {pod.played.rule for pod in pods if pod.played and pod.played.rule is not None}
    if index in followed or not followed:
        return ""
    other = run.scenario.failures[min(followed)]
    if other.assumed and other.site:
        return "Each of these pods replays its own outcomes. A need that you state here applies to them all."
    more = f" and {len(followed) - 1:,} more" if len(followed) > 1 else ""
    return f"These pods now follow the failures of {words.code(PodSelector.of(other).title, 60)}{more}."
