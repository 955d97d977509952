"""Making and exchanging the entries of a scenario's `compare`."""

from dataclasses import replace
from itertools import count

from playground.model.scenario import Alternative, Scenario
from playground.scenario.file.format import with_alternative

_FIELDS = ("argo", "manifest", "parameters", "controller", "files", "workflow")


def snapshot(scenario: Scenario) -> Alternative:
    """An alternative that sets every field, so that later edits to the scenario do not affect it."""
    fields = {name: getattr(scenario, name) for name in _FIELDS}
    return Alternative(_unused_title(scenario), **{**fields, "files": scenario.files or None})


def release(name: str) -> Alternative:
    """An alternative that runs the scenario's own manifest on another release."""
    return Alternative(f"Argo {name}", argo=name)


def has_release(scenario: Scenario, name: str) -> bool:
    """Whether the scenario's own manifest already runs on that release, as it is or as an alternative."""
    return name == scenario.argo or any(replace(one, title="") == Alternative(argo=name) for one in scenario.compare)


def swapped(scenario: Scenario, place: int) -> Scenario:
    """The scenario with one alternative applied, and its own former settings in that entry's place."""
    incoming = scenario.compare[place]
    outgoing = {name: getattr(scenario, name) for name in _FIELDS if getattr(incoming, name) is not None}

    def pinned(other: Alternative) -> Alternative:
        """An entry with its own manifest must run as before. The others inherit the swap, as they do any edit."""
        inherited = {name: value for name, value in outgoing.items() if getattr(other, name) is None}
        return other if other.manifest is None else replace(other, **inherited)

    entries = [pinned(other) for other in scenario.compare]
    if outgoing.keys() == {"argo"} and not scenario.view.version:
        entries[place] = release(scenario.argo)
    else:
        entries[place] = Alternative(_unused_title(scenario), **outgoing)
    view = replace(scenario.view, version="" if incoming == release(incoming.argo or "") else incoming.title)
    return replace(with_alternative(scenario, incoming), compare=tuple(entries), view=view)


def _unused_title(scenario: Scenario) -> str:
    taken = {alternative.title for alternative in scenario.compare}
    if scenario.view.version and scenario.view.version not in taken:
        return scenario.view.version
    return next(title for number in count(1) if (title := f"Version {number}") not in taken)
