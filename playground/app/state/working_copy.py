"""A scenario from a folder, seen as a working copy: which files are edited, and how it takes changes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from playground.app.state.folder import Choice, Folder
from playground.app.state.scopes import Scope
from playground.model.scenario import FailureRule, Scenario
from playground.scenario.repository import Repository

_SETTINGS = ("argo", "controller", "node_memory", "node_count", "parameters")


class Origin(NamedTuple):
    """What a step of the history remembers of its folder."""

    folder: object  # its `identity`
    settings: Scenario  # as last taken from it
    bases: Mapping[str, str]  # the folder's text that each file started from, where that is known
    other_edits: Mapping[str, str]  # the edited texts of files that this run does not reach
    choice: Choice | None = None
    failures: Mapping[tuple[str, str], tuple[FailureRule, ...]] = {}  # of each earlier choice, by its path and title


@dataclass(frozen=True)
class WorkingCopy:
    scenario: Scenario
    origin: Origin
    folder: Folder  # its latest state

    @classmethod
    def chosen(cls, folder: Folder, choice: Choice, before: "WorkingCopy | None" = None) -> "WorkingCopy":
        """A choice, with the edits of the one `before` it. Raises ScenarioError.

        It keeps that one's release and cluster too, unless it has another settings file. A workflow that has no
        failures of its own gets back those that were scripted for it.
        """
        scope = folder.scope(choice.path)
        base, bases, edits = scope.settings.scenario, {}, {}
        if before:
            edits = before.edits
            bases = {path: text for path, text in before.origin.bases.items() if path in edits}
        if before and before.scope is scope:
            base = replace(base, **{name: getattr(before.scenario, name) for name in _SETTINGS if name != "parameters"})
        scenario, failures = folder.scenario(choice, base), dict(before.origin.failures if before else {})
        if before and (left := before.origin.choice):
            failures[left.path, left.title] = before.scenario.failures
        scenario = replace(scenario, failures=scenario.failures or failures.get((choice.path, choice.title), ()))
        texts = {path: text for path, text in _by_path(scenario).items() if path not in edits and path in folder.texts}
        copy = cls(
            scenario, Origin(folder.identity, scope.settings.scenario, bases | texts, {}, choice, failures), folder
        )
        return copy._with_texts(edits)

    @classmethod
    def of_draft(cls, folder: Folder, scenario: Scenario) -> "WorkingCopy":
        """Where a draft differs from a served folder, there is no telling which of the two has changed."""
        texts = _by_path(scenario)
        bases = {path: folder.texts[path] for path in texts if path in folder.texts}
        if folder.is_served:
            bases = {path: text for path, text in bases.items() if text == texts[path]}
        settings = folder.scope(scenario.path or "").settings.scenario
        return cls(scenario, Origin(folder.identity, settings, bases, {}), folder)

    @property
    def scope(self) -> Scope:
        return self.folder.scope(self.origin.choice.path if self.origin.choice else self.scenario.path or "")

    @property
    def edits(self) -> dict[str, str]:
        """The text of each file that the visitor has changed."""
        return {path: text for path, text in self._texts.items() if text != self.origin.bases.get(path)}

    @property
    def outdated(self) -> list[str]:
        """The run's files that the folder has lost, or has in a version that they have not taken."""
        now, bases = self.folder.texts, self.origin.bases
        texts = {path: text for path, text in self._texts.items() if path not in self.origin.other_edits}
        return [path for path, text in texts.items() if path not in now or now[path] not in (text, bases.get(path))]

    def updated(self) -> "WorkingCopy":
        """With the folder's changes to the files and settings that the visitor has left alone."""
        now, edits, old = self.folder.texts, self.edits, self.origin.settings
        taken = {path: now[path] for path in self._texts if path in now and edits.get(path, now[path]) == now[path]}
        removed = self.origin.bases.keys() - now.keys() - edits.keys()
        files = {path: text for path, text in self.scenario.files.items() if path not in removed}
        unchanged = (name for name in _SETTINGS if getattr(self.scenario, name) == getattr(old, name))
        settings = {name: getattr(self.scope.settings.scenario, name) for name in unchanged}
        origin = self.origin._replace(settings=self.scope.settings.scenario)
        copy = replace(self, scenario=replace(self.scenario, files=files, **settings), origin=origin)
        return copy._with_texts(taken)._with_bases(taken)

    def reverted(self, path: str) -> "WorkingCopy":
        """With the folder's version of a file."""
        text = {path: self.folder.texts[path]}
        return self._with_texts(text)._with_bases(text)

    def keeping(self, path: str) -> "WorkingCopy":
        """With the visitor's version of a file counted as an edit of the folder's latest."""
        return self._with_bases({path: self.folder.texts[path]})

    def completed(self) -> "WorkingCopy":
        """With the further files that the run has come to need, as after an edit that adds a `templateRef`."""
        repository = self.scope.repository
        if edits := {path: text for path, text in self.edits.items() if path != self.scenario.path}:
            repository = Repository({**repository.files, **edits})
        needed = repository.with_files(self.scenario).files
        added = {path: text for path, text in needed.items() if path not in self.scenario.files}
        copy = replace(self, scenario=replace(self.scenario, files={**self.scenario.files, **added}))
        return copy._with_texts({})._with_bases({path: text for path, text in added.items() if path not in edits})

    @property
    def _texts(self) -> dict[str, str]:
        """Those of the files that are the folder's, or were."""
        texts = {**self.origin.other_edits, **_by_path(self.scenario)}
        return {path: text for path, text in texts.items() if path in self.origin.bases or path in self.folder.texts}

    def _with_texts(self, texts: Mapping[str, str]) -> "WorkingCopy":
        scenario, own = self.scenario, _by_path(self.scenario)
        for path in texts.keys() & own.keys():
            scenario = scenario.with_text(None if path == scenario.path else path, texts[path])
        others = {path: text for path, text in {**self.origin.other_edits, **texts}.items() if path not in own}
        return replace(self, scenario=scenario, origin=self.origin._replace(other_edits=others))

    def _with_bases(self, texts: Mapping[str, str]) -> "WorkingCopy":
        return replace(self, origin=self.origin._replace(bases={**self.origin.bases, **texts}))


def _by_path(scenario: Scenario) -> dict[str, str]:
    return {**scenario.files, scenario.path or "": scenario.manifest}
