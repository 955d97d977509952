"""The scenario file, format 1."""

import re
from dataclasses import replace
from typing import Any

from playground.model.errors import ScenarioError
from playground.model.scenario import EXIT_CODES, Alternative, FailureRule, Scenario
from playground.scenario.file.outcomes import read_outcome
from playground.scenario.file.reading import read_scenario
from playground.scenario.file.writing import dump, to_data
from playground.scenario.paste.line_numbers import without_line_numbers
from playground.scenario.paste.repair import PLAIN_SPACES
from playground.support.lines import LINE_END, split_lines
from playground.support.words import truncate
from playground.support.yaml import tree
from playground.support.yaml.tree import YamlNode

__all__ = ["dump", "find", "from_data", "manifest_line_offset", "parse_failures", "to_data", "with_alternative"]

_FORMAT_FIELD = re.compile(r"""(?:^ *+|[{,] ?)["']?scenario["']? *+:|^manifest:""", re.MULTILINE)
_SURELY_A_SCENARIO = re.compile(r"^scenario:", re.MULTILINE)
_OPENING_FENCE = re.compile(r"^```\w*+ *+\n(?=scenario:)", re.MULTILINE)
# Only at the top level: inside a `|` block such spaces are part of the manifest, which is kept as it is.
_SPECIAL_SPACE_IN_LAYOUT = re.compile(
    r"^(?:\w++:|-)?[\u00a0\u2002\u2003\u2007\u2009\u202f\u3000]|^ \u00a0", re.MULTILINE
)
_BLOCK_HEADER = re.compile(r":\s++(?:&\S++\s++)?\|[-+\d]{0,2}\s*+(?:#.*)?$")


def find(text: str) -> YamlNode | None:
    """The tree of `text` if that is a scenario file. Raises ScenarioError if it is a broken one."""
    text = text.removeprefix("\ufeff")
    if "scenario" not in text and "manifest:" not in text:
        return None
    lines = split_lines(text)
    text = "\n".join(without_line_numbers(lines) or lines)
    if not _FORMAT_FIELD.search(text):
        return None
    if fence := _OPENING_FENCE.search(text):
        text = "\n" * text.count("\n", 0, fence.end()) + text[fence.end() :].partition("\n```")[0] + "\n"
    if _SPECIAL_SPACE_IN_LAYOUT.search(text):
        text = text.translate(PLAIN_SPACES)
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
    header = LINE_END.split(text, field.value_line)[field.value_line - 1]
    return field.value_line if _BLOCK_HEADER.search(header) and field.last > field.value_line else 0


def parse_failures(text: str) -> FailureRule:
    """One rule for all pods, from outcomes such as `oom,1,oom`."""
    words = filter(None, map(str.strip, text.split(",")))
    sequence = tuple(read_outcome(YamlNode(word), "outcome") for word in words)
    for code in (outcome.exit_code for outcome in sequence if outcome.exit_code):
        if code not in EXIT_CODES:
            raise ScenarioError(f"An exit code is from 0 to 255, not {code}.")
    return FailureRule(sequence=sequence)


def with_alternative(scenario: Scenario, alternative: Alternative) -> Scenario:
    """The scenario with what the alternative sets."""
    changes = {name: value for name, value in vars(alternative).items() if value is not None and name != "title"}
    return replace(scenario, **changes)
