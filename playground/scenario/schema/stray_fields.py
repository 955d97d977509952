"""What to say of a field that Argo does not read: misspelt, misplaced, or from another release."""

import re

from playground.model.releases import Release
from playground.scenario.remarks import Remarks
from playground.scenario.schema.fields import SERIES, TYPES, fields_of
from playground.support.words import nearest, truncate
from playground.support.yaml.tree import YamlNode

# Names from other systems, which no measure of spelling would find.
_LOOPS = {"withParameters": "withParam", "items": "withItems", "if": "when", "condition": "when"}
_OTHER_NAMES = {
    "RetryStrategy": {
        **dict.fromkeys(("retryOn", "policy"), "retryPolicy"),
        **dict.fromkeys(("retries", "maxRetries", "maxRetryCount", "retryLimit", "backoffLimit", "count"), "limit"),
        **dict.fromkeys(("when", "condition"), "expression"),
    },
    "Backoff": {"multiplier": "factor", "delay": "duration", "maxDelay": "cap", "maxInterval": "cap"},
    "Template": {"retry": "retryStrategy"},
    "WorkflowStep": _LOOPS,
    "DAGTask": {**_LOOPS, "dependsOn": "dependencies", "needs": "dependencies", "runAfter": "dependencies"},
}
_BELONGS_IN = (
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
_STRATEGY_FIELDS = {
    "retryStrategy": "on a template, or in the workflow's `spec`",
    "templateDefaults": "in the workflow's `spec`",
}
_CALLS = {"WorkflowStep": "step", "DAGTask": "task"}


def report(remarks: Remarks, release: Release, types: list[str], holder: YamlNode, key: str) -> None:
    """Tell of `key` in `holder`, which is dropped. `types` leads from the document's type down to the holder's."""
    if remarks.full:
        return
    type_name, line = types[-1], holder.fields[key].line
    # ParallelSteps.UnmarshalJSON refuses unknown fields even where the rest of the decoding is lenient.
    if type_name == "WorkflowStep":
        outcome = "Argo refuses to read a step with such a field; it is run here without it."
    else:
        outcome = "It is ignored, unless a strict `argo submit` or the cluster refuses the manifest first."

    if field := fields_of(type_name).get(key):
        if SERIES.index(release.series) < SERIES.index(field.series[0]):
            history = f"came with Argo {field.series[0]}"
        else:
            history = f"was last in Argo {field.series[-1]}"
        message = f"`{key}` {history}, and {release.series} does not have it. {outcome}"
        remarks.add("not-in-this-release", "error", line, message)
    elif key == "retryStrategy" and type_name in _CALLS:
        message = f"A {_CALLS[type_name]} takes no `retryStrategy`. Put it on the template that it calls. {outcome}"
        remarks.add("setting-has-no-effect", "warning", line, message)
    elif key in _STRATEGY_FIELDS:
        advice = _advice(types, key)[0]
        advice = advice if advice.startswith("It belongs") else f"It belongs {_STRATEGY_FIELDS[key]}. "
        remarks.add("setting-has-no-effect", "warning", line, f"Argo reads no `{key}` here. {advice}{outcome}")
    else:
        advice, right = _advice(types, key)
        fix = None
        if right and right not in holder.fields:
            fix = remarks.edit(f"Rename to {right}", line, rf"(?<![\w-]){re.escape(key)}(?=[\"']?\s*:)", right)
        remarks.add(
            "unknown-field", "warning", line, f"Argo has no field `{truncate(key)}` here. {advice}{outcome}", fix
        )


def _advice(types: list[str], key: str) -> tuple[str, str | None]:
    """A sentence on what was meant, and the right name if renaming is all that it takes."""
    fields = fields_of(types[-1])
    if not (right := _OTHER_NAMES.get(types[-1], {}).get(key)):
        for name in _BELONGS_IN:
            if name in fields and fields[name].type in TYPES and key in fields_of(fields[name].type):
                return f"It belongs under `{name}`. ", None
        if types[-1] in _CALLS and key in fields_of("Template"):
            return "It belongs on the template that is called. ", None
        if len(types) > 1 and key in fields_of(types[-2]):
            return "It belongs further out: indent it less. ", None
        right = nearest(key, fields)
    return (f"Did you mean `{right}`? " if right else ""), right
