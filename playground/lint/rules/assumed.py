"""Something was repaired, added or made up so that the text can run.

## Why it matters
Pasted text is often a fragment, or comes with code fences, Helm escapes or `...`. The playground runs it all the same,
and each of these notes says what it did. If an assumption is wrong, so may the result be.

## Example
```yaml
retryStrategy:
  limit: "{{inputs.parameters.tries}}"
```

## Instead
Nothing needs to change. For a result that rests on no assumption, give the whole workflow with its libraries. Where a
whole workflow lacks a template or a library, the fix adds a stand-in for it.
"""

from collections.abc import Iterator

from playground.lint.common import reading
from playground.lint.edits.changes import TextFix
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Category, Diagnostic, Rule
from playground.model.reading import (
    Assumption,
    AssumptionKind,
    Fragment,
    FragmentKind,
    MissingDefinition,
    StandIn,
    StandInKind,
)
from playground.support.words import shorten, truncate

# Each is formatted with the `subjects` of the assumption.
_ASSUMPTIONS = {
    AssumptionKind.SPECIAL_SPACES: (
        "No-break and other special spaces, as web pages have them, were read as plain spaces."
    ),
    AssumptionKind.QUOTE_MARKS: "The `>` that quotes each line was passed over.",
    AssumptionKind.LINE_NUMBERS: "The line numbers were passed over.",
    AssumptionKind.IMPOSSIBLE_EXIT_CODE: (
        "A pod is scripted to exit with {}, and does so here. A Linux container exits with 0 to 255."
    ),
    AssumptionKind.CODE_FENCES: "Only the YAML inside the code fences was read.",
    AssumptionKind.SHELL_COMMAND: "The shell command was passed over.",
    AssumptionKind.HELM_OUTPUT: "Of Helm's output, only the manifests were read.",
    AssumptionKind.TERRAFORM_HEREDOCS: "Only the YAML inside Terraform's here-documents was read.",
    AssumptionKind.PROSE: "This line was taken for a sentence, and passed over.",
    AssumptionKind.ELLIPSIS: "`...` was taken for parts that are left out, here and wherever else it stands.",
    AssumptionKind.HELM_COMMENTS: "Helm's comments were passed over.",
    AssumptionKind.HELM_ESCAPES: "Helm's escapes around Argo's tags were undone, as `helm template` would.",
    AssumptionKind.JINJA_ESCAPES: "Jinja's escapes around Argo's tags were undone.",
    AssumptionKind.PARTIAL_JSON: "This was taken for a piece of JSON, and `{}` put around it.",
    AssumptionKind.FIRST_LINE_INDENT: "The first line was indented to fit the rest.",
    AssumptionKind.KIND: "There is no `kind`, so this is taken for a {}.",
    AssumptionKind.FRAGMENT_IGNORED: "This has no `kind` and stands beside a whole workflow, so it is passed over.",
    AssumptionKind.REPEATED_FIELD_IGNORED: "This is passed over: an earlier piece already sets it.",
    AssumptionKind.NO_NAME: "Kubernetes refuses an object with no `name` or `generateName`. Here it runs all the same.",
    AssumptionKind.LIBRARY_RUNS: "Nothing here has an `entrypoint`, so one was chosen in this {}.",
    AssumptionKind.ENTRYPOINT: "There is no `entrypoint`, so the run starts at `{}`.",
    AssumptionKind.DEFAULTS_FOUND: "These are taken for the controller's `workflowDefaults`.",
    AssumptionKind.DEFAULTS_ALONE: "There is no workflow here, so the defaults are tried on one with a single pod.",
    AssumptionKind.DEFAULTS_OVERRIDDEN: (
        "The cluster settings have their own `workflowDefaults`, which are used in place of these."
    ),
    AssumptionKind.NEAREST_DEFINITION: "More than one file defines `{}`. The nearest is used: `{}`, not `{}`.",
    AssumptionKind.SAME_NAMESPACE: "The {} `{}` is taken to be in the workflow's namespace.",
    AssumptionKind.RECORDED_RUN: (
        "This is a recorded run, so a replay takes its failures, durations and outputs from `status`. Past the "
        "recorded attempts a pod is assumed to end as it last did. One that never ran, or that has more memory "
        "than its OOM had, is assumed to succeed."
    ),
    AssumptionKind.STORED_LIBRARY: "The {} `{}` is read from the run's copy, which starts here. Edit that.",
    AssumptionKind.STORED_COPY_IGNORED: (
        "This copy of `{}` is not read. The one that counts is in the template on line {}."
    ),
    AssumptionKind.FRAGMENT_TOO_LONG: "Past {:,} characters, a fragment gets no stand-ins for what it lacks.",
    AssumptionKind.TOO_MANY_FACTS: "Only the first {} remarks on how the text was read are listed.",
}
_FRAGMENTS = {
    FragmentKind.SPEC_FIELDS: "part of a workflow's `spec`",
    FragmentKind.TEMPLATE: "a template",
    FragmentKind.TEMPLATES: "a list of templates",
    FragmentKind.TEMPLATE_FIELDS: "part of a template",
    FragmentKind.STEPS: "a list of steps",
    FragmentKind.TASKS: "a DAG's tasks",
    FragmentKind.CONTAINER_FIELDS: "the fields of a `container`",
    FragmentKind.POD_SPEC_PATCH: "a `podSpecPatch`",
    FragmentKind.STRATEGY_FIELDS: "the fields of a `retryStrategy`",
    FragmentKind.BACKOFF_FIELDS: "the fields of a `backoff`",
}
_STAND_INS = {
    StandInKind.STEP: "The step {name} is not in the text, so a stand-in was added.",
    StandInKind.TASK: "The task {name} is not in the text, so a stand-in was added.",
    StandInKind.TEMPLATE: "The template {name} is not in the text, so a pod stands in for it.",
    StandInKind.CONTAINER: "Nothing says what {name} runs, so a stand-in container was added.",
    StandInKind.OUTPUTS: "The outputs that other steps read from this template were declared.",
    StandInKind.PARAMETER: "The parameter {name} has no value in the text, so `{value}` stands in for one.",
    StandInKind.VOLUME: "The volume {name} is not in the text, so an empty one was added.",
    StandInKind.ARTIFACT: "Nothing supplies the artifact {name}, so an empty one stands in.",
    StandInKind.CONFIG_MAP_KEY: "The ConfigMap key {name} is not in the text, so `{value}` stands in for its value.",
    StandInKind.VARIABLE: "Nothing here sets {name}, so `{value}` stands in for it.",
    StandInKind.OUTPUT: "Only a real pod knows the output {name}, so `{value}` stands in unless you script another.",
}


