"""The controller's `workflowDefaults`, wherever in its ConfigMap or its Helm values they were pasted."""

import re
from collections.abc import Sequence
from dataclasses import replace

from playground.model.errors import ScenarioError
from playground.model.reading import (
    AssumptionKind,
    UnsimulatedSetting,
)
from playground.scenario.log import ReadingLog
from playground.scenario.paste.columns import restore_columns
from playground.support.yaml import tree
from playground.support.yaml.tree import YamlNode


def find_defaults(document: YamlNode, log: ReadingLog) -> YamlNode | None:
    """The tree of the defaults, with lines that point into the whole text."""
    is_config_map = document.at("kind").value == "ConfigMap"
    for holder in [document.at("data")] + ([] if is_config_map else [document, document.at("controller")]):
        config = holder.at("config")
        if isinstance(config.value, str) and re.search(
            "^(workflowDefaults|mainContainer):", config.value, re.MULTILINE
        ):
            config = _parse_embedded(config, log.lines)
        settings = holder.fields | config.fields
        if main_container := settings.get("mainContainer"):
            log.add(UnsimulatedSetting(log.locate(main_container), "mainContainer"))
        if defaults := settings.get("workflowDefaults"):
            log.assume(defaults, AssumptionKind.DEFAULTS_FOUND)
            return _parse_embedded(defaults, log.lines) if isinstance(defaults.value, str) else defaults
    return None


def _parse_embedded(node: YamlNode, lines: Sequence[str]) -> YamlNode:
    """Parse the YAML that a string holds. In a `|` block its nodes get their own positions; otherwise the string's."""
    is_block = "".join(lines[node.line - 1 : node.line]).partition(":")[2].lstrip().startswith("|")
    try:
        documents = tree.parse(node.value, first_only=True).documents
    except ScenarioError as error:
        raise ScenarioError(error.message, node.line + (error.line or 0) * is_block) from None
    if is_block:
        restore_columns(documents, node.value.split("\n"), lines[node.line : node.last])

    def moved(inner: YamlNode) -> YamlNode:
        value = {key: moved(field) for key, field in inner.fields.items()} or [*map(moved, inner.items)] or inner.value
        if not is_block:
            return YamlNode(value, node.line, node.last, inner.source)
        offset = node.line
        return replace(
            inner, value=value, line=offset + inner.line, last=offset + inner.last, value_line=offset + inner.value_line
        )

    return moved(documents[0]) if documents else node.with_value(None)
