"""The controller's settings, found in its ConfigMap or in the values of its Helm chart."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from playground.model.errors import ScenarioError
from playground.model.reading import (
    AssumptionKind,
    SettingName,
    UnsimulatedSetting,
)
from playground.scenario.log import ReadingLog
from playground.scenario.objects import CONTROLLER_SETTINGS, DEFAULTS, KubeObject
from playground.scenario.paste.columns import restore_columns
from playground.support.yaml import tree
from playground.support.yaml.tree import YamlNode

# Keys that no workflow and no other program is likely to have, so that one of them identifies the settings.
_DISTINCTIVE = (
    "workflowDefaults",
    "mainContainer",
    "failedPodRestart",
    "workflowRestrictions",
    "resourceRateLimit",
    "namespaceParallelism",
    "initlessPod",
    "disableAgentPodCreation",
)
_SETTING = re.compile(f"^(?:{'|'.join(_DISTINCTIVE)}|executor):", re.MULTILINE)
_INDENTED_SETTING = re.compile(f"^ *+(?:{'|'.join(_DISTINCTIVE)}):", re.MULTILINE)
_APPLIED = ("mainContainer", "executor", "failedPodRestart")
_OUTSIDE_CONTROLLER_BLOCK = ("mainContainer", "executor")  # in the Helm chart's values
_OFF = ("0", "false", "0s")


def find_settings(document: YamlNode, log: ReadingLog) -> list[KubeObject]:
    """The controller's `workflowDefaults` and its other settings, if the document has them.

    Each setting that could change a run and is not simulated is recorded in the log.
    """
    is_named = document.at("metadata", "name").text.endswith("workflow-controller-configmap")
    for settings in _candidates(document, log, is_named):
        executor = settings.get("executor", YamlNode(None))
        has_executor = "resources" in executor.fields or executor.text.startswith("resources:")
        if not (is_named or has_executor or any(key in settings for key in _DISTINCTIVE)):
            continue
        applied = {key: _parsed(settings[key], log) for key in _APPLIED if key in settings and settings[key].value}
        unsimulated = list(_unsimulated(settings, log))
        for name, node in unsimulated:
            log.add(UnsimulatedSetting(log.locate(node), name))
        found, defaults = [], settings.get("workflowDefaults")
        if applied or unsimulated or not defaults:
            found.append(KubeObject(CONTROLLER_SETTINGS, document.with_value(applied)))
        if defaults:
            log.assume(defaults, AssumptionKind.DEFAULTS_FOUND)
            found.append(KubeObject(DEFAULTS, _parsed(defaults, log)))
        return found
    return []


def defaults_object(setting: Mapping[str, Any] | None) -> KubeObject | None:
    """A scenario's own `controller.workflowDefaults`."""
    return None if setting is None else KubeObject(DEFAULTS, YamlNode.of(dict(setting)))


def _candidates(document: YamlNode, log: ReadingLog, is_named: bool) -> Iterator[dict[str, YamlNode]]:
    """The mappings in a document that may be the controller's settings."""
    kind = document.at("kind").text
    if kind in ("ConfigMap", ""):
        yield _with_config(document.at("data"), log, is_named)
    for values in _helm_values(document, log):
        outside = {key: _as_rendered(node) for key, node in values.fields.items() if key in _OUTSIDE_CONTROLLER_BLOCK}
        if values is not document or "controller" in values.fields:
            yield outside | _with_config(values.at("controller"), log, is_named=False)
    if not kind:
        yield _with_config(document, log, is_named=False)


def _as_rendered(container: YamlNode) -> YamlNode:
    """The chart leaves out empty values, which need not have the field's type, as in `env: {}`."""
    kept = {key: node for key, node in container.fields.items() if node.value or key == "resources"}
    return container.with_value(kept) if container.fields else container


def _with_config(holder: YamlNode, log: ReadingLog, is_named: bool) -> dict[str, YamlNode]:
    """The settings are keys of the ConfigMap, or all stand in the text of its one key `config`."""
    config = holder.at("config")
    return holder.fields | (_parsed(config, log) if is_named or _SETTING.search(config.text) else config).fields


def _helm_values(document: YamlNode, log: ReadingLog) -> Iterator[YamlNode]:
    match document.at("kind").text:
        case "":  # also the values of a chart that wraps Argo's
            yield document
            yield from (values for key, values in document.fields.items() if "argo" in key.lower())
        case "HelmRelease":  # Flux
            yield document.at("spec", "values")
        case "Application":  # Argo CD
            for source in (document.at("spec", "source"), *document.at("spec", "sources").items):
                yield source.at("helm", "valuesObject")
                if _INDENTED_SETTING.search((values := source.at("helm", "values")).text):
                    yield parse_embedded(values, log.lines)


def _unsimulated(settings: dict[str, YamlNode], log: ReadingLog) -> Iterator[tuple[SettingName, YamlNode]]:
    """The settings that are switched on and not simulated. Helm's `extraEnv` holds the controller's environment."""
    variables = {each.at("name").text: each.at("value") for each in settings.get("extraEnv", YamlNode(None)).items}
    for name in get_args(SettingName):
        if node := settings.get(name) or variables.get(name):
            value = _parsed(node, log).value if "\n" in node.text else node.value
            is_enabled = not isinstance(value, dict) or "enabled" not in value or value["enabled"].value
            if value and value not in _OFF and is_enabled:
                yield name, node


def _parsed(node: YamlNode, log: ReadingLog) -> YamlNode:
    return parse_embedded(node, log.lines) if node.text else node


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
