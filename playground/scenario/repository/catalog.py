"""The Repository: every document of many files classified, and a Scenario for each one that can run."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from playground.model.errors import ScenarioError
from playground.model.location import Location
from playground.model.scenario import Scenario
from playground.scenario.file import format as scenario_file
from playground.scenario.objects import LIBRARY_KINDS, RUNNABLE, KubeObject
from playground.scenario.parsing import ParsedFile, parse_file
from playground.scenario.paste.classify import classify
from playground.scenario.references import CallGraph, calls, targets
from playground.scenario.replay import rules as replay
from playground.scenario.repository import passed_over
from playground.scenario.repository.index import Definition, NameIndex
from playground.scenario.repository.passed_over import PassedOver, PassReason
from playground.scenario.repository.resolution import resolve
from playground.scenario.settings import defaults_object
from playground.support.work import checkpoint
from playground.support.yaml.tree import YamlNode


class Target(NamedTuple):
    """Something that can run: a workflow from its own entrypoint, or one template of it."""

    path: str
    kind: str
    name: str  # selects the object within its file, as a scenario's `workflow` does
    template: str | None  # None for the object's own entrypoint
    location: Location
    container: str = ""  # `Sensor` or `Template` if the object is written inside one


class Unreadable(NamedTuple):
    """A file that was meant to hold a workflow or a scenario, and is not valid YAML or passes a limit."""

    path: str
    error: ScenarioError


class Repository:
    """The files of a repository, by path. Paths are only names here: use one common root, and `/` between folders.

    Building it takes time in proportion to the text. A scenario then costs only what its run reaches.
    """

    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = files
        self.scenario_files: list[str] = []
        self.passed_over: list[PassedOver] = []
        self.unreadable: list[Unreadable] = []
        self._runnable: dict[tuple[str, str], Definition] = {}
        self._parsed: dict[str, ParsedFile] = {}
        patches = set(passed_over.listed_patches(files.items()))
        for path in sorted(files):
            checkpoint()
            if parsed := self._parse(path, files[path]):
                self._add(path, parsed, is_patch=posixpath.normpath(path) in patches)
        self._index = NameIndex(self._parsed)

    @cached_property
    def workflows(self) -> list[Target]:
        """Each Workflow and CronWorkflow, and each library that has an entrypoint."""
        return [_target(one) for one in self._runnable.values() if _runs_as_it_is(one.object)]

    @cached_property
    def targets(self) -> list[Target]:
        """The workflows, and each template of each library."""
        found = []
        for one in self._runnable.values():
            names = one.object.templates if one.object.kind in LIBRARY_KINDS else {}
            whole = [_target(one)] if _runs_as_it_is(one.object) or not any(names) else []
            found += whole + [_target(one, name) for name in names if name]
        return found

    @cached_property
    def covering_targets(self) -> list[Target]:
        """The workflows, and as few templates as it takes to reach all the others of the same object."""
        found = []
        for one in self._runnable.values():
            names = list(_uncovered_templates(one.object))
            whole = [_target(one)] if _runs_as_it_is(one.object) or not names else []
            found += whole + [_target(one, name) for name in names]
        return found

    @cached_property
    def called_libraries(self) -> frozenset[str]:
        """The names that the `templateRef` of some other object has."""
        return frozenset(
            name
            for _, _, one in self._runnable.values()
            for template in one.templates.values()
            for step in calls(template)
            for call in targets(step)
            if (name := call.at("templateRef", "name").text) not in ("", one.name)
        )

    def scenario(self, target: Target, settings: Scenario | None = None) -> Scenario:
        """The scenario that runs a target, with stand-ins and with the files that it needs.

        `settings` gives the rest, such as the release, the parameters and the controller's settings.
        """
        _, parsed, main = self._runnable[target.path, target.name]
        text = self.files[target.path]
        is_default = main is (parsed.default_workflow or next(iter(parsed.selectors)))
        scenario = replace(
            settings or Scenario(""),
            manifest=text,
            path=target.path,
            source=None,
            workflow=None if is_default else target.name,
            entrypoint=target.template,
            stand_ins=True,
        )
        if is_default and main.node.at("status").fields and (replayed := replay.as_scenario(text)).replay:
            recorded = {name: getattr(replayed, name) for name in ("failures", "actions", "argo", "replay")}
            scenario = replace(scenario, **recorded)
        return self.with_files(scenario)

    def with_files(self, scenario: Scenario) -> Scenario:
        """The scenario with the files of this repository that its manifest needs, counted from `scenario.path`.

        Where a name is defined twice the runner-up comes too, so that a finding says which was taken. Files that the
        scenario has already are kept as they are. So is a scenario whose manifest cannot be read.
        """
        try:
            found = classify(scenario.manifest, scenario.workflow, scenario.entrypoint)
        except ScenarioError:
            return scenario
        path = scenario.path or ""
        resolution = resolve(
            Definition(path, found.file, found.main),
            self._index,
            entrypoint=scenario.entrypoint,
            defaults=defaults_object(scenario.controller.workflow_defaults),
            parameters=scenario.parameters.values(),
        )
        needed = {one.path for match in resolution.matches for one in match if one} - {path}
        return replace(scenario, files={**{name: self.files[name] for name in sorted(needed)}, **scenario.files})

    def _parse(self, path: str, text: str) -> ParsedFile | None:
        """Parse a file, or record why it is of no use."""
        try:
            if scenario_file.find(text):
                self.scenario_files.append(path)
                return None
        except ScenarioError as error:
            self.unreadable.append(Unreadable(path, error))
            return None
        reason = PassReason.NOT_ARGO
        try:
            if passed_over.is_template(path, text):
                reason = PassReason.UNRENDERED
            elif passed_over.is_worth_parsing(text):
                return parse_file(text)
        except ScenarioError as error:
            if passed_over.is_unrendered(text, error):
                reason = PassReason.UNRENDERED
            elif passed_over.is_meant_for_argo(text):
                self.unreadable.append(Unreadable(path, error))
                return None
        if not passed_over.is_meant_for_argo(text):
            reason = PassReason.NOT_ARGO
        self.passed_over.append(PassedOver(Location(1, file=path), reason))
        return None

    def _add(self, path: str, parsed: ParsedFile, is_patch: bool) -> None:
        """Sort the documents of a parsed file."""
        count = len(self.passed_over)
        objects = [one for one in parsed.objects if one.kind not in RUNNABLE or "kind" in one.node.fields]
        for one in (one for one in objects if one.kind in RUNNABLE):
            if is_patch or passed_over.looks_like_patch(one):
                self._pass_over(path, one.node, PassReason.KUSTOMIZE_PATCH)
            else:
                self._runnable[path, parsed.selectors[one]] = Definition(path, parsed, one)
        for node in parsed.other_kinds:
            if node.at("kind").text in RUNNABLE:
                self._pass_over(path, node, PassReason.OTHER_PROJECT)
        # A patch of the controller's ConfigMap is often the only place in a repository that has its settings.
        if objects and not (is_patch and any(one.kind in RUNNABLE for one in objects)):
            self._parsed[path] = parsed
        elif count == len(self.passed_over):
            self.passed_over.append(PassedOver(Location(1, file=path), PassReason.NOT_ARGO))

    def _pass_over(self, path: str, node: YamlNode, reason: PassReason) -> None:
        location = Location(node.line, file=path)
        self.passed_over.append(PassedOver(location, reason, node.at("kind").text, node.at("metadata", "name").text))


def _target(definition: Definition, template: str | None = None) -> Target:
    path, parsed, one = definition
    node = one.node if template is None else one.templates[template]
    location = Location(node.line, node.column or None, path)
    return Target(path, one.kind, parsed.selectors[one], template, location, container=one.container)


def _runs_as_it_is(one: KubeObject) -> bool:
    return one.kind not in LIBRARY_KINDS or one.has_entrypoint


def _uncovered_templates(one: KubeObject) -> Iterator[str]:
    """Templates from which all that the entrypoint does not reach can be reached. Those that none calls come first."""

    def reach(entrypoint: str | None) -> set[int]:
        return set(CallGraph(one, lambda _: None, entrypoint=entrypoint).owners)

    covered = reach(None) if _runs_as_it_is(one) else set()
    steps = (step for template in one.templates.values() for step in calls(template))
    called = {call.at("template").text for step in steps for call in targets(step)}
    for name in sorted(one.templates, key=called.__contains__):
        if name and id(one.templates[name]) not in covered:
            covered |= reach(name)
            yield name
