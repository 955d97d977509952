"""Text coming in and going out: the editor, links, files and drafts. The browser's half is static/js/sync.js."""

import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from markupsafe import Markup

from playground.analysis.lesson import is_begun, unsolved, without_needless_start
from playground.app import lessons
from playground.app.state.store import Store
from playground.app.state.working_copy import WorkingCopy
from playground.app.views.base import View
from playground.app.views.workflows import WorkflowList
from playground.explain import markdown
from playground.model.document import Json
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.scenario.file import links
from playground.scenario.file.format import dump, from_data, to_data
from playground.scenario.files import pruned
from playground.scenario.reader import read
from playground.support import words
from playground.support.work import Work

EMBED_PAGE = "embed.html"  # beside the full page, served or exported

_IFRAME = Markup(
    '<iframe src="{}" title="{}" width="700" height="450" loading="lazy"'
    ' style="max-width: 100%; border: 1px solid #c5cbd5; border-radius: 8px"></iframe>'
)


class Session(View):
    """The actions that belong to no one region of the page."""

    name = "session"

    def __init__(self, store: Store, served: Scenario | None, workflows: WorkflowList) -> None:
        super().__init__(store)
        self._served = served
        self._workflows = workflows

    def on_start(self, link: str, own: Json | None, latest: Json | None) -> None:
        """Open the link, else this tab's own draft, else what was given to `serve`, else the latest draft.

        The browser knows the two drafts by the keys `own` and `latest`.
        """

        def open_without_link() -> None:
            key, draft = ("own", own) if own or self._served or self.store.folder else ("latest", latest)
            if not (draft and self._restore(draft, key)):
                self.on_home()
            elif key == "latest":
                self.store.toast("This is your latest draft. To start afresh, see Drafts.")

        def open_link(scenario: Scenario) -> None:
            if own and own != to_data(lessons.as_opened(scenario)):
                self._restore(own, "own")  # so that Undo leads back to it
            self.store.open(scenario, linked=True)

        if link:
            self.read("The link", lambda: links.decode(link), open_link, otherwise=open_without_link)
        else:
            open_without_link()

    def on_home(self) -> None:
        """Open what a visitor with no link and no draft sees."""
        store, opening = self.store, self.store.opening
        if store.folder and store.folder.is_served:
            self._workflows.show()
        if store.opening == opening:
            store.open(self._served or lessons.opening())

    def on_edit(self, text: str, revision: int, typing: bool = True, draft: str = "", pasted: bool = False) -> None:
        """The editor's text has changed. `draft` is set if the browser has started a new draft for it."""
        self.store.edit(text, revision, typing=typing, draft=draft, pasted=pasted)

    def on_open(self, text: str, name: str) -> None:
        self.read(name, lambda: read(text), self.store.open)

    def on_open_link(self, link: str) -> None:
        self.read("The link", lambda: links.decode(link), lambda scenario: self.store.open(scenario, linked=True))

    def on_restore(self, scenario: Json, key: str) -> None:
        self._restore(scenario, key)

    def on_save(self) -> None:
        scenario, run = self.store.scenario, self.store.run
        stem = "-".join(re.findall(r"\w+", (scenario.title or (run.result.name if run else "")).lower()))[:60]
        saved, copy = pruned(scenario), self.store.working_copy
        edits = copy.edits if copy else {}
        files = {path: text for path, text in scenario.files.items() if path in saved.files or path in edits}
        text = dump(without_needless_start(replace(saved, files=files)))
        if left_out := [path for path in scenario.files if path not in files]:
            self.store.toast(f"Saved without {words.listing(left_out)}, which the run does not read.")
        self.store.send_command("download", name=f"{stem or 'scenario'}.yaml", text=text)

    def on_share_link(self, base: str) -> None:
        self._share("Link", self.store.with_view(self.store.scenario), base)

    def on_share_unsolved(self, base: str) -> None:
        self._share("Unsolved lesson", unsolved(self.store.scenario), base)

    def on_share_embed(self, base: str) -> None:
        scenario = pruned(self.store.scenario)
        link = links.encode(scenario, urljoin(base, EMBED_PAGE))
        text = _IFRAME.format(link, words.shorten(scenario.title, 100) or "A simulated Argo workflow")
        note = "Paste it into a page's HTML. Readers see the verdict and the plot, and can try other failures."
        if urlsplit(base).hostname in ("localhost", "127.0.0.1", "::1"):
            note += " Its address is on this machine: for other readers, see Hosting in the manual."
        args = {"text": str(text), "note": note, "warning": _warning(scenario, link), "files": _paths(scenario)}
        self.store.send_command("share", what="Embed code", **args)

    def on_share_markdown(self, base: str) -> None:
        run, found = self.store.run, self.store.findings
        if run is None or not self.store.simulation.fresh:
            raise ScenarioError("There is no run of this text to describe. The link works all the same.")
        result = replace(run.result, findings=found.value or ()) if found.fresh else run.result
        scenario = pruned(run.scenario)
        link = links.encode(self.store.with_view(scenario), base)
        text, warning = markdown.report(scenario, result, link), _warning(scenario, link)
        self.store.send_command("share", what="Markdown", text=text, warning=warning, files=_paths(scenario))

    def read(
        self,
        what: str,
        reader: Callable[[], Scenario],
        then: Callable[[Scenario], None],
        otherwise: Callable[[], None] = lambda: None,
    ) -> None:
        """Read a scenario in a job, since its text may be long. If that fails, a toast says why."""

        def work() -> Work[Scenario]:
            yield "Reading the text"
            return reader()

        def on_done() -> None:
            scenario, error, job.value = job.value, job.error, None
            if error:
                otherwise()
                self._report(what, error)
            elif scenario:
                then(scenario)

        job = self.store.reading
        job.start(work(), on_done=on_done)

    def _share(self, what: str, scenario: Scenario, base: str) -> None:
        scenario = pruned(scenario)
        link = links.encode(scenario, base)
        self.store.send_command("share", what=what, text=link, warning=_warning(scenario, link), files=_paths(scenario))

    def _restore(self, draft: Json, key: str) -> bool:
        """Open a draft. Returns whether it could be read."""
        try:
            scenario, folder = from_data(draft), self.store.folder
        except ScenarioError as error:
            self._report("Your draft", error)
            return False
        origin = WorkingCopy.of_draft(folder, scenario).origin if folder and scenario.path in folder.texts else None
        self.store.open(scenario, draft=key, origin=origin)
        return True

    def _report(self, what: str, error: ScenarioError) -> None:
        self.store.toast(f"{what} was not opened. {words.sentence(words.plain(str(error)))}", error=True)


def _warning(scenario: Scenario, link: str) -> str:
    changes = (
        "This link holds your changes to the lesson, so it may give the answer away." if is_begun(scenario) else ""
    )
    return f"{changes} {links.length_warning(link)}".strip()


def _paths(scenario: Scenario) -> list[str]:
    """The files that a link holds besides the manifest."""
    return sorted({*scenario.files, *(path for one in scenario.compare for path in one.files or ())})
