"""What app/server.py is to a server, this is to the static site. It runs in the browser, in static/site/worker.js."""

import gc
import json
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from playground.app import lessons
from playground.app.state.run import run_scenario
from playground.support.work import run_to_end


def open_page(send: Callable[..., None]) -> tuple[str, Callable[[str], None]]:
    """Returns the page's Bokeh document, and a function that takes the browser's patches to it. Ours go to `send`."""
    gc.disable()  # until `warm_up`: importing makes many objects and no garbage
    # Without this package, Panel imports pandas in order to teach it to fetch. The page fetches nothing.
    sys.modules["pyodide_http"] = SimpleNamespace(patch_all=lambda: None)  # type: ignore[assignment]

    import panel as pn
    from panel.io import pyodide

    from playground.app.page import Page

    pyodide.init_doc()
    document: Any = pn.state.curdoc
    pn.extension("codeeditor")
    Page().template.server_doc(document, location=False)
    document._session_context = None
    # What has been held back so far is all in the first drawing.
    document.unhold()
    drawing = json.dumps(document.to_json(deferred=False))
    pyodide._link_docs_worker(document, send, setter="browser")
    return drawing, lambda patch: document.apply_json_patch(json.loads(patch), setter="browser")


def warm_up() -> None:
    """While the browser draws the document, do what its first run would wait for."""
    lessons.lessons()
    run_to_end(run_scenario(lessons.opening()))
    gc.freeze()
    gc.enable()
