"""Recognition of files and documents that are not Argo workflows, or not complete ones."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from playground.model.errors import ScenarioError
from playground.model.location import Location
from playground.scenario.objects import CLUSTER_KINDS, LIBRARY_KINDS, RUNNABLE, KubeObject
from playground.support.lines import split_lines
from playground.support.yaml import tree
from playground.support.yaml.errors import placeholder, unrendered
from playground.support.yaml.tree import YamlNode

_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
# A CustomResourceDefinition names the kind that it defines in the same way, but follows it with `listKind` or `plural`.
_KIND = r"""\bkind["']?: *+["']?(?:%s)\b(?!["',\s]++(?:listKind|plural))"""
_RUNNABLE_KIND = re.compile(_KIND % "|".join(RUNNABLE))
_API_GROUP = re.compile(r"""apiVersion["']?: *+["']?([\w.-]++)/""")
_DEFAULTS_KEY = re.compile(r"^ *+workflowDefaults:", re.MULTILINE)
# Helm's ways to write one of Argo's tags, and ytt's directives. Both leave a file valid YAML.
_ESCAPED_TAG = re.compile(r"""\{\{-? *+(?:printf +)?\\?["`]\{\{""")
_YTT = re.compile(r"^#@ *+load\(|[:-] ++#@ ", re.MULTILINE)
_VARIABLE_VALUE = re.compile(r""": ++["']?\$(?:\{\w++(?::?[-=][^}]*+)?\}|\(\w++\)|[A-Za-z_]\w*+)""")
_IN_A_COMMAND = re.compile(r"(?<=[^\s:\[,/-]) *+\$\{[^{}]*+\}")  # as in `echo ${HOME}`, which is for a shell
_FIELD_OR_ITEM = re.compile(r"""^ *+(?:- |\{|["']?[\w./-]++["']?: ).*\{\{.*""", re.MULTILINE)
_TEMPLATE_BODIES = frozenset(("container", "script", "steps", "dag"))
_WORTH_PARSING = re.compile(
    _KIND % "|".join((*RUNNABLE, *CLUSTER_KINDS)) + "|workflowDefaults|mainContainer|failedPodRestart"
)


class PassReason(StrEnum):
    """Why a file or document is not checked. The values are for output that programs read."""

    KUSTOMIZE_PATCH = "kustomize-patch"
    UNRENDERED = "unrendered-template"  # a Helm chart, or Jinja, Terraform or ytt
    OTHER_PROJECT = "other-project"  # a kind named like one of Argo's, in another API group
    NOT_ARGO = "not-argo"


class PassedOver(NamedTuple):
    """A document that is not checked, or a whole file, whose location is then its line 1."""

    location: Location
    reason: PassReason
    kind: str = ""
    name: str = ""


def is_worth_parsing(text: str) -> bool:
    """A quick test that spares us most of the files of a large repository."""
    return bool(_WORTH_PARSING.search(text))


def _has_workflow_kind(text: str) -> bool:
    groups = _API_GROUP.findall(text)
    return bool(_RUNNABLE_KIND.search(text)) and (not groups or any(group.startswith("argo") for group in groups))


def is_meant_for_argo(text: str) -> bool:
    """Whether a text that cannot be parsed was meant to hold a workflow or the controller's defaults."""
    return _has_workflow_kind(text) or bool(_DEFAULTS_KEY.search(text))


def is_unrendered(text: str, error: ScenarioError) -> bool:
    """Whether a text cannot be parsed because it is still a Helm, Jinja or Terraform template."""
    lines = [_IN_A_COMMAND.sub("", line) for line in split_lines(text)]
    faulty = "".join(lines[error.line - 1 : error.line]) if error.line else ""
    code = (line for line in lines if not line.lstrip().startswith("#"))
    return bool(unrendered(faulty)) or any(placeholder(line, needs_literal=False) for line in code if "{" in line)


def is_template(path: str, text: str) -> bool:
    """Whether a file is for ytt, or is in a `templates` folder and for Helm, even though it may be valid YAML."""
    if "#@" in text and _YTT.search(text):
        return True
    if "templates/" not in path:
        return False
    found = (placeholder(line, needs_literal=False) for line in _FIELD_OR_ITEM.findall(text))  # not a script's lines
    return any(one and one.text.startswith("{{") for one in found) or bool(_ESCAPED_TAG.search(text))


def has_variable(text: str, line: int) -> bool:
    """Whether a value on this line is a variable for `envsubst`, Flux or kustomize to replace."""
    return any(map(_VARIABLE_VALUE.search, split_lines(text)[line - 1 : line]))


def looks_like_patch(one: KubeObject) -> bool:
    """Whether an object has too little to be more than a strategic merge patch of the one that it names."""
    if one.kind not in RUNNABLE or one.container or not one.name:
        return False
    has_body = one.has_entrypoint or "templates" in one.spec.fields or _holds_a_template(one.node)
    templates = one.spec.at("templates").items if one.kind in LIBRARY_KINDS else []
    return not has_body or any("$patch" in node.fields for node in (one.node, one.spec, *templates))


def _holds_a_template(node: YamlNode) -> bool:
    """Whether there is one at any depth, as under a key that is misspelt or wrongly indented."""
    is_template = "name" in node.fields and not _TEMPLATE_BODIES.isdisjoint(node.fields)
    return is_template or any(map(_holds_a_template, (*node.fields.values(), *node.items)))


def listed_patches(files: Iterable[tuple[str, str]]) -> Iterator[str]:
    """The paths of the files that the kustomizations among these paths and texts apply as patches."""
    for path, text in files:
        if posixpath.basename(path) in _KUSTOMIZATIONS:
            try:
                documents = tree.parse(text, first_only=True).documents
            except ScenarioError:
                continue
            for kustomization in documents:
                entries = (*kustomization.at("patchesStrategicMerge").items, *kustomization.at("patches").items)
                for name in filter(None, (entry.text or entry.at("path").text for entry in entries)):
                    yield posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
