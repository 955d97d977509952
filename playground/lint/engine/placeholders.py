"""Placeholders: the values that the playground made up, for unscripted outputs and a fragment's missing parameters.

What goes wrong with such a value says nothing about the manifest, so rules do not report it.
"""

from functools import cached_property

from playground.explain import nodes
from playground.model.document import Place
from playground.model.result import Node, Result
from playground.model.submission import Submission
from playground.scenario.outline import each, spec_of
from playground.trials.references import References

_LOOP_FIELDS = ("withParam", "withItems", "withSequence")


class Placeholders:
    """The placeholders of one run. False if it has none."""

    def __init__(self, submission: Submission, result: Result) -> None:
        self._submission = submission
        self._result = result

    def __bool__(self) -> bool:
        return bool(self._result.questions or self._made_up_parameters or self._submission.stand_ins.variables)

    def reach(self, node: Node, place: Place | None) -> bool:
        """Whether the field at `place`, as the node read it, may hold a placeholder."""
        if not self or place is None:
            return False
        references = References(self._submission.release)
        references.add(place.value, place.path[-1] if place.path else "")
        for caller in (node, *nodes.ancestors(self._result, node)):
            _add_sources(references, caller)
        return any(map(self._is_made_up, references.variables))

    def _is_made_up(self, variable: str) -> bool:
        if variable in self._submission.stand_ins.variables:
            return True
        match variable.split("."):
            case ["workflow", "outputs", *_]:
                return bool(self._result.questions)
            case ["steps" | "tasks", step, "outputs", *_]:
                return bool(self._result.questions) and step not in self._scripted_steps
            case [_, "parameters", name, *_]:
                return name in self._made_up_parameters
        return False

    @cached_property
    def _made_up_parameters(self) -> set[str]:
        given, spec = self._submission.scenario.parameters, spec_of(self._submission.main)
        made_up = (place for place in each(spec.at("arguments", "parameters")) if not is_written(place.at("value")))
        names = {place.value["name"] for place in made_up if "value" in place.value}
        return (names | self._submission.stand_ins.parameters) - given.keys()

    @cached_property
    def _scripted_steps(self) -> set[str | None]:
        """The pod steps whose outputs are all scripted. A steps or DAG template may pass up those of any pod."""
        pods = {node.step for node in self._result.nodes if node.type in nodes.WORK_TYPES}
        return pods - {question.step for question in self._result.questions}


def is_written(place: Place) -> bool:
    """Whether the field is in the user's text."""
    return place.path in place.document.spans


def _add_sources(references: References, node: Node) -> None:
    """Add what the node's call and template supply for the inputs and the `item` that are referred to so far."""
    if node.call_place is None or node.attempt:
        return
    call = node.call_place.value if isinstance(node.call_place.value, dict) else {}
    declared = (node.place and node.place.at("inputs", "parameters").value) or ()
    inputs = {name.split(".")[2] for name in references.variables if name.startswith("inputs.parameters.")}
    for parameter in (*call.get("arguments", {}).get("parameters", ()), *declared):
        if parameter.get("name") in inputs:
            references.add(parameter)
    if any(name.partition(".")[0] == "item" for name in references.variables):
        references.add([call.get(field) for field in _LOOP_FIELDS])
