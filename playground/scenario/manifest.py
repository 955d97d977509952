"""A scenario's manifest and files, resolved and decoded for one release."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from weakref import WeakValueDictionary

from playground.argo.templates import template_type
from playground.model.document import Document
from playground.model.errors import ScenarioError
from playground.model.reading import Assumption, AssumptionKind, ReadingFact, StandIn, StandInKind
from playground.model.releases import Release
from playground.model.scenario import Scenario
from playground.model.submission import StandInValues
from playground.scenario.log import MAX_FACTS, ReadingLog, listed
from playground.scenario.objects import CONTROLLER_SETTINGS, DEFAULTS, LIBRARY_KINDS, KubeObject
from playground.scenario.parsing import LARGE_TEXT, ParsedFile, parse_file
from playground.scenario.paste.classify import ClassifiedManifest, classify
from playground.scenario.repository import passed_over
from playground.scenario.repository.index import NAMESPACE_POLICIES, Definition, NameIndex
from playground.scenario.repository.resolution import Resolution, resolve
from playground.scenario.schema import decoding
from playground.scenario.settings import defaults_object
from playground.scenario.stand_ins.missing import missing_references
from playground.scenario.stand_ins.supply import Supplied, supply
from playground.support import words


@dataclass(frozen=True, eq=False)
class DecodedManifest:
    main: Document
    documents: tuple[Document, ...]
    workflow_defaults: Document | None  # from the manifest or the files
    controller_settings: tuple[Document, ...]  # likewise
    facts: tuple[ReadingFact, ...]
    stand_ins: StandInValues
    used_files: frozenset[str]  # the keys of the scenario's `files` that the run reaches


class _Request(NamedTuple):
    """The parts of a scenario that decide what is decoded, in a form that can be the key of a cache."""

    manifest: str
    path: str
    files: tuple[tuple[str, str], ...]
    workflow: str | None
    entrypoint: str | None
    stand_ins: bool
    defaults: str  # the scenario's `controller.workflowDefaults`, as JSON
    parameters: tuple[str, ...]  # their values, which may name a library in a file

    def file_name(self, path: str | None) -> str | None:
        """The `file` of a location in the file with this path."""
        return None if path == self.path else path


def read_manifest(scenario: Scenario, release: Release) -> DecodedManifest:
    """Raises ScenarioError. Results are cached: many small ones, few large ones, and any that is in use."""
    path, defaults = scenario.path or "", scenario.controller.workflow_defaults
    request = _Request(
        manifest=scenario.manifest,
        path=path,
        files=tuple(item for item in scenario.files.items() if item[0] != path),
        workflow=scenario.workflow,
        entrypoint=scenario.entrypoint,
        stand_ins=scenario.stand_ins,
        defaults=json.dumps(None if defaults is None else dict(defaults)),
        parameters=tuple(scenario.parameters.values()) if scenario.files or scenario.stand_ins else (),
    )
    size = len(request.manifest) + sum(len(text) for _, text in request.files)
    return (_read_large if size > LARGE_TEXT else _read_small)(request, release)


def _read(request: _Request, release: Release) -> DecodedManifest:
    files = dict(_parse_files(request))
    path, found = _find_main(request, files)
    files[path] = found.file
    resolution = resolve(
        Definition(path, found.file, found.main),
        _index(tuple(files.items())),
        entrypoint=request.entrypoint,
        defaults=defaults_object(json.loads(request.defaults)),
        parameters=request.parameters,
    )
    _check_entrypoint(request.entrypoint, found.main, resolution)
    supplied = Supplied(resolution.main.object, [], StandInValues(), [])
    if request.stand_ins or found.is_fragment:
        is_part = found.is_fragment or found.main.is_open or found.main.kind in LIBRARY_KINDS
        has_caller = is_part or request.entrypoint is not None
        supplied = supply(resolution, has_caller=has_caller, outputs=request.stand_ins)

    definitions = _to_decode(request, found, resolution, supplied)
    used = dict.fromkeys(one.path for one in resolution.definitions)
    logs = [(name, found.log if name == path else files[name].log) for name in used]
    facts = [fact.in_file(name) for name, log in logs for fact in log.facts]
    facts += [*supplied.facts, *_choices(resolution)]
    missing = (one for one in missing_references(resolution) if one.kind == "template" or not supplied.objects)
    facts += islice(missing, MAX_FACTS)
    documents = {}
    for one in definitions:
        document, more = _decode(one, release, request.file_name(one.path))
        documents[one.object] = document
        facts += (fact.in_file(one.path) for fact in more)
    documents = _with_shared_names(documents, supplied.main)
    if made_up := frozenset(one.name for one in facts if isinstance(one, StandIn) and one.kind is StandInKind.TEMPLATE):
        documents = {key: replace(document, stand_ins=made_up) for key, document in documents.items()}
    return DecodedManifest(
        main=documents[supplied.main],
        documents=tuple(
            document for document in documents.values() if document.kind not in (DEFAULTS, CONTROLLER_SETTINGS)
        ),
        workflow_defaults=next((document for document in documents.values() if document.kind == DEFAULTS), None),
        controller_settings=tuple(document for document in documents.values() if document.kind == CONTROLLER_SETTINGS),
        facts=listed(fact.with_files(request.file_name) for fact in facts),
        stand_ins=supplied.values,
        used_files=frozenset(used) - {request.path},
    )


def _read_unless_in_use(request: _Request, release: Release) -> DecodedManifest:
    return _IN_USE.get((request, release)) or _IN_USE.setdefault((request, release), _read(request, release))


# Documents are compared by identity. So while a Result lives, its scenario must give the documents that it points into.
_IN_USE: WeakValueDictionary[tuple[_Request, Release], DecodedManifest] = WeakValueDictionary()
_read_small = lru_cache(maxsize=32)(_read_unless_in_use)
_read_large = lru_cache(maxsize=2)(_read_unless_in_use)


@lru_cache(maxsize=2)
def _index(files: tuple[tuple[str, ParsedFile], ...]) -> NameIndex:
    """Cached, so that the many workflows of one stream share it."""
    return NameIndex(dict(files))


def _parse_files(request: _Request) -> Iterator[tuple[str, ParsedFile]]:
    """The scenario's further files. One that cannot be parsed is an error only if it was meant for Argo."""
    for path, text in request.files:
        try:
            if passed_over.is_worth_parsing(text):
                yield path, parse_file(text)
        except ScenarioError as error:
            if passed_over.is_meant_for_argo(text) and not passed_over.is_unrendered(text, error):
                raise error.in_file(path) from None


