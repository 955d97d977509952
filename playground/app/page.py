"""The Panel page of one visitor: the full one, or the compact one for an iframe, which has no editor.

Three Panel components sit in plain HTML: the editor, the plot, and an invisible bridge. The bridge carries the
visitor's actions in, and the HTML of each region that has changed out. static/js/page.js patches it into place.
"""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import Executor
from functools import cache
from typing import Any, Generic, TypeVar

import panel as pn
from bokeh.document import Document
from bokeh.io import curdoc
from jinja2 import Template
from panel.io.state import set_curdoc

from playground.app import panel_compat
from playground.app.components.bridge import Bridge
from playground.app.components.editor import ManifestEditor
from playground.app.components.plot import MemoryPlot
from playground.app.embed import EmbedRenderer
from playground.app.regions import RegionRenderer
from playground.app.renderer import Renderer
from playground.app.state import folder
from playground.app.state.folder import Folder
from playground.app.state.jobs import JobContext
from playground.app.templating import render
from playground.model.scenario import Scenario
from playground.support.yaml.tree import MAX_CHARACTERS

TITLE = "Argo retry playground"

R = TypeVar("R", bound=RegionRenderer)

_WAIT_FOR_RUN = 0.15  # seconds


class _Template(pn.Template):
    def server_doc(self, doc: Document | None = None, *args: Any, **kwargs: Any) -> Document:
        """Add all models in one batch. Otherwise Bokeh traverses the whole document again for each of them."""
        doc = doc or curdoc()
        with doc.models.freeze():
            return super().server_doc(doc, *args, **kwargs)


class LivePage(Generic[R]):
    """Joins a renderer to the browser."""

    template: pn.Template  # what to serve

    def __init__(self, new_renderer: Callable[[JobContext], R], executor: Executor | None) -> None:
        self._document: Document | None = pn.state.curdoc
        self._renderer = new_renderer(JobContext(self._schedule_update, executor, self._has_left))
        self._plot = MemoryPlot(self._select_attempt)
        self._bridge = Bridge(width=0, height=0, margin=0)  # type: ignore[no-untyped-call]
        self._bridge.on_msg(self._receive)
        self._scheduled: asyncio.Handle | None = None
        self._update_time = 0.0
        self._closed = False

    def _fill(self, frame: str, **components: Any) -> pn.Template:
        plot = pn.pane.Bokeh(self._plot.figure, sizing_mode="stretch_both", margin=0)  # type: ignore[no-untyped-call]
        return _Template(_frame(frame), items={**components, "plot": plot, "bridge": self._bridge})

    def close(self) -> None:
        self._closed = True
        self._renderer.store.stop_jobs()

    def _has_left(self) -> bool:
        return self._document is not None and panel_compat.is_disconnected(self._document)

    def _receive(self, event: Any) -> None:
        message = json.loads(event.data)
        self._renderer.handle(message["view"], message["action"], message["args"], message["number"])

    def _select_attempt(self, node_name: str) -> None:
        self._renderer.handle("attempts", "show", {"name": node_name})

    def _schedule_update(self) -> None:
        """Schedule an update. It waits briefly for a run in progress, so that an edit costs only one update."""
        loop = asyncio.get_running_loop()
        when = loop.time() + (_WAIT_FOR_RUN if self._renderer.store.busy else 0)
        if self._scheduled and self._update_time <= when:
            return
        if self._scheduled:
            self._scheduled.cancel()
        self._scheduled, self._update_time = loop.call_at(when, self._update_with_document_lock), when

    def _update_with_document_lock(self) -> None:
        self._scheduled = None
        if not self._closed:
            with set_curdoc(self._document):
                pn.state.execute(self._update)

    def _update(self) -> None:
        with pn.io.hold(self._document):
            if update := self._renderer.update():
                self._bridge.send(json.dumps(update))
            self._plot.show(self._renderer.plot_data)


class Page(LivePage[Renderer]):
    def __init__(self, served: Scenario | Folder | None = None, executor: Executor | None = None) -> None:
        super().__init__(lambda context: Renderer(context, served), executor)
        assistant = self._renderer.assistant
        editor = ManifestEditor({"complete": assistant.complete, "hover": assistant.hover})
        self.template = self._fill("page.html", editor=editor)

    def follow(self, served: Folder) -> None:
        self._renderer.follow(served)


class EmbeddedPage(LivePage[EmbedRenderer]):
    """Any site may frame it, so it shows only what its link holds, and never what was given to `serve`."""

    def __init__(self, executor: Executor | None = None) -> None:
        super().__init__(EmbedRenderer, executor)
        self.template = self._fill("embed.html")


def frame_source(name: str) -> str:
    """A page's template, rendered except for the slots that Bokeh fills in."""
    limits = {"files": folder.MAX_FILES, "bytes": folder.MAX_TOTAL_BYTES, "fileBytes": folder.MAX_FILE_BYTES}
    return str(render(name, title=TITLE, limits=limits, longest_text=MAX_CHARACTERS))


@cache
def _frame(name: str) -> Template:
    frame: Template = Template(frame_source(name))
    return frame
