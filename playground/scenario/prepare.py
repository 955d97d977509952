"""Decoding a scenario into the Submission that the controller runs."""

import json
from dataclasses import replace
from functools import lru_cache

from playground.model.document import Document, Json, Place
from playground.model.errors import ScenarioError
from playground.model.reading import Assumption, AssumptionKind, ReadingFact, StandIn, StandInKind
from playground.model.releases import Release, find_release
from playground.model.scenario import EXIT_CODES, ControllerSettings, Scenario
from playground.model.submission import Submission
from playground.scenario.log import ReadingLog, listed
from playground.scenario.manifest import read_manifest
from playground.scenario.objects import CONTROLLER_SETTINGS, DEFAULTS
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
        defaults, more = _read_setting(json.dumps(dict(setting)), DEFAULTS, release)
        facts += more
    codes = {outcome.exit_code or 0 for rule in scenario.failures for outcome in (*rule.sequence, rule.then)}
    if impossible := [code for code in codes if code not in EXIT_CODES]:
        facts += (Assumption(None, AssumptionKind.IMPOSSIBLE_EXIT_CODE, (min(impossible),)),)
    settings = decoded.controller_settings
    if own := _other_settings(scenario.controller):
        document, more = _read_setting(json.dumps(own), CONTROLLER_SETTINGS, release)
        settings, facts = (document, *settings), facts + more
    return Submission(
        scenario=scenario,
        release=release,
        main=decoded.main,
        documents=decoded.documents,
        workflow_defaults=defaults,
        controller_settings=settings,
        facts=facts,
        stand_ins=decoded.stand_ins,
        cache_entry=decoded,
    )


def _is_given(fact: ReadingFact, scenario: Scenario) -> bool:
    """Whether the fact is a stand-in for a parameter that the scenario sets."""
    kinds = (StandInKind.PARAMETER, StandInKind.DEFAULT)
    return isinstance(fact, StandIn) and fact.kind in kinds and fact.name in scenario.parameters


def _other_settings(controller: ControllerSettings) -> Json:
    """The scenario's settings besides `workflowDefaults`, as the controller's ConfigMap would have them."""
    restart = controller.failed_pod_restart
    settings: Json = {
        "mainContainer": controller.main_container,
        "executor": controller.executor,
        "failedPodRestart": restart and {"enabled": restart.enabled, "maxRestarts": restart.max_restarts},
    }
    return {name: dict(value) for name, value in settings.items() if value is not None}


@lru_cache(maxsize=16)
def _read_setting(setting: str, kind: str, release: Release) -> tuple[Document, tuple[ReadingFact, ...]]:
    """Decode a part of the scenario's `controller`, which has no lines in the manifest."""
    log = ReadingLog("")
    try:
        document = decoding.decode(YamlNode.of(json.loads(setting)), kind, release, log)
    except ScenarioError as error:
        where = "`workflowDefaults`" if kind == DEFAULTS else "settings"
        raise ScenarioError(f"In the controller's {where}: {error.message}") from None
    return document, tuple(replace(fact, in_settings=True) for fact in listed(log.facts))
