"""What a scenario becomes when all of its manifest is replaced at once."""

from dataclasses import replace

from playground.app import rules
from playground.app.run import Run
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.scenario.outline import outline
from playground.scenario.prepare import prepare
from playground.scenario.reader import read


def over(old: Scenario, run: Run | None, text: str) -> tuple[Scenario, str]:
    """The new scenario, and what to tell the visitor. Raises ScenarioError for a broken scenario file or link."""
    pasted = read(text)
    if pasted.manifest != text:
        return pasted, "Opened the scenario that you pasted."
    if pasted.failures:
        if run and run.is_replay and run.scenario.failures == pasted.failures:
            return replace(old, manifest=text), ""
        return replace(
            pasted, controller=old.controller
        ), f"Replaying this run on Argo {pasted.argo}, its likely release."

    new = replace(old, manifest=text)
    try:
        templates = [template.name for template in rules.scriptable(outline(prepare(new)))]
    except ScenarioError:
        return new, ""
    if run and not run.is_replay and templates == [template.name for template in rules.scriptable(run.outline)]:
        return new, ""

    # Another workflow: the cluster is still the visitor's, but the story and its goals were about the old one.
    new = Scenario(text, old.argo, controller=old.controller, node_memory=old.node_memory)
    kept = tuple(rule for rule in old.failures if rule.site is None and rule.template in (None, *templates))
    if kept or not old.failures:
        return replace(new, failures=kept), ""
    moved = replace(old.failures[0], template=None, step=None, item=None, site=None, assumed=False)
    return replace(new, failures=(moved,)), "The failures were for another workflow, so they now apply to every pod."
