"""A scenario made ready for the controller."""

import json
from functools import lru_cache

from playground.model.document import Document
from playground.model.errors import ScenarioError
from playground.model.findings import Finding
from playground.model.releases import Release, find_release
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.scenario.manifest import read_manifest
from playground.scenario.remarks import Remarks
from playground.scenario.schema import decoding
from playground.support.yaml.tree import YamlNode


def prepare(scenario: Scenario, argo: str | None = None) -> Submission:
    """Decode the manifest for a release. Raises ScenarioError, with a line of the manifest."""
    release = find_release(scenario.argo if argo is None else argo)
    main, documents, defaults, findings = read_manifest(scenario.manifest, release)
    if (setting := scenario.controller.workflow_defaults) is not None:
        if defaults is not None:
            message = "The cluster settings have their own `workflowDefaults`, which are used in place of these."
            findings += (Finding("assumed", "note", defaults.spans[()].first if defaults.spans else None, message),)
        defaults, more = _read_setting(json.dumps(dict(setting)), release)
        findings += more
    return Submission(scenario, release, main, documents, defaults, findings)


@lru_cache(maxsize=16)
def _read_setting(setting: str, release: Release) -> tuple[Document, tuple[Finding, ...]]:
    """`controller.workflowDefaults`, which has no lines in the manifest."""
    where = "In the controller's `workflowDefaults`: "
    remarks = Remarks("")
    try:
        document = decoding.decode(YamlNode.of(json.loads(setting)), "workflowDefaults", release, remarks)
    except ScenarioError as error:
        raise ScenarioError(where + error.message) from None
    return document, tuple(Finding(one.code, one.severity, None, where + one.message) for one in remarks.findings())
