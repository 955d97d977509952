"""The private parts of Panel and Bokeh that the page relies on are still there, and still do what it needs."""

import ast
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import panel as pn
from bokeh.document import Document
from bokeh.document.events import MessageSentEvent
from bokeh.server.contexts import BokehSessionContext
from bokeh.server.session import ServerSession
from panel.io.server import get_server
from panel.models.esm import DataEvent

from playground.app import panel_compat
from playground.app.components.bridge import Bridge


def test_a_message_is_sent_as_an_event_of_the_document():
    bridge, document, events = Bridge(), Document(), []
    document.add_root(bridge.get_root(document))
    document.on_change(lambda event: events.append(event))
    bridge.send("hello")
    assert [event.msg_data.data for event in events if isinstance(event, MessageSentEvent)] == ["hello"]


def test_a_message_is_received_without_the_busy_counter():
    bridge, document, received = Bridge(), Document(), []
    model = bridge.get_root(document)
    bridge.on_msg(lambda event: received.append((event.data, pn.state.busy)))
    bridge._comm_event(document, DataEvent(model, data="hello"))
    assert received == [("hello", False)]


def test_a_new_connection_has_nagles_algorithm_off():
    server = get_server({"/": lambda: "page"}, port=0, address="127.0.0.1")
    panel_compat.disable_nagle(server)
    websocket = Mock()
    server._tornado.new_connection(Mock(), websocket, Mock(), Mock())
    server.unlisten()
    websocket.set_nodelay.assert_called_once_with(True)


def test_a_session_is_disconnected_while_it_has_no_connection():
    document, connection = Document(), Mock()
    assert not panel_compat.is_disconnected(document)
    context = BokehSessionContext("id", Mock(), document)
    document._session_context = lambda: context
    context._set_session(ServerSession("id", document, io_loop=Mock()))
    assert panel_compat.is_disconnected(document)
    context.session.subscribe(connection)
    assert not panel_compat.is_disconnected(document)


def test_panels_worker_link_takes_the_arguments_that_it_is_given():
    """`panel.io.pyodide` cannot be imported outside a browser, so its source is read. test_site.py runs it."""
    source = ast.parse((Path(pn.__file__).parent / "io" / "pyodide.py").read_text(encoding="utf-8"))
    (function,) = (node for node in source.body if getattr(node, "name", None) == "_link_docs_worker")
    function.body = ast.parse("calls.append((doc, dispatch_fn, setter))").body
    namespace = {"calls": [], "Document": Document, "t": Mock(Any=object)}
    exec(ast.unparse(function), namespace)

    document = Document()
    document._session_context = Mock()
    assert document.session_context is not None
    panel_compat.link_to_browser(SimpleNamespace(**namespace), document, print, "browser")
    assert namespace["calls"] == [(document, print, "browser")]
    assert document.session_context is None
