"""Decoding a scenario into the Submission that the controller runs."""

import json
from dataclasses import replace
from functools import lru_cache

from playground.model.document import Document, Place
from playground.model.errors import ScenarioError
from playground.model.reading import Assumption, AssumptionKind, ReadingFact, StandIn, StandInKind
from playground.model.releases import Release, find_release
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.scenario.log import ReadingLog, listed
from playground.scenario.manifest import read_manifest
from playground.scenario.objects import DEFAULTS
from playground.scenario.schema import decoding
from playground.support import words
from playground.support.yaml.tree import YamlNode


def prepare(scenario: Scenario, argo: str | None = None) -> Submission:
    """Decode the manifest and files for a release. Raises ScenarioError, with a location in one of them."""
    if scenario.source is not None:
        raise ScenarioError(
            f"This scenario takes its manifest `from` the file {words.code(scenario.source, 100)}, and only the "
            "commands read files. Use `retry-playground run`, or put the workflow under `manifest`."
        )
    release = find_release(scenario.argo if argo is None else argo)
    decoded = read_manifest(scenario, release)
    defaults = decoded.workflow_defaults
    facts = tuple(fact for fact in decoded.facts if not _is_given(fact, scenario))
    if (setting := scenario.controller.workflow_defaults) is not None:
        if defaults is not None:
            facts += (Assumption(Place(defaults).location, AssumptionKind.DEFAULTS_OVERRIDDEN),)
        defaults, more = _read_setting(json.dumps(dict(setting)), release)
        facts += more
    return Submission(
        scenario=scenario,
        release=release,
        main=decoded.main,
        documents=decoded.documents,
        workflow_defaults=defaults,
        facts=facts,
        stand_ins=decoded.stand_ins,
    )


def _is_given(fact: ReadingFact, scenario: Scenario) -> bool:
    """Whether the fact is a stand-in for a parameter that the scenario sets."""
    return isinstance(fact, StandIn) and fact.kind is StandInKind.PARAMETER and fact.name in scenario.parameters


@lru_cache(maxsize=16)
def _read_setting(setting: str, release: Release) -> tuple[Document, tuple[ReadingFact, ...]]:
    """`controller.workflowDefaults`, which has no lines in the manifest."""
    log = ReadingLog("")
    try:
        document = decoding.decode(YamlNode.of(json.loads(setting)), DEFAULTS, release, log)
    except ScenarioError as error:
        raise ScenarioError(f"In the controller's `workflowDefaults`: {error.message}") from None
    return document, tuple(replace(fact, in_settings=True) for fact in listed(log.facts))
