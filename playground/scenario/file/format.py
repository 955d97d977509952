"""The scenario file, format 1."""

import re
from dataclasses import replace
from typing import Any

from playground.model.errors import ScenarioError
from playground.model.scenario import Alternative, FailureRule, Scenario
from playground.scenario.file.reading import read_outcome, read_scenario
from playground.scenario.file.writing import dump, to_data
from playground.support.lines import LINE_END
from playground.support.words import truncate
from playground.support.yaml import tree
from playground.support.yaml.tree import YamlNode

__all__ = ["dump", "find", "from_data", "manifest_line_offset", "parse_failures", "to_data", "with_alternative"]

_FORMAT_FIELD = re.compile(r"""(?:^ *+|[{,] ?)["']?scenario["']? *+:|^manifest:""", re.MULTILINE)
_SURELY_A_SCENARIO = re.compile(r"^scenario:", re.MULTILINE)
_OPENING_FENCE = re.compile(r"^```\w*+ *+\n(?=scenario:)", re.MULTILINE)
_BLOCK_HEADER = re.compile(r"(&\S+ +)?\|")


def find(text: str) -> YamlNode | None:
    """The tree of `text` if that is a scenario file. Raises ScenarioError if it is a broken one."""
    text = text.removeprefix("\ufeff")
    if not (("scenario" in text or "manifest:" in text) and _FORMAT_FIELD.search(text)):
        return None
    text = LINE_END.sub("\n", text)
    if fence := _OPENING_FENCE.search(text):
        text = "\n" * text.count("\n", 0, fence.end()) + text[fence.end() :].partition("\n```")[0] + "\n"
    try:
        documents, duplicates = tree.parse(text)
    except ScenarioError:
        if _SURELY_A_SCENARIO.search(text):
            raise
        return None
    node, *others = [document for document in documents if document.value is not None] or [YamlNode(None)]
    if "scenario" not in node.fields and not {"manifest", "failures"} <= node.fields.keys():
        return None
    if others:
        raise ScenarioError("A scenario file is one YAML document. Indent this under `manifest: |`.", others[0].line)
    if duplicates:
        key, earlier, later = duplicates[0]
        raise ScenarioError(
            f"`{truncate(key)}` is already given on line {earlier.line}. Keep one of the two.", later.line
        )
    return node


def from_data(data: Any) -> Scenario:
    return read_scenario(YamlNode.of(data))


def manifest_line_offset(text: str, file: str | None = None) -> int:
    """What to add to a line of the manifest, or of one of `files`, to get the line of the scenario file `text`.

    It is 0 unless that text is written as a `|` block.
    """
    node = find(text) or YamlNode(None)
    field = node.at("manifest") if file is None else node.at("files", file)
    if not field.line:
        return 0
    header = LINE_END.split(text, field.value_line)[field.value_line - 1].removeprefix("\ufeff")
    return field.value_line if _BLOCK_HEADER.match(header, field.value_column - 1) else 0


def parse_failures(text: str) -> FailureRule:
    """One rule for all pods, from outcomes such as `oom,1,oom`."""
    words = filter(None, map(str.strip, text.split(",")))
    return FailureRule(sequence=tuple(read_outcome(YamlNode(word), "outcome") for word in words))


def with_alternative(scenario: Scenario, alternative: Alternative) -> Scenario:
    """The scenario with what the alternative sets."""
    changes = {name: value for name, value in vars(alternative).items() if value is not None and name != "title"}
    return replace(scenario, **changes)
