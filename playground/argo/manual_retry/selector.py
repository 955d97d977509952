"""The `--node-field-selector` of `argo retry` (Kubernetes' `fields.ParseSelector`, Argo's `SelectorMatchesNode`)."""

import re
from typing import NamedTuple

from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.table import NodeTable
from playground.model.errors import ArgoError
from playground.model.phases import NodeType

_TERM = re.compile(r"(?:\\.?|[^,\\])+", re.DOTALL)
_OPERATOR = re.compile(r"!=|==|=")
_SPECIAL = re.compile(r"\\(.?)|=", re.DOTALL)


class _Requirement(NamedTuple):
    field: str
    value: str
    is_negated: bool


def select(table: NodeTable, selector: str) -> set[LiveNode]:
    """The nodes that meet every term of the selector. Raises ArgoError if it cannot be parsed."""
    requirements = [_parse_term(term, selector) for term in sorted(_TERM.findall(selector))]

    def matches(node: LiveNode) -> bool:
        fields = _fields(table, node)
        return all((fields.get(each.field, "") == each.value) != each.is_negated for each in requirements)

    return set(filter(matches, table.nodes))


def _parse_term(term: str, selector: str) -> _Requirement:
    if not (operator := _OPERATOR.search(term)):
        cause = "A term of `nodeFieldSelector` is a field, `=` or `!=`, and a value, as in `displayName=build`."
        raise ArgoError(f"invalid selector: '{selector}'; can't understand '{term}'", cause)
    value = _SPECIAL.sub(_unescape, term[operator.end() :])
    return _Requirement(term[: operator.start()], value, operator[0] == "!=")


def _unescape(match: re.Match[str]) -> str:
    if match[0] == "=":
        raise ArgoError("invalid field selector: unescaped character in value: 61", "Write `=` in a value as `\\=`.")
    if match[1] not in ("\\", ",", "="):
        raise ArgoError(f"invalid field selector: invalid escape sequence: {match[0]}")
    return match[1]


def _fields(table: NodeTable, node: LiveNode) -> dict[str, str]:
    has_template = node.type != NodeType.STEP_GROUP
    fields = {
        "displayName": node.display_name,
        "templateName": node.template if has_template else "",
        "phase": str(node.phase),
        "name": node.name,
        "id": table.id_of(node),
    }
    if has_template and node.call.place and (reference := node.call.place.at("templateRef").value):
        fields |= {"templateRef.name": reference.get("name", ""), "templateRef.template": node.template}
    return fields | {f"inputs.parameters.{name}.value": value for name, value in node.inputs.items()}
