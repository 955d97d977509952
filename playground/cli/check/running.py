"""Running the jobs of a batch, on several cores if there is enough to do, with a progress bar on a terminal."""

import os
import sys
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor

import click

from playground.cli.check import scenarios
from playground.cli.check.batches import Batch
from playground.cli.check.jobs import Job, JobResult, ManifestChecker, find_jobs

_JOBS_PER_PROCESS = 8  # fewer do not pay for starting one


class _Worker:
    """The state of one process."""

    current: "_Worker"

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._manifests = ManifestChecker(batch)

    def do(self, job: Job) -> JobResult:
        if job.targets:
            return self._manifests.check_object(job)
        return scenarios.check_file(self._batch, job.key, self._manifests)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(batch: Batch) -> list[JobResult]:
    """The results, in the order of the files."""
    jobs = find_jobs(batch)
    processes = min(batch.options.processes, len(jobs) // _JOBS_PER_PROCESS)
    if processes < 2:
        return _with_progress(map(_Worker(batch).do, jobs), len(jobs))
    pool = ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(batch,))
    try:
        return _with_progress(pool.map(_do, jobs), len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(batch: Batch) -> None:
    _Worker.current = _Worker(batch)


def _do(job: Job) -> JobResult:
    return _Worker.current.do(job)


def _with_progress(results: Iterable[JobResult], count: int) -> list[JobResult]:
    is_hidden = count < 2 or not sys.stderr.isatty()
    with click.progressbar(results, count, "Checking", hidden=is_hidden, show_pos=True, file=sys.stderr) as bar:
        return list(bar)
