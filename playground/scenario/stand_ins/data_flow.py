"""A static data-flow analysis that finds a fitting value for a parameter or an output from the places that read it.

A value that is passed on whole, as an argument, a default, an output or a loop's item, takes on the demands of where it
arrives. So a workflow parameter that reaches a `withParam` three templates further down becomes a list.
"""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from playground.scenario.objects import KubeObject
from playground.scenario.references import CallGraph, calls, library_of, targets
from playground.scenario.stand_ins import demands
from playground.scenario.stand_ins.demands import ANY_VALUE, Avoids, Rank, Wants
from playground.scenario.stand_ins.dynamic_references import STAND_IN_NAME
from playground.support.work import checkpoint
from playground.support.yaml.tree import YamlNode

_INDEXED = re.compile(r"""\[\\?["']([\w./-]++)\\?["']\]""")
_VARIABLE = re.compile(
    r"(?<![\w.-])(?:(?P<global>workflow\.(?:(?:outputs\.)?(?:parameters|artifacts)\.[\w-]++"
    r"|(?:labels|annotations)\.[\w./-]++|failures|status))"
    r"|inputs\.parameters\.(?P<input>[\w-]++)"
    r"|(?:steps|tasks)\.(?P<step>[\w-]++)\.outputs\.(?:result|parameters\.(?P<output>[\w-]++)|(?P<all>parameters))"
    r"|(?P<item>item)\b(?P<keys>(?:\.[\w-]++)*+))"
)
# Pairs of patterns, for the text before a variable and the text after it.
_JSON_PATH = (
    re.compile(r"jsonpath\(\s*+$"),
    re.compile(r"""\s*+,\s*+['"]\$((?:\.[\w-]++|\[[01]\])*+)[^'"]*+['"]\s*+\)"""),
)
_FROM_JSON = re.compile(r"(?:sprig\.)?from(?:Json|JSON)\(\s*+$"), re.compile(r"\s*+\)((?:\.\w++)*+)")
_TO_JSON = re.compile(r"(?:sprig\.)?to(?:Json|JSON)\(\s*+$"), re.compile(r"\s*+\)")
_BRANCH = re.compile(r"[?:]\s*+$"), re.compile(r"\s*+(?::|\)?\s*+(?:\}\}|$))")
_LIST_ITEM = re.compile(r"""(?:\[|\[[^\[\]]*,)\s*+"?$"""), re.compile(r""""?\s*+[,\]]""")
_TAG_OPENS, _TAG_CLOSES = re.compile(r"\{\{=?\s*+$"), re.compile(r"\s*+\}\}")
_CONDITIONS = ("when", "expression", "fromExpression")  # these read variables without a tag
_CONTEXT = 200  # characters on either side of a variable that are looked at
_MAX_NESTING = 8


@dataclass(frozen=True)
class Input:
    template: int  # by identity
    name: str


class Output(NamedTuple):
    template: int
    name: str  # empty for `result`
    is_aggregated: bool = False  # it is the list of the outputs of a loop's iterations


@dataclass(frozen=True)
class _Item:
    """The `item` of a step or task, or the list that its `withParam` gives."""

    call: int
    is_list: bool = False


class _Member(NamedTuple):
    of: Hashable
    key: str


Variable = Hashable
"""An `Input`, an `Output`, or the whole name of a `workflow.*` variable."""


_Path = tuple[str | None, ...]
"""Keys of JSON objects, and None for any item of a list."""


class _PassedTo(NamedTuple):
    variable: Variable
    path: _Path = ()  # where in that variable's JSON it ends up


class _ListOf(NamedTuple):
    item: Variable


_Use = Wants | Avoids | _PassedTo | _ListOf | _Member


class _Scope(NamedTuple):
    """Where a string is written."""

    owner: KubeObject
    template: YamlNode | None
    steps: dict[str, YamlNode]
    call: YamlNode | None = None


class _Surroundings(NamedTuple):
    """The place in which a variable is read."""

    field: str
    before: str
    after: str
    is_in_tag: bool


