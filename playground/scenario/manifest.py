"""The documents of a manifest, decoded for one release."""

from functools import lru_cache
from typing import NamedTuple

from playground.model.document import Document
from playground.model.findings import Finding
from playground.model.releases import Release
from playground.scenario.paste.classify import survey
from playground.scenario.schema.decoding import decode

_LARGE = 50_000  # characters


class Manifest(NamedTuple):
    main: Document
    documents: tuple[Document, ...]
    workflow_defaults: Document | None
    findings: tuple[Finding, ...]


def read_manifest(text: str, release: Release) -> Manifest:
    """Raises ScenarioError. Many small manifests are remembered, and few large ones."""
    return (_read_large if len(text) > _LARGE else _read_small)(text, release)


def _read(text: str, release: Release) -> Manifest:
    found = survey(text)
    remarks = found.remarks.copy()
    decoded = [decode(one.node, one.kind, release, remarks) for one in found.objects]
    main = next(document for document, one in zip(decoded, found.objects, strict=True) if one is found.main)
    defaults = next((document for document in decoded if document.kind == "workflowDefaults"), None)
    documents = tuple(document for document in decoded if document.kind != "workflowDefaults")
    return Manifest(main, documents, defaults, remarks.findings())


_read_small = lru_cache(maxsize=32)(_read)
_read_large = lru_cache(maxsize=2)(_read)
