"""The input of the controller: a scenario whose manifest has been decoded for one release."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from playground.model.document import Document, Place
from playground.model.reading import ReadingFact, StandIn
from playground.model.releases import Release
from playground.model.scenario import Scenario


@dataclass(frozen=True)
class StandInValues:
    """Made-up values that no document can hold. The rest of the stand-ins are in the documents, without spans."""

    variables: Mapping[str, str] = field(default_factory=dict)
    """The `workflow.*` variables that a calling workflow would set."""
    outputs: Mapping[tuple[str, str], Mapping[str | None, str]] = field(default_factory=dict)
    """For outputs that are not scripted: by the names of document and template, then by parameter (None: `result`)."""
    parameters: frozenset[str] = frozenset()
    """The names of the parameters that read a made-up ConfigMap key."""


@dataclass(frozen=True)
class Isolation:
    """One pod template that runs in place of the workflow's entrypoint, with the workflow's settings."""

    template: Place
    inputs: Mapping[str, str]


@dataclass(frozen=True, eq=False, repr=False)
class Submission:
    scenario: Scenario
    release: Release
    main: Document  # what runs: a Workflow, or what `argo submit --from` would be given
    documents: tuple[Document, ...]  # every Argo object, ConfigMap, LimitRange and quota, `main` included
    workflow_defaults: Document | None  # from the scenario's `controller`, or a pasted ConfigMap
    facts: tuple[ReadingFact, ...] = ()  # what the reader repaired, assumed, dropped or made up
    stand_ins: StandInValues = field(default_factory=StandInValues)
    controller_settings: tuple[Document, ...] = ()  # `mainContainer` and the like: the scenario's, then pasted ones
    isolation: Isolation | None = None  # set only for a trial of one template
    cache_entry: object = None  # while this is held, preparing the scenario again gives the same documents

    @property
    def made_up_values(self) -> list[StandIn]:
        """The stand-ins that have a value, which a loop or a condition may read."""
        return [fact for fact in self.facts if isinstance(fact, StandIn) and fact.value]
