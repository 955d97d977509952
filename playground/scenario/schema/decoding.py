"""A YAML tree decoded as Go decodes it into Argo's types, and written back as Go would marshal it."""

import json
import re
from collections.abc import Callable
from typing import Any

from playground.cluster import quantity
from playground.cluster.structs import list_item_type, map_value_type
from playground.lang.go.fmt import format_float
from playground.model.document import Document, Json, Path, Span
from playground.model.errors import ArgoError, OverBudget, ScenarioError
from playground.model.reading import (
    Misreading,
    MisreadValue,
    UnrenderedValue,
)
from playground.model.releases import Release
from playground.scenario.log import ReadingLog
from playground.scenario.schema import stray_fields
from playground.scenario.schema.fields import always_written, fields_of
from playground.support.words import truncate
from playground.support.work import checkpoint
from playground.support.yaml.errors import placeholder, unrendered
from playground.support.yaml.tree import YamlNode

KINDS = {
    "Workflow": "Workflow",
    "CronWorkflow": "CronWorkflow",
    "WorkflowTemplate": "WorkflowTemplate",
    "ClusterWorkflowTemplate": "WorkflowTemplate",
    "ConfigMap": "ConfigMap",
    "LimitRange": "LimitRange",
    "ResourceQuota": "ResourceQuota",
    "workflowDefaults": "Workflow",
    "controllerSettings": "ControllerSettings",
}
"""The type of each kind of document that a run reads."""

MAX_STRUCTS = 125_000  # in one document, with the empty ones that Go always writes

_NULL = YamlNode(None)
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_FREE_TEXT = frozenset(("description", "annotations", "source", "data", "help"))
_CURLY_QUOTED = re.compile("[“”„‘’].*[“”‘’]")


def decode(node: YamlNode, kind: str, release: Release, log: ReadingLog) -> Document:
    """Raises ScenarioError for a value of the wrong type."""
    decoder = _Decoder(release, log, takes_scalars_as_text=kind in ("workflowDefaults", "controllerSettings"))
    data = decoder.read(node, KINDS[kind], ())
    return Document(kind, data.get("metadata", {}).get("name", ""), data, decoder.spans, log.lines)


