"""An index of what a decoded manifest uses: its fields, its expressions and the variables that they read."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from playground.argo import tags, workflow
from playground.model.document import Document, Place
from playground.model.releases import Release
from playground.model.submission import Submission
from playground.trials import inspection

_EXPRESSION_FIELDS = ("expression", "fromExpression")  # these hold expr source without braces


@dataclass
class References:
    """What some manifest values refer to. The dicts are ordered sets."""

    release: Release
    fields: set[str] = field(default_factory=set)  # every key, at any depth
    variables: set[str] = field(default_factory=set)
    builtins: set[str] = field(default_factory=set)  # of expr
    parameters: set[str] = field(default_factory=set)  # the names of those that are declared, passed or read
    expressions: dict[str, None] = field(default_factory=dict)
    whens: dict[str, None] = field(default_factory=dict)

    def reads(self, *names: str) -> bool:
        """Whether one of the variables is read, by its name or as part of a whole object such as `lastRetry`."""
        return any(name in self.variables or name.rpartition(".")[0] in self.variables for name in names)

    def add(self, value: Any, key: str | int = "") -> None:
        """Add a decoded value and all that is below it. `key` is the field that holds it."""
        if isinstance(value, dict):
            self.fields.update(value)
            if key == "parameters" and "name" in value:
                self.parameters.add(str(value["name"]))
            for name, child in value.items():
                self.add(child, name)
        elif isinstance(value, list | tuple):
            for item in value:
                self.add(item, key)
        elif isinstance(value, str):
            self._add_string(value, key)

    def update(self, other: "References") -> None:
        self.fields |= other.fields
        self.variables |= other.variables
        self.builtins |= other.builtins
        self.parameters |= other.parameters
        self.expressions |= other.expressions
        self.whens |= other.whens

    def _add_string(self, text: str, key: str | int) -> None:
        if key in _EXPRESSION_FIELDS:
            self._add_expression(text)
        elif key == "when":
            self.whens[text] = None
        for tag in tags.find(text):
            self._add_variables(inspection.names_in(tag, self.release))
            if inspection.is_expression(tag):
                self._add_expression(inspection.source_of(tag))

    def _add_expression(self, source: str) -> None:
        facts = inspection.inspect(source, self.release)
        self.expressions[source] = None
        self.builtins |= facts.builtins
        self._add_variables(facts.variables)

    def _add_variables(self, names: tuple[str, ...]) -> None:
        self.variables.update(names)
        for name in names:
            if parameter := name.partition(".parameters.")[2]:
                self.parameters.add(parameter.partition(".")[0])


def of_submission(submission: Submission) -> References:
    """The references in every document, the controller's defaults and the scenario's parameter values."""
    references = References(submission.release)
    if submission.isolation:  # only what it runs, so that the cost does not grow with the manifest
        references.add(workflow.submit(submission).spec)
        return references
    for document in filter(None, (*submission.documents, submission.workflow_defaults)):
        references.update(_of_document(document, submission.release))
    references.add(list(submission.scenario.parameters.values()))
    return references


@lru_cache(maxsize=32)
def _of_document(document: Document, release: Release) -> References:
    references = References(release)
    references.add(document.data)
    return references


def strings_in(place: Place) -> Iterator[tuple[Place, str]]:
    """Every string at or below a place, in the order of the manifest."""
    pending = [(place.path, place.value)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, str):
            yield Place(place.document, path), value
        elif isinstance(value, dict | list):
            children = value.items() if isinstance(value, dict) else enumerate(value)
            pending += reversed([((*path, key), child) for key, child in children])
