"""Decoding a scenario into the Submission that the controller runs."""

import json
from dataclasses import replace
from functools import lru_cache

from playground.model.document import Document, Place
from playground.model.errors import ScenarioError
from playground.model.reading import (
    Assumption,
    AssumptionKind,
    ReadingFact,
)
from playground.model.releases import Release, find_release
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.scenario.log import ReadingLog
from playground.scenario.manifest import read_manifest
from playground.scenario.schema import decoding
from playground.support.yaml.tree import YamlNode


def prepare(scenario: Scenario, argo: str | None = None) -> Submission:
    """Decode the manifest for a release. Raises ScenarioError, with a line of the manifest."""
    release = find_release(scenario.argo if argo is None else argo)
    main, documents, defaults, facts = read_manifest(scenario.manifest, release)
    if (setting := scenario.controller.workflow_defaults) is not None:
        if defaults is not None:
            facts += (Assumption(Place(defaults).location, AssumptionKind.DEFAULTS_OVERRIDDEN),)
        defaults, more = _read_setting(json.dumps(dict(setting)), release)
        facts += more
    return Submission(scenario, release, main, documents, defaults, facts)


@lru_cache(maxsize=16)
def _read_setting(setting: str, release: Release) -> tuple[Document, tuple[ReadingFact, ...]]:
    """`controller.workflowDefaults`, which has no lines in the manifest."""
    log = ReadingLog("")
    try:
        document = decoding.decode(YamlNode.of(json.loads(setting)), "workflowDefaults", release, log)
    except ScenarioError as error:
        raise ScenarioError(f"In the controller's `workflowDefaults`: {error.message}") from None
    return document, tuple(replace(fact, in_settings=True) for fact in log.facts())
