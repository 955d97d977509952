"""Recognition of pasted text that is not a manifest, such as logs or Python, with advice for each format."""

import re

from playground.model.errors import ScenarioError

_GET_THE_RUN = "Paste the output of `argo get NAME -o yaml`, and the run is replayed from it."
_MANIFEST_FIELD = re.compile(r"^[ -]*+(?:retryStrategy|templates|entrypoint):", re.MULTILINE)
_FORMATS = (
    (
        r"\b(?:maxRetryCount|backoffMaxDuration|pipelineInfo|deploymentSpec)\b|\.set_retry\(",
        "This is Kubeflow Pipelines' own format, not Argo's. Paste the Workflow that it creates "
        "(`kubectl get workflow NAME -o yaml`), or write a `retryStrategy`: `maxRetryCount` is its `limit`, and "
        "`backoffDuration`, `backoffFactor` and `backoffMaxDuration` are its `backoff`'s `duration`, `factor` and "
        "`maxDuration`.",
    ),
    (
        r"^ *+(?:STEP ++(?:TEMPLATE|PODNAME)|NAME ++STATUS ++AGE|ServiceAccount: |API Version: |[✔✖◷●⚠○↺] )|[├└][─-]",
        "This is a summary of a run, as `argo get` or `kubectl describe` prints it, and holds no manifest. "
        + _GET_THE_RUN,
    ),
    (
        r"""\blevel=\w++ ++msg=|"level": ?"\w++",|^\d{4}-\d\d-\d\d[T ]\d\d:\d\d|^[IWE]\d{4} \d\d:|^[A-Z]{4}\[\d""",
        f"These are log lines, and hold no manifest. {_GET_THE_RUN}",
    ),
    (r"^ *+(?:displayName|boundaryID): ", f"This is only the `status` of a run, without its `spec`. {_GET_THE_RUN}"),
    (
        r"^(?:from [\w.]++ import |import \w|@(?:dsl\.|script|retry|step))",
        "This is Python. Paste the YAML that it makes: `to_yaml()` in Hera, "
        "`argo-workflows create --only-json` in Metaflow.",
    ),
    (
        r"^local \w++.{0,99}? = ",
        "This is jsonnet that has not been rendered. Paste the output of `jsonnet`.",
    ),
    (
        r'^resource "\w++" "',
        "This is Terraform. Paste the manifest that it makes (`kubectl get workflowtemplate NAME -o yaml`).",
    ),
)


def recognise(text: str) -> ScenarioError | None:
    """The error for a text in a format that we know and cannot run."""
    text = text[:50_000]  # each format shows early
    if not _MANIFEST_FIELD.search(text):
        for pattern, message in _FORMATS:
            if match := re.search(pattern, text, re.MULTILINE):
                return ScenarioError(message, text.count("\n", 0, match.start()) + 1)
    return None
