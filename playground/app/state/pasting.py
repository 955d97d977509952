"""What a scenario becomes when all of its manifest is replaced at once."""

from dataclasses import replace

from playground.analysis import failure_rules
from playground.analysis.failure_rules import Target
from playground.app.state.run import Run
from playground.model.scenario import Scenario
from playground.model.submission import Submission
from playground.scenario.outline import each, outline, spec_of
from playground.scenario.prepare import prepare
from playground.scenario.reader import read
from playground.support import words


def over(old: Scenario, run: Run | None, text: str) -> tuple[Scenario, str]:
    """The new scenario, and what to tell the visitor. Raises ScenarioError if the text cannot be read."""
    pasted = read(text)
    if pasted.manifest != text:
        return pasted, "Opened the scenario that you pasted."
    if pasted.failures:
        if run and run.is_replay and run.scenario.failures == pasted.failures:
            return replace(old, manifest=text), ""
        replay = replace(pasted, controller=old.controller, node_memory=old.node_memory)
        return replay, f"Replaying this run on Argo {pasted.argo}, its likely release."

    submission = prepare(replace(old, manifest=text))
    templates = [template.name for template in failure_rules.scriptable(outline(submission))]
    if run and not run.is_replay and templates == [template.name for template in failure_rules.scriptable(run.outline)]:
        return submission.scenario, ""

    # Another workflow: the cluster is still the visitor's, but the story and its goals were about the old one.
    compare = () if old.lesson else old.compare  # a version that was kept to compare with a rewrite
    new = Scenario(text, old.argo, controller=old.controller, node_memory=old.node_memory, compare=compare)
    scripted = [rule for rule in old.failures if rule.site is None]
    kept = tuple(rule for rule in scripted if rule.template in (None, *templates))
    failing = next((rule for rule in scripted if rule.sequence or rule.then.kind != "success"), None)
    if kept or failing is None:
        return replace(new, failures=kept), ""
    target = Target(_first_retried(submission, templates))
    moved = replace(target.blank_rule(), sequence=failing.sequence, then=failing.then)
    return replace(new, failures=(moved,)), f"The scripted failures now apply to {words.shorten(target.title, 60)}."


def _first_retried(submission: Submission, names: list[str]) -> str | None:
    """The first of these templates that has a `retryStrategy` of its own."""
    written = (place.value for document in submission.documents for place in each(spec_of(document).at("templates")))
    retried = {template.get("name") for template in written if "retryStrategy" in template}
    return next((name for name in names if name in retried), None)
