"""How the run went, or why there is none; and what to bear in mind about a replay or an unreleased Argo."""

from playground.app.state.run import Run
from playground.app.views.base import View
from playground.model.document import Json
from playground.model.findings import Finding
from playground.model.releases import RELEASES
from playground.scenario.replay import rules as replay
from playground.support.work import Work


class Verdict(View):
    name = "verdict"
    template = "verdict.html"

    def context(self) -> Json:
        store = self.store
        is_replay = store.run is not None and store.run.is_replay
        return {
            "caveat": self._caveat(),
            "release": RELEASES[store.scenario.argo],
            "departure": store.later("departure", _departure).value if is_replay else None,
        }

    def _caveat(self) -> Finding | None:
        """The gravest finding, where a bare success would otherwise read as all being well."""
        run, known = self.store.run, self.store.known_findings
        if run is None or run.verdict.tone != "good" or run.verdict.detail:
            return None
        grave = (one for one in known if one.severity != "note")
        return min(grave, key=lambda one: one.severity != "error", default=None)


def _departure(run: Run) -> Work[str]:
    """Where the run first departs from the recorded one; empty if it does not."""
    yield "Comparing with the recorded run"
    return replay.departure(run.scenario.manifest, run.result) or ""
