"""The templates that a recipe can be written into, each with the settings that it inherits."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from playground.argo.templates import POD_TYPES, calls, template_type, with_defaults
from playground.argo.workflow import Workflow, reference_key, submit
from playground.model.document import Json, Place
from playground.model.errors import ArgoError, ScenarioError
from playground.model.records import Pod
from playground.model.releases import Release
from playground.model.scenario import FailureRule
from playground.model.submission import Submission
from playground.scenario.outline import each, spec_of


@dataclass(frozen=True, eq=False)
class Target:
    """One template of a workflow."""

    submission: Submission
    workflow: Workflow
    place: Place
    first_pod: Pod | None = None  # in the run that the user is looking at

    @property
    def release(self) -> Release:
        return self.submission.release

    @property
    def selector(self) -> FailureRule:
        """A failure rule for its pods. Only its step selects an inline template."""
        if self.place.path[-1] == "inline":
            return FailureRule(step=Place(self.place.document, self.place.path[:-1]).at("name").value)
        return FailureRule(template=self.place.document.qualified(self.place.at("name").value or ""))

    @property
    def name(self) -> str:
        return self.selector.template or f"{self.selector.step} (inline)"

    @property
    def is_pod(self) -> bool:
        return template_type(self.place.value) in POD_TYPES

    @cached_property
    def data(self) -> Json:
        """The template over the workflow's `templateDefaults`."""
        try:
            return with_defaults(self.place.value, self.workflow.spec.get("templateDefaults"), self.release)
        except ArgoError as error:
            raise ScenarioError(f"`templateDefaults` does not merge with this template: {error}") from None

    @property
    def strategy(self) -> Json | None:
        """The `retryStrategy` that applies to it, wherever that is written."""
        strategy: Json | None = self.data.get("retryStrategy", self.workflow.spec.get("retryStrategy"))
        return strategy

    @property
    def main_container(self) -> Json | None:
        """None for a container set that has no `main`."""
        if "containerSet" in self.data:
            containers = self.data["containerSet"].get("containers", ())
            return next((one for one in containers if one.get("name") == "main"), None)
        return self.data.get("container") or self.data.get("script") or {}

    def callers(self) -> list[Place]:
        """The steps and DAG templates that call it."""
        templates = _templates(self.workflow)
        return [one for one in templates if self.place in _callees(self.workflow, one)]


def all_of(submission: Submission) -> list[Target]:
    """The workflow's own templates, and those of other documents that they call. Raises ScenarioError."""
    try:
        workflow = submit(submission)
    except ArgoError as error:
        raise ScenarioError(f"Argo would not start this workflow: {error}") from None
    return [Target(submission, workflow, place) for place in _templates(workflow)]


def _templates(workflow: Workflow) -> list[Place]:
    found = [place for layer in workflow.layers for place in each(layer.at("templates"))]
    seen = set(found)
    for template in found:  # the list grows
        for callee in _callees(workflow, template):
            if callee not in seen:
                seen.add(callee)
                found.append(callee)
    return found


def _callees(workflow: Workflow, template: Place) -> Iterator[Place]:
    for data, call in calls(template.value, template):
        if "inline" in data:
            yield call.at("inline")
        for holder in (data, *data.get("hooks", {}).values()):
            reference = holder.get("templateRef")
            document = workflow.template_documents.get(reference_key(reference)) if reference else template.document
            if document and (name := (reference or holder).get("template")):
                yield from (one for one in each(spec_of(document).at("templates")) if one.at("name").value == name)
