"""Text coming in and going out: the editor, links, files and drafts. The other half is static/js/page.js."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from playground.app import lessons
from playground.app.state import pasting
from playground.app.state.store import Store
from playground.app.views.base import View
from playground.explain import markdown
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.scenario.file import links
from playground.scenario.file.format import dump, from_data
from playground.scenario.reader import read
from playground.support import words
from playground.support.work import Work

T = TypeVar("T")


class Session(View):
    """The actions that belong to no one region of the page."""

    name = "session"

    def __init__(self, store: Store, served: Scenario | None) -> None:
        super().__init__(store)
        self._served = served
        self._pasted_at: int | None = None  # the revision of a paste that is not yet read, or could not be

    def on_start(self, link: str, own: Json | None, latest: Json | None) -> None:
        """Open a link, else what this tab showed before, else what `serve` was served, else the latest draft."""

        def without_link(problem: str = "") -> None:
            draft = own or (None if self._served else latest)
            try:
                self.store.open(_from_draft(draft) if draft else self._served or lessons.opening())
            except ScenarioError as error:
                self.store.open(lessons.opening())
                problem = _not_opened("Your draft", error)
            if problem:
                self.store.toast(problem, error=True)
            elif draft and not own:
                self.store.toast("This is your latest draft. The examples are under Lessons.")

        if link:
            self._open_link(link, without_link)
        else:
            without_link()

    def on_edit(self, text: str, revision: int) -> None:
        if revision == self._pasted_at:
            self.on_paste(text, revision)
        elif revision == self.store.revision:
            self.store.edit(text)

    def on_paste(self, text: str, revision: int) -> None:
        """All of the editor's text was replaced at once."""
        store = self.store
        if revision != store.revision:
            return
        self._pasted_at = revision
        store.edit(text, run=False)
        old, run = store.scenario, store.run

        def opened(answer: tuple[Scenario, str]) -> None:
            self._pasted_at = None
            scenario, message = answer
            if scenario == old:  # the same story with another text, as after Ctrl+Z
                store.edit(text)
            else:
                store.open(scenario, pasted=True)
            if message:
                store.toast(message)

        def failed(error: ScenarioError) -> None:
            store.error = error

        self._read(lambda: pasting.over(old, run, text), opened, failed)

    def on_open(self, text: str, name: str) -> None:
        self._read(lambda: read(text), self.store.open, lambda error: self._complain(_not_opened(name, error)))

    def on_open_link(self, link: str) -> None:
        self._open_link(link, self._complain)

    def on_restore(self, scenario: Json) -> None:
        self.store.open(_from_draft(scenario))

    def on_undo(self) -> None:
        self.store.undo()

    def on_save(self) -> None:
        scenario, run = self.store.scenario, self.store.run
        stem = "-".join(re.findall(r"\w+", (scenario.title or (run.result.name if run else "")).lower()))[:60]
        self.store.send_command("download", name=f"{stem or 'scenario'}.yaml", text=dump(scenario))

    def on_share_link(self, base: str) -> None:
        self.store.send_command("share", what="Link", text=links.encode(self.store.scenario, base))

    def on_share_markdown(self, base: str) -> None:
        run, found = self.store.run, self.store.findings
        if run is None or not self.store.simulation.fresh:
            raise ScenarioError("There is no run of this text to describe. The link works all the same.")
        result = replace(run.result, findings=found.value or ()) if found.fresh else run.result
        text = markdown.report(run.scenario, result, links.encode(run.scenario, base))
        self.store.send_command("share", what="Markdown", text=text)

    def _open_link(self, link: str, otherwise: Callable[[str], None]) -> None:
        self._read(
            lambda: links.decode(link),
            lambda scenario: self.store.open(scenario, linked=True),
            lambda error: otherwise(_not_opened("The link", error)),
        )

    def _read(
        self, reader: Callable[[], T], done: Callable[[T], None], failed: Callable[[ScenarioError], None]
    ) -> None:
        """As a job, since the text may be long."""

        def work() -> Work[T]:
            yield "Reading the text"
            return reader()

        def then() -> None:
            answer, job.value = job.value, None
            if job.error:
                failed(job.error)
            elif answer is not None:
                done(answer)

        job = self.store.reading
        job.start(work(), on_done=then)

    def _complain(self, problem: str) -> None:
        self.store.toast(problem, error=True)


def _not_opened(what: str, error: ScenarioError) -> str:
    return f"{what} was not opened. {words.sentence(words.plain(str(error)))}"


def _from_draft(draft: Json) -> Scenario:
    """Unlike a file, a draft may have an empty manifest."""
    return replace(from_data({**draft, "manifest": "#"}), manifest=str(draft.get("manifest", "")))
