"""What a scenario becomes when all of its manifest is replaced by a paste."""

from dataclasses import replace
from typing import NamedTuple

from playground.analysis import failure_rules
from playground.analysis.failure_rules import PodSelector
from playground.argo.workflow import run_name
from playground.model.errors import ScenarioError
from playground.model.scenario import FailureRule, Scenario
from playground.model.submission import Submission
from playground.scenario.outline import each, outline, spec_of
from playground.scenario.prepare import prepare
from playground.scenario.reader import read
from playground.scenario.replay import rules
from playground.support import words

_CLUSTER_FIELDS = ("controller", "node_memory", "node_count")


class PasteResult(NamedTuple):
    scenario: Scenario
    message: str = ""  # what the paste changed besides the text
    is_same_workflow: bool = False
    is_revision: bool = False  # it is the same workflow, and most of the old text is still there


def resolve(scenario: Scenario, replaced: str, original: Scenario | None = None) -> PasteResult:
    """Decide what to keep of `scenario`, whose manifest was pasted over the text `replaced`.

    `original` is the lesson or example that the scenario started as. Raises ScenarioError for an unreadable paste.
    """
    text = scenario.manifest
    pasted = read(text)
    if pasted.manifest != text:
        return PasteResult(*without_source(pasted, "Opened the scenario that you pasted."))

    submission = prepare(Scenario(text, pasted.argo if pasted.replay else scenario.argo))
    keeps_most = _keeps_most_lines(replaced, text)
    is_same = _is_same_workflow(replaced, pasted, submission)
    if is_same and (rules.is_unedited(scenario) or rules.lacks_origin(scenario)):
        # Read the run again, under the cluster's settings as they now are.
        again = rules.as_scenario(text, cluster=scenario)
        scenario = replace(scenario, failures=again.failures, actions=again.actions, replay=again.replay)
    if is_same:
        return PasteResult(scenario, is_same_workflow=True, is_revision=keeps_most)
    if is_same is None and (keeps_most or not (replaced.strip() or original or pasted.replay)):
        return PasteResult(scenario, is_same_workflow=True)  # probably a repair of the broken or missing text

    own = scenario if original is None else _without_lesson(scenario, original)
    if pasted.replay:
        pasted = rules.as_scenario(text, cluster=own)
        message = f"Replaying this run on Argo {pasted.argo}, its likely release."
        return PasteResult(replace(pasted, typed=own.typed), message)
    if original is not None:
        closed = "Closed the lesson. " if scenario.lesson else ""
        return PasteResult(own, f"{closed}Your workflow starts with no failures: add some under the editor.")
    return _for_another_workflow(own, submission)


def without_source(scenario: Scenario, message: str = "") -> tuple[Scenario, str]:
    """The page cannot follow `from`. Such a scenario gets an empty manifest, and a message that asks for the text."""
    if scenario.source is None:
        return scenario, message
    path = words.shorten(scenario.source, 100)
    return replace(scenario, source=None), f"This scenario's manifest is in the file {path}. Paste it into the editor."


def _keeps_most_lines(old: str, new: str) -> bool:
    old_lines, new_lines = ({line.strip() for line in text.splitlines()} for text in (old, new))
    return bool(old_lines) and 2 * len(old_lines & new_lines) > len(old_lines)


def _is_same_workflow(replaced: str, pasted: Scenario, submission: Submission) -> bool | None:
    """Whether the names agree and, for a finished run, the recorded nodes. None if the old text is broken."""
    try:
        if pasted.replay and rules.recorded_run(replaced) != rules.recorded_run(pasted.manifest):
            return False
        return run_name(prepare(Scenario(replaced, submission.scenario.argo))) == run_name(submission)
    except ScenarioError:
        return None


def _without_lesson(scenario: Scenario, original: Scenario) -> Scenario:
    """The manifest, with only the release and the cluster settings that the visitor has changed from the lesson's."""
    values = {name: getattr(scenario, name) for name in ("argo", "typed", *_CLUSTER_FIELDS)}
    changed = {name: value for name, value in values.items() if value != getattr(original, name)}
    return Scenario(scenario.manifest, **changed)


def _for_another_workflow(scenario: Scenario, submission: Submission) -> PasteResult:
    """Keep every setting that can apply to the new workflow, and name those that cannot."""
    contents = outline(submission)
    templates = [template.name for template in failure_rules.scriptable(contents)]
    declared = {parameter.name for parameter in contents.parameters}
    parameters = {name: value for name, value in scenario.parameters.items() if name in declared}

    failures = tuple(rule for rule in scenario.failures if rule.site is None and rule.template in (None, *templates))
    sentences = []
    if not failures and (rule := next(filter(_is_movable, scenario.failures), None)):
        target = PodSelector(_first_retried(submission, templates))
        failures = (replace(rule, **target._asdict()),)
        sentences.append(f"The scripted failures now apply to {words.shorten(target.title, 60)}.")

    jobs = scenario.odds.jobs if scenario.odds else ()
    kept_jobs = tuple(job for job in jobs if job.site is None and job.template in (None, *templates))
    if scenario.odds and kept_jobs != jobs:
        typed = {key: text for key, text in scenario.typed.items() if not key.startswith("odds.jobs.")}
        scenario = replace(scenario, odds=replace(scenario.odds, jobs=kept_jobs), typed=typed)

    dropped = {
        "title and notes": bool(scenario.title or scenario.notes),
        "expectations": scenario.expect is not None,
        "parameters": len(parameters) < len(scenario.parameters),
        "odds": kept_jobs != jobs,
        "failure rules": len(failures) < len(scenario.failures),
    }
    if names := [name for name, is_dropped in dropped.items() if is_dropped]:
        sentences.append(f"This is another workflow, so the old one's {words.listing(names, len(names))} are left out.")
    kept = replace(scenario, title="", notes="", expect=None, path=None, workflow=None, entrypoint=None, replay=None)
    if scenario.replay:
        kept = replace(kept, actions=())
    kept = replace(kept, parameters=parameters, failures=failures)
    return PasteResult(kept, " ".join(sentences))


def _is_movable(rule: FailureRule) -> bool:
    """Whether the rule makes pods fail, and is not tied to one call site of a replay."""
    return rule.site is None and bool(rule.sequence or rule.needs or rule.then.kind != "success")


def _first_retried(submission: Submission, names: list[str]) -> str | None:
    """The first of these templates that has a `retryStrategy` of its own."""
    written = (place.value for document in submission.documents for place in each(spec_of(document).at("templates")))
    retried = {template.get("name") for template in written if "retryStrategy" in template}
    return next((name for name in names if name in retried), None)
