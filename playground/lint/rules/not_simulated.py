"""The manifest uses something that could change the outcome and that the playground does not model.

## Why it matters
On a cluster the run may differ from the one shown. The message says what was assumed in its place.

## Example
```yaml
- name: work
  http: {url: "https://example.com/report", timeoutSeconds: 30}
```

## Instead
Nothing is wrong with the manifest. Check that part on a cluster.
"""

from collections.abc import Iterator
from dataclasses import replace

from playground.lint.common import reading
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.reading import SettingName, UnsimulatedSetting
from playground.support import words

_INSTEAD: dict[SettingName, str] = {
    "parallelism": "the run never waits for other workflows",
    "namespaceParallelism": "the run never waits for other workflows",
    "resourceRateLimit": "pods are created as fast as they are needed",
    "initialDelay": "the run starts at once",
    "instanceID": "the workflow runs whether or not it has this controller's label",
    "workflowRestrictions": "the workflow runs even without a `workflowTemplateRef`",
    "initlessPod": "pods have Argo's `init` and `wait` containers, and no `supervisor`",
    "disableAgentPodCreation": "http and plugin templates run all the same",
    "TRANSIENT_ERROR_PATTERN": "only the scenario's `controller.transientErrorPattern` counts, so copy it there",
    "ARGO_POD_STATUS_CAPTURE_FINALIZER": "a `deleted` pod still vanishes, where Argo would see exit 143 or 137",
    "DISABLE_MAX_RECURSION": "the run still fails at 100 nested calls",
    "RETRY_HOST_NAME_LABEL_KEY": "`nodeAntiAffinity` avoids single nodes, by their host names",
    "TASK_RESULT_TIMEOUT_DURATION": "Argo's default is used",
}
_BEFORE_THE_RUN = ("parallelism", "namespaceParallelism", "initialDelay", "instanceID")


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for fact in reading.facts(run, UnsimulatedSetting):
        message = f"The controller's `{fact.name}` is not simulated: {_INSTEAD[fact.name]}."
        yield replace(reading.report(RULE, fact, message), is_before_run=fact.name in _BEFORE_THE_RUN)
    for field in run.result.unsimulated:
        yield Diagnostic(RULE, field.place, f"`{field.path}` is not simulated: {field.instead}.")
    unfinished = run.result.unfinished
    if unfinished and unfinished.reason == "not-simulated":
        yield Diagnostic(RULE, unfinished.location, words.sentence(unfinished.message), stops_run=True)


RULE = Rule(code="not-simulated", severity="note", category=Category.WORKFLOW, doc=__doc__, check=check)
