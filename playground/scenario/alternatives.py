"""Making and exchanging the entries of a scenario's `compare`."""

from dataclasses import replace
from itertools import count

from playground.model.scenario import Alternative, Scenario
from playground.scenario.file.format import with_alternative

_FIELDS = ("argo", "manifest", "parameters", "controller")


def kept(scenario: Scenario) -> Alternative:
    """The scenario as it stands, safe from later edits."""
    return Alternative(_unused_title(scenario), **{name: getattr(scenario, name) for name in _FIELDS})


def release(name: str) -> Alternative:
    """Whatever is in the editor, on another release."""
    return Alternative(f"Argo {name}", argo=name)


def swapped(scenario: Scenario, place: int, title: str = "") -> Scenario:
    """With one alternative in the editor, and what was in the editor in its place, under `title`."""
    incoming = scenario.compare[place]
    outgoing = {name: getattr(scenario, name) for name in _FIELDS if getattr(incoming, name) is not None}

    def unmoved(other: Alternative) -> Alternative:
        """One with a manifest of its own must run as before. The rest follow the editor, as they do with any edit."""
        inherited = {name: value for name, value in outgoing.items() if getattr(other, name) is None}
        return other if other.manifest is None else replace(other, **inherited)

    entries = [unmoved(other) for other in scenario.compare]
    if outgoing.keys() == {"argo"} and not title:
        entries[place] = release(scenario.argo)
    else:
        entries[place] = Alternative(title or _unused_title(scenario), **outgoing)
    return replace(with_alternative(scenario, incoming), compare=tuple(entries))


def _unused_title(scenario: Scenario) -> str:
    taken = {alternative.title for alternative in scenario.compare}
    return next(title for number in count(1) if (title := f"Version {number}") not in taken)
