"""The lint rules that the worst case searches for, applied to one trial run."""

from collections.abc import Iterator
from typing import NamedTuple

from playground.explain import nodes
from playground.lint.engine.checks import check_run
from playground.lint.engine.run_index import RunIndex
from playground.lint.registry import RULES
from playground.lint.rule import Diagnostic
from playground.model.submission import Submission
from playground.trials.setup import Trial, takes_outcome

RISK_RULES = tuple(rule for rule in RULES if rule.risk)


class OccurredRisk(NamedTuple):
    """A diagnostic of one of those rules, and how far into the trial it arose."""

    diagnostic: Diagnostic
    pods_started: int  # how many pods of the call had started when it occurred


def in_trial(submission: Submission, trial: Trial) -> Iterator[OccurredRisk]:
    """The risks that occurred in the call under trial, in a template around it, or in the run as a whole."""
    diagnostics = check_run(RunIndex(submission, trial.result), RISK_RULES).values()
    started_by = _pods_started_by_node(trial) if diagnostics else {}
    for diagnostic in diagnostics:
        started = started_by.get(diagnostic.node.name) if diagnostic.node else len(trial.started)
        if diagnostic.occurred and started is not None:
            yield OccurredRisk(diagnostic, started)


def _pods_started_by_node(trial: Trial) -> dict[str, int]:
    """For each pod of the call and each node above one: how many had started, up to the last pod under that node."""
    counts: dict[str, int] = {}
    started = 0
    for pod in trial.pods:
        started += takes_outcome(pod)
        counts.update((node.name, started) for node in (pod, *nodes.ancestors(trial.result, pod)))
    return counts
