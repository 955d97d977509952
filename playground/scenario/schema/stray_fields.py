"""Diagnosis of a field that Argo does not read: it is misspelt, misplaced, or from another release."""

from playground.model.reading import FieldHome, FieldOfOtherRelease, MisplacedSetting, UnknownField
from playground.model.releases import Release
from playground.scenario.log import ReadingLog
from playground.scenario.schema.fields import SERIES, TYPES, fields_of
from playground.support.words import nearest
from playground.support.yaml.tree import YamlNode

# Names from other systems, which a spelling comparison would not find.
_CALL_SYNONYMS = {"withParameters": "withParam", "items": "withItems", "if": "when", "condition": "when"}
_SYNONYMS = {
    "RetryStrategy": {
        **dict.fromkeys(("retryOn", "policy"), "retryPolicy"),
        **dict.fromkeys(("retries", "maxRetries", "maxRetryCount", "retryLimit", "backoffLimit", "count"), "limit"),
        **dict.fromkeys(("when", "condition"), "expression"),
    },
    "Backoff": {"multiplier": "factor", "delay": "duration", "maxDelay": "cap", "maxInterval": "cap"},
    "Template": {"retry": "retryStrategy"},
    "WorkflowStep": _CALL_SYNONYMS,
    "DAGTask": {**_CALL_SYNONYMS, **dict.fromkeys(("dependsOn", "needs", "runAfter"), "dependencies")},
}
# The blocks whose fields are often written one level too far out.
_CHILD_BLOCKS = (
    "retryStrategy",
    "backoff",
    "container",
    "resources",
    "inputs",
    "arguments",
    "dag",
    "spec",
    "workflowSpec",
)


def record(log: ReadingLog, release: Release, types: list[str], holder: YamlNode, key: str) -> None:
    """Record why `key` in `holder` is dropped. `types` lists the Go types from the document down to the holder."""
    if log.is_full:
        return
    type_name, node = types[-1], holder.fields[key]
    location, is_null = log.locate(node), node.value is None and bool(node.source)
    if field := fields_of(type_name).get(key):
        if SERIES.index(release.series) < SERIES.index(field.series[0]):
            log.add(FieldOfOtherRelease(location, key, type_name, "added", field.series[0], is_null=is_null))
        else:
            log.add(FieldOfOtherRelease(location, key, type_name, "removed", field.series[-1], is_null=is_null))
    elif key in ("retryStrategy", "templateDefaults"):
        log.add(MisplacedSetting(location, key, type_name, _home(types, key), is_null=is_null))
    else:
        synonym = _SYNONYMS.get(type_name, {}).get(key)
        home = None if synonym else _home(types, key)
        suggestion = synonym or (None if home else nearest(key, fields_of(type_name)))
        can_rename = suggestion and suggestion not in holder.fields
        key_range = log.range_of(key, node.line, node.column) if can_rename else None
        log.add(
            UnknownField(
                location, key, type_name, home=home, suggestion=suggestion, key_range=key_range, is_null=is_null
            )
        )


def _home(types: list[str], key: str) -> FieldHome | None:
    """The mapping nearby that does have this field."""
    fields = fields_of(types[-1])
    for name in _CHILD_BLOCKS:
        if name in fields and fields[name].type in TYPES and key in fields_of(fields[name].type):
            return FieldHome("child", name)
    if types[-1] in ("WorkflowStep", "DAGTask") and key in fields_of("Template"):
        return FieldHome("called template")
    if len(types) > 1 and key in fields_of(types[-2]):
        return FieldHome("parent")
    return None
