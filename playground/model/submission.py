"""The input of the controller: a scenario whose manifest has been decoded for one release."""

from dataclasses import dataclass

from playground.model.document import Document
from playground.model.reading import ReadingFact
from playground.model.releases import Release
from playground.model.scenario import Scenario


@dataclass(frozen=True, eq=False, repr=False)
class Submission:
    scenario: Scenario
    release: Release
    main: Document  # what runs: a Workflow, or what `argo submit --from` would be given
    documents: tuple[Document, ...]  # every Argo object, ConfigMap and LimitRange, `main` included
    workflow_defaults: Document | None  # from the scenario's `controller`, or a pasted ConfigMap
    facts: tuple[ReadingFact, ...] = ()  # what the reader repaired, assumed, dropped or made up