def check(run: RunIndex) -> Iterator[Diagnostic]:
    for fact in run.submission.facts:
        match fact:
            case Assumption():
                subjects = (shorten(subject) if isinstance(subject, str) else subject for subject in fact.subjects)
                yield reading.report(RULE, fact, _ASSUMPTIONS[fact.kind].format(*subjects))
            case Fragment():
                message = f"This was taken for {_FRAGMENTS[fact.kind]}, and a Workflow was put around it."
                yield reading.report(RULE, fact, message)
            case StandIn() if fact.kind is not StandInKind.DEFAULT:  # that one has a rule of its own
                name = f"`{truncate(fact.name)}`" + (f" of `{truncate(fact.of)}`" if fact.of else "")
                yield reading.report(RULE, fact, _STAND_INS[fact.kind].format(name=name, value=truncate(fact.value)))
            case MissingDefinition():
                yield _missing(fact)


def _missing(fact: MissingDefinition) -> Diagnostic:
    name, end = truncate(fact.name), fact.stub_location
    if fact.kind == "template":
        advice = "Paste it, or add a pod to stand in for it."
    else:
        advice = "Paste it after a line of `---`, or add a stand-in for it."
    fix = TextFix(f"Add the {fact.kind} {name}", end, end, "\n" + fact.stub.rstrip("\n")) if end else None
    return reading.report(RULE, fact, f"The {fact.kind} `{name}` is not in the text. {advice}", fix)


RULE = Rule(
    code="assumed",
    severity="note",
    category=Category.WORKFLOW,
    doc=__doc__,
    check=check,
    max_per_run=reading.MAX_PER_RUN,
)
