"""Text coming in and going out: the editor, links, files and drafts. The other half is static/js/page.js."""

import re
from dataclasses import replace

from playground.app import lessons, pasting
from playground.app.store import Store
from playground.app.view import View
from playground.insight import markdown
from playground.model import words
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.scenario import links
from playground.scenario.file import dump, from_data
from playground.scenario.reader import read


class Session(View):
    """The actions that belong to no one region of the page."""

    name = "session"

    def __init__(self, store: Store, given: Scenario | None) -> None:
        super().__init__(store)
        self._given = given
        self._broken_at: int | None = None  # the revision at which a scenario file was pasted that could not be read

    def on_start(self, link: str, own: Json | None, latest: Json | None) -> None:
        """Open a link, else what this tab showed before, else what `serve` was given, else the latest draft."""
        problem = self._open_link(link) if link else ""
        if self.store.openings:
            return
        draft = own or (None if self._given else latest)
        try:
            self.store.open(_from_draft(draft) if draft else self._given or lessons.opening())
        except ScenarioError as error:
            problem = f"Your draft was not opened. {words.plain(error.message)}"
            self.store.open(lessons.opening())
        if problem:
            self.store.say(problem, error=True)
        elif draft and not own:
            self.store.say("This is your latest draft. The examples are under Lessons.")

    def on_edit(self, text: str, revision: int) -> None:
        if revision == self._broken_at:
            self.on_paste(text, revision)
        elif revision == self.store.revision:
            self.store.edit(text)

    def on_paste(self, text: str, revision: int) -> None:
        """All of the editor's text was replaced at once."""
        if revision != self.store.revision:
            return
        self._broken_at = None
        try:
            scenario, message = pasting.over(self.store.scenario, self.store.run, text)
        except ScenarioError as error:
            self._broken_at = revision
            self.store.reject(text, error)
            return
        self.store.scenario = replace(self.store.scenario, manifest=text)
        self.store.open(scenario, pasted=True)
        if message:
            self.store.say(message)

    def on_open(self, text: str, name: str) -> None:
        try:
            self.store.open(read(text))
        except ScenarioError as error:
            self.store.say(f"{name} was not opened. {words.sentence(words.plain(str(error)))}", error=True)

    def on_open_link(self, link: str) -> None:
        if problem := self._open_link(link):
            self.store.say(problem, error=True)

    def _open_link(self, link: str) -> str:
        """Returns what went wrong, if anything."""
        try:
            self.store.open(links.decode(link), linked=True)
        except ScenarioError as error:
            return f"The link was not opened. {words.plain(error.message)}"
        return ""

    def on_restore(self, scenario: Json) -> None:
        self.store.open(_from_draft(scenario))

    def on_undo(self) -> None:
        self.store.undo()

    def on_save(self) -> None:
        scenario, run = self.store.scenario, self.store.run
        stem = "-".join(re.findall(r"\w+", (scenario.title or (run.result.name if run else "")).lower()))[:60]
        self.store.tell("download", name=f"{stem or 'scenario'}.yaml", text=dump(scenario))

    def on_share_link(self, base: str) -> None:
        self.store.tell("share", what="Link", text=links.encode(self.store.scenario, base))

    def on_share_markdown(self, base: str) -> None:
        run, found = self.store.run, self.store.findings
        if run is None or not self.store.main.fresh:
            raise ScenarioError("There is no run of this text to describe. The link works all the same.")
        result = replace(run.result, findings=found.value or ()) if found.fresh else run.result
        text = markdown.report(run.scenario, result, links.encode(run.scenario, base))
        self.store.tell("share", what="Markdown", text=text)


def _from_draft(draft: Json) -> Scenario:
    """Unlike a file, a draft may have an empty manifest."""
    return replace(from_data({**draft, "manifest": "#"}), manifest=str(draft.get("manifest", "")))
