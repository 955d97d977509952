"""Every use of a private part of Panel or Bokeh. tests/app/test_panel_compat.py has a test for each.

Check this file first after an upgrade of either library.
"""

from collections.abc import Callable
from typing import Any

from bokeh.document import Document
from panel.custom import JSComponent
from panel.io.state import set_curdoc


class MessageComponent(JSComponent):
    """A component that exchanges custom messages with its JavaScript."""

    def send(self, message: str) -> None:
        """Panel has a public `on_msg`, but no public counterpart for sending."""
        self._send_msg(message)

    def _process_bokeh_event(self, doc: Document, event: Any) -> None:
        """Panel's method without its busy counter, which the page never shows and which costs a tenth of a key."""
        with set_curdoc(doc):
            self._process_event(event)


def disable_nagle(server: Any) -> None:
    """Set TCP_NODELAY on a Bokeh server's websockets.

    Bokeh writes a message as three frames, and by default TCP would hold the last ones back for 40 ms.
    """
    application = server._tornado
    connect = application.new_connection

    def new_connection(protocol: Any, websocket: Any, *more: Any) -> Any:
        websocket.set_nodelay(True)
        return connect(protocol, websocket, *more)

    application.new_connection = new_connection


def is_disconnected(document: Document) -> bool:
    """Whether a server has the document's session, and no browser is connected to it."""
    session = getattr(document.session_context, "session", None)
    return session is not None and session.connection_count == 0


def link_to_browser(pyodide_io: Any, document: Document, send: Callable[..., None], setter: str) -> None:
    """In a Pyodide worker, pass each change of the document to `send`, except those made by `setter`.

    `pyodide_io` is the module `panel.io.pyodide`, which can only be imported in a browser.
    """
    document._session_context = None  # with the mock that `init_doc` sets, Panel would act as on a server
    pyodide_io._link_docs_worker(document, send, setter=setter)
