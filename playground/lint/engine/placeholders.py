"""Values that the playground made up: outputs that nobody scripted, and the parameters that a fragment lacks.

What goes wrong with such a value says nothing about the manifest.
"""

import re
from functools import cached_property

from playground.explain import nodes
from playground.model.document import Place
from playground.model.result import Node, Result
from playground.model.submission import Submission
from playground.scenario.outline import each, spec_of

_OUTPUT = re.compile(r"\b(?:steps|tasks)\W+([\w-]+)\W+outputs\b")
_INPUT = re.compile(r"\binputs\.parameters\W+([\w-]+)")
_PARAMETER = re.compile(r"\bparameters\W+([\w-]+)")
_ITEM = re.compile(r"\bitem\b")


class Guesses:
    def __init__(self, submission: Submission, result: Result) -> None:
        self._submission = submission
        self._result = result

    def __bool__(self) -> bool:
        return bool(self._result.questions or self._stand_ins)

    def reach(self, node: Node, place: Place | None) -> bool:
        """Whether the field at `place`, as the node read it, may hold a made-up value."""
        if not self:
            return False
        text = str(place.value) if place else ""
        for one in (node, *nodes.ancestors(self._result, node)):
            text += _supplied(one, text)
        if self._stand_ins.intersection(_PARAMETER.findall(text)):
            return True
        if not self._result.questions:
            return False
        return "workflow.outputs" in text or not self._answered.issuperset(_OUTPUT.findall(text))

    @cached_property
    def _stand_ins(self) -> set[str]:
        given, spec = self._submission.scenario.parameters, spec_of(self._submission.main)
        made_up = (place for place in each(spec.at("arguments", "parameters")) if not is_written(place.at("value")))
        return {place.value["name"] for place in made_up if "value" in place.value} - given.keys()

    @cached_property
    def _answered(self) -> set[str | None]:
        """The steps whose outputs are as scripted. Those of a steps or DAG template may be handed up from anywhere."""
        pods = {node.step for node in self._result.nodes if node.type in nodes.WORK_TYPES}
        return pods - {question.step for question in self._result.questions}


def is_written(place: Place) -> bool:
    """Whether the field is in the user's text."""
    return place.path in place.document.spans


def _supplied(node: Node, text: str) -> str:
    """What the node's call and template give for the inputs and the item that `text` reads."""
    if node.call_place is None or node.attempt:
        return ""
    names, call = set(_INPUT.findall(text)), node.call_place.value
    call = call if isinstance(call, dict) else {}
    declared = (node.place and node.place.at("inputs", "parameters").value) or ()
    given = (*call.get("arguments", {}).get("parameters", ()), *declared)
    supplied = " ".join(str(parameter) for parameter in given if parameter.get("name") in names)
    if _ITEM.search(text + supplied):
        supplied += f" {call.get('withParam')} {call.get('withItems')} {call.get('withSequence')}"
    return f" {supplied}"
