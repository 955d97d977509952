"""The variables that a step, a task or a template's outputs can read (`wfScope`).

Argo gives every step the variables of all the steps before it. We gather only those that its text names, so that a long
chain stays cheap.
"""

import re
from itertools import islice
from typing import Any

from playground.argo.controller.scope.binding import ABSENT
from playground.argo.controller.scope.boundary import Boundary
from playground.argo.controller.scope.step_variables import StepVariables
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


class LocalScope:
    """The scope in which `text` is substituted. `local` holds all but the `workflow.*` variables."""

    def __init__(self, boundary: Boundary, reader: int | None, text: str, place: Place) -> None:
        self.boundary = boundary
        state, bound = boundary.state, boundary.bound
        local = self.local = StepVariables()
        local.parameters.update({f"inputs.parameters.{name}": value for name, value in bound.inputs.items()})
        local.parameters.update(state.globals.outputs)
        for artifact in bound.data.get("inputs", {}).get("artifacts", ()):
            local.artifacts[f"inputs.artifacts.{artifact['name']}"] = artifact
        local.artifacts.update(state.globals.artifacts)

        if (names := mentions(text)) is None:
            names = set(boundary.visible_names(reader))
        elif names:  # one more, so that `steps` itself is known to an expression whenever it would be in Argo
            names.update(islice(boundary.visible_names(reader), 1))
        for name in names:
            state.budget.spend(2)
            if known := boundary.variables_of(name, reader):
                local.update(known)
        self.note_unscripted(text, place)

    def note_unscripted(self, text: str, place: Place) -> None:
        """Note the outputs that `text` reads and that the scenario gives no value."""
        if not self.local.unscripted:
            return
        text = _BRACKETS.sub(r".\1", text)
        for name, output in self.local.unscripted.items():
            if re.search(rf"{re.escape(name)}(?![\w-])", text):
                self.boundary.state.notes.add_unscripted(output._replace(location=place.locate(name)))

    @property
    def variables(self) -> dict[str, str | None]:
        """What tags and hook conditions see."""
        return {**self.boundary.state.globals.values, **self.local.parameters}

    def evaluate(self, source: str) -> Any:
        """As `valueFrom.expression` is: with no `workflow.*` other than the global outputs."""
        state = self.boundary.state
        return expr.run(source, self.local.parameters | self.local.artifacts, state.release, state.table.now)

    def look_up(self, reference: str) -> Any:
        """`ResolveVar`. Its expressions get dotted names as flat keys, and so can read no variable."""
        state = self.boundary.state
        name = reference.removeprefix("{{").removesuffix("}}").strip()
        if not name.startswith("="):
            if name in self.local.parameters or name in self.local.artifacts:
                return self.local.artifacts.get(name, self.local.parameters.get(name))
        else:
            try:
                if (value := expr.run(name[1:], {}, state.release, state.table.now)) is not None:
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

    def with_artifacts(self, arguments: Json, error_prefix: str) -> Json:
        """Arguments whose artifacts have been found. An optional one that is missing is dropped."""
        if "artifacts" not in arguments:
            return arguments
        artifacts = []
        for artifact in arguments["artifacts"]:
            try:
                artifacts.append(self.artifact(artifact) if is_reference(artifact) else artifact)
            except ArgoError as error:
                if not artifact.get("optional"):
                    raise ArgoError(error_prefix + error.message, error.cause) from None
        return arguments | {"artifacts": artifacts}

    def without_absent(self, arguments: Json) -> Json:
        """`markAbsentOptionalArgs`."""
        absent = {name for name, value in self.local.parameters.items() if value is None}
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
