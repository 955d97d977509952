"""The verdict banner: how the run ended or why there is no run, with notices for a replay or an unreleased Argo."""

from playground.analysis.replay import with_retry
from playground.app.views.base import View
from playground.explain import replay
from playground.explain.verdict import caveat
from playground.model.document import Json
from playground.model.findings import Finding
from playground.model.releases import RELEASES


class VerdictBanner(View):
    name = "verdict"
    template = "verdict.html"

    def context(self) -> Json:
        run = self.store.run
        report = run.result.replay if run else None
        return {
            "caveat": self._caveat(),
            "release": RELEASES[self.store.scenario.argo],
            "replay": report and replay.notice(report),
            "retry": replay.retry_sentences(report.retry) if report and report.retry else [],
            "can_retry": bool(report and report.retry and not report.retry.refusal),
        }

    def on_retry(self) -> None:
        if not any(action.do == "retry" for action in self.store.scenario.actions):
            self.store.change(actions=with_retry(self.store.scenario).actions)
        self.store.result_tab = "timeline"

    def _caveat(self) -> Finding | None:
        run = self.store.run
        return caveat(run.verdict, self.store.known_findings) if run else None