class _Decoder:
    def __init__(self, release: Release, log: ReadingLog, takes_scalars_as_text: bool) -> None:
        self.release = release
        self.log = log
        # The controller reads its own settings with yaml.Unmarshal, which turns a number into text where it needs to.
        self.takes_scalars_as_text = takes_scalars_as_text
        self.spans: dict[Path, Span] = {}
        self.types: list[str] = []
        self.structs = 0

    def read(self, node: YamlNode, kind: str, path: Path) -> Any:
        """The value at `path`. A null gives the zero value of its type."""
        if node.line:
            self.spans[path] = node.span
        if kind in _READERS:
            return _READERS[kind](self, node, path)
        if item_type := list_item_type(kind):
            self.require(node, list, path)
            return [self.read(item, item_type, (*path, index)) for index, item in enumerate(node.items)]
        self.require(node, dict, path)
        if value_type := map_value_type(kind):
            return {key: self.read(node.value[key], value_type, (*path, key)) for key in sorted(node.fields)}
        return self.read_struct(node, kind, path)

    def read_struct(self, node: YamlNode, kind: str, path: Path) -> Json:
        fields, written, series = fields_of(kind), node.fields, self.release.series
        self.types.append(kind)
        self.structs += 1
        if not self.structs % 200:
            checkpoint()
        if self.structs > MAX_STRUCTS:
            what = "templates, steps, parameters and other blocks"
            raise ScenarioError(f"The document has more than the playground's limit of {MAX_STRUCTS:,} {what}.")
        known = set(always_written(kind))
        for key in written:
            if key in fields and series in fields[key].series:
                known.add(key)
            else:
                stray_fields.record(self.log, self.release, self.types, node, key)
        data = {}
        for key in sorted(known, key=fields.__getitem__):
            if (field := fields[key]).type != "Ignored":
                child = written.get(key, _NULL)
                value = self.read(child, field.type, (*path, key))
                if field.is_always_written or (child.value is not None if field.is_pointer else value):
                    data[key] = value
        self.types.pop()
        return data

    def require(self, node: YamlNode, container: type, path: Path) -> None:
        if node.value is None or isinstance(node.value, container):
            return
        if container is dict:
            advice = "Remove the dash." if node.items else "Write its fields beneath it, as `name: value`."
            raise self.type_error(node, path, "a mapping", advice)
        if path[-2:-1] == ("steps",):
            raise self.type_error(node, path, "a list", "Steps are a list of lists: start each group with `- - name:`.")
        if path[-1] == "withItems" and isinstance(node.value, str):
            raise self.type_error(node, path, "a list", "For a list that comes from a tag, use `withParam`.")
        raise self.type_error(node, path, "a list", "Start each item with a dash, or put them in [brackets].")

    def type_error(self, node: YamlNode, path: Path, wanted: str, advice: str) -> ScenarioError:
        message = f"{_label(path)} must be {wanted}, but YAML reads {node.describe()} here. {advice}"
        if isinstance(node.value, str):
            message = unrendered(node.value) or message
        return ScenarioError(message, self.log.locate(node))

    def read_text(self, node: YamlNode, path: Path) -> str:
        value = node.value
        if isinstance(value, str):
            if not value.isascii():
                self.check_characters(node, path)
            if "{" in value:
                self.check_rendered(node, path)
            return value
        if value is None:
            return ""
        if isinstance(value, dict | list):
            block = path[-1] in ("podSpecPatch", "manifest", "source")
            advice = f"Write `{path[-1]}: |`, with the text beneath it." if block else "Put it in quotes."
            raise self.type_error(node, path, "text", advice)
        if self.takes_scalars_as_text:
            return json.dumps(value)
        raise self.type_error(node, path, "text", f'Put it in quotes: "{truncate(node.source or json.dumps(value))}".')

    def read_value(self, node: YamlNode, path: Path) -> str:
        """Argo's AnyString: a number passes through a float, and a list or mapping silently becomes empty text."""
        value = node.value
        if isinstance(value, dict | list):
            self.record_collection(node, path)
            return ""
        if value is None or isinstance(value, str):
            return self.read_text(node, path)
        text = json.dumps(value) if isinstance(value, bool) else format_float(float(value))
        if node.source and node.source.lower() != text:
            self.record_misread(node, path, Misreading.UNQUOTED_SCALAR, text)
        return text

    def read_items(self, node: YamlNode, path: Path) -> list[Any]:
        """A bare `y` or `n` is a boolean. Among words, that is probably not what was meant."""
        self.require(node, list, path)
        items = [item.plain(sort_keys=True) for item in node.items]
        has_words = any(isinstance(item, str) for item in items)
        for item in node.items:
            if has_words and item.source in ("y", "n", "Y", "N"):
                self.record_misread(item, path, Misreading.BOOLEAN_ITEM, item.describe())
        return items

    def record_collection(self, node: YamlNode, path: Path) -> None:
        """Record a list or mapping that stands where text should. Only one within a line can be put in quotes."""
        if self.log.is_full:
            return
        text = self.log.line(node.line)[node.value_column - 1 : node.end_column - 1] if node.value_column else ""
        can_quote = node.line == node.last and text.startswith(("[", "{"))
        fact = MisreadValue(
            self.log.locate(node),
            Misreading.COLLECTION_AS_VALUE,
            label=_label(path),
            written="",
            read_as=node.describe(),
            quoted="'" + json.dumps(node.plain()).replace("'", "''") + "'" if can_quote else "",
            range=self.log.range_of(text, node.line, node.value_column) if can_quote else None,
        )
        self.log.add(fact)

    def record_misread(self, node: YamlNode, path: Path, kind: Misreading, read_as: str) -> None:
        """Record an unquoted scalar that is not read as it looks."""
        written = node.source or ""
        meant = written[1:-1] if kind is Misreading.TYPOGRAPHIC_QUOTES else written
        fact = MisreadValue(
            self.log.locate(node),
            kind,
            label=_label(path),
            written=written,
            read_as=read_as,
            quoted=json.dumps(meant, ensure_ascii=False),
            range=self.log.range_of(written, node.value_line or node.line, node.value_column),
        )
        self.log.add(fact)

    def check_rendered(self, node: YamlNode, path: Path) -> None:
        """Look for a Helm or Jinja placeholder. It is an error only in a field that decides the retries."""
        is_decisive = "retryStrategy" in path or path[-1] == "podSpecPatch"
        if (is_decisive or "\n" not in node.value) and (found := placeholder(node.value, is_decisive)):
            location = self.log.find(found.text, node) or self.log.locate(node)
            if is_decisive:
                raise ScenarioError(found.cause, location)
            self.log.add(UnrenderedValue(location, found.cause))

    def check_characters(self, node: YamlNode, path: Path) -> None:
        """Look for characters that come with text copied from a web page or a chat."""
        is_prose = not _FREE_TEXT.isdisjoint(path)
        if not is_prose and (found := _INVISIBLE.search(node.value)):
            location = self.log.find(found[0], node)
            text = location and self.log.range_of(found[0], location.line, location.column or 0)
            if text:  # otherwise it is written as an escape, and so on purpose
                fact = MisreadValue(
                    location,
                    Misreading.INVISIBLE_CHARACTER,
                    label=_label(path),
                    written=found[0],
                    read_as=f"U+{ord(found[0]):04X}",
                    quoted="",
                    range=text,
                )
                self.log.add(fact)
        if node.source and _CURLY_QUOTED.fullmatch(node.source) and path[-1] != "description":
            self.record_misread(node, path, Misreading.TYPOGRAPHIC_QUOTES, node.source)

    def read_integer(self, node: YamlNode, path: Path, bits: int = 64) -> int:
        value = node.value
        if value is None or (type(value) is int and -(2 ** (bits - 1)) <= value < 2 ** (bits - 1)):
            return value or 0
        if isinstance(value, str):
            advice = "This field takes no tags." if "{{" in value else "Write it as digits with no quotes."
        elif type(value) is int:
            advice = f"It must fit in {bits} bits."
        else:
            advice = "Argo takes no fraction here." if isinstance(value, float) else "Write a number such as 2."
        raise self.type_error(node, path, "a whole number", advice)

    def read_integer_or_text(self, node: YamlNode, path: Path) -> int | str:
        return self.read_text(node, path) if isinstance(node.value, str) else self.read_integer(node, path, 32)

    def read_bool(self, node: YamlNode, path: Path) -> bool:
        if node.value is None or isinstance(node.value, bool):
            return bool(node.value)
        raise self.type_error(node, path, "true or false", "Write one of them, with no quotes and no tag.")

    def read_quantity(self, node: YamlNode, path: Path) -> str:
        text = "0" if node.value is None else node.value if isinstance(node.value, str) else json.dumps(node.plain())
        try:
            return quantity.parse(text.strip()).canonical
        except (ArgoError, OverBudget) as error:
            if isinstance(error, OverBudget) and "{{" not in text:
                message = f"{_label(path)} passes a limit of the playground. {error}"
                raise ScenarioError(message, self.log.locate(node)) from None
            if "{{" not in text or not isinstance(node.value, str):
                raise self.type_error(node, path, "a quantity", "Write it like 512Mi, 2Gi or 0.5.") from None
        patch = (
            "podSpecPatch: |\n  containers:\n  - name: main\n    resources:\n"
            f"      {path[-2]}:\n        {path[-1]}: {json.dumps(text[:200], ensure_ascii=False)}"
        )
        message = (
            f"A tag cannot stand in `resources`: Argo reads `{path[-1]}` as a quantity before it replaces any tag. "
            f"Move it into a `podSpecPatch` on the template:\n{patch}"
        )
        raise ScenarioError(unrendered(text) or message, self.log.locate(node))

    def read_object(self, node: YamlNode, path: Path) -> Any:
        self.require(node, dict, path)
        data = node.plain(sort_keys=True) or {}
        # Go writes a volume's name before its source, so the text has a `}}` there, which closes a stray `{{`.
        return {"name": data["name"]} | data if "name" in data else data

    def read_plugin(self, node: YamlNode, path: Path) -> Any:
        if node.value is not None and len(node.fields) != 1:
            raise self.type_error(node, path, "a mapping with exactly one key", "That key names the plugin.")
        return self.read_object(node, path)


def _label(path: Path) -> str:
    names = [truncate(key) for key in path if isinstance(key, str)]
    if not names:
        return "The document"
    return f"Each item of `{names[-1]}`" if isinstance(path[-1], int) else f"`{'.'.join(names[-2:])}`"


_READERS: dict[str, Callable[[_Decoder, YamlNode, Path], Any]] = {
    "string": _Decoder.read_text,
    "AnyString": _Decoder.read_value,
    "bool": _Decoder.read_bool,
    "int64": _Decoder.read_integer,
    "int32": lambda decoder, node, path: decoder.read_integer(node, path, 32),
    "IntOrString": _Decoder.read_integer_or_text,
    "Quantity": _Decoder.read_quantity,
    "Object": _Decoder.read_object,
    "Plugin": _Decoder.read_plugin,
    "Items": _Decoder.read_items,
}
