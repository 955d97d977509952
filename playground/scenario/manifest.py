"""The documents of a manifest, decoded for one release, and which of them runs."""

from functools import lru_cache
from typing import NamedTuple

from playground.model import yaml_text
from playground.model.document import Document
from playground.model.errors import ScenarioError
from playground.model.findings import Finding
from playground.model.releases import Release
from playground.scenario import decoding, tidy
from playground.scenario.remarks import Remarks


class Manifest(NamedTuple):
    main: Document
    documents: tuple[Document, ...]
    workflow_defaults: Document | None
    findings: tuple[Finding, ...]


@lru_cache(maxsize=16)
def read_manifest(text: str, release: Release) -> Manifest:
    yaml_text.check_size(text)
    remarks = Remarks(text)
    nodes = tidy.parse(remarks).stream.documents
    documents = [decoding.decode(n, k, release, remarks) for n in nodes if (k := n.at("kind").value) in decoding.KINDS]
    runnable = [d for d in documents if d.kind == "Workflow"] or [
        d for d in documents if "entrypoint" in d.data.get("spec", {}) or d.kind == "CronWorkflow"
    ]
    if not runnable:
        raise ScenarioError("There is no workflow in this text.")
    return Manifest(runnable[0], tuple(documents), None, remarks.findings())
