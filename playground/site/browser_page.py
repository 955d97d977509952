"""The static site's counterpart of app/server.py. static/site/worker.js runs it in the browser, under Pyodide."""

import gc
import json
from collections.abc import Callable
from typing import Any

import panel as pn
from panel.io import pyodide

from playground.app import lessons, panel_compat
from playground.app.page import EmbeddedPage, Page
from playground.app.state.run import run_scenario
from playground.support.work import run_to_end

_SETTER = "browser"  # marks the browser's own changes, so that they are not sent back to it


def open_page(kind: str, send: Callable[..., None]) -> tuple[str, Callable[[str], None]]:
    """Return the Bokeh document as JSON, and a function that applies the browser's patches. Ours go to `send`."""
    pyodide.init_doc()
    document: Any = pn.state.curdoc
    page = EmbeddedPage() if kind == "embed" else Page()
    page.template.server_doc(document, location=False)
    document.unhold()  # the events held so far are already part of the serialized document
    serialized = json.dumps(document.to_json(deferred=False))
    panel_compat.link_to_browser(pyodide, document, send, _SETTER)
    return serialized, lambda patch: document.apply_json_patch(json.loads(patch), setter=_SETTER)


def warm_up() -> None:
    """Fill the caches that the first run needs, while the browser is still drawing the document."""
    run_to_end(run_scenario(lessons.opening()))
    gc.freeze()
