"""The verdict banner: how the run ended or why there is no run, with notices for a replay or an unreleased Argo."""

from playground.app.state.run import Run
from playground.app.state.store import Store
from playground.app.views.base import View
from playground.model.document import Json
from playground.model.findings import Finding
from playground.model.releases import RELEASES
from playground.scenario.replay import rules as replay
from playground.support.work import Work


class VerdictBanner(View):
    name = "verdict"
    template = "verdict.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._departure = store.derive(_departure, inputs=lambda: () if self._is_replay else None)

    @property
    def _is_replay(self) -> bool:
        return self.store.run is not None and self.store.run.is_replay

    def context(self) -> Json:
        return {
            "caveat": self._caveat(),
            "release": RELEASES[self.store.scenario.argo],
            "departure": self._departure.value if self._is_replay else None,
        }

    def _caveat(self) -> Finding | None:
        """The most severe finding, shown under a plain success so that it does not read as all being well."""
        run, known = self.store.run, self.store.known_findings
        if run is None or run.verdict.tone != "good" or run.verdict.detail:
            return None
        serious = (one for one in known if one.severity != "note")
        return min(serious, key=lambda one: one.severity != "error", default=None)


def _departure(run: Run) -> Work[str]:
    """Where the run first departs from the recorded one; empty if it does not."""
    yield "Comparing with the recorded run"
    return replay.departure(run.scenario.manifest, run.result) or ""
