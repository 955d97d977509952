"""The controller's `workflowDefaults`, wherever in its ConfigMap or its Helm values they were pasted."""

import re

from playground.model.errors import ScenarioError
from playground.scenario.remarks import Remarks
from playground.support.yaml import tree as yaml_text
from playground.support.yaml.tree import YamlNode


def find_defaults(document: YamlNode, lines: list[str], remarks: Remarks) -> YamlNode | None:
    """The tree of the defaults, with lines that point into the whole text."""
    is_config_map = document.at("kind").value == "ConfigMap"
    for holder in [document.at("data")] + ([] if is_config_map else [document, document.at("controller")]):
        config = holder.at("config")
        if isinstance(config.value, str) and re.search(
            "^(workflowDefaults|mainContainer):", config.value, re.MULTILINE
        ):
            config = _parse_embedded(config, lines)
        settings = holder.fields | config.fields
        if main_container := settings.get("mainContainer"):
            message = "The controller's `mainContainer` is not simulated: no pod gets its resources or environment."
            remarks.add("not-simulated", "note", main_container.line, message)
        if defaults := settings.get("workflowDefaults"):
            remarks.assume(defaults.line, "These are taken for the controller's `workflowDefaults`.")
            return _parse_embedded(defaults, lines) if isinstance(defaults.value, str) else defaults
    return None


def _parse_embedded(node: YamlNode, lines: list[str]) -> YamlNode:
    """YAML that is held as text. Only in a block do its lines have counterparts; else they all get the field's."""
    is_block = "".join(lines[node.line - 1 : node.line]).partition(":")[2].lstrip().startswith("|")
    try:
        documents = yaml_text.parse(node.value, first_only=True).documents
    except ScenarioError as error:
        raise ScenarioError(error.message, node.line + (error.line or 0) * is_block) from None

    def moved(inner: YamlNode) -> YamlNode:
        value = {key: moved(field) for key, field in inner.fields.items()} or [*map(moved, inner.items)] or inner.value
        first, last = (node.line + inner.line, node.line + inner.last) if is_block else (node.line, node.last)
        return YamlNode(value, first, last, inner.source)

    return moved(documents[0]) if documents else YamlNode(None, node.line, node.last)
