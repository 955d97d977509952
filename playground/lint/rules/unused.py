"""Parts of the scenario that name nothing in the manifest, so that the run is not the one that was meant."""

from collections.abc import Iterable, Iterator

from playground.lint.engine.diagnostic import Diagnostic
from playground.lint.engine.run_index import RunIndex
from playground.scenario.outline import outline
from playground.support import words
from playground.support.words import nearest

_MOST = 5  # of each kind


def check(evidence: RunIndex) -> Iterator[Diagnostic]:
    scenario, nodes = evidence.submission.scenario, evidence.result.nodes
    # The run is asked first: a name can come from a tag, and most runs reach all that is scripted.
    templates = {rule.template for rule in scenario.failures if rule.template} - {node.template for node in nodes}
    steps = {rule.step for rule in scenario.failures if rule.step} - {node.step for node in nodes}
    if not (templates or steps or scenario.parameters):
        return
    written = outline(evidence.submission)
    rule = "A rule of `failures` has no effect"
    yield from _unknown(rule, "template", templates, [one.name for one in written.templates])
    yield from _unknown(rule, "step or task", steps, [step for one in written.templates for step in one.steps])
    unread = (name for name in scenario.parameters if name not in scenario.manifest)
    yield from _unknown("A value has no effect", "parameter", unread, [one.name for one in written.parameters])


def _unknown(effect: str, what: str, names: Iterable[str], known: list[str]) -> Iterator[Diagnostic]:
    for name in sorted(set(names).difference(known))[:_MOST]:
        advice = f" Did you mean {words.code(right)}?" if (right := nearest(name, known)) else ""
        yield Diagnostic("names-nothing", None, f"{effect}: there is no {what} named {words.code(name)}.{advice}", name)