class DataFlow:
    """The uses of every variable in the templates of a call graph."""

    def __init__(self, graph: CallGraph) -> None:
        self.first_reads: dict[Variable, tuple[KubeObject, YamlNode]] = {}
        self._uses: dict[Variable, list[_Use]] = defaultdict(list)
        self._declared: dict[int, Variable] = {}
        self._libraries = graph.libraries
        self._callees = {id(call): template for call, template in graph.calls}
        self._recursive = _on_cycles(graph)
        for layer in graph.layers:
            self._scan_spec(layer, graph)
        for template in graph.templates:
            checkpoint()
            self._scan_template(graph.owners[id(template)], template)

    def decides_anything(self, variable: Variable) -> bool:
        """Whether the variable reaches a loop, a condition, an expression or a field that takes only some values."""
        return bool(self._demands([variable]))

    def needs_a_value(self, variable: Variable) -> bool:
        """Whether an empty string would break a loop or a field that the variable reaches, with no test for that."""
        found = self._demands([variable])
        is_tested = any(isinstance(use, Wants | Avoids) and not use.text for use in found)
        is_needed = (
            isinstance(use, _ListOf | _Member) or (isinstance(use, Wants) and use.rank <= Rank.JSON) for use in found
        )
        return any(is_needed) and not is_tested

    def variable_of(self, parameter: YamlNode) -> Variable:
        """The variable that the declaration of an argument or an input gives its value to."""
        return self._declared.get(id(parameter))

    def value(self, variable: Variable, choices: tuple[str, ...] = ()) -> str:
        """A value that fits the uses of a variable, and is one of `choices` if there are any."""
        value = self._value([variable], 0)
        text = value if isinstance(value, str) else json.dumps(value)
        return text if not choices or text in choices else choices[0]

    def _demands(self, variables: list[Variable]) -> list[_Use]:
        """The uses of these variables and of all that they are passed to."""
        found: list[_Use] = []
        pending: list[tuple[Variable, _Path]] = [(variable, ()) for variable in variables]
        seen = set(pending)
        for variable, path in pending:  # the path leads from the variable down to the value that we started with
            for use in self._uses.get(variable, ()):
                if isinstance(use, _PassedTo):
                    onward = use.variable, use.path + path
                elif not path:
                    found.append(use)
                    continue
                elif isinstance(use, _ListOf) and path[0] is None:
                    onward = use.item, path[1:]
                elif isinstance(use, _Member) and path[0] == use.key:
                    onward = use, path[1:]
                else:
                    continue
                if onward not in seen and len(onward[1]) < _MAX_NESTING:
                    seen.add(onward)
                    pending.append(onward)
        return found

    def _value(self, variables: list[Variable], depth: int) -> Any:
        found = self._demands(variables) if depth < _MAX_NESTING else []
        if items := [use.item for use in found if isinstance(use, _ListOf)]:
            return [self._value(items, depth + 1)] * 2 if self._demands(items) else ["a", "b"]
        members: dict[str, list[Variable]] = {}
        for use in found:
            if isinstance(use, _Member):
                members.setdefault(use.key, []).append(use)
        if members:
            return {key: self._value(named, depth + 1) for key, named in members.items()}
        avoided = {use.text for use in found if isinstance(use, Avoids)}
        wanted = sorted((use for use in found if isinstance(use, Wants)), key=lambda use: use.rank)
        fitting = (use.text for use in wanted if use.rank <= Rank.JSON or use.text not in avoided)
        return next(fitting, "2" if ANY_VALUE.text in avoided else ANY_VALUE.text)

    def _scan_spec(self, layer: KubeObject, graph: CallGraph) -> None:
        scope = _Scope(layer, None, {})
        for parameter in layer.spec.at("arguments", "parameters").items:
            self._scan_parameter(parameter, scope, f"workflow.parameters.{parameter.at('name').text}")
        self._scan_fields(layer.spec, ("arguments", "templates"), scope)
        for key in ("entrypoint", "onExit"):  # their inputs come from the workflow's arguments
            if own := graph.own_template(graph.setting(key)[1].text):
                for name in (one.at("name").text for one in own[1].at("inputs", "parameters").items):
                    self._uses[f"workflow.parameters.{name}"].append(_PassedTo(Input(id(own[1]), name)))

    def _scan_template(self, owner: KubeObject, template: YamlNode) -> None:
        scope = _Scope(owner, template, {call.at("name").text: call for call in calls(template)})
        for parameter in template.at("inputs", "parameters").items:
            self._scan_parameter(parameter, scope, Input(id(template), parameter.at("name").text))
        for parameter in template.at("outputs", "parameters").items:
            output = Output(id(template), parameter.at("name").text)
            for source in (parameter.at("value"), parameter.at("valueFrom", "parameter")):
                self._scan(source, "value", scope, output)
            self._scan(parameter.at("valueFrom", "expression"), "expression", scope, output)
            if name := parameter.at("globalName").text:
                self._uses[output].append(_PassedTo(f"workflow.outputs.parameters.{name}"))
        for artifacts in (template.at("inputs", "artifacts"), template.at("outputs", "artifacts")):
            self._scan_fields(YamlNode({"artifacts": artifacts}), (), scope)
        self._scan_fields(template, ("inputs", "outputs", "steps", "dag"), scope)
        for call in calls(template):
            self._scan_call(call, scope._replace(call=call))

    def _scan_call(self, call: YamlNode, scope: _Scope) -> None:
        for holder in targets(call):
            callee = self._callees.get(id(holder))
            for parameter in holder.at("arguments", "parameters").items:
                self._scan_parameter(parameter, scope, Input(id(callee), parameter.at("name").text))
            self._scan_fields(holder.at("arguments"), ("parameters",), scope)
            self._scan_fields(holder, ("arguments", "inline", "hooks", "templateRef"), scope)
            self._scan_reference(holder.at("templateRef"), scope)

    def _scan_reference(self, reference: YamlNode, scope: _Scope) -> None:
        """A tag that names a template gets one that the library has, if the library is here."""
        library = self._libraries.get(library_of(reference))
        template = next(iter(library.templates), STAND_IN_NAME) if library else STAND_IN_NAME
        self._scan_name(reference.at("name"), scope)
        self._scan_name(reference.at("template"), scope, template)

    def _scan_name(self, node: YamlNode, scope: _Scope, name: str = STAND_IN_NAME) -> None:
        for match in _VARIABLE.finditer(node.text if "{{" in node.text else ""):
            if variable := self._variable(match, scope):
                self.first_reads.setdefault(variable, (scope.owner, node))
                self._uses[self._member(variable, match["keys"] or "")].append(Wants(name, Rank.FIELD))

    def _scan_parameter(self, parameter: YamlNode, scope: _Scope, variable: Variable) -> None:
        self._declared[id(parameter)] = variable
        for key in ("default", "value"):
            self._scan(parameter.at(key), key, scope, variable)
        self._scan_fields(parameter.at("valueFrom"), ("configMapKeyRef",), scope)
        for _, name in parameter.at("valueFrom", "configMapKeyRef").strings():
            self._scan_name(name, scope)

    def _scan_fields(self, node: YamlNode, skipped: tuple[str, ...], scope: _Scope) -> None:
        rest = YamlNode({key: child for key, child in node.fields.items() if key not in skipped})
        for _, name in rest.at("synchronization").strings():
            self._scan_name(name, scope)
        for field, string in rest.strings():
            self._scan(string, field, scope)

    def _scan(self, node: YamlNode, field: str, scope: _Scope, destination: Variable | None = None) -> None:
        """Record the uses in one string. `destination` is the variable that takes the string for its value."""
        if "{{" not in node.text and field not in _CONDITIONS:
            return
        text = _INDEXED.sub(r".\1", node.text)
        for match in _VARIABLE.finditer(text):
            before, after = (
                text[max(match.start() - _CONTEXT, 0) : match.start()],
                text[match.end() : match.end() + _CONTEXT],
            )
            is_in_tag = before.rfind("{{") > before.rfind("}}")
            if not (is_in_tag or field in _CONDITIONS) or (variable := self._variable(match, scope)) is None:
                continue
            self.first_reads.setdefault(variable, (scope.owner, node))
            variable, before, after = self._through_json(self._member(variable, match["keys"] or ""), before, after)
            self._add_use(variable, _Surroundings(field, before, after, is_in_tag), scope, destination)

    def _add_use(self, variable: Variable, around: _Surroundings, scope: _Scope, destination: Variable | None) -> None:
        field, before, after, is_in_expression = around
        uses = self._uses[variable]
        if (opens := _TAG_OPENS.search(before)) and (closes := _TAG_CLOSES.match(after)):
            before, after, is_in_expression = before[: opens.start()], after[closes.end() :], False
        if field == "withParam":
            destination = _Item(id(scope.call), is_list=True)
            self._uses[destination] = [_ListOf(_Item(id(scope.call)))]
        is_branch = (
            (is_in_expression or field in _CONDITIONS) and _BRANCH[0].search(before) and _BRANCH[1].match(after)
        )  # of `a ? b : c`
        if destination is not None and (is_branch or not (before.strip() or after.strip())):
            uses.append(_PassedTo(destination))
        elif destination is not None and _LIST_ITEM[0].search(before) and _LIST_ITEM[1].match(after):
            uses.append(_PassedTo(destination, (None,)))
        elif field in _CONDITIONS or (is_in_expression and "?" in after):
            recurses = {id(scope.template), id(self._callees.get(id(scope.call)))} <= self._recursive
            uses.append(demands.of_condition(before, after, should_hold=not recurses))
        elif demand := ANY_VALUE if is_in_expression else demands.of_field(field, before, after):
            uses.append(demand)

    def _variable(self, match: re.Match[str], scope: _Scope) -> Variable | None:
        if match["global"]:
            return match["global"]
        if match["input"]:
            return Input(id(scope.template), match["input"])
        if match["item"]:
            return _Item(id(scope.call)) if scope.call else None
        if (step := scope.steps.get(match["step"])) is None or (callee := self._callees.get(id(step))) is None:
            return None
        output = Output(id(callee), match["output"] or "")
        if step.fields.keys().isdisjoint(("withItems", "withParam", "withSequence")):
            return output
        if match["all"]:  # a list with one object of all parameters for each iteration
            aggregate = Output(id(callee), "*", is_aggregated=True)
            for name in (one.at("name").text for one in callee.at("outputs", "parameters").items):
                self._uses[output._replace(name=name)].append(_PassedTo(aggregate, (None, name)))
            return aggregate
        if not output.name:
            self._uses[output].append(ANY_VALUE)  # Argo parses each result as JSON
        self._uses[output].append(_PassedTo(output._replace(is_aggregated=True), (None,)))
        return output._replace(is_aggregated=True)

    def _member(self, variable: Variable, keys: str) -> Variable:
        """The variable for a member of a JSON object, by a path such as `.a[0].b`."""
        for key in keys.replace("[", ".[").split(".")[1:]:
            member = _Member(variable, key)
            self._uses[variable].append(_ListOf(member) if key.startswith("[") else member)
            variable = member
        return variable

    def _through_json(self, variable: Variable, before: str, after: str) -> tuple[Variable, str, str]:
        """Look through `jsonpath(x, '$.a')`, `fromJson(x).a` and `toJson`: the member, and the text around them."""
        for opening, closing in (_JSON_PATH, _FROM_JSON):
            if (opens := opening.search(before)) and (closes := closing.match(after)):
                self._uses[variable].append(Wants('["a", "b"]', Rank.JSON))
                variable = self._member(variable, closes[1])
                before, after = before[: opens.start()], after[closes.end() :]
        if (opens := _TO_JSON[0].search(before)) and (closes := _TO_JSON[1].match(after)):
            before, after = before[: opens.start()], after[closes.end() :]
        return variable, before, after


def _on_cycles(graph: CallGraph) -> set[int]:
    """The identities of the templates that are part of a recursion, or lie between two."""
    callees = {id(call): id(template) for call, template in graph.calls}
    edges = {
        (id(template), callees[id(call)])
        for template in graph.templates
        for call in calls(template)
        if id(call) in callees
    }
    return set(_reachable_from_cycles(edges)) & set(_reachable_from_cycles({(to, start) for start, to in edges}))


def _reachable_from_cycles(edges: set[tuple[int, int]]) -> Iterator[int]:
    """The vertices that a topological sort leaves over."""
    successors: dict[int, list[int]] = defaultdict(list)
    incoming: dict[int, int] = defaultdict(int)
    for start, end in edges:
        successors[start].append(end)
        incoming[end] += 1
    free = [vertex for vertex in successors if vertex not in incoming]
    for vertex in free:
        for successor in successors[vertex]:
            incoming[successor] -= 1
            if not incoming[successor]:
                free.append(successor)
    return (vertex for vertex, count in incoming.items() if count)