def _find_main(request: _Request, files: dict[str, ParsedFile]) -> tuple[str, ClassifiedManifest]:
    """The file that holds what runs: the manifest, unless only another file has the scenario's `workflow`."""
    workflow = request.workflow
    if workflow is not None and not parse_file(request.manifest).select(workflow):
        for path, parsed in files.items():
            if parsed.select(workflow):
                files[request.path] = parse_file(request.manifest)
                return path, classify(parsed.log.text, workflow, request.entrypoint)
    return request.path, classify(request.manifest, workflow, request.entrypoint)


def _check_entrypoint(entrypoint: str | None, written: KubeObject, resolution: Resolution) -> None:
    if entrypoint is not None and (None, entrypoint) in resolution.graph.missing:
        right = words.nearest(entrypoint, written.templates)
        advice = f" Did you mean {words.code(right, 60)}?" if right else ""
        raise ScenarioError(
            f"The scenario's `entrypoint` is {words.code(entrypoint, 60)}, which is no template.{advice}"
        )


def _to_decode(
    request: _Request, found: ClassifiedManifest, resolution: Resolution, supplied: Supplied
) -> Iterable[Definition]:
    """The objects that the run reads. Unless one workflow was singled out, the rest of the manifest comes too."""
    main = resolution.main
    is_singled_out = request.workflow or request.entrypoint or request.stand_ins
    beside = [] if is_singled_out else [main._replace(object=one) for one in found.file.objects]
    replacements = {one.key: one for one in supplied.objects}
    graph = resolution.graph
    # Many workflows may each call a few templates of one large library. An error lists those that a library does have.
    called_into = graph.libraries.keys() - {one.key for one in graph.layers} - {key for key, _ in graph.missing}
    definitions = {}
    for one in (*beside, *resolution.definitions):
        if one.object in (found.main, main.object):
            definitions[supplied.main] = main._replace(object=supplied.main)
        elif one.object.kind in decoding.KINDS:
            final = replacements.pop(one.object.key, one.object)
            if is_singled_out and final.key in called_into:
                final = final.with_only(graph.reached_in(final))
            definitions.setdefault(one.object, one._replace(object=final))
    return [*definitions.values(), *(main._replace(object=one) for one in replacements.values())]


def _choices(resolution: Resolution) -> Iterator[Assumption]:
    """Facts on what was taken from other files unasked, and on each name that more than one file defines."""
    for nearest, runner_up in resolution.matches:
        one = nearest.object
        location = resolution.locate(one, one.node)
        if runner_up and one.kind in decoding.KINDS and nearest.path != resolution.main.path:
            name = one.name or one.kind
            yield Assumption(location, AssumptionKind.NEAREST_DEFINITION, (name, nearest.path, runner_up.path))
        elif one.kind in NAMESPACE_POLICIES and nearest.path != resolution.main.path:
            yield Assumption(location, AssumptionKind.SAME_NAMESPACE, (one.kind, one.name))


def _with_shared_names(documents: dict[KubeObject, Document], main: KubeObject) -> dict[KubeObject, Document]:
    """Mark the templates whose name more than one document has. The steps and DAGs of `main` keep their plain names."""
    holders = [one for one in documents if one is main or one.kind in LIBRARY_KINDS]
    counts = Counter(name for one in holders for name in one.templates)
    marked = dict(documents)
    for one in holders:
        shared = {name for name in one.templates if counts[name] > 1}
        if one is main:
            shared = {name for name in shared if template_type(one.templates[name].fields) not in ("steps", "dag")}
        marked[one] = replace(documents[one], shared_names=frozenset(shared))
    return marked


def _decode(definition: Definition, release: Release, file: str | None) -> tuple[Document, tuple[ReadingFact, ...]]:
    """An object is decoded once for each release, however many scenarios read it."""
    one = definition.object
    if release.name not in one.decoded:
        log: ReadingLog = definition.file.log.blank()
        try:
            one.decoded[release.name] = decoding.decode(one.node, one.kind, release, log), tuple(log.facts)
        except ScenarioError as error:
            raise error.in_file(file) from None
    document, facts = one.decoded[release.name]
    return replace(document, name=one.document_name, file=file), facts
