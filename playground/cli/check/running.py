"""Running the jobs of a batch, on several cores if there is enough to do."""

from functools import partial

from playground.cli import workers
from playground.cli.check import scenarios
from playground.cli.check.batches import Batch
from playground.cli.check.jobs import CheckJob, JobResult, ManifestChecker, find_jobs
from playground.model.findings import Finding

_JOBS_PER_PROCESS = 8  # fewer do not pay for starting one


class _Worker:
    """Does the jobs of one process."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._manifests = ManifestChecker(batch)

    def __call__(self, job: CheckJob) -> JobResult:
        """A bug of ours is reported for the one file that meets it, so that the others are still checked."""
        try:
            if job.targets:
                return self._manifests.check_object(job)
            return scenarios.check_file(self._batch, job.key, self._manifests)
        except Exception as error:
            message = f"The playground has a bug, which this file brings out. Please report it: {error!r}"
            return JobResult(job.key, [Finding("unreadable", "error", None, message)])


def run_jobs(batch: Batch) -> list[JobResult]:
    """The results, in the order of the files."""
    jobs = find_jobs(batch)
    processes = min(batch.options.processes, len(jobs) // _JOBS_PER_PROCESS)
    return workers.do_all(partial(_Worker, batch), jobs, processes, "Checking")
