"""Every check, made on one run. A new finding is a function in one of these modules, and a row in `SEVERITIES`."""

from collections import Counter
from collections.abc import Hashable
from itertools import islice

from playground.lint.engine.diagnostic import RANKS, Diagnostic
from playground.lint.engine.run_index import RunIndex
from playground.lint.rules import (
    comparisons,
    endings,
    exit_codes,
    faults,
    inheritance,
    memory,
    retrying,
    unused,
    variables,
)
from playground.model.result import Result
from playground.model.submission import Submission

MAX_PER_CODE = 50
_MAX_PER_CHECK = 500

_CHECKS = (faults, variables, exit_codes, comparisons, memory, retrying, inheritance, endings, unused)

Leads = dict[Hashable, Diagnostic]
"""By their cause."""


def examine(submission: Submission, result: Result) -> Leads:
    if not result.nodes and result.reason:
        return {lead.cause: lead for lead in faults.of_workflow(result.reason)}
    evidence = RunIndex(submission, result)
    leads: Leads = {}
    counts: Counter[str] = Counter()
    for module in _CHECKS:
        for lead in islice(module.check(evidence), _MAX_PER_CHECK):
            if (known := leads.get(lead.cause)) is None and counts[lead.code] < MAX_PER_CODE:
                counts[lead.code] += 1
                leads[lead.cause] = lead
            elif known and outweighs(lead, known):
                leads[lead.cause] = lead
    return leads


def outweighs(lead: Diagnostic, known: Diagnostic) -> bool:
    """Of two leads with one cause: the graver, or else one that its run shows."""
    return (RANKS[lead.severity], not lead.shown) < (RANKS[known.severity], not known.shown)
