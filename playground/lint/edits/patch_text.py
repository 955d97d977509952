"""The fields of a `podSpecPatch`, located in its text. It is valid YAML or JSON only once its tags are replaced."""

from typing import Any, NamedTuple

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


def scalar_at(written: str, *keys: str) -> str | None:
    """A field of some YAML with tags in it, as it is written."""
    text = _TaggedYaml(written)
    return value.text if (value := text.value_of(text.root.at(*keys))) else None


class _TaggedYaml:
    """YAML or JSON, parsed with letters in place of its tags. The root is null if it cannot be parsed."""

    def __init__(self, written: str) -> None:
        self.written = masked = written
        for tag in tags.find(written):
            masked = masked.replace(tag, "x" * len(tag))
        self._masked = ManifestText(masked)
        try:
            self.root = next(iter(yaml_tree.parse(masked, first_only=True).documents), YamlNode(None))
        except ScenarioError:
            self.root = YamlNode(None)

    def value_of(self, node: YamlNode) -> Value | None:
        if not isinstance(node.value, str | int | float) or not node.value_column:
            return None
        start, end = self._offset(node.value_line, node.value_column), self._offset(node.last, node.end_column)
        if self.written[start : start + 1] in ("'", '"'):
            start, end = start + 1, end - 1
        return Value(start, end, self.written[start:end])

    def _offset(self, line: int, column: int) -> int:
        return self._masked.offset(Location(line, column))


class PatchText(_TaggedYaml):
    """Finds and sets the memory of the `main` container."""

    @property
    def _main(self) -> YamlNode:
        return next((one for one in self.root.at("containers").items if one.at("name").text == "main"), YamlNode(None))

    def memory(self, section: str) -> Value | None:
        """The memory under `requests` or `limits`."""
        return self.value_of(self._main.at("resources", section, "memory"))

    def set_memory(self, section: str, size: str) -> Edit | None:
        """The edit that sets the memory under `requests` or `limits`. None if the patch has no place for it."""
        if old := self.memory(section):
            return Edit(old.start, old.end, size)
        if not self._main.fields:
            container = {"name": "main", "resources": {section: {"memory": size}}}
            return None if "containers" in self.root.fields else self._insert(self.root, "containers", [container])
        holder, missing = self._main, ["resources", section, "memory"]
        while missing[1:] and holder.at(missing[0]).fields:
            holder = holder.at(missing.pop(0))
        value: Any = size
        for key in reversed(missing[1:]):
            value = {key: value}
        return self._insert(holder, missing[0], value)

    def _insert(self, holder: YamlNode, key: str, value: Any) -> Edit | None:
        """Add a field before the mapping's last one, so that `name` stays first in a container that has more."""
        if not holder.fields or key in holder.fields:
            return None
        last = list(holder.fields.values())[-1]
        at = self._offset(last.line, last.column)
        if self.written[self._offset(holder.value_line, holder.value_column)] == "{":
            new = _flow({key: value}, quotes_keys=self.written[at] == '"')[1:-1] + ", "
        else:
            new = "".join(f"{line}\n{' ' * (last.column - 1)}" for line in _block(key, value))
        key_end = self._masked.text.index(":", at) + 1
        return Edit(at, key_end, new + self.written[at:key_end])


def _block(key: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}:", *(f"  {line}" for name, field in value.items() for line in _block(name, field))]
    return [f"{key}: {_flow(value, quotes_keys=False)}"]


def _flow(value: Any, *, quotes_keys: bool) -> str:
    """Strings are not escaped: Argo replaces the tags in them before it parses the patch."""
    if isinstance(value, list):
        return "[" + ", ".join(_flow(item, quotes_keys=quotes_keys) for item in value) + "]"
    if isinstance(value, dict):
        quote = '"' if quotes_keys else ""
        fields = (f"{quote}{key}{quote}: {_flow(field, quotes_keys=quotes_keys)}" for key, field in value.items())
        return "{" + ", ".join(fields) + "}"
    return f'"{value}"'
