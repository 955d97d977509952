"""One file's text, repaired, parsed and sorted into the objects that a run can read and the rest."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from weakref import WeakValueDictionary

from playground.model.errors import ScenarioError
from playground.model.location import Location
from playground.model.reading import AssumptionKind, DuplicateKey, ExitCodeUnderOutputs
from playground.scenario.embedded import objects_inside, unwrap_lists
from playground.scenario.log import ReadingLog
from playground.scenario.objects import CLUSTER_KINDS, RUNNABLE, KubeObject
from playground.scenario.paste import other_formats, repair
from playground.scenario.paste.fragments import nest_under
from playground.scenario.settings import find_settings
from playground.support.yaml import tree
from playground.support.yaml.tree import Duplicate, YamlNode

LARGE_TEXT = 50_000  # characters; caches keep few results for such texts

_OUTPUTS_EXIT_CODE = re.compile(r"\b((?:steps|tasks)\.[\w-]++)\.outputs\.exitCode\b")


@dataclass(eq=False, repr=False)
class ParsedFile:
    """The contents of one text. The locations in its log have no file, since two files can have the same text."""

    log: ReadingLog
    repaired_lines: list[str]
    has_ellipses: bool  # parts were left out with `...`
    documents: list[YamlNode]
    objects: list[KubeObject] = field(default_factory=list)
    fragments: list[YamlNode] = field(default_factory=list)  # documents with no `kind`
    other_kinds: list[YamlNode] = field(default_factory=list)

    @cached_property
    def default_workflow(self) -> KubeObject | None:
        """The first Workflow, or else the first of what `argo submit --from` can run, or else an embedded one."""
        ready = (one for one in self.objects if one.kind == "Workflow" or (one.kind in RUNNABLE and one.has_entrypoint))
        return min(ready, key=lambda one: (bool(one.container), one.kind != "Workflow"), default=None)

    @cached_property
    def selectors(self) -> dict[KubeObject, str]:
        """The value of a scenario's `workflow` that selects each runnable object: `NAME`, `KIND/NAME` or `NAME#N`."""
        runnable = [(one, _display_name(one)) for one in self.objects if one.kind in RUNNABLE]
        names, keys = Counter(name for _, name in runnable), Counter((one.kind, name) for one, name in runnable)
        seen: Counter[str] = Counter()
        selectors = {}
        for one, name in runnable:
            seen[name] += 1
            qualified = f"{one.kind}/{name}" if keys[one.kind, name] == 1 else f"{name}#{seen[name]}"
            selectors[one] = name if names[name] == 1 else qualified
        return selectors

    def select(self, workflow: str) -> KubeObject | None:
        """The runnable object that a scenario's `workflow` names. A bare name that is repeated prefers a Workflow."""
        return self._by_selector.get(workflow)

    @cached_property
    def _by_selector(self) -> dict[str, KubeObject]:
        found = {selector: one for one, selector in self.selectors.items()}
        for one in sorted(self.selectors, key=lambda one: RUNNABLE.index(one.kind)):
            name = _display_name(one)
            for alias in (name, f"{one.kind}/{name}", f"{name}-"):
                found.setdefault(alias, one)
        return found


def parse_file(text: str) -> ParsedFile:
    """The cached, shared result of `parse_privately`. Raises ScenarioError."""
    return (_parse_large if len(text) > LARGE_TEXT else _parse_small)(text)


def parse_privately(text: str) -> ParsedFile:
    """Parse into trees that the caller may change. Raises ScenarioError."""
    tree.check_size(text)
    log = ReadingLog(text)
    try:
        (documents, duplicates), lines, has_ellipses = repair.parse(log)
    except ScenarioError as error:
        raise other_formats.recognise(text) or error from None
    parsed = ParsedFile(log, lines, has_ellipses, [document for document in documents if document.value is not None])
    for node in unwrap_lists(parsed.documents):
        _sort(node, parsed)
    _record_mistakes(duplicates, log)
    return parsed


def _parse_unless_in_use(text: str) -> ParsedFile:
    if (parsed := _IN_USE.get(text)) is None:
        parsed = _IN_USE[text] = parse_privately(text)
    return parsed


# A Repository holds on to its files, so none is parsed twice however many there are.
_IN_USE: WeakValueDictionary[str, ParsedFile] = WeakValueDictionary()
_parse_small = lru_cache(maxsize=32)(_parse_unless_in_use)
_parse_large = lru_cache(maxsize=1)(_parse_unless_in_use)


def _sort(node: YamlNode, parsed: ParsedFile) -> None:
    """Add a document to the objects, the fragments or the other kinds."""
    log = parsed.log
    kind, settings = _kind_of(node, log), find_settings(node, log)
    inside = [
        KubeObject(one.node.at("kind").text, one.node, container=kind, supplied=one.supplied, is_open=one.is_open)
        for one in objects_inside(node, log)
        if _is_ours(one.node.at("kind").text, one.node)
    ]
    parsed.objects += settings + inside
    if _is_ours(kind, node):
        parsed.objects.append(KubeObject(kind, node))
    elif not settings and not inside:
        (parsed.other_kinds if kind else parsed.fragments).append(node)


def _is_ours(kind: str, node: YamlNode) -> bool:
    """Other projects have a kind named Workflow too. Text that was pasted may have no `apiVersion`."""
    group = node.at("apiVersion").text.rpartition("/")[0]
    return kind in CLUSTER_KINDS or (kind in RUNNABLE and (not group or group.startswith("argo")))


def _kind_of(node: YamlNode, log: ReadingLog) -> str:
    """The kind that a document has or is assumed to have; empty for a fragment."""
    if kind := node.at("kind").text:
        return kind
    if "workflowSpec" in node.fields:
        node.value = nest_under(node.with_value(node.value), "spec").value
    if "spec" not in node.fields:
        return ""
    kind = "CronWorkflow" if "workflowSpec" in node.at("spec").fields else "Workflow"
    log.assume(node, AssumptionKind.KIND, kind)
    return kind


def _display_name(one: KubeObject) -> str:
    return one.name or one.node.at("metadata", "generateName").text.removesuffix("-") or one.kind.lower()


def _record_mistakes(duplicates: list[Duplicate], log: ReadingLog) -> None:
    """Record duplicate keys, and tags that look for an exit code under `outputs`."""
    for key, earlier, later in duplicates:
        log.add(DuplicateKey(log.locate(later), key, Location(earlier.line)))
    if ".outputs.exitCode" in log.text:
        for number, line in enumerate(log.lines, 1):
            match = None if line.lstrip().startswith("#") else _OUTPUTS_EXIT_CODE.search(line)
            if match and (tag := log.range_of(match[0], number, match.start() + 1)):
                log.add(ExitCodeUnderOutputs(tag.start, match[1], tag))
