"""Running the rules on one run."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import islice

from playground.lint import registry
from playground.lint.engine.run_index import RunIndex
from playground.lint.rule import Diagnostic, Rule
from playground.model.findings import SEVERITY_RANK
from playground.model.result import Result
from playground.model.submission import Submission

_MAX_YIELDED = 500  # by one check, duplicates included


def check_run(run: RunIndex, rules: Iterable[Rule] | None = None) -> dict[Hashable, Diagnostic]:
    """One diagnostic for each problem, by its key. Without `rules`, every registered rule runs."""
    diagnostics: dict[Hashable, Diagnostic] = {}
    for rule in registry.RULES if rules is None else rules:
        limit = len(diagnostics) + rule.max_per_run
        for diagnostic in islice(rule.check(run), _MAX_YIELDED):
            known = diagnostics.get(diagnostic.key)
            if supersedes(diagnostic, known) if known else len(diagnostics) < limit:
                diagnostics[diagnostic.key] = diagnostic
    return diagnostics


def check_trial(submission: Submission, result: Result) -> dict[Hashable, Diagnostic]:
    """As `check_run`, without the work that is the same under any failures, such as the reader's facts."""
    rules = (rule for rule in registry.RULES if rule.trials.in_trials)
    return check_run(RunIndex(replace(submission, facts=()), result), rules)


def supersedes(new: Diagnostic, known: Diagnostic) -> bool:
    """For two diagnostics of one problem: whether the new one is more severe, or else is the first that occurred."""
    return (SEVERITY_RANK[new.severity], not new.occurred) < (SEVERITY_RANK[known.severity], not known.occurred)
