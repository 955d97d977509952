"""Operations on the files of a scenario."""

from dataclasses import replace

from playground.model.errors import ScenarioError
from playground.model.releases import find_release
from playground.model.scenario import Alternative, Scenario
from playground.scenario.file.format import with_alternative
from playground.scenario.manifest import read_manifest


def with_source(scenario: Scenario, text: str, path: str | None = None) -> Scenario:
    """A scenario that has `from`, with the text of that file for its manifest. Only a command may read that file.

    `path` is its path among the scenario's files, or in a Repository whose `with_files` then finds its libraries.
    """
    return replace(scenario, manifest=text, path=path or scenario.path or scenario.source, source=None)


def pruned(scenario: Scenario) -> Scenario:
    """The scenario with only the files that its run, or that of one of its alternatives, reaches.

    If a text cannot be read, there is no telling what it needs, and all files are kept.
    """
    if not scenario.files or scenario.source is not None:
        return scenario
    solution = scenario.lesson.solution if scenario.lesson else None
    alternatives = [one for one in (Alternative(), *scenario.compare, solution) if one and one.files is None]
    try:
        used = {path for one in alternatives for path in _used_files(with_alternative(scenario, one))}
        if scenario.lesson and scenario.lesson.start:
            used |= _used_files(scenario.lesson.start)
        compare = tuple(_pruned_alternative(scenario, one) for one in scenario.compare)
    except ScenarioError:
        return scenario
    lesson = scenario.lesson
    if lesson and lesson.start:
        lesson = replace(lesson, start=replace(lesson.start, files=_only(lesson.start, used)))
    return replace(scenario, files=_only(scenario, used), compare=compare, lesson=lesson)


def _pruned_alternative(scenario: Scenario, alternative: Alternative) -> Alternative:
    if alternative.files is None:
        return alternative
    changed = with_alternative(scenario, alternative)
    return replace(alternative, files=_only(changed, set(_used_files(changed))))


def _used_files(scenario: Scenario) -> frozenset[str]:
    return read_manifest(scenario, find_release(scenario.argo)).used_files


def _only(scenario: Scenario, paths: set[str]) -> dict[str, str]:
    return {path: text for path, text in scenario.files.items() if path in paths}
