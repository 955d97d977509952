"""Running one pod template alone, at a cost that does not depend on the size of its workflow."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from playground.argo.templates import LEAF_TYPES, template_type
from playground.argo.workflow import reference_key
from playground.explain import nodes
from playground.lint.engine.placeholders import is_written
from playground.lint.engine.run_index import RunIndex
from playground.model.document import Document, Place
from playground.model.result import Node
from playground.model.scenario import SUCCESS, FailureRule, Outcome
from playground.model.submission import Isolation, Submission
from playground.scenario.outline import calls_in, each, spec_of
from playground.trials.references import References

_STAND_IN = "1"
_SET_BY_OTHER_STEPS = ("workflow.outputs.", "workflow.failures")


class IsolatedTemplate(NamedTuple):
    """A pod template that is to be run alone."""

    place: Place
    pod: Node | None = None  # its first pod in the workflow; None if no run reached it
    inputs: Mapping[str, str] = {}  # as the workflow gave them; the others get stand-ins
    made_up: frozenset[str] = frozenset()  # the inputs that held a stand-in already

    @property
    def name(self) -> str:
        return str(self.place.at("name").value)

    @property
    def success(self) -> Outcome:
        """A success with the scripted duration."""
        outcome = (self.pod and self.pod.played and self.pod.played.outcome) or SUCCESS
        return Outcome.of("success", outcome.duration)

    def in_workflow(self, rule: FailureRule) -> FailureRule:
        """The rule of a trial, changed to select the same call in the whole workflow."""
        return replace(rule, template=self.pod.qualified_template, item=self.pod.item) if self.pod else rule

    def as_entrypoint(self, submission: Submission) -> Submission:
        """The submission with only this template. It may be an edited copy of the one that the template is from."""
        place = self._place_in(submission)
        declared = place.at("inputs", "parameters").value or ()
        lacking = {one["name"] for one in declared if one.keys().isdisjoint(("value", "default", "valueFrom"))}
        lacking -= self.inputs.keys()
        references = References(submission.release)
        references.add(place.value)
        variables = {name: _STAND_IN for name in references.variables if name.startswith(_SET_BY_OTHER_STEPS)}
        stand_ins = submission.stand_ins
        return replace(
            submission,
            isolation=Isolation(place, {**dict.fromkeys(sorted(lacking), _STAND_IN), **self.inputs}),
            stand_ins=replace(
                stand_ins,
                variables={**variables, **stand_ins.variables},
                parameters=stand_ins.parameters | lacking | self.made_up,
            ),
        )

    def _place_in(self, submission: Submission) -> Place:
        document = self.place.document
        if document in submission.documents:
            return self.place
        documents = filter(None, (*submission.documents, submission.workflow_defaults))
        return Place(next(one for one in documents if _identity(one) == _identity(document)), self.place.path)


def for_call(run: RunIndex, pod: Node) -> IsolatedTemplate | None:
    """A pod's template, with the inputs of its call. None for an inline one, which can read its parent's."""
    if pod.place is None or not pod.template:
        return None
    inputs = nodes.call_of(run.result, pod).inputs
    made_up = frozenset(inputs if run.placeholders.reach(pod, pod.place) else ())
    return IsolatedTemplate(pod.place, pod, inputs, made_up)


def pod_templates(run: RunIndex) -> Iterator[Place]:
    """The workflow's own pod templates, and those of libraries that a `templateRef` names."""
    own = [place for layer in run.layers for place in each(layer.at("templates"))]
    others = [one for one in run.submission.documents if all(one is not layer.document for layer in run.layers)]
    theirs = [place for document in others for place in each(spec_of(document).at("templates"))]
    references = (call.at("templateRef").value for place in (*own, *theirs) for call in calls_in(place))
    named = {(*reference_key(one), one.get("template")) for one in references if one}
    called = (one for one in theirs if (one.document.kind, one.document.name, one.at("name").value) in named)
    return (place for place in (*own, *called) if template_type(place.value) in LEAF_TYPES and is_written(place))


def _identity(document: Document) -> tuple[str, str, str | None]:
    return document.kind, document.name, document.file
