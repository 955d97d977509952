"""The verdict banner: how the run ended or why there is no run, with notices for a replay or an unreleased Argo."""

from playground.analysis import other_releases
from playground.analysis.replay import with_retry
from playground.app.state.store import Store
from playground.app.views.base import View
from playground.explain import replay
from playground.explain.verdict import caveat
from playground.model.document import Json
from playground.model.findings import Finding
from playground.model.releases import DEFAULT_RELEASE, RELEASES


class VerdictBanner(View):
    name = "verdict"
    template = "verdict.html"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._runs_on = store.derive(
            lambda run: other_releases.that_run(run.scenario, run.result),
            lambda: () if self._may_be_wrong_release() else None,
        )

    def context(self) -> Json:
        run = self.store.run
        report = run.result.replay if run else None
        return {
            "caveat": self._caveat(),
            "release": RELEASES[self.store.scenario.argo],
            "runs_on": self._runs_on.value if self._may_be_wrong_release() else (),
            "replay": report and replay.notice(report),
            "retry": replay.retry_sentences(report.retry) if report and report.retry else [],
            "can_retry": bool(report and report.retry and not report.retry.refusal),
        }

    def on_retry(self) -> None:
        if not any(action.do == "retry" for action in self.store.scenario.actions):
            self.store.change(actions=with_retry(self.store.scenario).actions)
        self.store.result_tab = "timeline"

    def on_release(self, name: str) -> None:
        self.store.change(argo=name)

    def _may_be_wrong_release(self) -> bool:
        """Whether the run is broken on the default release, which no settings file, lesson or recording asks for."""
        run, copy = self.store.run, self.store.working_copy
        if run is None or run.scenario.argo != DEFAULT_RELEASE or run.scenario.lesson or run.is_replay:
            return False
        return not (copy and copy.scope.settings.has_release) and other_releases.is_broken(run.scenario, run.result)

    def _caveat(self) -> Finding | None:
        run = self.store.run
        return caveat(run.verdict, self.store.known_findings) if run else None
