"""The documents of a manifest, decoded for one release."""

from functools import lru_cache
from typing import NamedTuple

from playground.model.document import Document
from playground.model.reading import ReadingFact
from playground.model.releases import Release
from playground.scenario.paste.classify import classify
from playground.scenario.schema.decoding import decode

_LARGE = 50_000  # characters


class DecodedManifest(NamedTuple):
    main: Document
    documents: tuple[Document, ...]
    workflow_defaults: Document | None
    facts: tuple[ReadingFact, ...]


def read_manifest(text: str, release: Release) -> DecodedManifest:
    """Raises ScenarioError. Results are cached: many small ones, and few large ones."""
    return (_read_large if len(text) > _LARGE else _read_small)(text, release)


def _read(text: str, release: Release) -> DecodedManifest:
    found = classify(text)
    log = found.log.copy()
    decoded = [decode(one.node, one.kind, release, log) for one in found.objects]
    main = next(document for document, one in zip(decoded, found.objects, strict=True) if one is found.main)
    defaults = next((document for document in decoded if document.kind == "workflowDefaults"), None)
    documents = tuple(document for document in decoded if document.kind != "workflowDefaults")
    return DecodedManifest(main, documents, defaults, log.facts())


_read_small = lru_cache(maxsize=32)(_read)
_read_large = lru_cache(maxsize=2)(_read)
