"""One invocation of `check`, from its paths to its exit status."""

from collections.abc import Sequence
from typing import Literal

from playground.cli import terminal
from playground.cli.check import fixing, formats
from playground.cli.check.batches import CheckOptions, find_batches
from playground.cli.check.collecting import collect
from playground.cli.check.results import CheckReport
from playground.cli.check.running import run_jobs
from playground.cli.terminal import Text
from playground.disk.folders import BadInput
from playground.support import words


def check(paths: Sequence[str], options: CheckOptions, output_format: str, mode: Literal["", "fix", "diff"]) -> int:
    """Check, print and return the exit status. Raises BadInput if there is nothing to check, as for a wrong path."""
    report, patch = CheckReport(), ""
    for batch in find_batches(paths, options):
        results = run_jobs(batch)
        if mode:
            original = batch
            batch, results, applied = fixing.fix(batch, results)
            report.fixed += applied
            if mode == "fix":
                fixing.write(original, batch)
            else:
                patch += fixing.diff(original, batch)
        collect(report, batch, results)
    if not (report.files or options.only_argo or any(one.reason != "not-argo" for one in report.passed_over)):
        raise BadInput(f"There is no Argo manifest or scenario in {', '.join(paths)}.")
    if mode == "diff":
        return _show_diff(patch, report)
    formats.FORMATS[output_format](report)
    return report.exit_status


def _show_diff(patch: str, report: CheckReport) -> int:
    """Only the diff goes to standard output. The status is 1 if there is one, and otherwise that of the check."""
    if patch:
        terminal.show_verbatim(patch)
    left = sum(problem.count for file in report.files for problem in file.problems)
    summary = f"--fix would fix {words.count(len(report.fixed), 'problem')}, and leave {left:,}."
    terminal.show([[Text(summary)]], err=True)
    return max(report.exit_status, bool(patch))
