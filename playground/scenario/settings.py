"""The controller's `workflowDefaults`, found in its ConfigMap or in the values of its Helm chart."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from playground.model.errors import ScenarioError
from playground.model.reading import (
    AssumptionKind,
    UnsimulatedSetting,
)
from playground.scenario.log import ReadingLog
from playground.scenario.objects import CONTROLLER_SETTINGS, DEFAULTS, KubeObject
from playground.scenario.paste.columns import restore_columns
from playground.support.yaml import tree
from playground.support.yaml.tree import YamlNode

_SETTING = re.compile("^(?:workflowDefaults|mainContainer):", re.MULTILINE)
_INDENTED_SETTING = re.compile("^ ++(?:workflowDefaults|mainContainer):", re.MULTILINE)


def find_settings(document: YamlNode, log: ReadingLog) -> list[KubeObject]:
    """The controller's `workflowDefaults` and its other settings, if the document has them."""
    found = []
    for holder in _holders(document, log):
        config = holder.at("config")
        if _SETTING.search(config.text):
            config = parse_embedded(config, log.lines)
        settings = holder.fields | config.fields
        if main_container := settings.get("mainContainer"):
            log.add(UnsimulatedSetting(log.locate(main_container), "mainContainer"))
            found.append(KubeObject(CONTROLLER_SETTINGS, holder.with_value(settings)))
        if defaults := settings.get("workflowDefaults"):
            log.assume(defaults, AssumptionKind.DEFAULTS_FOUND)
            return [*found, KubeObject(DEFAULTS, parse_embedded(defaults, log.lines) if defaults.text else defaults)]
    return found


def defaults_object(setting: Mapping[str, Any] | None) -> KubeObject | None:
    """A scenario's own `controller.workflowDefaults`."""
    return None if setting is None else KubeObject(DEFAULTS, YamlNode.of(dict(setting)))


def _holders(document: YamlNode, log: ReadingLog) -> Iterator[YamlNode]:
    """The mappings in a document that may hold the controller's settings."""
    match document.at("kind").text:
        case "ConfigMap":
            yield document.at("data")
        case "":  # Helm values, also those of a chart that wraps Argo's
            yield from (document.at("data"), document, document.at("controller"))
            yield from (values.at("controller") for key, values in document.fields.items() if "argo" in key.lower())
        case "HelmRelease":  # Flux
            yield document.at("spec", "values", "controller")
        case "Application":  # Argo CD
            for source in (document.at("spec", "source"), *document.at("spec", "sources").items):
                yield source.at("helm", "valuesObject", "controller")
                if _INDENTED_SETTING.search((values := source.at("helm", "values")).text):
                    yield parse_embedded(values, log.lines).at("controller")


def parse_embedded(node: YamlNode, lines: Sequence[str]) -> YamlNode:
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
