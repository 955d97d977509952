"""Which of Argo's variables a tag or an expression reads, and which of them a release has."""

from playground.argo.controller.scope.expansion import is_loop
from playground.lint.engine.run_index import RunIndex
from playground.model.releases import LAST_RETRY, RELEASES, Release
from playground.trials import inspection

RETRY_HISTORY = ("lastRetry.exitCodes", "lastRetry.memreqnum", "lastRetry.memrequnit")
"""The variables that only the `proposal` release has."""


def retry_variables(release: Release) -> tuple[str, ...]:
    """The variables that a retry expression can read."""
    return ("retries", *LAST_RETRY, *(RETRY_HISTORY if release.binds_retry_history else ()))


def reads_step(tag: str, release: Release) -> bool:
    """Whether the tag needs a variable of another step or task."""
    return any(name.startswith(("steps.", "tasks.")) for name in inspection.required_names(tag, release))


def absent_last_retry_fields(tag: str, release: Release) -> list[str]:
    """The fields of `lastRetry` that the tag needs and the release does not have."""
    known = retry_variables(release)
    names = inspection.required_names(tag, release)
    return [name for name in names if name.startswith("lastRetry.") and name.count(".") == 1 and name not in known]


def first_release_with(run: RunIndex, name: str) -> Release | None:
    """The release from which tags see a variable, if the run's release is older than that."""
    if name in LAST_RETRY and not run.release.binds_last_retry_in_body:
        return next(one for one in RELEASES.values() if one.binds_last_retry_in_body)
    step, _, field = name.partition(".")[2].partition(".")
    is_of_loop = field in ("status", "id") and any(
        step == one.data.get("name") and is_loop(one.data) for one in run.calls
    )
    if is_of_loop and not run.release.loops_have_status:
        return next(one for one in RELEASES.values() if one.loops_have_status)
    return None
