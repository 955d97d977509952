"""The variables that a step, a task or a template's outputs can read (`wfScope`).

Argo hands every step the facts of all the steps before it. We gather only those that its text names, so that a long
chain stays cheap.
"""

import re
from itertools import islice
from typing import Any

from playground.argo.controller.binding import ABSENT
from playground.argo.controller.facts import Facts
from playground.argo.controller.frame import Frame
from playground.lang import expr
from playground.lang.go import fmt as go_format
from playground.model.document import Json, Place
from playground.model.errors import ArgoError

_MENTION = re.compile(r"""\b(?:steps|tasks)\b(?:\??\.([\w-]++)(?!\{)|(?:\?\.)?\[\s*\\*["'](.{1,300}?)\\*["']\s*\])?""")
_BRACKETS = re.compile(r"""\[\\*["']([\w-]+)\\*["']\]""")


def mentions(text: str) -> set[str] | None:
    """The steps that a text names, or None if it could read any of them."""
    names = {plain or quoted for plain, quoted in _MENTION.findall(text)}
    return None if "" in names else names


class Scope:
    def __init__(self, frame: Frame, viewer: int | None, text: str, place: Place) -> None:
        self.frame = frame
        walk, bound = frame.walk, frame.bound
        facts = self.facts = Facts()
        facts.parameters.update({f"inputs.parameters.{name}": value for name, value in bound.inputs.items()})
        facts.parameters.update(walk.globals.outputs)
        for artifact in bound.data.get("inputs", {}).get("artifacts", ()):
            facts.artifacts[f"inputs.artifacts.{artifact['name']}"] = artifact
        facts.artifacts.update(walk.globals.artifacts)

        if (names := mentions(text)) is None:
            names = set(frame.visible_names(viewer))
        elif names:  # one more, so that `steps` itself is known to an expression whenever it would be in Argo
            names.update(islice(frame.visible_names(viewer), 1))
        for name in names:
            walk.budget.spend(2)
            if known := frame.facts(name, viewer):
                facts.update(known)
        self.ask_about(text, place)

    def ask_about(self, text: str, place: Place) -> None:
        """Note the outputs that `text` reads and that nobody has scripted."""
        if not self.facts.unscripted:
            return
        text = _BRACKETS.sub(r".\1", text)
        for name, question in self.facts.unscripted.items():
            if re.search(rf"{re.escape(name)}(?![\w-])", text):
                self.frame.walk.ask(question._replace(location=place.locate(name)))

    @property
    def variables(self) -> dict[str, str | None]:
        """What tags and hook conditions see."""
        return {**self.frame.walk.globals.values, **self.facts.parameters}

    def evaluate(self, source: str) -> Any:
        """As `valueFrom.expression` is: with no `workflow.*` other than the global outputs."""
        walk = self.frame.walk
        return expr.run(source, self.facts.parameters | self.facts.artifacts, walk.release, walk.table.now)

    def look_up(self, reference: str) -> Any:
        """`ResolveVar`. It hands an expression the names whole, dots and all, so that it can read none of them."""
        walk = self.frame.walk
        name = reference.removeprefix("{{").removesuffix("}}").strip()
        if not name.startswith("="):
            if name in self.facts.parameters or name in self.facts.artifacts:
                return self.facts.artifacts.get(name, self.facts.parameters.get(name))
        else:
            try:
                if (value := expr.run(name[1:], {}, walk.release, walk.table.now)) is not None:
                    return value
            except expr.ExprError as error:
                opening = "Invalid expression" if error.stage == "run" else "Unable to compile"
                raise ArgoError(f"{opening}: {go_format.quote(name[1:])}", cause=error.message) from None
        raise ArgoError(f"Unable to resolve: {go_format.quote(name)}", cause=f"nothing has given `{name}` a value")

    def artifact(self, artifact: Json) -> Json:
        """`resolveArtifact`, for one that has `from` or `fromExpression`."""
        source = artifact.get("fromExpression")
        found = self.evaluate(source) if source else self.look_up(artifact["from"])
        if not isinstance(found, dict):
            raise ArgoError(f"Variable {{{{{artifact['name']}}}}} is not an artifact")
        return found | {"name": artifact["name"]}

    def with_artifacts(self, arguments: Json, fault_prefix: str) -> Json:
        """Arguments whose artifacts have been found. An optional one that is missing is dropped."""
        if "artifacts" not in arguments:
            return arguments
        artifacts = []
        for artifact in arguments["artifacts"]:
            try:
                artifacts.append(self.artifact(artifact) if is_reference(artifact) else artifact)
            except ArgoError as error:
                if not artifact.get("optional"):
                    raise ArgoError(fault_prefix + error.message, error.cause) from None
        return arguments | {"artifacts": artifacts}

    def without_absent(self, arguments: Json) -> Json:
        """`markAbsentOptionalArgs`."""
        absent = {name for name, value in self.facts.parameters.items() if value is None}
        if not absent or "parameters" not in arguments:
            return arguments

        def is_absent(value: str) -> bool:
            return value.startswith("{{") and value.endswith("}}") and value[2:-2].strip() in absent

        parameters = [
            each | {"value": ABSENT} if is_absent(each.get("value", "")) else each for each in arguments["parameters"]
        ]
        return arguments | {"parameters": parameters}


def is_reference(artifact: Json) -> bool:
    return "from" in artifact or "fromExpression" in artifact
