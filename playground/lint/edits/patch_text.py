"""The fields of a `podSpecPatch`, located in its text. It is valid YAML or JSON only once its tags are replaced."""

import json
from typing import NamedTuple

from playground.argo import tags
from playground.lint.edits.manifest_text import ManifestText
from playground.model.errors import ScenarioError
from playground.model.location import Location
from playground.support.yaml import tree as yaml_tree
from playground.support.yaml.tree import YamlNode
from playground.trials.inspection import Edit


class Value(NamedTuple):
    """A scalar of the patch as it is written, without its quotes."""

    start: int
    end: int
    text: str


class PatchText:
    """Finds and sets the resources of the `main` container. A patch that cannot be parsed has none."""

    def __init__(self, written: str) -> None:
        self.written = masked = written
        for tag in tags.find(written):
            masked = masked.replace(tag, "x" * len(tag))
        self._masked = ManifestText(masked)
        try:
            documents = yaml_tree.parse(masked, first_only=True).documents
        except ScenarioError:
            documents = []
        containers = documents[0].at("containers").items if documents else []
        self._main = next((one for one in containers if one.at("name").text == "main"), YamlNode(None))

    def memory(self, section: str) -> Value | None:
        """The memory under `requests` or `limits`."""
        node = self._main.at("resources", section, "memory")
        if not isinstance(node.value, str | int | float) or not node.value_column:
            return None
        start, end = self._offset(node.value_line, node.value_column), self._offset(node.last, node.end_column)
        if self.written[start] in "\"'":
            start, end = start + 1, end - 1
        return Value(start, end, self.written[start:end])

    def set_memory(self, section: str, size: str) -> Edit | None:
        """The edit that sets the memory under `requests` or `limits`. None if the patch has no `main` container."""
        if old := self.memory(section):
            return Edit(old.start, old.end, size)
        holder, missing = self._main, ["resources", section, "memory"]
        while missing[1:] and holder.at(missing[0]).fields:
            holder = holder.at(missing.pop(0))
        if not holder.fields or missing[0] in holder.fields:
            return None

        # The new field goes before the last one, so that `name` stays first in a container that has more fields.
        last = list(holder.fields.values())[-1]
        at = self._offset(last.line, last.column)
        value = f'"{size}"'
        if self.written[self._offset(holder.value_line, holder.value_column)] == "{":
            quote = json.dumps if self.written[at] == '"' else str
            new = ": {".join(map(quote, missing)) + f": {value}" + "}" * len(missing[1:]) + ", "
        else:
            margin = " " * (last.column - 1)
            keys = [f"{'  ' * depth}{key}:" for depth, key in enumerate(missing)]
            new = f"\n{margin}".join(keys) + f" {value}\n{margin}"
        key_end = self._masked.text.index(":", at) + 1
        return Edit(at, key_end, new + self.written[at:key_end])

    def _offset(self, line: int, column: int) -> int:
        return self._masked.offset(Location(line, column))
